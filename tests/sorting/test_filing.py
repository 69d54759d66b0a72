import random
import socket
import threading
import time
from dataclasses import replace
from unittest.mock import patch

import pytest

from spamtrainer.errors import Problem
from spamtrainer.imap.connection import Connection
from spamtrainer.imap.problems import ConnectionLost
from spamtrainer.mail.message import Message
from spamtrainer.sorting import marks, preview, review, sorter, training
from spamtrainer.sorting.accounts import remove_account
from spamtrainer.sorting.browser import Browser
from spamtrainer.store import places
from spamtrainer.store.decisions import Action, Decision
from spamtrainer.store.examples import Change
from spamtrainer.verdict import Cutoffs, Label
from tests import samples
from tests.servers import HOST, Proxy
from tests.sorting.desk import DELETED, SEEN, census, ham, identity, spam, uid_of


@pytest.fixture
def browser(desk):
    opened = Browser(desk.filter, desk.address)
    yield opened
    opened.close()


def test_mail_waits_through_no_training_and_trial_and_is_then_sorted(desk):
    box = desk.add(train=False).box
    box.deliver(spam(1))
    desk.sort()
    assert "10 more" in desk.health.trial
    desk.train(own=False)
    box.deliver(spam(2))
    assert desk.sort().would_move == 2
    assert "its own good messages" in desk.health.trial
    assert (box.count(), desk.last(spam(1)).summary) == (2, "Would move to Junk")
    box.seed([ham(number) for number in range(5)], "Archive")
    desk.set(trial=True)
    training.train_account(desk.filter, desk.address, ["Archive"], [])
    desk.sort_all()
    assert box.count() == 2
    desk.set(trial=False)
    assert desk.sort().junked == 2
    assert (desk.health.trial, len(desk.decisions.of(identity(spam(1))))) == ("", 1)


@pytest.mark.parametrize("proof", ["addressed to it", "found in it"])
def test_files_that_hold_the_accounts_own_mail_end_its_trial(desk, proof):
    if proof == "found in it":
        desk.box.seed([samples.ham(number) for number in range(10)], "Archive")
    desk.add(train=False).train(own=False)
    if proof == "addressed to it":
        own = (ham(number).replace(b"me@home.example", desk.address.encode()) for number in range(5))
        desk.filter.train((raw, Label.HAM) for raw in own)
    desk.box.deliver(spam(1))
    assert desk.sort().junked == 1


def test_a_surge_is_held_until_released(desk):
    box = desk.add().box
    box.seed([*map(ham, range(60)), *map(spam, range(5))])
    desk.sort()
    box.seed(map(spam, range(5, 35)))
    assert (desk.sort().held, box.count("Junk")) == (30, 5)
    box.delete(uid_of(box, spam(5)))
    box.flag(uid_of(box, spam(6)), SEEN)
    box.deliver(spam(35))
    assert desk.sort().junked == 1
    assert "29 moves are held" in desk.health.holds[0]
    desk.decisions.release(desk.address)
    assert (desk.sort().junked, desk.health.holds) == (28, [])


def test_training_from_folders_skips_the_filters_own_work_and_keeps_marks(desk):
    box = desk.add().box
    box.deliver(spam(1))
    desk.sort()
    desk.store.settings.set_cutoffs(Cutoffs(0, 1))
    box.seed([ham(1), ham(2)])
    desk.sort()
    desk.move(ham(2), "INBOX", "Archive")
    box.seed([spam(2), spam(3)], "Junk")
    box.deliver(spam(4), "Junk", flags=[DELETED])
    desk.filter.mark(Message(spam(3)), Label.HAM)
    changes = training.train_account(desk.filter, desk.address, ["inbox", "Archive"], ["Junk"])
    assert changes == {Change.NEW: 2, Change.OVERRULED: 1}
    assert (desk.label(spam(2)), desk.label(ham(2))) == (Label.SPAM, Label.HAM)
    with pytest.raises(Problem, match="no folder named 'Nowhere'"):
        training.train_account(desk.filter, desk.address, ["INBOX", "Nowhere"], [])


def test_a_folder_trained_as_spam_is_no_place_of_rescue(desk):
    box = desk.add().box
    box.deliver(spam(1), "Collection")
    training.train_account(desk.filter, desk.address, [], ["Collection"])
    box.deliver(spam(2))
    desk.sort()
    desk.move(spam(2), "Junk", "Collection")
    desk.sort()
    assert desk.label(spam(2)) is None


def test_a_first_training_takes_the_newest_of_the_suggested_folders(desk, browser):
    box = desk.box
    box.seed(map(ham, range(10)), "Archive")
    box.seed(map(spam, range(10)), "Junk")
    box.deliver(ham(10))
    box.create("Sent", "Trash", "Trash/Old", "Drafts", "Notes", "Old spam")
    desk.add(train=False)
    picks = browser.suggest()
    assert picks == (["INBOX", "Archive"], ["Junk"])
    assert browser.train(*picks, sample=4) == {Change.NEW: 8}
    assert [number for number in range(11) if desk.label(ham(number))] == [7, 8, 9, 10]
    marks.mark(desk.filter, Message(spam(9)), Label.HAM)
    desk.sort()
    assert box.contents() == [ham(10), spam(9)]


def test_a_preview_changes_nothing_and_is_then_carried_out_exactly(desk, browser):
    box = desk.box
    box.seed([spam(1), spam(2), ham(1)])
    desk.add()
    box.deliver(spam(3))
    assert [move.subject for move in browser.preview().moves] == [Message(spam(3)).subject]
    assert not browser.preview(everything=True, cutoffs=Cutoffs(0, 0), limit=2).moves[2:]
    assert len(browser.preview(everything=True, cutoffs=Cutoffs(0, 0)).moves) == 4
    shown = browser.preview(everything=True)
    assert (shown.judged, box.count(), desk.decisions.log()) == (4, 4, [])
    run = preview.apply(desk.store, replace(shown, moves=shown.moves[1:]))
    desk.sort()
    assert box.contents("Junk") == [spam(2), spam(3)]
    assert marks.undo_run(desk.store, run) == 2
    desk.sort()
    assert (box.count(), len(browser.preview(everything=True).moves), desk.taught) == (4, 1, 0)


def test_the_browser_pages_searches_and_reconnects(desk, browser):
    with Proxy(desk.box.account) as proxy:
        box = desk.add(proxy.account).box
        box.seed([ham(1), spam(1), ham(2), ham(3)])
        box.flag(3, DELETED)
        assert browser.uids("INBOX", 1, 2)[:2] == ([2, 1], 3)
        proxy.cut()
        assert browser.uids("INBOX", text="deals.example").uids == [2]
        rows = browser.rows("INBOX", [4, 3, 2])
        assert [row.judgement.verdict for row in rows] == ["ham", "spam"]
        marks.mark(desk.filter, rows[0].message, Label.SPAM, rows[0].location)
        assert browser.rows("INBOX", [4], judge=False)[0].label is Label.SPAM


def test_a_mark_on_a_stale_list_follows_the_message(desk):
    box = desk.add().box
    box.deliver(spam(1))
    stale = desk.locate(spam(1))
    desk.sort()
    marks.mark(desk.filter, Message(spam(1)), Label.HAM, stale)
    desk.sort()
    assert box.contents() == [spam(1)]


def test_good_mail_in_junk_is_listed_and_its_rescue_clears_the_keyword(desk):
    box = desk.box
    box.deliver(ham(1), "Junk", flags=["$Junk"])
    desk.add()
    box.seed([spam(1), ham(2), ham(3)], "Junk")
    box.deliver(ham(4))
    desk.sort()
    box.delete(uid_of(box, ham(3), "Junk"), "Junk")
    desk.sort()
    items = {item.identity: item for item in review.queue(desk.filter, doubtful=False)}
    kinds = {identity(ham(1)): "rescue", identity(ham(2)): "rescue", identity(ham(4)): "kept"}
    assert {key: item.kind for key, item in items.items()} == kinds
    review.answer(desk.filter, items[identity(ham(1))], Label.HAM)
    desk.sort()
    assert [(one.raw, one.flags) for one in box.messages()][1:] == [(ham(1), set())]
    assert (review.waiting(desk.store), desk.taught) == (1, 1)


def test_the_queue_holds_unsures_uncertain_moves_and_doubtful_examples(desk, monkeypatch):
    monkeypatch.setattr(review, "_SURE", 2)
    box = desk.add().box
    desk.filter.train([*samples.labelled(100, 100), (spam(9), Label.HAM)])
    desk.store.settings.set_cutoffs(Cutoffs(0.5, 0.5))
    box.deliver(spam(1))
    desk.sort()
    box.deliver(spam(2), flags=[SEEN])
    desk.sort()
    items = review.queue(desk.filter)
    assert [(item.kind, item.identity) for item in items] == [
        ("unsure", identity(spam(2))),
        ("moved", identity(spam(1))),
        ("doubtful", identity(spam(9))),
    ]
    review.answer(desk.filter, items[1], Label.HAM)
    review.dismiss(desk.store, items[2])
    left = {item.identity for item in review.queue(desk.filter)}  # its sender's other mail is now in doubt
    assert [item.identity in left for item in items] == [True, False, False]
    assert desk.decisions.tally() == (2, 0, 0, 1, 0)


def test_automatic_rescue_happens_once_and_teaches_nothing(desk):
    box = desk.box
    box.deliver(ham(0), "Junk")
    desk.add(auto_rescue=True)
    box.seed([ham(1), spam(1)], "Junk")
    assert desk.sort().restored == 1
    desk.move(ham(1), "INBOX", "Junk")
    desk.sort()
    assert (box.count(), desk.taught) == (0, 0)


def test_a_message_that_breaks_the_server_or_the_method_stops_no_other(desk):
    box = desk.add().box
    box.seed(map(spam, range(4)))
    fetch, judge = Connection.fetch, desk.filter.judge

    def hanging_up(connection, uids):
        if 2 in (uids := list(uids)) and connection.selected == "INBOX":
            raise ConnectionLost("lost")
        return fetch(connection, uids)

    def tripping(messages):
        assert identity(spam(2)) not in [message.identity for message in messages]
        return judge(messages)

    with patch.object(Connection, "fetch", hanging_up), patch.object(desk.filter, "judge", tripping):
        for _ in range(3):
            with pytest.raises(ConnectionLost):
                desk.sort()
        assert "would not hand over" in desk.sort().notes[0]
    assert box.contents() == [spam(1), spam(2)]
    assert desk.last(spam(2)).reason == "It could not be scored."


def test_a_pass_with_nothing_new_downloads_no_message(desk):
    desk.box.seed(map(ham, range(50)))
    desk.add()
    with patch.object(Connection, "fetch", side_effect=AssertionError):
        assert not desk.sort().eventful


def test_tidying_bounds_the_places_and_keeps_what_undo_protects(desk, monkeypatch):
    monkeypatch.setattr(places, "TRACKED", 3)
    box = desk.add().box
    box.deliver(spam(1))
    desk.sort()
    marks.undo(desk.store, desk.last(spam(1)).id)
    desk.sort()
    box.seed(map(ham, range(9)))
    desk.sort()
    with patch("time.time", return_value=time.time() + 50 * 86400):
        sorter.tidy(desk.store, desk.address)
    assert len(places.Places(desk.store.db).present(desk.address, "INBOX")) == 4
    assert desk.store.messages.get(identity(ham(0))) is None
    assert desk.sort_all().junked == 0


@pytest.mark.parametrize("keep", [False, True])
def test_removing_an_account_leaves_no_trace_but_kept_examples(desk, home, keep):
    box = desk.add().box
    box.deliver(b"From: me@home.example\nTo: pen-friend@x.example\n\nHi\n", "Sent")
    box.seed([ham(1), spam(1)])
    desk.sort()
    before = census(box)
    assert remove_account(desk.store, desk.address.upper(), keep_examples=keep) == (0 if keep else 80, "")
    data = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert b"pen-friend" not in data
    assert Message(spam(1)).subject.encode() not in data
    assert (desk.address.encode() in data, census(box), desk.accounts.all()) == (keep, before, [])


def test_removing_an_account_leaves_no_old_bytes_among_another_accounts_rows(desk, home):
    desk.add(train=False)
    chance, accounts = random.Random(1), {"zebra": desk.address, "other": "other@example.org"}
    with desk.store.db.transaction():
        for number in range(6000):
            word = chance.choice(list(accounts))
            raw = f"From: {word}{number}@x.example\nSubject: {word} {'y' * chance.randrange(80)}\n\nHi"
            details = {"account": accounts[word], "action": Action.KEEP, "reason": ""}
            desk.decisions.add_all([Decision.about(Message(raw.encode()), **details)])
    for _ in range(3):  # rows that grow are moved about
        desk.decisions.drop(chance.sample(range(1, 6000), 1200), "It had been moved or deleted.")
    remove_account(desk.store, desk.address)
    assert not any(b"zebra" in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_training_says_what_it_skipped(desk):
    desk.add().box.seed([spam(1), spam(2)])
    desk.sort()
    notices = []
    assert not training.train_account(desk.filter, desk.address, [], ["Junk"], notice=notices.append)
    assert [notice[:17] for notice in notices] == ["Skipped 2 in Junk"]


def test_a_preview_before_the_first_pass_trusts_people_written_to(desk, browser):
    desk.box.deliver(f"From: me@home.example\nTo: {Message(spam(1)).sender.address}\n\nHi\n".encode(), "Sent")
    desk.box.deliver(spam(1))
    desk.add()
    shown = browser.preview(everything=True)
    assert (shown.judged, shown.moves) == (1, [])


def test_a_preview_ends_the_trial_when_a_pass_would(desk, browser):
    desk.box.seed(map(samples.ham, range(10)), "Archive")
    desk.add(train=False).train(own=False)
    assert browser.preview().caveat == ""


def test_aborting_the_browser_ends_a_connection_that_is_still_being_made(desk, browser):
    with socket.create_server((HOST, 0)) as mute:
        desk.add().set(port=mute.getsockname()[1])
        threading.Timer(0.3, browser.abort).start()
        with pytest.raises(ConnectionLost, match="was lost"):
            browser.folders()
