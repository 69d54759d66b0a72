import numpy as np
import pytest

from spamtrainer.methods.calibration import Calibration, Habit, recommend
from spamtrainer.verdict import Cutoffs, Label
from tests import samples
from tests.methods.adaptive.pupil import Pupil

DEFAULT = Cutoffs(0.2, 0.9)


def recommended(ham, spam, may_lower=True):
    return recommend(
        np.r_[ham, spam], np.arange(len(ham) + len(spam)) >= len(ham), DEFAULT, may_lower=may_lower
    )


def test_calibration_finds_the_curve_that_made_the_labels():
    chance, calibration = np.random.default_rng(0), Calibration()
    for margin in chance.uniform(-0.8, 0.8, 4000):
        calibration.observe(margin, chance.random() < 1 / (1 + np.exp(-6 * margin - 1)))
    assert (calibration.slope, calibration.shift) == pytest.approx((6, 1), abs=0.7)


def test_the_defaults_stand_without_clear_evidence():
    assert (
        recommended([], []) == recommended([0.1] * 50, []) == recommended([0.1] * 50, [0.95] * 50) == DEFAULT
    )


def test_the_spam_cutoff_rises_above_good_mail():
    assert 0.93 < recommended([0.01] * 500 + [0.93] * 3, [0.999] * 300).spam <= 0.999


def test_the_spam_cutoff_falls_only_part_of_the_way_and_only_if_it_may():
    ham, spam = [0.1] * 500, [0.6] * 500
    assert 0.4 < recommended(ham, spam).spam <= 0.6
    assert recommended(ham, spam, may_lower=False).spam == DEFAULT.spam


def test_slips_do_not_move_the_cutoffs():
    chance = np.random.default_rng(0)
    scores = np.r_[chance.uniform(0, 0.1, 2000), chance.uniform(0.92, 1, 2000)]
    spam = (scores > 0.5) ^ (np.arange(4000) % 50 == 0)
    assert recommend(scores, spam, DEFAULT, may_lower=True) == DEFAULT


def test_marks_are_a_fair_sample_only_while_most_confirm_the_verdict():
    habit = Habit(DEFAULT)

    def last_of(marks):
        return [habit.is_typical(score, label, marked=True) for score, label in marks * 30][-1]

    assert habit.is_typical(0.5, Label.SPAM, marked=False)
    assert last_of([(0.0, Label.HAM), (1.0, Label.SPAM)])
    assert not last_of([(0.5, Label.HAM), (0.1, Label.SPAM)])
    assert habit.corrects_only


def test_the_default_method_follows_its_recommendation_until_the_user_chooses(monkeypatch):
    monkeypatch.setattr("spamtrainer.methods.learner.recommend", lambda *_, **__: Cutoffs(0.3, 0.999))
    pupil = Pupil()
    assert pupil.cutoffs == Cutoffs(0.3, 0.999)
    pupil.chosen = DEFAULT
    assert (pupil.cutoffs, pupil.recommended()) == (DEFAULT, Cutoffs(0.3, 0.999))


def test_held_out_scores_are_those_given_before_learning_less_a_warm_up():
    pupil = Pupil()
    scores = [pupil.mark(raw, label).score for raw, label in samples.labelled(25)]
    held_out = pupil.held_out()
    assert held_out.positions.tolist() == list(range(10, 50))
    assert held_out.scores.tolist() == scores[10:]
    assert held_out.spam.tolist() == [False, True] * 20
