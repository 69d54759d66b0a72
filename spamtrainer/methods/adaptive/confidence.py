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
"""Caution holds the log-odds back to between this and one more, which is unsure, and no further."""
HAM_PER_CORRECTION = 10
"""Someone who marks only what was wrong has seen about this many good messages go right for each mark."""
ESTABLISHED = 30
"""With fewer examples of either kind, marks are first lessons and not corrections."""


class Confidence:
    def __init__(self, cutoffs: Cutoffs, state: State | None = None) -> None:
        self.calibration = Calibration(state["confidence.calibration"] if state else None)
        self._habit = Habit(cutoffs, state["confidence.habit"] if state else None)
        counts: list[int] = state["confidence.counts"].tolist() if state else [0, 0, 0]
        self._ham, self._spam, self._unmarked_ham = counts

    def state(self) -> State:
        return {
            "confidence.calibration": self.calibration.likelihood,
            "confidence.habit": self._habit.confirming,
            "confidence.counts": np.array([self._ham, self._spam, self._unmarked_ham], np.int64),
        }

    @property
    def examples(self) -> int:
        return self._ham + self._spam

    def log_odds(self, margin: float, variance: float, routine: bool) -> float:
        log_odds = self.calibration.log_odds(margin)
        if log_odds <= DOUBTFUL:
            return log_odds
        # A few good examples say little of what other good mail looks like, the less so among much spam.
        ham = self._ham + self._unmarked_ham + 1
        doubt = CAUTION * variance**2 * math.sqrt(max(ham, self._spam)) / ham + ROUTINE * routine
        return max(log_odds - doubt, DOUBTFUL + 1 - DOUBTFUL / log_odds)

    def observe(self, margin: float, score: float, label: Label, *, marked: bool) -> None:
        """Take note of an example, and of what was made of it before it was learnt."""
        fewest, spam = min(self._ham, self._spam), label is Label.SPAM
        if self._habit.is_typical(score, label, marked=marked) and fewest >= MIN_EXAMPLES:
            self.calibration.observe(margin, spam)
        if marked and fewest >= ESTABLISHED and self._habit.corrects_only:
            self._unmarked_ham += HAM_PER_CORRECTION
        self._ham += not spam
        self._spam += spam
