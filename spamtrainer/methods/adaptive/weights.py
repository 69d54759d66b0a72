"""The classifier: a weight for each slot, learnt by AROW, on features scaled by their naive Bayes odds.

A margin of 1 is sure spam and -1 is sure ham. Only a message inside the margin teaches, and it counts
in proportion to its shortfall, as in boosting. So the odds describe the mail that is hard to tell apart.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamtrainer.methods.adaptive.features import LOW_BITS, SLOTS, Keys
from spamtrainer.methods.adaptive.reading import View

Floats = NDArray[np.float32]

VIEW_WEIGHTS = np.array([0.6, 0.6, 1.0, 0.8, 0.7, 0.5])
SHORT_VIEW = 40.0
"""A view with much less than this in it does not get its full weight."""
SHORT_MESSAGE = 0.2
EMPHASIS = 0.2
"""A feature's scale is this plus the size of its log-odds, or 1 if it is new."""
BAYES_SHARE = 0.45
SMOOTHING = 0.5
COUNT_RATE = 3.0
STIFFNESS = 0.15
SETTLING = 20.0
"""How fast a weight grows firm with use."""
TRUSTED_LOSS = 1.5
LEAST_TRUST = 0.3

_WEIGHT, _ODDS, _FIRMNESS, _COUNT = range(4)


class Weighing(NamedTuple):
    """What the weights make of some messages."""

    margins: NDArray[np.float64]
    variances: NDArray[np.float64]
    """From 0 for a message whose every feature has been settled, to near 1 for one that is all new."""
    rows: Floats
    """For each feature, a copy of its slot."""
    emphasis: Floats
    starts: NDArray[np.intp]
    """Where each view of each message starts among the features."""
    scales: NDArray[np.float64]
    """By message and view."""

    def values(self) -> Floats:
        """The feature vectors, each of about unit length."""
        sizes = np.diff(self.starts, append=len(self.rows))
        values: Floats = self.scales.astype(np.float32).repeat(sizes) * self.emphasis
        return values

    def shares(self) -> Floats:
        """What each feature adds to its message's margin."""
        values = self.values()
        shares: Floats = values * (self.rows[:, _WEIGHT] + BAYES_SHARE * values * self.rows[:, _ODDS])
        return shares

    @property
    def odds(self) -> Floats:
        return self.rows[:, _ODDS]


class Weights:
    def __init__(self, table: Floats | None = None) -> None:
        self.table = np.zeros((SLOTS, 4), np.float32) if table is None else table

    def weigh(self, keys: Keys) -> Weighing:
        """`keys` holds any number of messages, end to end."""
        starts = np.flatnonzero(keys << (32 - LOW_BITS) == 0)
        rows = self.table.take(keys >> LOW_BITS, axis=0)
        weight, odds, firmness, _ = rows.T.copy()
        emphasis = np.abs(odds)
        emphasis += (odds == 0) * np.float32(1 - EMPHASIS) + np.float32(EMPHASIS)
        terms = np.empty((4, len(keys)), np.float32)
        squares = np.multiply(emphasis, emphasis, out=terms[0])
        np.multiply(weight, emphasis, out=terms[1])
        np.multiply(odds, squares, out=terms[2])
        np.divide(squares, firmness + 1, out=terms[3])
        size, learnt, bayes, unsettled = np.add.reduceat(terms, starts, axis=1).reshape(
            4, -1, len(VIEW_WEIGHTS)
        )

        squared = VIEW_WEIGHTS**2 / (size + SHORT_VIEW)
        squared /= (squared * size).sum(axis=1, keepdims=True) + SHORT_MESSAGE
        scales = np.sqrt(squared)
        margins = (scales * learnt + BAYES_SHARE * squared * bayes).sum(axis=1)
        return Weighing(margins, (squared * unsettled).sum(axis=1), rows, emphasis, starts, scales)

    def learn(self, keys: Keys, weighing: Weighing, sign: int, *, route: bool) -> None:
        """Learn one message, which was just weighed. `sign` is 1 for spam and -1 for ham."""
        loss = 1 - sign * float(weighing.margins[0])
        if loss <= 0:
            return
        if loss > TRUSTED_LOSS:  # a label that contradicts all else is more likely a slip than news
            loss = max(LEAST_TRUST, TRUSTED_LOSS - 2 * (loss - TRUSTED_LOSS))
        values = weighing.values()
        weight, odds, firmness, count = columns = weighing.rows.T.copy()
        weight += sign * loss / (float(weighing.variances[0]) + STIFFNESS) * values / (firmness + 1)
        firmness += SETTLING * values * values
        # The odds and the sum of the two classes' counts give back the count of this message's class.
        own = (count + 2 * SMOOTHING) / (1 + np.exp(-sign * odds))
        odds += sign * np.log1p(COUNT_RATE * loss / own)
        count += COUNT_RATE * loss
        if not route:
            hops = slice(*weighing.starts[View.ROUTE : View.ROUTE + 2])
            columns[:, hops] = weighing.rows[hops].T
        self.table[keys >> LOW_BITS] = columns.T

    def used(self) -> int:
        return int(np.count_nonzero(self.table[:, _COUNT]))
