from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from spamtrainer.evaluation.distribution import Distribution, Scale
from spamtrainer.evaluation.ranking import rank, roc, roca
from spamtrainer.verdict import Cutoffs, Label

score = st.floats(0, 1) | st.sampled_from([0, 0.2, 0.5, 0.9, 1])
scores = st.lists(score, min_size=1, max_size=40)


def distribution(ham, spam):
    return Distribution([False] * len(ham) + [True] * len(spam), [*ham, *spam])


@given(scores, scores, score, score)
def test_an_outcome_counts_the_verdicts(ham, spam, one, other):
    cutoffs = Cutoffs(*sorted([one, other]))
    outcome = distribution(ham, spam).outcome(cutoffs)
    of_ham, of_spam = (Counter(map(cutoffs.verdict, kind)) for kind in (ham, spam))
    assert (outcome.false_positives, outcome.unsure_ham) == (of_ham["spam"], of_ham["unsure"])
    assert (outcome.false_negatives, outcome.unsure_spam) == (of_spam["ham"], of_spam["unsure"])
    assert outcome.cost == pytest.approx(10 * of_ham["spam"] + of_spam["ham"] + 0.2 * outcome.unsure)


@given(scores, scores, st.integers(1, 100), st.sampled_from(Scale))
def test_a_histogram_agrees_with_numpy(ham, spam, bins, scale):
    histogram = distribution(ham, spam).histogram(bins, scale)
    assert (histogram.ham == np.histogram(ham, histogram.edges)[0]).all()
    assert (histogram.ham.sum(), histogram.spam.sum()) == (len(ham), len(spam))


@given(score, st.sampled_from(Scale))
def test_a_scale_maps_both_ways(value, scale):
    assert scale.score(scale.position(value)) == pytest.approx(value, abs=1e-12)


def test_the_stretched_scale_parts_what_the_linear_one_lumps():
    tails = distribution([1e-5, 1e-4, 1e-3], [0.999, 0.9999, 0.99999])
    assert tails.histogram().ham.max() == 3
    assert tails.histogram(scale=Scale.TAILS).ham.max() == tails.histogram(scale=Scale.TAILS).spam.max() == 1


def test_a_dead_band():
    apart = distribution([0.1, 0.34], [0.47, 0.9])
    assert apart.boundary() == (True, 0.34, 0.47, 0, 0)
    assert [cutoff for cutoff, outcome in apart.table() if not outcome.cost] == [
        n / 100 for n in range(35, 48)
    ]


def test_an_overlap_includes_a_tie():
    assert distribution([0.1, 0.5, 0.6], [0.4, 0.9]).boundary() == (False, 0.4, 0.6, 2, 1)
    assert distribution([0.5], [0.5]).boundary() == (False, 0.5, 0.5, 1, 1)


def test_three_sigma_is_taken_towards_the_other_class():
    lopsided = distribution([0] * 99 + [1], [1] * 99 + [0])
    sigma = 0.0099**0.5
    assert lopsided.spread(Label.HAM) == pytest.approx((0.01, sigma, 0.01 + 3 * sigma, 1))
    assert lopsided.spread(Label.SPAM) == pytest.approx((0.99, sigma, 0.99 - 3 * sigma, 1))


@pytest.mark.parametrize("ham", [[], [0.3]])
def test_without_both_kinds_nothing_is_made_up(ham):
    partial = distribution(ham, [])
    assert partial.boundary() is partial.spread(Label.SPAM) is rank(partial) is None
    assert partial.outcome(Cutoffs(0.2, 0.9)).false_negative_percent == 0
    assert partial.histogram().ham.sum() == len(ham)
    assert not roc(partial).false_negative_percent.any()


@given(scores, scores)
def test_roca_agrees_with_scikit_learn_and_with_the_curve(ham, spam):
    both = distribution(ham, spam)
    expected = 100 * (1 - roc_auc_score([0] * len(ham) + [1] * len(spam), ham + spam))
    positives, negatives = roc(both)
    assert roca(both) == pytest.approx(expected, abs=1e-9)
    assert -np.trapezoid(negatives, positives) / 100 == pytest.approx(expected, abs=1e-9)


def test_spam_missed_at_one_false_positive_in_a_thousand():
    ranking = rank(distribution([0.1] * 1997 + [0.6, 0.7, 0.8], [0.5, 0.6, 0.65, 0.9]))
    assert (ranking.missed, ranking.errors) == (50, 3)


def test_the_interval_agrees_with_a_plain_bootstrap():
    random = np.random.default_rng(1)
    ham, spam = random.normal(0, 1, 300), random.normal(2, 1, 200)
    plain = [roca(distribution(random.choice(ham, 300), random.choice(spam, 200))) for _ in range(1000)]
    ranking = rank(distribution(ham, spam))
    assert ranking.roca_low < ranking.roca < ranking.roca_high
    assert (ranking.roca_low, ranking.roca_high) == pytest.approx(np.percentile(plain, [2.5, 97.5]), rel=0.05)
    assert ranking == rank(distribution(ham, spam))
