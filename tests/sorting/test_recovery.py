"""A move is cut short on a server without MOVE, and the world goes on before the next pass."""

import time
from collections import Counter
from unittest.mock import patch

import pytest

from spamtrainer.imap.connection import Connection
from spamtrainer.imap.problems import CommandRefused, ConnectionLost
from spamtrainer.mail.message import Message
from spamtrainer.sorting import marks, recovery
from spamtrainer.verdict import Label
from tests.benchmarks.soak import SERVERS
from tests.servers import Dovecot, need_dovecot
from tests.sorting.desk import DELETED, Desk, census, ham, spam, uid_of

COPY = Connection.copy


@pytest.fixture(scope="module", params=["no MOVE", "no MOVE or UIDPLUS"])
def server(request):
    need_dovecot()
    with Dovecot(**SERVERS[request.param]) as running:
        yield running


@pytest.fixture
def desk(home, server):
    with Desk(home, server.mailbox()) as opened:
        opened.box.create("Junk", "Archive")
        opened.add().box.deliver(spam(1), when=time.time() - 30)
        yield opened


def cut(desk, point):
    def copy(connection, *arguments):
        if point != "before the copy":
            copied = COPY(connection, *arguments)
        if point != "before the removal":
            raise ConnectionLost("lost")
        return copied

    with (
        patch.object(Connection, "copy", copy),
        patch.object(Connection, "flag_deleted", side_effect=ConnectionLost("lost")),
        pytest.raises(ConnectionLost),
    ):
        desk.sort()


after_the_copy = pytest.mark.parametrize("point", ["before the answer", "before the removal"])


def test_only_our_own_originals_are_expunged(desk):
    desk.box.deliver(ham(1), flags=[DELETED])
    desk.sort()
    lingering = [spam(1)] if desk.box.server.limited else []
    assert [one.raw for one in desk.box.messages()] == [*lingering, ham(1)]


@after_the_copy
@pytest.mark.parametrize("folder", ["INBOX", "Archive"])
def test_a_copy_that_was_rescued_meanwhile_stays_rescued(desk, point, folder):
    cut(desk, point)
    desk.move(spam(1), "Junk", folder)
    if folder == "Archive":
        desk.box.change_uidvalidity("Junk")
    desk.sort(thorough=False)
    desk.sort()
    assert (census(desk.box), desk.box.contents(folder)) == (Counter([spam(1)]), [spam(1)])


@after_the_copy
def test_if_junk_was_emptied_meanwhile_the_original_is_not_lost(desk, point):
    cut(desk, point)
    desk.box.delete(desk.box.uids("Junk"), "Junk")
    desk.sort()
    assert census(desk.box) == Counter([spam(1)])


@after_the_copy
@pytest.mark.parametrize("label", Label)
def test_marking_the_copy_doubles_nothing(desk, point, label):
    cut(desk, point)
    marks.mark(desk.filter, Message(spam(1)), label, desk.locate(spam(1), "Junk"))
    desk.sort()
    assert census(desk.box) == Counter([spam(1)])
    assert desk.box.contents("INBOX" if label is Label.HAM else "Junk") == [spam(1)]


@after_the_copy
def test_marking_the_copy_and_moving_it_too_doubles_nothing(desk, point):
    cut(desk, point)
    marks.mark(desk.filter, Message(spam(1)), Label.HAM, desk.locate(spam(1), "Junk"))
    desk.move(spam(1), "Junk", "INBOX")
    desk.sort()
    assert (desk.box.contents(), desk.box.count("Junk")) == ([spam(1)], 0)


@after_the_copy
@pytest.mark.parametrize("folder", ["INBOX", "Junk"])
def test_renumbering_doubles_nothing(desk, point, folder):
    cut(desk, point)
    desk.box.change_uidvalidity(folder)
    desk.sort()
    assert (desk.box.count(), desk.box.contents("Junk"), desk.taught) == (0, [spam(1)], 0)


def test_a_second_delivery_is_not_taken_for_the_copy(desk):
    cut(desk, "before the copy")
    desk.box.deliver(spam(1), "Junk")
    desk.sort()
    assert (desk.box.count(), desk.box.count("Junk")) == (0, 2)


def test_two_originals_do_not_vouch_for_each_other(desk):
    box = desk.box
    box.copy(1, "INBOX", "Archive")
    for folder in ("INBOX", "Archive"):
        marks.mark(desk.filter, Message(spam(1)), Label.SPAM, desk.locate(spam(1), folder))
    cut(desk, "before the copy")
    box.delete(box.deliver(spam(2), "Junk"), "Junk")
    desk.sort()
    assert census(box) == Counter([spam(1)] * 2)


def test_a_copy_that_the_server_was_still_making_is_waited_for(desk, monkeypatch):
    monkeypatch.setattr(recovery, "GRACE", 1)
    cut(desk, "before the copy")
    late = iter([lambda: desk.box.copy(uid_of(desk.box, spam(1)), "INBOX", "Junk")])

    def progress(activity, *_):
        if activity == "Waiting for the server":
            next(late, lambda: None)()

    desk.sort(progress=progress)
    assert (next(late, None), desk.box.count(), desk.box.count("Junk")) == (None, 0, 1)


def test_a_message_that_the_server_will_not_move_holds_up_no_other(desk):
    def copy(connection, uids, folder):
        if 1 in uids:
            raise CommandRefused("No.")
        return COPY(connection, uids, folder)

    desk.box.deliver(spam(2))
    with patch.object(Connection, "copy", copy):
        desk.sort()
        desk.sort()
    assert (desk.box.contents("Junk"), desk.health.holds) == ([spam(2)], ["No."])
