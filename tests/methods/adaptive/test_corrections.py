"""A correction takes, does not overreach, and can be undone exactly."""

import random

import numpy as np
import pytest

from spamtrainer.filter import Filter
from spamtrainer.mail.message import Message
from spamtrainer.methods.adaptive import corrections, kin, lexicon
from spamtrainer.verdict import Cutoffs, Label
from tests import samples
from tests.methods.adaptive import post
from tests.methods.adaptive.pupil import Pupil

FORGER = "alerts@quillbank-secure.example", "quillbank.verify.example"
PITCH = "Buy my ebook of get rich secrets {}, members pay half."
CASES = {
    "forged notice": (
        post.notice(7, *FORGER),
        post.notice(8, *FORGER).replace(b"Robin", b"customer"),
        post.notice,
    ),
    "forged link": (post.notice(7, site=FORGER[1]), post.notice(8, site=FORGER[1]), post.notice),
    "advert": (post.advert(), post.advert("until Monday"), post.receipt),
    "list post": (
        post.list_post(3, PITCH.format("today")),
        post.list_post(3, PITCH.format("now")),
        post.list_post,
    ),
}


def assert_takes_without_overreach(pupil, case):
    marked, near_copy, genuine = CASES[case]
    assert pupil.verdicts(marked, near_copy) == ["ham", "ham"]
    pupil.mark(marked, Label.SPAM)
    assert pupil.verdicts(marked, near_copy) == ["spam", "spam"]
    assert pupil.verdicts(*map(genuine, range(6, 12))) == ["ham"] * 6


@pytest.mark.parametrize("case", CASES)
def test_a_mark_takes_and_spares_the_genuine_mail(pupil, case):
    assert_takes_without_overreach(pupil, case)


@pytest.mark.parametrize("case", CASES)
def test_the_same_holds_after_real_mail(schooled, case):
    genuine = CASES[case][2]
    assert_takes_without_overreach(schooled.copy().train([(genuine(n), Label.HAM) for n in range(5)]), case)


def test_a_rescued_message_and_its_near_copy_are_ham_but_other_spam_is_not(pupil):
    rescued = samples.spam(500).replace(b"deals.example", b"cousin.example")
    near_copy = rescued.replace(b"Message-ID: <", b"Message-ID: <x") + b"Sent from my phone\n"
    assert "ham" not in pupil.verdicts(rescued, near_copy)
    pupil.mark(rescued, Label.HAM)
    assert pupil.verdicts(rescued, near_copy) == ["ham", "ham"]
    assert "ham" not in pupil.verdicts(*map(samples.spam, range(501, 540)))


def test_the_score_follows_a_correction_and_the_verdict_does_at_any_cutoffs(pupil):
    pupil.mark(post.advert(), Label.SPAM)
    pupil.chosen = Cutoffs(0.01, 1.0)
    [judgement] = pupil.judgements(post.advert("until Monday"))
    assert judgement.verdict == "spam"
    assert judgement.score > pupil.method.cutoffs.spam
    assert "You marked" in judgement.rule


def test_the_later_of_two_marks_on_near_copies_wins(pupil):
    pupil.mark(post.advert(), Label.SPAM)
    pupil.mark(post.advert("until Monday"), Label.HAM)
    assert pupil.verdicts(post.advert("until Friday")) == ["ham"]


@pytest.mark.parametrize(("slips", "near_copy"), [(0, "spam"), (4, "ham")])
def test_among_frequent_slips_a_surprising_mark_stands_for_itself_alone(schooled, slips, near_copy):
    pupil = schooled.copy()
    good = [samples.ham(number) for number in range(60)]
    pupil.train([(raw, Label.HAM) for raw in [*good, *map(post.notice, range(5))]])
    for raw in [post.list_post(0), post.receipt(0), post.advert(), good[0]][:slips]:
        pupil.train([(raw, Label.HAM)] * 10 + [(raw, Label.SPAM)])
    marked = post.notice(7)
    pupil.mark(marked, Label.SPAM)
    assert pupil.verdicts(marked, marked.replace(b"Dear", b"Hello")) == ["spam", near_copy]


def test_undo_restores_every_score_bit_for_bit(trained, home):
    unseen = [Message(raw) for raw, _ in samples.labelled(10, 900)] + [Message(post.advert())]
    for raw, label in samples.labelled(20, 500):
        trained.mark(Message(raw), label)
    before = trained.judge(unseen)
    mark = trained.mark(unseen[-1], Label.SPAM)
    assert trained.judge(unseen) != before
    trained.undo(mark)
    assert not trained.behind()
    assert trained.judge(unseen) == before
    with Filter(home) as reopened:
        assert reopened.judge(unseen) == before


def test_saving_at_any_point_changes_nothing_that_follows(monkeypatch):
    for module, name, small in [
        (lexicon, "MAX_WORDS", 200),
        (lexicon, "_TIDY_EVERY", 50),
        (corrections, "REMEMBERED", 5),
        (kin, "SOURCES", 2),
    ]:
        monkeypatch.setattr(module, name, small)
    chance = random.Random(0)
    lessons = [
        (raw, chance.choice(list(Label)) if chance.random() < 0.1 else label)
        for raw, label in samples.labelled(130)
    ]
    lessons += [(kind(number), Label.HAM) for number in range(3) for kind in (post.receipt, post.notice)]
    lessons += [(post.list_post(number, PITCH.format(number * "very ")), Label.SPAM) for number in range(20)]
    unbroken, restored = Pupil(), Pupil()
    for step, (raw, label) in enumerate([*lessons, (post.advert(), Label.SPAM), *samples.labelled(5, 700)]):
        assert restored.mark(raw, label) == unbroken.mark(raw, label)
        if step % 17 == 0:
            restored = restored.copy()
    ours, theirs = restored.state(), unbroken.state()
    assert theirs["balance.offset"] > 0
    assert len(theirs["kin.sources"]) == 2
    assert [name for name in theirs if not np.array_equal(ours[name], theirs[name])] == []
