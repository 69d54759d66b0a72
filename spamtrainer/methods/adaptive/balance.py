"""Keeping good mail where it was while the user marks nothing but spam.

Each such mark makes all that mail has in common a little spammier, and no good message answers back.
So some good examples are kept: they show how far good mail has risen, and the worst is learnt again.
"""

from collections import deque

import numpy as np

from spamtrainer.methods.adaptive.keys import Keys, Mask, View, in_view, pack, unpack
from spamtrainer.methods.adaptive.weights import Weighing, Weights
from spamtrainer.methods.base import State
from spamtrainer.verdict import MIN_EXAMPLES

KEPT = 200
SAMPLE = 8
ONE_SIDED = 10
"""After so many marks of spam in a row, the user is taken to mark no good mail."""
RECOVERY = 0.9
"""How much of the offset is left after a good message has been learnt."""


class Balance:
    def __init__(self, weights: Weights, state: State | None = None) -> None:
        self._weights = weights
        self._ham = deque(unpack(state, "balance") if state else [], KEPT)
        self.offset = float(state["balance.offset"][0]) if state else 0.0
        """To be taken from every margin."""
        counters: list[int] = state["balance.counters"].tolist() if state else [ONE_SIDED, 0]
        self._streak, self._turn = counters

    def state(self) -> State:
        return {
            **pack(self._ham, "balance"),
            "balance.offset": np.array([self.offset]),
            "balance.counters": np.array([self._streak, self._turn], np.int64),
        }

    def learn(self, keys: Keys, weighing: Weighing, sign: int, spared: Mask) -> None:
        self._streak = self._streak + 1 if sign > 0 else 0
        if weighing.margin < 1 and self._streak > ONE_SIDED and len(self._ham) >= MIN_EXAMPLES:
            self._learn_unanswered(keys, weighing, spared)
        else:
            self._learn(keys, weighing, sign, spared)

    def study(self, keys: Keys, weighing: Weighing, sign: int) -> None:
        # Relays change over the years. They are evidence only where both kinds come from the same time,
        # which an old inbox and a recent Junk folder do not.
        self._learn(keys, weighing, sign, in_view(keys, View.ROUTE))

    def _learn(self, keys: Keys, weighing: Weighing, sign: int, spared: Mask) -> None:
        self._weights.learn(keys, weighing, sign, spared)
        if sign < 0 and weighing.margin > -1:
            self._ham.append(keys)
            self.offset *= RECOVERY

    def _learn_unanswered(self, keys: Keys, weighing: Weighing, spared: Mask) -> None:
        self._turn += 1
        sample = [
            self._ham[(self._turn + step * len(self._ham) // SAMPLE) % len(self._ham)]
            for step in range(SAMPLE)
        ]
        together = np.concatenate(sample)
        before = self._weights.weigh(together).by_zone[-1]
        self._weights.learn(keys, weighing, 1, spared | in_view(keys, View.ROUTE))
        after = self._weights.weigh(together).by_zone[-1]
        self.offset += float((after - before).mean())
        worst = sample[int(after.argmax())]
        self._weights.learn(worst, self._weights.weigh(worst), -1, in_view(worst, View.ROUTE))
