import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spamtrainer.errors import Cancelled
from spamtrainer.filter import Filter
from spamtrainer.mail.message import Message
from spamtrainer.mail.senders import Standing
from spamtrainer.store import model
from spamtrainer.store.examples import Change, Source
from spamtrainer.verdict import Label, Verdict
from tests import samples

PROBES = [Message(raw) for raw, _ in samples.labelled(3, start=900)] + [
    Message(samples.ham(950) + samples.spam(950))
]


def scores(spam_filter):
    return spam_filter.judge(PROBES)


def test_it_sorts_unseen_mail(trained):
    assert [judgement.verdict for judgement in scores(trained)[:6]] == ["ham", "spam"] * 3


def test_with_few_examples_all_is_unsure_and_it_says_how_many_more(spam_filter):
    spam_filter.train(samples.labelled(4))
    assert {judgement.verdict for judgement in scores(spam_filter)} == {Verdict.UNSURE}
    assert "6 more spam" in scores(spam_filter)[0].rule


def test_the_order_of_bulk_training_does_not_matter(trained, tmp_path):
    with Filter(tmp_path / "other") as other:
        for wanted in (Label.SPAM, Label.HAM):
            other.train(example for example in reversed(samples.labelled(100)) if example[1] is wanted)
            other.learner()
        assert scores(other) == scores(trained)


def test_one_message_has_one_label(trained):
    message = PROBES[-1]
    changes = [trained.mark(message, label).change for label in (Label.SPAM, Label.SPAM, Label.HAM)]
    assert changes == [Change.NEW, Change.REPEATED, Change.RELABELLED]
    assert trained.store.examples.counts() == trained.learner().counts == (101, 100)


def test_a_folder_never_overrides_a_person(trained):
    trained.mark(Message(samples.ham(1)), Label.HAM)
    assert trained.train([(samples.ham(1), Label.SPAM)], Source.FOLDER) == {Change.OVERRULED: 1}


def test_undo_restores_an_example_given_in_bulk(trained):
    before = scores(trained)
    mark = trained.mark(Message(samples.ham(0)), Label.SPAM)
    assert scores(trained) != before
    trained.undo(mark)
    assert scores(trained) == before


@settings(max_examples=12)
@given(
    st.lists(
        st.tuples(st.sampled_from([*Label, *Label, "forget", "undo"]), st.integers(0, 9)),
        min_size=5,
        max_size=25,
    )
)
def test_scores_are_always_those_of_the_marks_that_stand(tmp_path_factory, steps):
    home, fresh_home = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("fresh")
    messages = [Message(raw) for raw, _ in samples.labelled(5, start=100)]
    history = []
    with pytest.MonkeyPatch.context() as patch, Filter(home) as writer, Filter(home) as reader:
        patch.setattr(model, "MAX_TAIL", 2)
        writer.train(samples.labelled(10))
        for action, number in steps:
            if action == "forget":
                writer.forget([messages[number].identity])
                history = [step for step in history if step[0] != number]
            elif action == "undo":
                if history:
                    writer.undo(history.pop()[2])
            elif (mark := writer.mark(messages[number], action)).event:
                history.append((number, action, mark))
            reader.learner()
        with Filter(fresh_home) as fresh, Filter(home) as restarted:
            fresh.train(samples.labelled(10))
            for place, (number, label, _) in enumerate(history):
                if all(later[0] != number for later in history[place + 1 :]):
                    fresh.mark(messages[number], label)
            assert scores(reader) == scores(writer) == scores(restarted) == scores(fresh)


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:99], lambda data: b"\x7f" * len(data), None]
)
def test_a_damaged_model_is_rebuilt(trained, home, damage):
    before = scores(trained)
    [file] = (home / "models").iterdir()
    data = file.read_bytes()
    file.unlink()
    if damage:
        file.write_bytes(damage(data))
    with Filter(home) as restarted:
        assert scores(restarted) == before
        assert not restarted.behind()


def test_a_cancelled_replay_leaves_no_half_model(trained, home):
    def cancel(*_):
        raise Cancelled

    with pytest.raises(Cancelled):
        trained.learner(cancel)
    assert trained.learner().counts == (100, 100)


def test_switching_method_and_back_rebuilds_the_same_model(trained):
    before = scores(trained)
    trained.store.settings.change({"method": "graham"})
    assert scores(trained) != before
    trained.store.settings.change({"method": None})
    assert scores(trained) == before


def test_many_can_mark_and_judge_at_once(home):
    def work(start):
        with Filter(home) as spam_filter:
            for raw, label in samples.labelled(10, start):
                spam_filter.mark(Message(raw), label)
                spam_filter.learner()

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, (0, 10, 20)))
    with Filter(home) as spam_filter:
        assert spam_filter.learner().counts == (30, 30)


@pytest.mark.parametrize("number", [15, 200], ids=["among the first", "late"])
def test_a_wrong_label_is_doubted_until_a_person_confirms_it(trained, number):
    trained.train([(samples.spam(number), Label.HAM)])
    [(example, _)] = trained.doubtful()
    assert example.identity == Message(samples.spam(number)).identity
    trained.store.examples.confirm([example.identity])
    assert trained.doubtful() == []


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_files_are_private(trained, home):
    trained.learner()
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [home, *home.rglob("*")]} == {0}


class TestSenders:
    def verdict(self, spam_filter, sender, raw=None, header=""):
        raw = (raw or samples.spam(500)).partition(b"\n")[2]
        return spam_filter.judge([Message(f"{header}From: Ann <{sender}>\n".encode() + raw)])[0]

    def test_an_address_beats_its_domain(self, trained):
        trained.store.senders.set("@Example.org", Standing.BLOCKED)
        trained.store.senders.set("Ann <ann@example.org>", Standing.TRUSTED)
        assert self.verdict(trained, "ANN@example.org").rule == "You trust ann@example.org."
        assert self.verdict(trained, "bob@mail.example.org", samples.ham(500)).verdict == "spam"
        assert self.verdict(trained, "bob@notexample.org", samples.ham(500)).verdict == "ham"

    @pytest.mark.parametrize(
        ("results", "verdict"),
        [
            ("dmarc=fail", "spam"),
            ("spf=fail; dkim=pass", "spam"),
            ("spf=fail; dmarc=pass", "ham"),
            ("spf=none", "ham"),
        ],
    )
    def test_a_forged_line_earns_no_trust(self, trained, results, verdict):
        trained.store.senders.note(["ann@example.org"], Standing.WRITTEN_TO, "me@home.example")
        header = f"Authentication-Results: mx; {results}\nAuthentication-Results: forged; dmarc=pass\n"
        assert self.verdict(trained, "ann@example.org", header=header).verdict == verdict

    def test_the_users_own_address_earns_no_trust(self, trained):
        trained.store.senders.set("home.example", Standing.TRUSTED)
        for standing in (Standing.WRITTEN_TO, Standing.OWN):
            trained.store.senders.note(["me@home.example"], standing, "me@home.example")
        assert self.verdict(trained, "me@home.example").verdict == "spam"

    def test_marking_a_correspondent_as_spam_ends_the_trust(self, trained):
        message = Message(samples.spam(500))
        trained.store.senders.note([message.sender.address], Standing.WRITTEN_TO, "me@home.example")
        mark = trained.mark(message, Label.SPAM)
        assert trained.judge([message])[0].verdict == "spam"
        trained.undo(mark)
        assert trained.judge([message])[0].verdict == "ham"
