"""What held-out scores teach: how a margin becomes a probability, and where the cutoffs should be."""

import numpy as np
from numpy.typing import NDArray

from spamtrainer.verdict import Cutoffs, Label

Floats = NDArray[np.float64]

_SLOPES, _SHIFTS = (axis.ravel() for axis in np.meshgrid(np.arange(5, 10.1, 0.5), np.arange(-2.5, 2.6, 0.25)))
_PRIOR = -(((_SLOPES - 7.5) / 1.0) ** 2 + (_SHIFTS / 0.4) ** 2) / 2
_SLIPS = 0.01
"""The share of labels taken to be wrong, so that no one of them can flatten the curve."""
_MEMORY = 0.999
_TELLING = 1.0
"""Margins beyond this are sure on any curve, and say nothing of which is right."""

_HABIT_RATE = 0.05
_TYPICAL_SHARE = 0.4

_CANDIDATES = {
    0.001,
    0.002,
    0.005,
    *(step / 100 for step in range(1, 100)),
    0.993,
    0.995,
    0.997,
    0.998,
    0.999,
}
FALSE_POSITIVE, UNSURE = 10, 0.2
"""What they cost, against 1 for a missed spam. These are SpamBayes' weights."""


class Calibration:
    """log-odds = slope * margin + shift, as the posterior mean over a grid of such lines."""

    def __init__(self, likelihood: Floats | None = None) -> None:
        self.likelihood = np.zeros_like(_PRIOR) if likelihood is None else likelihood
        self._fit()

    def log_odds(self, margin: float) -> float:
        return self.slope * margin + self.shift

    def observe(self, margin: float, spam: bool) -> None:
        if abs(margin) < _TELLING:
            against = np.exp((_SLOPES * margin + _SHIFTS) * (-1 if spam else 1))
            self.likelihood = _MEMORY * self.likelihood + np.log(_SLIPS + (1 - 2 * _SLIPS) / (1 + against))
            self._fit()

    def _fit(self) -> None:
        posterior = self.likelihood + _PRIOR
        posterior = np.exp(posterior - posterior.max())
        total = float(posterior.sum())
        self.slope = float((posterior * _SLOPES).sum()) / total
        self.shift = round(float((posterior * _SHIFTS).sum()) / total, 9)  # exactly 0 to begin with


class Habit:
    """Tells whether an example is part of a fair sample of the user's mail.

    Most people mark only mistakes and unsures. Judged by those, the filter would seem to be always wrong.
    """

    def __init__(self, default: Cutoffs, confirming: Floats | None = None) -> None:
        self._default = default  # not the user's own: a model must not depend on a setting
        self.confirming = np.zeros(2) if confirming is None else confirming
        """For each class, the share of the latest marks that only confirmed the verdict."""

    @property
    def corrects_only(self) -> bool:
        return bool(max(self.confirming.tolist()) < _TYPICAL_SHARE)

    def is_typical(self, score: float, label: Label, *, marked: bool) -> bool:
        if not marked:
            return True
        shares, side = self.confirming.tolist(), int(label is Label.SPAM)
        confirmed = self._default.verdict(score).value == label.value
        self.confirming[side] += _HABIT_RATE * (confirmed - shares[side])
        return bool(min(shares) >= _TYPICAL_SHARE)


def recommend(scores: Floats, spam: NDArray[np.bool_], default: Cutoffs, *, may_lower: bool) -> Cutoffs:
    """The cutoffs that would have cost least, where they clearly beat the method's own."""
    of_ham, of_spam = np.sort(scores[~spam]), np.sort(scores[spam])
    if not (len(of_ham) and len(of_spam)):
        return default
    candidates = np.array(sorted(_CANDIDATES | {default.ham, default.spam}))
    usual = int(candidates.searchsorted(default.spam))
    ham_below, spam_below = of_ham.searchsorted(candidates), of_spam.searchsorted(candidates)
    ham_above, spam_above = len(of_ham) - ham_below, len(of_spam) - spam_below
    # Labels that contradict the surer half of the other class are slips, and slips lie all along the scale.
    false_ham = np.mean(of_ham > of_spam[len(of_spam) // 2]) * 2 * len(of_ham) / len(of_spam)
    false_spam = np.mean(of_spam < of_ham[len(of_ham) // 2]) * 2 * len(of_spam) / len(of_ham)
    lost = np.maximum(ham_above - false_ham * np.minimum(spam_above, spam_above[usual]), 0)
    missed = np.maximum(spam_below - false_spam * ham_below, 0)

    # A few thousand messages say little about a rare loss: lowering needs much more proof, and goes halfway.
    proof = np.full(len(candidates), FALSE_POSITIVE / 2)
    proof[:usual], proof[usual] = 3 * FALSE_POSITIVE if may_lower else np.inf, 0
    best = int(np.argmin(FALSE_POSITIVE * lost + UNSURE * (ham_below + spam_below) + proof))
    upper = max(best, (best + usual) // 2)
    costs = missed + UNSURE * (ham_above + spam_above) + 3 * (candidates != default.ham)
    return Cutoffs(float(candidates[np.argmin(costs[: upper + 1])]), float(candidates[upper]))
