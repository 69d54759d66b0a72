"""The classifier: a weight for each slot, learnt by AROW, on features scaled by their naive Bayes odds.

A margin of 1 is sure spam and -1 is sure ham. Only a message inside the margin teaches, and it counts
in proportion to its shortfall, as in boosting. So the odds describe the mail that is hard to tell apart.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamtrainer.methods.adaptive.keys import LOW_BITS, SLOTS, ZONE_ENDS, Keys, Mask, View, view_starts

Floats = NDArray[np.float32]

VIEW_WEIGHTS = np.array([0.6, 0.6, 1.0, 0.8, 0.7, 0.5])
SHORT_VIEW = 40.0
"""A view with not much more than this in it gets less than its full weight."""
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

_SQUARED_WEIGHTS = VIEW_WEIGHTS**2
_ZONES = np.arange(len(ZONE_ENDS), dtype=np.uint8)[:, None, None]


class Weighing(NamedTuple):
    """What the weights make of some messages."""

    by_zone: NDArray[np.float64]
    """The margin of each message up to the end of each zone. The last row is that of the whole."""
    variances: NDArray[np.float64]
    """From 0 for a message whose every feature is settled, to near 1 for one that is all new."""
    slots: Floats
    """For each feature, a column: its weight, log-odds, firmness and count."""
    emphasis: Floats
    starts: NDArray[np.intp]
    """Where each view of each message starts among the features."""
    scales: NDArray[np.float64]
    """By message and view."""

    @property
    def margin(self) -> float:
        """Of a message weighed alone."""
        return float(self.by_zone[-1, 0])

    @property
    def odds(self) -> Floats:
        odds: Floats = self.slots[1]
        return odds

    def values(self) -> Floats:
        """The feature vectors, each of about unit length."""
        sizes = np.diff(self.starts, append=len(self.emphasis))
        values: Floats = self.scales.astype(np.float32).repeat(sizes) * self.emphasis
        return values

    def shares(self) -> Floats:
        """What each feature adds to its message's margin."""
        values = self.values()
        shares: Floats = values * (self.slots[0] + BAYES_SHARE * values * self.odds)
        return shares


class Weights:
    def __init__(self, table: Floats | None = None) -> None:
        self.table = np.zeros((SLOTS, 4), np.float32) if table is None else table

    def weigh(self, keys: Keys, zones: bytes = b"") -> Weighing:
        """`keys` holds any number of messages, end to end. Without `zones`, each is weighed whole only."""
        starts = view_starts(keys)
        weight, odds, firmness, _ = slots = self.table.take(keys >> LOW_BITS, axis=0).T.copy()
        emphasis = np.abs(odds)
        emphasis += (odds == 0) * np.float32(1 - EMPHASIS) + np.float32(EMPHASIS)
        terms = np.empty((len(_ZONES) + 1 if zones else 1, 3, len(keys)), np.float32)
        squares = np.multiply(emphasis, emphasis, out=terms[-1, 0])
        np.multiply(weight, emphasis, out=terms[-1, 1])
        np.multiply(odds, squares, out=terms[-1, 2])
        if zones:
            np.multiply(
                terms[-1], (np.frombuffer(zones, np.uint8) <= _ZONES).astype(np.float32), out=terms[:-1]
            )
        sums = np.add.reduceat(terms, starts, axis=2).reshape(len(terms), 3, -1, len(View)).astype(np.float64)
        size, learnt, bayes = sums.swapaxes(0, 1)
        unsettled = np.add.reduceat(squares / (firmness + 1), starts).reshape(-1, len(View))

        squared = _SQUARED_WEIGHTS / (size + SHORT_VIEW)
        squared /= (squared * size).sum(axis=2, keepdims=True) + SHORT_MESSAGE
        scales = np.sqrt(squared)
        margins = (scales * learnt + BAYES_SHARE * squared * bayes).sum(axis=2)
        return Weighing(margins, (squared[-1] * unsettled).sum(axis=1), slots, emphasis, starts, scales[-1])

    def learn(self, keys: Keys, weighing: Weighing, sign: int, spared: Mask) -> None:
        """Learn one message, just weighed, but for its `spared` features. `sign` is 1 for spam, -1 for ham."""
        loss = 1 - sign * weighing.margin
        if loss <= 0:
            return
        if loss > TRUSTED_LOSS:  # a label that contradicts all else is more likely a slip than news
            loss = max(LEAST_TRUST, TRUSTED_LOSS - 2 * (loss - TRUSTED_LOSS))
        values = weighing.values()
        weight, odds, firmness, count = slots = weighing.slots.copy()
        weight += sign * loss / (weighing.variances.item() + STIFFNESS) * values / (firmness + 1)
        firmness += SETTLING * values * values
        # The odds and the sum of the two classes' counts give back the count of this message's class.
        own = (count + 2 * SMOOTHING) / (1 + np.exp(-sign * odds))
        odds += sign * np.log1p(COUNT_RATE * loss / own)
        count += COUNT_RATE * loss
        taught = np.flatnonzero(~spared)
        self.table[keys[taught] >> LOW_BITS] = slots.T[taught]

    def used(self) -> int:
        return int(np.count_nonzero(self.table[:, 3]))
