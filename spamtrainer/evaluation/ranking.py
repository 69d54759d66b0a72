"""Measures that depend only on the order of the scores, and so on no cutoff."""

from typing import NamedTuple

import numpy as np

from spamtrainer.evaluation.distribution import Distribution, Floats

RESAMPLES = 500


class Ranking(NamedTuple):
    roca: float
    """1-ROCA in percent: the chance that a good message outscores a spam, ties counting half."""
    roca_low: float
    """The ends of its 95% bootstrap interval."""
    roca_high: float
    missed: float
    """The percentage of spam missed at the lowest cutoff that misfiles at most 0.1% of ham."""
    errors: int
    """False positives and false negatives at the best single cutoff, chosen in hindsight."""


class Roc(NamedTuple):
    """The corners of the curve, from the lowest cutoff to the highest."""

    false_positive_percent: Floats
    false_negative_percent: Floats


def rank(scores: Distribution, seed: int = 0) -> Ranking | None:
    """None unless there are scores of both kinds."""
    ham, spam = scores.ham, scores.spam
    if not (len(ham) and len(spam)):
        return None
    missed = int(spam.searchsorted(ham[-1 - len(ham) // 1000], "right"))
    errors = spam.searchsorted(ham, "right") + len(ham) - ham.searchsorted(ham, "right")
    return Ranking(roca(scores), *_interval(scores, seed), 100 * missed / len(spam), int(errors.min()))


def roca(scores: Distribution) -> float:
    """1-ROCA in percent; NaN unless there are scores of both kinds."""
    ham, spam = scores.ham, scores.spam
    swapped = int(spam.searchsorted(ham).sum() + spam.searchsorted(ham, "right").sum())
    return 50 * swapped / (len(ham) * len(spam)) if len(ham) and len(spam) else np.nan


def roc(scores: Distribution) -> Roc:
    ham, spam = scores.ham, scores.spam
    cutoffs = np.append(np.union1d(ham, spam), np.inf)
    positives, negatives = len(ham) - ham.searchsorted(cutoffs), spam.searchsorted(cutoffs)
    straight = (positives[:-2] == positives[2:]) | (negatives[:-2] == negatives[2:])
    corner = np.ones(len(cutoffs), bool)
    corner[1:-1] = ~straight
    return Roc(100 * positives[corner] / max(len(ham), 1), 100 * negatives[corner] / max(len(spam), 1))


def _interval(scores: Distribution, seed: int) -> tuple[float, float]:
    """Resample each class with replacement. A resample is a weight for each score, so nothing is sorted."""
    ham, spam = scores.ham, scores.spam
    below, not_above = spam.searchsorted(ham), spam.searchsorted(ham, "right")
    random = np.random.default_rng(seed)
    swapped = []
    for _ in range(RESAMPLES):
        spam_before = np.bincount(random.integers(len(spam), size=len(spam)) + 1, minlength=len(spam) + 1)
        spam_before = spam_before.cumsum()
        drawn = random.integers(len(ham), size=len(ham))
        swapped.append((spam_before[below] + spam_before[not_above])[drawn].sum())
    low, high = 50 * np.percentile(swapped, [2.5, 97.5]) / (len(ham) * len(spam))
    return float(low), float(high)
