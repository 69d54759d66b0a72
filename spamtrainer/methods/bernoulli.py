"""The filter of "Doing Data Science": naive Bayes on which words a message has, and which it lacks."""

from collections.abc import Mapping

import numpy as np

from spamtrainer.errors import Problem
from spamtrainer.methods.base import State
from spamtrainer.methods.counting import Bag, Floats, Weighing
from spamtrainer.methods.naive import NaiveBayes
from spamtrainer.methods.table import Tally
from spamtrainer.options import Option, Value
from spamtrainer.verdict import Cutoffs


class Bernoulli(NaiveBayes):
    name = "bernoulli"
    summary = "The filter of “Doing Data Science”. For study: it can misfile much good mail."
    options = (
        Option("alpha", 1.0, "What smoothing adds to theta's numerator.", low=1e-6, high=1000),
        Option("beta", 2.0, "What smoothing adds to theta's denominator; above alpha.", low=1e-6, high=10**6),
        Option("min_messages", 1, "How many messages put a word in the vocabulary.", low=1, high=1000),
        Option(
            "theta",
            "class",
            "Divide by the messages of the class, or by all messages with the word.",
            ("class", "word"),
        ),
    )
    cutoffs = Cutoffs(0.5, 0.9999)

    def __init__(self, settings: Mapping[str, Value], state: State | None = None) -> None:
        super().__init__(settings, state)
        self._alpha, self._beta = float(settings["alpha"]), float(settings["beta"])
        if self._alpha >= self._beta:
            raise Problem(f"alpha is {self._alpha:g} and beta is {self._beta:g}: give an alpha below beta.")
        self._least = int(settings["min_messages"])
        self._by_class = settings["theta"] == "class"
        self._histogram: Tally = np.array(state["histogram"]) if state else np.zeros((2, 64), np.int64)
        """For each class and each n, how many words of the vocabulary are in n of its messages."""
        self._w0: float | None = None

    def likelihood(self, bag: Bag, tally: Tally) -> Weighing:
        (used,) = (tally[0] + tally[1] >= self._least).nonzero()
        present = tally[:, used]
        absent = np.array(self.messages)[:, None] - present if self._by_class else present[::-1]
        # theta / (1 - theta), whose denominators cancel
        odds: Floats = (present + self._alpha) / (absent + (self._beta - self._alpha))
        if self._w0 is None:
            self._w0 = self._all_absent(1) - self._all_absent(0)
        return Weighing(used, np.log(odds[1] / odds[0]), self._w0)

    def counted(self, before: Tally, row: int) -> None:
        if self.messages[row] == self._histogram.shape[1]:
            self._histogram = np.hstack([self._histogram, np.zeros_like(self._histogram)])
        after = before.copy()
        after[row] += 1
        for tally, change in ((before, -1), (after, 1)):
            listed = tally[:, tally[0] + tally[1] >= self._least]
            for histogram, counts in zip(self._histogram, listed, strict=True):
                np.add.at(histogram, counts, change)
        self._w0 = None

    def vocabulary(self) -> int:
        return int(self._histogram[0].sum())

    def state(self) -> State:
        return {**super().state(), "histogram": self._histogram.copy()}

    def _all_absent(self, row: int) -> float:
        """The sum of log(1 - theta) over the vocabulary, less any part that both classes share."""
        histogram = self._histogram[row if self._by_class else 1 - row]
        (counts,) = (histogram != 0).nonzero()
        spare = self._beta - self._alpha
        if self._by_class:
            logs = np.log((self.messages[row] - counts + spare) / (self.messages[row] + self._beta))
        else:
            logs = np.log(counts + spare)
        return float((histogram[counts] * logs).sum())
