"""How held-out ham and spam scores lie, and what cutoffs would make of them."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spamtrainer.verdict import Cutoffs, Label

Floats = NDArray[np.float64]

_TAIL = 1e-6
"""How close to 0 and to 1 the stretched scale tells scores apart."""
_HALF_SPAN = float(np.log1p(1 / _TAIL))


class Scale(StrEnum):
    """How scores are laid along an axis. Both scores and positions run from 0 to 1."""

    LINEAR = "linear"
    TAILS = "tails"
    """By log-odds, so that 0.9, 0.99 and 0.999 are evenly spaced."""

    def position(self, score: ArrayLike) -> Floats:
        scores = np.asarray(score, np.float64).clip(0, 1)
        if self is Scale.TAILS:
            scores = 0.5 + np.log((scores + _TAIL) / (1 - scores + _TAIL)) / (2 * _HALF_SPAN)
        return scores.clip(0, 1)

    def score(self, position: ArrayLike) -> Floats:
        positions = np.asarray(position, np.float64).clip(0, 1)
        if self is Scale.LINEAR:
            return positions
        scores = 0.5 + (0.5 + _TAIL) * np.tanh((positions - 0.5) * _HALF_SPAN)
        return np.where((positions == 0) | (positions == 1), positions, scores)


class Histogram(NamedTuple):
    edges: Floats
    """Scores, one more than there are bins. A bin holds its lower edge, and the last one holds 1 too."""
    ham: NDArray[np.intp]
    spam: NDArray[np.intp]


@dataclass(frozen=True)
class Outcome:
    """What became of `ham` good messages and `spam` others."""

    ham: int
    spam: int
    false_positives: int
    false_negatives: int
    unsure_ham: int
    unsure_spam: int

    @property
    def unsure(self) -> int:
        return self.unsure_ham + self.unsure_spam

    @property
    def cost(self) -> float:
        """With SpamBayes' weights: 10 for a false positive, 1 for a false negative and 0.2 for an unsure."""
        return 10 * self.false_positives + self.false_negatives + self.unsure / 5

    @property
    def false_positive_percent(self) -> float:
        return 100 * self.false_positives / max(self.ham, 1)

    @property
    def false_negative_percent(self) -> float:
        return 100 * self.false_negatives / max(self.spam, 1)


class Boundary(NamedTuple):
    """The scores between the highest ham and the lowest spam."""

    dead_band: bool
    """True if a cutoff above `low` and up to `high` makes no mistake; False if the classes overlap."""
    low: float
    high: float
    ham: int
    """How many lie in the overlap."""
    spam: int


class Spread(NamedTuple):
    mean: float
    deviation: float
    limit: float
    """Three deviations from the mean, towards the other class."""
    beyond: int


class Distribution:
    """Sorts once; every answer after that is a binary search."""

    def __init__(self, spam: ArrayLike, scores: ArrayLike) -> None:
        is_spam, values = np.asarray(spam, bool), np.asarray(scores, np.float64)
        self.ham: Floats = np.sort(values[~is_spam])
        self.spam: Floats = np.sort(values[is_spam])

    def __len__(self) -> int:
        return len(self.ham) + len(self.spam)

    def histogram(self, bins: int = 50, scale: Scale = Scale.LINEAR) -> Histogram:
        """Counts in bins that are equally wide on the scale."""
        edges = scale.score(np.arange(bins + 1) / bins)
        ham, spam = (np.diff(s.searchsorted(edges[:-1]), append=len(s)) for s in (self.ham, self.spam))
        return Histogram(edges, ham, spam)

    def outcome(self, cutoffs: Cutoffs) -> Outcome:
        both = (cutoffs.ham, cutoffs.spam)
        ham_passed, ham_kept = self.ham.searchsorted(both).tolist()
        spam_passed, spam_kept = self.spam.searchsorted(both).tolist()
        return Outcome(
            ham=len(self.ham),
            spam=len(self.spam),
            false_positives=len(self.ham) - ham_kept,
            false_negatives=spam_passed,
            unsure_ham=ham_kept - ham_passed,
            unsure_spam=spam_kept - spam_passed,
        )

    def table(self) -> list[tuple[float, Outcome]]:
        """Bublitz's table: the mistakes of a single cutoff, from 0 to 1 in steps of 0.01."""
        return [(step / 100, self.outcome(Cutoffs(step / 100, step / 100))) for step in range(101)]

    def boundary(self) -> Boundary | None:
        """The dead band or the overlap; None unless there are scores of both kinds."""
        if not (len(self.ham) and len(self.spam)):
            return None
        top, bottom = float(self.ham[-1]), float(self.spam[0])
        ham = len(self.ham) - int(self.ham.searchsorted(bottom))
        spam = int(self.spam.searchsorted(top, "right"))
        return Boundary(top < bottom, min(top, bottom), max(top, bottom), ham, spam)

    def spread(self, label: Label) -> Spread | None:
        """None if there is no score of that kind."""
        scores, towards = (self.spam, -1) if label is Label.SPAM else (self.ham, 1)
        if not len(scores):
            return None
        mean, deviation = float(scores.mean()), float(scores.std())
        limit = mean + towards * 3 * deviation
        return Spread(mean, deviation, limit, int(np.count_nonzero(towards * (scores - limit) > 0)))
