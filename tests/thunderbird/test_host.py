"""The host's decisions, through a stand-in for the add-on."""

import json
import time

import msgspec
import pytest

from spamtrainer.errors import Problem
from spamtrainer.filter import Filter
from spamtrainer.mail.message import Message
from spamtrainer.mail.senders import Standing
from spamtrainer.progress import silent
from spamtrainer.sorting import marks
from spamtrainer.sorting.learning import MASS_RESCUE
from spamtrainer.store.decisions import Action, Decision, Decisions, FrontEnd, State
from spamtrainer.thunderbird import memory, searches
from spamtrainer.thunderbird.host import Host
from spamtrainer.thunderbird.link import Link
from spamtrainer.thunderbird.requests import parse
from spamtrainer.verdict import Cutoffs, Label, Verdict
from tests.samples import ham, spam
from tests.thunderbird.addon import ADDRESS, Addon, folder_id, fresh

UNSURE = ["spamtrainer-unsure"]


@pytest.fixture
def unconnected(home):
    """The stand-in, with the host in this process. Connecting again starts a new host, as after a crash."""
    hosts = []

    def ask(op, **fields):
        if op == "hello":
            return hosts.append(Host(Filter(home), fields["profile"], silent))
        return msgspec.to_builtins(hosts[-1].answer(parse(json.dumps({"op": op, **fields}).encode())))

    yield Addon(ask)
    for host in hosts:
        host.close()


@pytest.fixture
def addon(trained, unconnected):
    unconnected.add(ham(999), read=True)
    unconnected.connect()
    unconnected.notices.clear()
    return unconnected


@pytest.fixture
def log(spam_filter):
    return Decisions(spam_filter.store.db)


def label(spam_filter, mail):
    identity = Message(mail.raw).identity
    example = spam_filter.store.examples.find([identity]).get(identity)
    return example and example.label


def junked(addon, *changes, arriving=False):
    changes = [
        {"message": mail.header(), "selected": selected, "arriving": arriving} for mail, selected in changes
    ]
    addon.consult("junked", changes=changes)


def test_new_spam_is_marked_moved_and_logged_but_teaches_nothing(addon, trained, log):
    bad, good = addon.deliver(spam(500)), addon.deliver(ham(500))
    assert (bad.folder, bad.junk, bad.read) == ("Spam", True, False)
    assert (good.folder, good.junk, good.tags) == ("INBOX", False, [])
    assert [(one.action, one.state, one.front_end, one.account) for one in log.log()] == [
        (action, State.DONE, FrontEnd.THUNDERBIRD, ADDRESS) for action in (Action.KEEP, Action.JUNK)
    ]
    addon.offer()
    assert len(log.log()) == 2
    assert trained.store.examples.counts() == (100, 100)


def test_a_junk_folder_is_created_if_there_is_none(addon):
    del addon.folders["Spam"]
    addon.connect()
    assert addon.deliver(spam(500)).folder == "Junk"


def test_unsure_mail_is_tagged_and_stays_until_it_is_marked(addon, trained):
    trained.store.settings.set_cutoffs(Cutoffs(0, 1))
    mail = addon.deliver(ham(500), tags=["$label1"])
    assert (mail.folder, mail.tags) == ("INBOX", ["$label1", *UNSURE])
    addon.mark(mail, "ham")
    assert (mail.folder, mail.tags) == ("INBOX", ["$label1"])


@pytest.mark.parametrize("state", [{"read": True}, {"flagged": True}, {"partial": True}, {"folder": "Lists"}])
def test_mail_that_a_person_or_a_rule_has_touched_stays(addon, state):
    mail = addon.deliver(spam(500), **state)
    assert (mail.folder, mail.junk) == (state.get("folder", "INBOX"), False)


def test_mail_from_another_folder_stays(addon):
    mail = addon.add(spam(500), folder="Lists")
    addon.move(mail, "INBOX")
    addon.offer()
    assert mail.folder == "INBOX"


def test_old_mail_is_sorted_only_when_asked(trained, unconnected):
    old = unconnected.add(fresh(spam(500)))
    unconnected.connect()
    unconnected.offer()
    assert old.folder == "INBOX"
    assert "1 went to Junk" in unconnected.on_folder("sort", "INBOX")["summary"]
    assert old.folder == "Spam"


def test_the_first_download_of_an_inbox_is_not_new_mail(trained, unconnected, monkeypatch):
    unconnected.connect()
    old, new = unconnected.deliver(fresh(spam(500), age=3600)), unconnected.deliver(fresh(spam(501)))
    later = time.time() + 2 * memory.FIRST_SYNC_PAUSE
    monkeypatch.setattr(time, "time", lambda: later)
    backdated = unconnected.add(spam(502))
    unconnected.offer()
    assert [mail.folder for mail in (old, new, backdated)] == ["INBOX", "Spam", "Spam"]


def test_an_account_can_be_left_unfiltered(addon):
    addon.ask("filter", key="profile/account1", filtered=False)
    assert addon.poll()["stale"]
    addon.connect()
    meanwhile = addon.deliver(spam(500))
    addon.ask("filter", key="profile/account1", filtered=True)
    addon.connect()
    addon.offer()
    assert (meanwhile.folder, addon.deliver(spam(501)).folder) == ("INBOX", "Spam")


def test_a_reused_message_id_hides_nothing(addon):
    addon.deliver(spam(500))
    assert addon.deliver(spam(500) + b"claim your prize\n").folder == "Spam"


def test_nothing_moves_until_some_of_the_accounts_own_mail_is_learnt(spam_filter, unconnected, log):
    strangers = [
        (make(n).replace(b"me@home", b"you@away"), kind)
        for make, kind in ((ham, Label.HAM), (spam, Label.SPAM))
        for n in range(100)
    ]
    spam_filter.train(strangers)
    unconnected.connect()
    assert unconnected.deliver(fresh(spam(500))).folder == "INBOX"
    assert log.log()[0].state is State.TRIAL
    assert unconnected.notices[-1] in unconnected.ask("status")["accounts"][0]["warnings"]
    assert "trial" in unconnected.on_folder("sort", "INBOX")["question"]
    assert unconnected.within("Spam") == []


def test_marks_teach_once_and_move_both_ways(addon, trained):
    mail = addon.add(ham(500), folder="Lists")
    for _ in range(2):
        addon.mark(mail, "spam")
        assert (mail.folder, mail.junk, trained.store.examples.counts()) == ("Spam", True, (100, 101))
    addon.mark(mail, "ham")
    assert (mail.folder, mail.junk, trained.store.examples.counts()) == ("Lists", False, (101, 100))


def test_a_message_in_a_file_teaches_and_is_left_alone(addon, trained):
    mail = addon.add(spam(500))
    assert addon.ask("mark", label="spam", messages=[mail.whole() | {"folder": ""}])["actions"] == []
    assert label(trained, mail) is Label.SPAM


@pytest.mark.parametrize("how", ["button", "drag", "another client"])
def test_a_rescued_message_stays(addon, trained, how):
    mail = addon.deliver(spam(500))
    if how == "button":
        addon.mark(mail, "ham")
    elif how == "drag":
        addon.move(mail, "INBOX")
    else:
        mail.folder = "INBOX"
    addon.offer()
    addon.on_folder("sort", "INBOX")
    addon.poll()
    assert mail.folder == "INBOX"
    assert label(trained, mail) is (None if how == "another client" else Label.HAM)


@pytest.mark.parametrize(
    ("source", "target", "selected", "taught"),
    [
        ("INBOX", "Spam", True, Label.SPAM),
        ("INBOX", "Spam", False, None),
        ("Spam", "Lists", True, Label.HAM),
        ("Spam", "Trash", True, None),
        ("Spam", "Trash/2026", True, None),
        ("Spam", "[Gmail]/All Mail", True, None),
        ("Spam", "Old spam", True, None),
        ("INBOX", "Lists", True, None),
    ],
)
def test_what_a_move_teaches(addon, trained, source, target, selected, taught):
    addon.folders |= {"Old spam": [], "Trash/2026": [], "[Gmail]/All Mail": ["archives"]}
    addon.connect()
    mail = addon.add(spam(500), folder=source)
    addon.move(mail, target, selected)
    assert (mail.folder, label(trained, mail)) == (target, taught)


def test_what_thunderbirds_filter_moves_teaches_nothing_though_it_is_selected(addon, trained):
    new, selected, other = (addon.add(spam(number), junk=True) for number in (500, 501, 502))
    addon.move(new, "Spam", arriving=True)
    addon.move_all([(selected, True), (other, False)], "Spam")
    assert trained.store.examples.counts() == (100, 100)


def test_emptying_junk_into_another_folder_teaches_nothing(addon, trained):
    junk = [addon.add(spam(500 + number), folder="Spam") for number in range(MASS_RESCUE + 1)]
    addon.move_all([(mail, True) for mail in junk], "Lists")
    assert trained.store.examples.counts() == (100, 100)


def test_a_copy_teaches_nothing_and_is_not_taken_for_the_original(addon, trained, log):
    mail = addon.deliver(spam(500))
    addon.move_all([(mail, True)], "Lists", copied=True)
    assert label(trained, mail) is None
    marks.undo(trained.store, log.log()[0].id)
    addon.poll()
    assert [one.folder for one in addon.mail[1:]] == ["INBOX", "Lists"]


def test_what_was_in_junk_is_no_delivery_when_another_client_rescues_it(trained, unconnected):
    mail = unconnected.add(fresh(spam(500)), folder="Spam")
    unconnected.connect()
    mail.folder = "INBOX"
    unconnected.offer()
    assert mail.folder == "INBOX"


def test_thunderbirds_button_teaches_but_its_filter_does_not(addon, trained):
    mail, other = addon.add(ham(500), junk=True), addon.add(ham(501), junk=True)
    junked(addon, (mail, False))
    junked(addon, (mail, True), arriving=True)
    junked(addon, (mail, True), (other, False))
    assert trained.store.examples.counts() == (100, 100)
    junked(addon, (mail, True))
    assert (label(trained, mail), mail.folder) == (Label.SPAM, "INBOX")
    mail.junk = False
    junked(addon, (mail, True))
    assert label(trained, mail) is Label.HAM


@pytest.mark.parametrize("move_heard_first", [True, False])
def test_thunderbirds_button_teaches_when_it_also_deletes(addon, trained, move_heard_first):
    mail = addon.add(spam(500), junk=True)
    changes = [{"message": mail.header(), "selected": True}]
    if not move_heard_first:
        addon.ask("junked", changes=changes)
    addon.move(mail, "Trash")
    if move_heard_first:
        addon.consult("junked", changes=changes)
    assert label(trained, mail) is Label.SPAM


def test_a_message_that_the_imap_side_is_filing_is_left_to_it(addon, log):
    theirs = {"account": ADDRESS, "action": Action.JUNK, "reason": "", "verdict": Verdict.SPAM, "score": 1.0}
    assert log.claim(Decision.about(Message(spam(500)), **theirs))
    assert addon.deliver(b"X-Mozilla-Status: 0000\r\n" + spam(500).replace(b"\n", b"\r\n")).folder == "INBOX"
    assert len(log.log()) == 1


def test_a_move_that_a_crash_interrupted_is_finished_once(addon, log):
    mail, read_since = addon.add(spam(500)), addon.add(spam(501))
    assert len(addon.ask("finish", job=addon.begin("arrivals", [mail, read_since]))["actions"]) == 2
    read_since.read = True
    addon.connect()
    addon.offer()
    addon.poll()
    assert (mail.folder, read_since.folder) == ("Spam", "INBOX")
    assert [one.state for one in log.log()] == [State.DROPPED, State.DONE]


@pytest.fixture
def interrupted(addon):
    """A message whose move to Junk is in the journal, and a host that has started since."""
    mail = addon.add(spam(500))
    addon.ask("finish", job=addon.begin("arrivals", [mail]))
    addon.connect()
    return mail


def test_a_mark_overrules_an_interrupted_move(addon, interrupted):
    addon.mark(interrupted, "ham")
    addon.poll()
    assert interrupted.folder == "INBOX"


def test_an_interrupted_move_can_be_undone(addon, interrupted, trained, log):
    marks.undo(trained.store, log.log()[0].id)
    addon.poll()
    addon.poll()
    assert interrupted.folder == "INBOX"


def test_a_move_that_was_made_but_never_reported_is_no_lesson(addon, interrupted, trained, log, monkeypatch):
    monkeypatch.setattr(searches, "PAUSE", 0)
    interrupted.folder = "Spam"
    for _ in range(searches.TRIES + 1):
        addon.poll()
    addon.on_folder("train", "Spam", "spam")
    assert (log.log()[0].state, label(trained, interrupted)) == (State.DONE, None)


def test_undo_leaves_a_deleted_message_deleted(addon, trained, log):
    mail = addon.deliver(spam(500))
    addon.move(mail, "Trash")
    marks.undo(trained.store, log.log()[0].id)
    addon.poll()
    assert (mail.folder, log.log()[0].state) == ("Trash", State.DROPPED)


def test_a_message_that_trips_a_bug_does_not_stop_the_rest(addon, monkeypatch):
    odd, bad = addon.add(ham(500)), addon.add(spam(500))
    judge = Filter.judge

    def fragile(self, messages):
        assert Message(odd.raw).identity not in [message.identity for message in messages]
        return judge(self, messages)

    monkeypatch.setattr(Filter, "judge", fragile)
    addon.offer()
    assert (odd.tags, bad.folder) == (UNSURE, "Spam")


def test_a_tag_given_during_a_sort_is_kept(addon, trained):
    trained.store.settings.set_cutoffs(Cutoffs(0, 1))
    mail = addon.add(ham(500))
    job = addon.begin("sort", [mail])
    mail.tags = ["$label1"]
    addon.consult("finish", job=job)
    assert mail.tags == ["$label1", *UNSURE]


def test_a_move_that_fails_is_reported(addon, log):
    (action,) = addon.ask("finish", job=addon.begin("arrivals", [addon.add(spam(500))]))["actions"]
    addon.consult("settle", done=[], failed=[action["ticket"]])
    assert log.log()[0].state is State.DROPPED
    assert "could not move" in addon.notices[0]


def test_undo_in_the_window_brings_a_message_back_for_good(addon, trained, log):
    mail = addon.deliver(spam(500))
    marks.undo(trained.store, log.log()[0].id)
    addon.poll()
    addon.offer()
    assert (mail.folder, mail.junk, label(trained, mail)) == ("INBOX", False, None)
    assert log.log()[0].summary == "Moved to INBOX"


def test_a_mark_in_the_window_moves_that_very_message(addon, trained):
    mail = addon.deliver(ham(500))
    lookalike = addon.add(ham(500) + b"with another ending\n")
    marks.mark(trained, Message(mail.raw), Label.SPAM)
    addon.poll()
    assert (mail.folder, lookalike.folder) == ("Spam", "INBOX")
    marks.mark(trained, Message(mail.raw), Label.HAM)
    addon.poll()
    assert mail.folder == "INBOX"


def test_a_wanted_move_of_a_message_that_has_gone_is_given_up(addon, trained, log, monkeypatch):
    monkeypatch.setattr(searches, "PAUSE", 0)
    addon.mail.remove(addon.deliver(spam(500)))
    marks.undo(trained.store, log.log()[0].id)
    for _ in range(searches.TRIES + 1):
        addon.poll()
    assert log.log()[0].state is State.DROPPED


@pytest.fixture
def flood(addon, trained):
    trained.store.settings.set_cutoffs(Cutoffs(0.5, 0.5))
    for number in range(300):
        addon.add(ham(1000 + number))
    addon.offer()
    addon.mail[:] = []
    return [addon.add(spam(1000 + number)) for number in range(300)]


def test_a_surge_is_held_until_it_is_released(addon, flood, log):
    addon.offer()
    addon.poll()
    assert addon.within("Spam") == []
    assert "far more than usual" in addon.notices[0]
    addon.mark(flood[0], "ham")
    log.release(ADDRESS)
    addon.poll()
    addon.poll()
    assert addon.within("INBOX") == flood[:1]


def test_a_release_leaves_what_has_since_been_read_or_filed(addon, flood, log):
    addon.offer()
    flood[0].read = True
    addon.move(flood[1], "Lists")
    log.release(ADDRESS)
    addon.poll()
    assert [mail.folder for mail in flood[:3]] == ["INBOX", "Lists", "Spam"]


def test_the_options_page_takes_no_orders_from_a_sort(addon, flood):
    first = addon.ask("finish", job=addon.begin("sort", flood), agreed=True)["actions"]
    addon.ask("filter", key="profile/account1", filtered=True)
    assert len(first + addon.ask("settle", done=[], failed=[])["actions"]) == len(flood)


def test_an_untrained_filter_sorts_no_folder_and_its_doubts_bar_no_training(spam_filter, unconnected):
    unconnected.connect()
    mail = unconnected.deliver(fresh(ham(500)))
    assert mail.tags == UNSURE
    with pytest.raises(Problem, match="Everything is unsure"):
        unconnected.on_folder("sort", "INBOX")
    unconnected.on_folder("train", "INBOX", "ham")
    assert (label(spam_filter, mail), mail.tags) == (Label.HAM, [])


@pytest.mark.parametrize(
    ("folder", "kind", "asks"),
    [("INBOX", "spam", True), ("Spam", "ham", True), ("INBOX", "ham", False), ("Lists", "spam", False)],
)
def test_training_that_looks_like_a_slip_asks_first(addon, folder, kind, asks):
    assert bool(addon.ask("begin", kind="train", folders=[folder_id(folder)], label=kind)["question"]) == asks


def test_a_sort_counts_what_could_not_be_read(addon):
    job = addon.begin("sort", [])
    addon.ask("gather", job=job, messages=[], total=3)
    assert "could not read 3" in addon.ask("finish", job=job)["summary"]


def test_sorting_a_folder_asks_before_a_surge(addon, flood):
    job = addon.begin("sort", flood)
    assert "300 of 300" in addon.consult("finish", job=job)["question"]
    assert addon.within("Spam") == []
    addon.consult("finish", job=job, agreed=True)
    assert addon.within("Spam") == flood


def test_a_stopped_sort_moves_nothing_and_sent_mail_is_never_sorted(addon):
    mail = addon.add(spam(500))
    addon.on_folder("sort", "INBOX", stopped=True)
    assert mail.folder == "INBOX"
    with pytest.raises(Problem, match="never sorted"):
        addon.on_folder("sort", "Sent")


def test_training_from_a_folder_skips_our_own_filing_and_keeps_marks(addon, trained):
    filed = addon.deliver(spam(500))
    marked, theirs = addon.add(ham(501)), addon.add(spam(502), folder="Spam")
    addon.mark(marked, "ham")
    marked.folder = "Spam"
    assert "1 new" in addon.on_folder("train", "Spam", "spam")["summary"]
    assert [label(trained, mail) for mail in (filed, marked, theirs)] == [None, Label.HAM, Label.SPAM]


def test_the_window_trains_from_thunderbirds_folders(spam_filter, unconnected):
    link = Link(spam_filter.store)
    assert (link.connected(), link.ever_connected()) == (False, False)
    for number in range(30):
        unconnected.add(ham(number))
        unconnected.add(spam(number), folder="Spam")
    unconnected.connect()
    assert link.connected()
    (account,) = link.accounts()
    link.request_training({account.key: {one.id: one.suggested for one in account.folders if one.suggested}})
    errand = unconnected.poll()
    assert unconnected.poll()["lessons"] == []
    job = unconnected.ask("begin", kind="train", errand=errand["errand"])["job"]
    for lesson in errand["lessons"]:
        mail = unconnected.within(lesson["folder"].removeprefix(folder_id("")))
        unconnected.ask(
            "gather", job=job, label=lesson["label"], messages=[one.whole() for one in mail], total=60
        )
        assert not link.training().finished
    unconnected.ask("finish", job=job)
    assert link.training()[:3] == (60, 60, True)
    assert spam_filter.store.examples.counts(ADDRESS) == (30, 30)
    assert not spam_filter.behind()


def test_the_window_can_cancel_its_training(addon, trained):
    link = Link(trained.store)
    link.request_training({"profile/account1": {folder_id("INBOX"): Label.HAM}})
    job = addon.ask("begin", kind="train", errand=addon.poll()["errand"])["job"]
    link.cancel_training()
    assert addon.ask("gather", job=job, label="ham", messages=[addon.mail[0].whole()]) == {"stop": True}
    assert trained.store.examples.counts() == (100, 100)


def test_people_written_to_are_trusted(addon, trained):
    addon.ask(
        "sent", folder=folder_id("Sent"), recipients=['"Lee, Ann" <Ann@Deals.example>', "undisclosed:;"]
    )
    assert {(one.pattern, one.standing) for one in trained.store.senders.all()} == {
        ("ann@deals.example", Standing.WRITTEN_TO),
        (ADDRESS, Standing.OWN),
    }


def test_the_verdict_has_the_filters_score_and_evidence(addon, trained):
    mail = addon.add(spam(500))
    shown = addon.ask("verdict", message=mail.whole(), evidence=True)
    judgement, evidence = trained.explain(Message(mail.raw))
    assert shown["headline"] == f"Spam · {judgement.score:.3f}"
    assert shown["clues"][0]["text"] == evidence.clues[0].text
    addon.mark(mail, "ham")
    assert addon.ask("verdict", message=mail.whole())["kind"] == "ham"


def test_a_warning_interrupts_only_once(unconnected):
    unconnected.connect()
    unconnected.connect()
    assert len(unconnected.notices) == 1
