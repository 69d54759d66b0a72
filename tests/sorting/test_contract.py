"""The rules of mail, on pymap, on Dovecot, and on Dovecot without MOVE, UIDPLUS and IDLE."""

import re
import time
from collections import Counter

import pytest

from spamtrainer.imap.problems import ConnectionLost
from spamtrainer.mail.message import Message
from spamtrainer.sorting import marks
from spamtrainer.store.decisions import State
from spamtrainer.verdict import Cutoffs, Label
from tests.servers import Proxy, wait_until
from tests.sorting.desk import ANSWERED, DELETED, FLAGGED, SEEN, census, ham, spam, uid_of


def test_new_spam_goes_to_junk_unread_and_unchanged_and_only_once(any_desk):
    desk, box = any_desk.add(), any_desk.box
    box.seed([ham(1), spam(1), ham(2), spam(2)])
    outcome = desk.sort()
    assert (outcome.judged, outcome.junked) == (4, 2)
    assert box.contents() == [ham(1), ham(2)]
    assert box.contents("Junk") == [spam(1), spam(2)]
    assert not any(SEEN in one.flags for folder in ("INBOX", "Junk") for one in box.messages(folder))
    assert bool(outcome.notes) == bool(box.server.prefix)  # the originals linger only without UIDPLUS
    assert not desk.sort().eventful
    assert (desk.taught, desk.health.holds, desk.health.wanted) == (0, [], 0)


def test_old_touched_and_moved_mail_is_filed_only_when_asked(any_desk):
    desk, box = any_desk, any_desk.box
    box.deliver(spam(0))
    box.deliver(spam(1), "Archive")
    desk.add()
    desk.move(spam(1), "Archive", "INBOX")
    for number, flag in enumerate((SEEN, FLAGGED), 2):
        box.deliver(spam(number), flags=[flag])
    desk.sort()
    assert box.count() == 4
    assert desk.sort_all().junked == 4
    assert (box.count(), box.count("Junk"), desk.taught) == (0, 4, 0)


def test_another_clients_deleted_mail_survives(any_desk):
    desk, box = any_desk.add(), any_desk.box
    box.seed([ham(1), spam(1)], flags=[DELETED])
    box.deliver(spam(2))
    desk.sort()
    desk.sort_all()
    assert [one.raw for one in box.messages()][:2] == [ham(1), spam(1)]
    assert box.contents("Junk") == [spam(2)]


def test_folders_with_any_name_can_be_chosen(any_desk):
    desk, box = any_desk, any_desk.box
    box.create("Listes & été")
    desk.add(watched=("INBOX", "Listes & été"), spam_folder="迷惑 mail", unsure_folder="Peut-être")
    box.deliver(spam(1), "Listes & été")
    desk.sort()
    desk.store.settings.set_cutoffs(Cutoffs(0, 1))
    box.deliver(ham(1))
    desk.sort()
    assert (box.contents("迷惑 mail"), box.contents("Peut-être")) == ([spam(1)], [ham(1)])
    assert marks.undo(desk.store, desk.last(spam(1)).id)
    desk.sort()
    assert box.contents("Listes & été") == [spam(1)]
    assert (desk.taught, desk.health.holds) == (0, [])


def test_unsure_mail_stays_unless_a_folder_is_chosen(any_desk):
    desk, box = any_desk.add(), any_desk.box
    desk.store.settings.set_cutoffs(Cutoffs(0, 1))
    box.deliver(ham(1))
    assert desk.sort().unsure == 1
    box.create("Junk")
    desk.set(unsure_folder="Junk")
    box.deliver(ham(2))
    desk.sort()
    assert box.count() == 2
    assert "not safe" in desk.health.problem


def test_missing_and_repeated_message_ids_change_nothing(any_desk):
    desk, box = any_desk.add(), any_desk.box
    bare = [re.sub(rb"Message-ID.*\n", b"", raw) for raw in (spam(1), spam(2), ham(1))]
    same = [re.sub(rb"<\w+@\S+>", b"<1@same>", raw) for raw in (ham(2), spam(3), spam(4))]
    for raw in (*bare, *same):
        box.deliver(raw)
        desk.sort()
    assert box.contents() == [bare[2], same[0]]
    assert box.count("Junk") == 4


def test_a_message_delivered_again_is_filed_again(any_desk):
    desk, box = any_desk.add(), any_desk.box
    box.seed([spam(1), spam(1)], when=time.time() - 30)
    desk.sort()
    box.deliver(spam(1))
    desk.sort()
    assert (box.count(), box.count("Junk"), desk.taught) == (0, 3, 0)


def test_only_the_start_of_a_huge_message_is_downloaded(any_desk):
    desk, box = any_desk, any_desk.box
    huge = spam(1) + (b"winner prize casino " * 49 + b"\r\n") * (50 * 2**20 // 982)
    with Proxy(box.account) as proxy:
        desk.add(proxy.account)
        box.seed([huge])
        desk.sort()
        assert proxy.received < 300_000
    assert (box.count(), box.contents("Junk") == [huge]) == (0, True)


@pytest.mark.parametrize("folder", ["INBOX", "Junk"])
def test_a_new_uidvalidity_refiles_nothing_and_misses_nothing(any_desk, folder):
    desk, box = any_desk, any_desk.box
    if folder == "INBOX" and not hasattr(box, "set_quota"):
        folder = "Mail"  # pymap cannot renumber its inbox
    inbox = "INBOX" if folder == "Junk" else folder
    box.deliver(spam(0), inbox)
    desk.add(watched=(inbox,))
    box.seed([spam(1), spam(2), spam(3), ham(1)], inbox)
    desk.sort()
    marks.undo(desk.store, desk.last(spam(1)).id)
    desk.sort()
    box.deliver(spam(4), inbox)
    box.change_uidvalidity(folder)
    desk.sort()
    assert sorted(box.contents(inbox)) == sorted([spam(0), spam(1), ham(1)])
    assert desk.taught == 0
    desk.move(spam(2), "Junk", inbox)
    marks.undo(desk.store, desk.last(spam(3)).id)
    desk.sort()
    assert (box.contents("Junk"), desk.label(spam(2)), desk.taught) == ([spam(4)], Label.HAM, 1)


def test_a_full_quota_holds_the_move_until_there_is_room(dovecot_desk):
    desk, box = dovecot_desk.add(), dovecot_desk.box
    box.create("Junk")
    box.seed([spam(1), spam(2), ham(1)])
    box.set_quota(1)
    for _ in range(2):
        desk.sort()
        assert census(box) == Counter([spam(1), spam(2), ham(1)])
        assert box.count("Junk") == 2 or "full" in desk.health.problem
    box.set_quota(1000)
    wait_until(lambda: desk.sort() and not desk.health.holds)  # Dovecot rereads the limit once a second
    assert (box.contents(), box.count("Junk"), desk.health.holds) == ([ham(1)], 2, [])


@pytest.mark.parametrize("folder", ["INBOX", "Junk"])
def test_a_read_only_folder_is_reported_and_nothing_is_doubled(dovecot_desk, folder):
    desk, box = dovecot_desk, dovecot_desk.box
    box.create("Junk")
    desk.add()
    box.seed([spam(1), spam(2)])
    box.set_rights(folder)
    for _ in range(2):
        desk.sort()
        assert (box.count(), box.count("Junk")) == (2, 0)
        assert desk.health.problem
    box.set_rights(folder, None)
    desk.sort()
    assert (box.count(), box.count("Junk"), desk.health.holds) == (0, 2, [])


def test_a_missing_watched_folder_does_not_stop_the_others(any_desk):
    desk, box = any_desk.add(watched=("Gone", "INBOX")), any_desk.box
    box.deliver(spam(1))
    assert desk.sort().junked == 1
    assert "'Gone'" in desk.health.problem


def test_moves_teach_in_both_directions(any_desk):
    desk, box = any_desk.add(), any_desk.box
    box.seed([ham(1), spam(1), spam(2)])
    desk.sort()
    desk.move(ham(1), "INBOX", "Junk", read=True)
    desk.move(spam(1), "Junk", "INBOX")
    desk.move(spam(2), "Junk", "Archive")
    assert desk.sort(thorough=False).learnt == 3
    assert [desk.label(raw) for raw in (ham(1), spam(1), spam(2))] == [Label.SPAM, Label.HAM, Label.HAM]
    desk.sort_all()
    assert (box.contents(), box.contents("Junk")) == ([spam(1)], [ham(1)])


@pytest.mark.parametrize("look_between", [False, True])
def test_a_client_that_copies_and_then_deletes_teaches_too(any_desk, look_between):
    desk, box = any_desk.add(), any_desk.box
    box.seed([ham(1), spam(1)])
    desk.sort()
    box.flag(uid_of(box, ham(1)), SEEN)
    originals = {"INBOX": uid_of(box, ham(1)), "Junk": uid_of(box, spam(1), "Junk")}
    box.copy(originals["INBOX"], "INBOX", "Junk")
    box.copy(originals["Junk"], "Junk", "INBOX")
    if look_between:
        assert not desk.sort().eventful
    for folder, uid in originals.items():
        box.flag(uid, DELETED, folder=folder)
    desk.sort()
    assert (desk.label(ham(1)), desk.label(spam(1))) == (Label.SPAM, Label.HAM)
    assert box.contents() == [spam(1)]


def test_deleting_emptying_junk_and_the_providers_verdict_teach_nothing(any_desk):
    desk, box = any_desk.add(), any_desk.box
    box.seed([ham(1), ham(2), spam(1), spam(2), spam(3)])
    box.deliver(ham(3), "Junk")
    desk.sort()
    desk.move(ham(1), "INBOX", "Trash", read=True)
    box.delete(uid_of(box, ham(2)))
    desk.move(spam(1), "Junk", "Trash")
    desk.move(spam(2), "Junk", "Trash")
    box.deliver(spam(4), "Junk")
    desk.sort()
    desk.move(spam(1), "Trash", "Junk", read=True)
    desk.move(spam(2), "Trash", "INBOX")
    desk.sort()
    box.delete(box.uids("Junk"), "Junk")
    desk.sort()
    assert (desk.taught, box.contents()) == (0, [spam(2)])


def test_answering_teaches_ham(any_desk):
    desk, box = any_desk, any_desk.box
    box.deliver(ham(0), flags=[ANSWERED])
    old = box.deliver(ham(1))
    desk.add()
    new = box.deliver(ham(2))
    box.deliver(ham(3))
    desk.sort()
    box.flag([old, new, uid_of(box, ham(3))], ANSWERED)
    desk.move(ham(3), "INBOX", "Archive")
    box.deliver(ham(4), flags=[ANSWERED])
    desk.sort()
    assert [desk.label(ham(number)) for number in range(5)] == [None, *[Label.HAM] * 4]
    assert not desk.sort().eventful


def test_a_mark_moves_and_its_undo_restores_the_folder(any_desk):
    desk, box = any_desk, any_desk.box
    box.deliver(ham(1), "Archive", flags=[SEEN])
    desk.add()
    marked = marks.mark(desk.filter, Message(ham(1)), Label.SPAM, desk.locate(ham(1), "Archive"))
    assert (desk.label(ham(1)), desk.health.wanted) == (Label.SPAM, 1)
    desk.sort()
    assert box.contents("Junk") == [ham(1)]
    marks.unmark(desk.filter, marked)
    desk.sort()
    desk.sort()
    assert (box.contents("Archive"), box.count("Junk"), desk.taught) == ([ham(1)], 0, 0)


@pytest.mark.parametrize("delivered", [True, False])
def test_a_cut_at_every_command_of_a_pass_loses_and_doubles_nothing(any_desk, delivered):
    desk, box = any_desk, any_desk.box
    with Proxy(box.account) as proxy:
        desk.add(proxy.account)
        for step in range(100):
            box.seed([spam(step), ham(step)])
            with desk.connect() as connection:
                proxy.cut_after(step, delivered)
                try:
                    desk.sort_on(connection)
                    break
                except ConnectionLost:
                    pass
                finally:
                    proxy.cut_after(None)
            desk.sort()
    assert 8 < step < 99
    assert box.contents() == [ham(number) for number in range(step + 1)]
    assert box.contents("Junk") == [spam(number) for number in range(step + 1)]
    assert desk.taught == 0
    assert {move.state for move in desk.decisions.log(-1, moves_only=True)} == {State.DONE}
