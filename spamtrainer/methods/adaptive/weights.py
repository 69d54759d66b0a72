"""The classifier: a weight for each slot, learnt by AROW, on features scaled by their naive Bayes odds.

A margin of 1 is sure spam and -1 is sure ham. Only a message inside the margin teaches, and it counts
in proportion to its shortfall, as in boosting. So the odds describe the mail that is hard to tell apart.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamtrainer.methods.adaptive.keys import LOW_BITS, SLOTS, ZONE_ENDS, Keys, Mask, View, view_starts
from spamtrainer.methods.base import State

Floats = NDArray[np.float32]

VIEW_WEIGHTS = np.array([0.65, 0.85, 0.75, 0.7, 0.95, 0.55])
SHORT_VIEW = 40.0
"""A view with not much more than this in it gets less than its full weight."""
SHORT_MESSAGE = 0.2
EMPHASIS = 0.2
"""A feature's scale is this plus the size of its log-odds, or 1 if it is new."""
BAYES_SHARE = 0.45
SMOOTHING = 0.65
COUNT_RATE = 4.0
STEP = 0.8
STIFFNESS = 0.15
SETTLING = 20.0
"""How fast a weight grows firm with use."""
TRUSTED_LOSS = {False: 1.5, True: 1.2}
"""A label that is further than this from the margin counts for less. The limit is lower if slips are common."""
LEAST_TRUST = 0.3
SLIP_LOSS = 1.9
"""Right labels are hardly ever so far from the margin, and most wrong ones are."""
SLIP_MEMORY = 100
MANY_SLIPS = 1.5
"""In about the latest `SLIP_MEMORY` lessons."""

_SLOT = np.dtype(np.complex128)
"""A row of the table as one item, which numpy copies much faster than four."""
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
        sizes = np.concatenate((self.starts[1:], [len(self.emphasis)])) - self.starts
        values: Floats = self.scales.astype(np.float32).repeat(sizes) * self.emphasis
        return values

    def shares(self) -> Floats:
        """What each feature adds to its message's margin."""
        values = self.values()
        shares: Floats = values * (self.slots[0] + BAYES_SHARE * values * self.odds)
        return shares


class Weights:
    def __init__(self, state: State | None = None) -> None:
        self._table: Floats = state["weights"] if state else np.zeros((SLOTS, 4), np.float32)
        tally: list[float] = state["weights.tally"].tolist() if state else [0.0, 3.0, 3.0]
        self._slips, *self._taught = tally

    def state(self) -> State:
        return {"weights": self._table, "weights.tally": np.array([self._slips, *self._taught])}

    @property
    def careless(self) -> bool:
        """Whether the latest labels have had several slips among them."""
        return self._slips > MANY_SLIPS

    def weigh(self, keys: Keys, zones: bytes = b"") -> Weighing:
        """`keys` holds any number of messages, end to end. Without `zones`, each is weighed whole only."""
        starts = view_starts(keys)
        weight, odds, firmness, _ = slots = self._table.take(keys >> LOW_BITS, axis=0).T.copy()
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
        trusted = TRUSTED_LOSS[self.careless]
        self._slips += (loss > SLIP_LOSS) - self._slips / SLIP_MEMORY
        if loss > trusted:
            loss = max(LEAST_TRUST, trusted - 2 * (loss - trusted))
        # The class that has taught less counts for more, or whatever both have would speak for the other.
        counted = COUNT_RATE * loss * (self._taught[sign < 0] / self._taught[sign > 0]) ** 0.5
        self._taught[sign > 0] += loss
        values = weighing.values()
        weight, odds, firmness, count = slots = weighing.slots.copy()
        weight += sign * STEP * loss / (weighing.variances.item() + STIFFNESS) * values / (firmness + 1)
        firmness += SETTLING * values * values
        # The odds and the sum of the two classes' counts give back the count of this message's class.
        own = (count + 2 * SMOOTHING) / (1 + np.exp(-sign * odds))
        odds += sign * np.log1p(counted / own)
        count += counted
        taught = ~spared
        self._table.view(_SLOT).put(keys[taught] >> LOW_BITS, slots.T.copy().view(_SLOT)[:, 0][taught])

    def used(self) -> int:
        return int(np.count_nonzero(self._table[:, 3]))
