"""What the six classic methods share: count each token in ham and in spam, then weigh the counts."""

import math
from abc import abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamtrainer.mail.message import Message, decode_all
from spamtrainer.methods.base import Clue, Evidence, Method, State
from spamtrainer.methods.table import Keys, Tally, TokenTable, keys_of
from spamtrainer.options import Option, Value
from spamtrainer.verdict import Counts, Label

Floats = NDArray[np.float64]

COUNT = Option("count", "once", "Count a token once a message, or at every occurrence.", ("once", "every"))


class Bag(NamedTuple):
    """A message's distinct tokens in order of appearance, and how often each occurs."""

    keys: Keys
    times: NDArray[np.uint32]


class Weighing(NamedTuple):
    used: NDArray[np.intp]
    """Which of the bag's tokens are clues."""
    weights: Floats
    """Their log-odds."""
    baseline: float = 0.0


class Counting(Method[Bag]):
    origin: ClassVar[str] = "text"
    """Where a token that names no origin comes from."""

    def __init__(self, settings: Mapping[str, Value], state: State | None = None) -> None:
        super().__init__(settings, state)
        self._table = TokenTable(state)
        self.messages: list[int] = state["messages"].tolist() if state else [0, 0]
        """How many were learnt: ham, then spam."""
        self.totals: list[int] = state["totals"].tolist() if state else [0, 0]
        """How many tokens were counted: in ham, then in spam."""

    @abstractmethod
    def tokens(self, message: Message) -> list[str]: ...

    @abstractmethod
    def weigh(self, bag: Bag, tally: Tally) -> Weighing:
        """Choose and weigh the clues, given the counts of the bag's tokens."""

    def combine(self, weighing: Weighing) -> float:
        """The log-odds of the message. Naive Bayes adds up those of its clues."""
        return weighing.baseline + float(weighing.weights.sum())

    def counted(self, before: Tally, row: int) -> None:
        """Called once a message's tokens have been counted in a row of the table."""

    @property
    def counts_repeats(self) -> bool:
        return self.settings.get(COUNT.name) == "every"

    def fold(self, word: str) -> str:
        """A word as the tokenizer would write it."""
        return word.lower()

    def features(self, messages: Sequence[Message]) -> list[Bag]:
        decode_all(messages)
        return [_bag(Counter(self.tokens(message))) for message in messages]

    def strengths(self, features: Sequence[Bag]) -> list[float]:
        return [self.combine(self.weigh(bag, self._table.get(bag.keys))) for bag in features]

    def score(self, strength: float) -> float:
        odds = math.exp(-abs(strength))
        return (1 if strength >= 0 else odds) / (1 + odds)

    def learn(self, features: Bag, label: Label) -> float:
        (strength,) = self.strengths([features])
        row = int(label is Label.SPAM)
        before = self._table.add(features.keys, row, features.times if self.counts_repeats else 1)
        self.messages[row] += 1
        self.totals[row] += int(features.times.sum()) if self.counts_repeats else len(features.keys)
        self.counted(before, row)
        return strength

    def explain(self, message: Message) -> Evidence:
        occurrences = Counter(self.tokens(message))
        tokens, bag = list(occurrences), _bag(occurrences)
        tally = self._table.get(bag.keys)
        used, weights, baseline = self.weigh(bag, tally)
        clues = []
        for index, weight in zip(used.tolist(), weights.tolist(), strict=True):
            origin, colon, text = tokens[index].partition(":")
            ham, spam = tally[:, index].tolist()
            clues.append(Clue(origin if colon else self.origin, text if colon else origin, ham, spam, weight))
        return Evidence(sorted(clues, key=lambda clue: -abs(clue.weight)), baseline)

    def word_counts(self, word: str) -> Counts:
        token = self.fold(word).encode(errors="replace").decode()  # arguments can hold lone surrogates
        return Counts(*self._table.get(keys_of([token]))[:, 0].tolist())

    def vocabulary(self) -> int:
        return len(self._table)

    def state(self) -> State:
        return {**self._table.state(), "messages": np.array(self.messages), "totals": np.array(self.totals)}


def _bag(occurrences: Counter[str]) -> Bag:
    return Bag(keys_of(occurrences), np.fromiter(occurrences.values(), np.uint32, len(occurrences)))
