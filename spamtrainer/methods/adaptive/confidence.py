"""From a margin to log-odds: calibrated on held-out scores, and slow to call spam where it knows little."""

import math

import numpy as np

from spamtrainer.methods.base import State
from spamtrainer.methods.calibration import Calibration, Habit
from spamtrainer.verdict import MIN_EXAMPLES, Cutoffs, Label

CAUTION = 34.0
"""How much less sure of spam it is when a message is unfamiliar and there are few good examples."""
ROUTINE = 6.0
"""The same, when a message looks like a code, a receipt or a bounce."""
DOUBTFUL = 3.0
"""Caution holds the log-odds back to between this and two more, which is unsure, and no further."""
SEEN_PER_CORRECTION = 10
"""Someone who marks only what was wrong has seen about this many messages go right for each mark."""
SEEN_PER_MARK = 3
"""Any other mark is worth this many good examples, since it tries the filter on mail as it arrives."""
ESTABLISHED = 30
"""With fewer examples of either kind, marks are first lessons and not corrections."""
LEAN = {Label.HAM: 0.12, Label.SPAM: 0.2}
"""How far margins lean towards a class for each factor of e by which training had more of it."""


class Confidence:
    def __init__(self, cutoffs: Cutoffs, state: State | None = None) -> None:
        self.calibration = Calibration(state["confidence.calibration"] if state else None)
        self._habit = Habit(cutoffs, state["confidence.habit"] if state else None)
        counts: list[int] = state["confidence.counts"].tolist() if state else [0, 0, 0, 5, 5]
        self._ham, self._spam, self._experience, *self._shown = counts

    def state(self) -> State:
        return {
            "confidence.calibration": self.calibration.likelihood,
            "confidence.habit": self._habit.confirming,
            "confidence.counts": np.array([self._ham, self._spam, self._experience, *self._shown], np.int64),
        }

    @property
    def examples(self) -> int:
        return self._ham + self._spam

    @property
    def corrects_only(self) -> bool:
        return self._habit.corrects_only

    @property
    def lean(self) -> float:
        """To be taken from every margin: a class is no likelier for having had more examples."""
        excess = math.log(self._shown[1] / self._shown[0])
        return excess * LEAN[Label.SPAM if excess > 0 else Label.HAM]

    def log_odds(self, margin: float, variance: float, routine: bool) -> float:
        log_odds = self.calibration.log_odds(margin)
        if log_odds <= DOUBTFUL:
            return log_odds
        # A few good examples say little of what other good mail looks like, the less so among much spam.
        ham = self._ham + self._experience + 1
        doubt = CAUTION * variance**2 * math.sqrt(max(ham, self._spam)) / ham + ROUTINE * routine
        return max(log_odds - doubt, DOUBTFUL + 2 * (1 - DOUBTFUL / log_odds))

    def observe(self, margin: float, score: float, label: Label, *, marked: bool) -> None:
        """Take note of an example, and of what was made of it before it was learnt."""
        fewest, spam = min(self._ham, self._spam), label is Label.SPAM
        if marked and (spam or self.corrects_only):  # such marks can wear a lean off, but give none
            self._shown[spam] = min(self._shown[spam] + SEEN_PER_CORRECTION, max(self._shown))
        else:
            self._shown[spam] += 1
        if marked:  # folders do not show how much of new mail is spam, so they calibrate nothing
            if self._habit.is_typical(score, label, marked=True) and fewest >= MIN_EXAMPLES:
                self.calibration.observe(margin, spam)
            if fewest >= ESTABLISHED:
                self._experience += SEEN_PER_CORRECTION if self.corrects_only else SEEN_PER_MARK
        self._ham += not spam
        self._spam += spam
