"""A method joined with its held-out scores, cutoffs and verdict. The filter and the evaluation both drive it."""

from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamtrainer.mail.message import Message
from spamtrainer.methods.base import Evidence, State
from spamtrainer.methods.registry import Recipe
from spamtrainer.verdict import Counts, Cutoffs, Judgement, Label, Verdict


class HeldOut(NamedTuple):
    """The scores that examples had just before they were learnt, less a warm-up."""

    positions: NDArray[np.intp]
    """Each one's place in the order of learning."""
    spam: NDArray[np.bool_]
    scores: NDArray[np.float64]


class Learner:
    def __init__(self, recipe: Recipe, state: State | None = None) -> None:
        self.recipe = recipe
        self.method = recipe.build(state)
        self.chosen: Cutoffs | None = None
        """The user's own cutoffs, if any."""
        self._strengths = array("d", state["history.strengths"].tobytes() if state else b"")
        self._spam = bytearray(state["history.spam"].tobytes() if state else b"")
        self.counts = Counts(self._spam.count(0), self._spam.count(1))

    def state(self) -> State:
        history = {"history.strengths": np.array(self._strengths), "history.spam": np.array(self._spam)}
        return {**self.method.state(), **history}

    @property
    def cutoffs(self) -> Cutoffs:
        """The cutoffs in force."""
        return self.chosen or self.method.cutoffs

    def recommended(self) -> Cutoffs:
        """The cutoffs that the held-out scores suggest."""
        return self.method.cutoffs

    def judge(self, features: Sequence[Any]) -> list[Judgement]:
        return [self._judgement(strength) for strength in self.method.strengths(features)]

    def teach(self, features: Any, label: Label, *, marked: bool) -> Judgement:
        """Learn a message, and return what `judge` would have said of it just before."""
        strength = self.method.learn(features, label, marked=marked)
        before = self._judgement(strength)
        spam = label is Label.SPAM
        self._strengths.append(strength)
        self._spam.append(spam)
        self.counts = Counts(self.counts.ham + (not spam), self.counts.spam + spam)
        return before

    def explain(self, message: Message) -> Evidence:
        return self.method.explain(message)

    def held_out(self) -> HeldOut:
        positions = np.arange(min(len(self._spam) // 5, 200), len(self._spam))
        scores = np.array([self.method.score(self._strengths[position]) for position in positions])
        return HeldOut(positions, np.array(self._spam, dtype=bool)[positions], scores)

    def _judgement(self, strength: float) -> Judgement:
        score = self.method.score(strength)
        if shortfall := self.counts.shortfall():
            return Judgement(Verdict.UNSURE, score, strength, shortfall)
        return Judgement(self.cutoffs.verdict(score), score, strength)
