import time
from dataclasses import replace

import pytest

from spamtrainer.mail.message import Message
from spamtrainer.mail.senders import Standing
from spamtrainer.sorting import learning, marks, review, survey
from spamtrainer.store.decisions import Action, Cause, Decision, FrontEnd, State
from spamtrainer.store.places import Kind
from spamtrainer.verdict import Label
from tests.sorting.desk import SEEN, Desk, ham, spam, uid_of

HOUR_AGO = time.time() - 3600


def test_an_unread_move_within_a_minute_waits_for_review(desk):
    box = desk.add().box
    box.deliver(ham(0), when=HOUR_AGO)
    box.seed([ham(1), ham(2), ham(3)])
    desk.sort()
    for number in range(4):
        assert not desk.health.rival
        desk.move(ham(number), "INBOX", "Junk")
        desk.sort()
    assert (desk.label(ham(0)), desk.taught) == (Label.SPAM, 1)
    assert "Another filter" in desk.health.notes[0]
    items = review.queue(desk.filter, doubtful=False)
    assert [item.kind for item in items] == [review.Kind.SUSPECT] * 3
    review.answer(desk.filter, items[0], Label.HAM)
    review.answer(desk.filter, items[1], Label.SPAM)
    review.dismiss(desk.store, items[2])
    desk.sort()
    assert (box.contents(), desk.taught, review.waiting(desk.store)) == ([ham(3)], 3, 0)


def test_a_rescue_that_bounces_keeps_its_label_and_is_not_fought(desk):
    box = desk.add(auto_rescue=True).box
    box.deliver(spam(1), when=HOUR_AGO)
    desk.sort()
    desk.move(spam(1), "Junk", "INBOX")
    desk.sort()
    desk.move(spam(1), "INBOX", "Junk")
    desk.sort()
    assert (desk.label(spam(1)), box.contents("Junk")) == (Label.HAM, [spam(1)])
    [item] = review.queue(desk.filter, doubtful=False)
    marked = review.answer(desk.filter, item, Label.HAM)
    assert (item.kind, review.waiting(desk.store)) == (review.Kind.SUSPECT, 0)
    marks.unmark(desk.filter, marked)
    assert (review.waiting(desk.store), desk.health.wanted) == (1, 0)


@pytest.mark.parametrize("folder", ["INBOX", "Archive"])
def test_mail_from_before_the_account_teaches_when_moved(desk, folder):
    desk.box.deliver(ham(1), folder)
    desk.box.deliver(spam(1), "Junk")
    desk.add()
    desk.move(ham(1), folder, "Junk", read=True)
    desk.move(spam(1), "Junk", folder)
    desk.sort(thorough=False)
    assert (desk.label(ham(1)), desk.label(spam(1))) == (Label.SPAM, Label.HAM)


def test_mail_too_old_to_have_a_place_is_known_by_its_date(desk, monkeypatch):
    for kind in (Kind.WATCHED, Kind.ORDINARY):
        monkeypatch.setitem(survey._OUTLINED, kind, 0)
    box = desk.box
    box.create("Junk")
    box.deliver(ham(1), when=HOUR_AGO)
    box.deliver(spam(1), "Archive", when=HOUR_AGO)
    desk.add()
    box.deliver(spam(2), "Junk", when=HOUR_AGO)  # imported: nothing has left another folder
    desk.sort()
    desk.move(ham(1), "INBOX", "Junk")
    desk.move(spam(1), "Archive", "INBOX")
    desk.sort(thorough=False)
    assert (desk.label(ham(1)), desk.taught, box.contents()) == (Label.SPAM, 1, [spam(1)])


def test_mail_that_came_was_read_and_was_moved_while_we_were_off_teaches(desk):
    box = desk.add().box
    box.deliver(ham(1))
    box.deliver(spam(1), "Junk")
    desk.move(ham(1), "INBOX", "Junk", read=True)
    desk.sort()
    assert (desk.label(ham(1)), desk.taught) == (Label.SPAM, 1)
    box.deliver(ham(2))
    desk.move(ham(2), "INBOX", "Trash")
    box.deliver(spam(2), "Junk", flags=[SEEN])
    desk.sort()
    assert desk.taught == 1


@pytest.mark.parametrize("more_spam", [0, 2])
def test_mail_that_was_junked_and_rescued_while_we_were_off_stays(desk, more_spam):
    box = desk.box
    box.create("Junk")
    desk.add()
    box.deliver(spam(9), "Junk", when=time.time() - 20)
    box.seed([spam(number) for number in range(more_spam)])
    desk.move(spam(9), "Junk", "INBOX")
    desk.sort()
    assert (box.contents(), box.count("Junk")) == ([spam(9)], more_spam)


def test_a_client_that_uploads_anew_teaches_once_the_mail_is_read(desk):
    box = desk.add().box
    box.seed([ham(1), ham(2)], when=HOUR_AGO)
    desk.sort()
    box.deliver(ham(1), "Junk", flags=[SEEN])
    box.deliver(ham(2), "Junk")
    box.delete(box.uids())
    desk.sort()
    assert (desk.label(ham(1)), desk.label(ham(2))) == (Label.SPAM, None)


def test_tidying_junk_teaches_nothing(desk, monkeypatch):
    monkeypatch.setattr(learning, "MASS_RESCUE", 3)
    box = desk.add().box
    box.seed([spam(number) for number in range(8)])
    desk.sort()
    desk.move(spam(0), "Junk", "Junk/Kept")
    desk.move(spam(1), "Junk", "Spam")
    box.move(box.uids("Junk")[:4], "Junk", "Collection")
    desk.sort()
    assert box.imap.rename("Junk", "Formerly")[0] == "OK"
    desk.sort()
    assert (desk.taught, desk.health.rival) == (0, False)


@pytest.mark.parametrize(
    ("folder", "label", "to_check"),
    [("Old spam", None, 1), ("Lists/Phishing", None, 1), ("Not spam", Label.HAM, 0), ("Poistetut", None, 0)],
)
def test_what_a_move_out_of_junk_teaches_depends_on_the_folders_name(desk, folder, label, to_check):
    desk.add().box.deliver(spam(1))
    desk.sort()
    desk.move(spam(1), "Junk", folder)
    assert (desk.sort().for_review, desk.label(spam(1))) == (to_check, label)


def test_what_a_move_taught_can_be_undone(desk):
    desk.add().box.deliver(ham(1))
    desk.sort()
    desk.move(ham(1), "INBOX", "Junk", read=True)
    desk.sort()
    marks.undo(desk.store, desk.last(ham(1)).id)
    desk.sort()
    assert (desk.taught, desk.last(ham(1)).summary) == (0, "Learnt as spam (undone)")


def test_people_written_to_are_trusted_unless_forged_or_the_user(desk):
    def sent_by(address, number, header=b""):
        return header + b"From: " + address.encode() + b"\r\n" + spam(number).partition(b"\r\n")[2]

    box = desk.box
    box.deliver(f"From: alias@home.example\nTo: Ann <ann@x.example>, {desk.address}\n\nHi\n".encode(), "Sent")
    desk.add()
    box.deliver(b"From: me@home.example\nCc: alias@home.example\nBcc: bob@x.example\n\nHi\n", "Sent")
    desk.store.senders.set("friends.example", Standing.BLOCKED)
    trusted = [sent_by("ann@x.example", 1), sent_by("bob@x.example", 2)]
    forged = sent_by("ann@x.example", 3, b"Authentication-Results: mx; dmarc=fail\r\n")
    box.seed([*trusted, forged, sent_by(desk.address, 4), sent_by("alias@home.example", 5), ham(1)])
    desk.sort()
    assert box.contents() == trusted
    assert desk.last(trusted[0]).reason == "You have written to ann@x.example."
    assert desk.last(ham(1)).reason == "You have blocked friends.example."


def test_a_second_computer_only_marks_and_the_first_learns_from_it(desk, tmp_path):
    box = desk.add().box
    with Desk(tmp_path / "second", box) as second:
        second.add(mark_only=True)
        box.seed([ham(1), spam(1), spam(2)], when=HOUR_AGO)
        assert not second.sort().eventful
        desk.sort()
        desk.move(spam(2), "Junk", "INBOX")
        second.sort()
        assert second.taught == 0
        marks.mark(second.filter, Message(ham(1)), Label.SPAM, second.locate(ham(1)))
        marks.mark(second.filter, Message(spam(1)), Label.HAM, second.locate(spam(1), "Junk"))
        second.sort()
    desk.sort()
    assert (desk.label(ham(1)), desk.label(spam(1))) == (Label.SPAM, Label.HAM)


def thunderbirds(desk, raw, action=Action.JUNK, **details):
    return Decision.about(
        Message(raw),
        account=desk.address,
        front_end=FrontEnd.THUNDERBIRD,
        action=action,
        reason="",
        **details,
    )


def test_a_message_seen_by_thunderbird_too_is_filed_once_and_teaches_nothing(desk):
    box = desk.add().box
    box.seed([spam(1), spam(2), ham(1)], when=HOUR_AGO)
    claims = [desk.decisions.claim(thunderbirds(desk, raw)) for raw in (spam(1), ham(1))]
    desk.sort()
    assert box.contents("Junk") == [spam(2)]
    assert desk.decisions.claim(thunderbirds(desk, spam(2))) is None
    box.move(box.uids(), "INBOX", "Junk")
    desk.decisions.set_state([claim.id for claim in claims], State.DONE)
    desk.sort()
    desk.decisions.claim(thunderbirds(desk, spam(1), Action.RESTORE, cause=Cause.PERSON))
    desk.move(spam(1), "Junk", "INBOX")
    desk.sort_all()
    assert (desk.taught, box.contents()) == (0, [spam(1)])
    box.move(uid_of(box, ham(1), "Junk"), "Junk", "INBOX")
    assert desk.sort().learnt == 1


def test_marks_and_undo_leave_moves_for_thunderbird_where_there_is_no_place(desk):
    def wanted():
        moves = desk.decisions.in_state(State.WANTED, front_end=FrontEnd.THUNDERBIRD)
        return [(move.action, move.target) for move in moves]

    filed = thunderbirds(desk, spam(1), source="Lists", target="Junk")
    [first, _] = desk.decisions.add([filed, replace(filed, identity=Message(spam(2)).identity)])
    marks.undo(desk.store, first.id)
    marked = marks.mark(desk.filter, Message(spam(2)), Label.HAM)
    assert wanted() == [(Action.RESTORE, "Lists"), (Action.RESCUE, "Lists")]
    marks.unmark(desk.filter, marked)
    assert wanted() == [(Action.RESTORE, "Lists")]


@pytest.mark.parametrize("folder", ["Junk", "Lists"])
def test_mail_moved_to_the_inbox_from_a_folder_that_is_then_removed_stays(desk, folder):
    box = desk.add().box
    box.deliver(spam(1), "INBOX" if folder == "Junk" else folder)
    desk.sort()
    desk.move(spam(1), folder, "INBOX")
    box.remove_folder(folder)
    desk.sort()
    assert (box.contents(), desk.taught) == ([spam(1)], 0)
    assert desk.sort_all().junked == (folder != "Junk")


def test_a_second_delivery_within_the_same_second_is_no_rescue(desk):
    box = desk.add().box
    for alias in (b"ann", b"ann.smith"):
        box.deliver(b"Delivered-To: %s@home.example\r\n" % alias + spam(1), when=HOUR_AGO)
        assert desk.sort().junked == 1
    box.delete(box.uids("Junk"), "Junk")
    desk.sort()
    assert desk.taught == 0


def test_renaming_a_junk_folder_that_the_server_makes_anew_is_no_rescue(desk):
    box = desk.add().box
    box.deliver(spam(1))
    desk.sort()
    assert box.imap.rename("Junk", "Formerly")[0] == "OK"
    box.create("Junk")
    assert (desk.sort().for_review, desk.taught) == (1, 0)
