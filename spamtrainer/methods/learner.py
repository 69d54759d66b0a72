"""A method joined with its held-out scores, cutoffs and verdict. The filter and the evaluation both drive it."""

from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamtrainer.mail.message import Message
from spamtrainer.methods.base import Evidence, State
from spamtrainer.methods.calibration import Habit, recommend
from spamtrainer.methods.registry import Recipe
from spamtrainer.verdict import MIN_EXAMPLES, Counts, Cutoffs, Judgement, Label, Verdict

WARM_UP = 200
"""So many of the first examples, or a fifth of all if that is fewer, have scores that are not shown or used."""
_RECOMMEND_EVERY = 100
_RECOMMEND_FROM = 5000
"""How many of the latest scores a recommendation rests on."""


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
        self._habit = Habit(self.method.cutoffs, state["history.habit"] if state else None)
        self._scores = array("d", state["history.scores"].tobytes() if state else b"")
        self._spam = bytearray(state["history.spam"].tobytes() if state else b"")
        self._typical = array("i", state["history.typical"].tobytes() if state else b"")
        """The positions of the examples that are a fair sample of the user's mail."""
        self._recommended: Cutoffs | None = None
        self.counts = Counts(self._spam.count(0), self._spam.count(1))

    def state(self) -> State:
        return {
            **self.method.state(),
            "history.habit": self._habit.confirming,
            "history.scores": np.array(self._scores),
            "history.spam": np.array(self._spam),
            "history.typical": np.array(self._typical),
        }

    @property
    def cutoffs(self) -> Cutoffs:
        """The cutoffs in force."""
        return self.chosen or (self.recommended() if self.method.calibrated else self.method.cutoffs)

    def recommended(self) -> Cutoffs:
        """The cutoffs that the held-out scores suggest."""
        if self._recommended is None:
            end = len(self._typical) - len(self._typical) % _RECOMMEND_EVERY
            positions = np.array(self._typical[max(_warm_up(end), end - _RECOMMEND_FROM) : end], np.intp)
            scores, spam = np.frombuffer(self._scores)[positions], np.frombuffer(self._spam, bool)[positions]
            # A probability already says what a lower cutoff would risk, and so does the default.
            self._recommended = recommend(
                scores, spam, self.method.cutoffs, may_lower=not self.method.calibrated
            )
        return self._recommended

    def judge(self, features: Sequence[Any]) -> list[Judgement]:
        return list(map(self._judgement, self.method.strengths(features), self.method.precedents(features)))

    def teach(self, features: Any, label: Label) -> Judgement:
        """Learn a mark, and return what `judge` would have said of its message just before."""
        [precedent] = self.method.precedents([features])
        before = self._judgement(self.method.learn(features, label), precedent)
        self._record(before.score, label, marked=True)
        return before

    def study(self, features: Sequence[Any], labels: Sequence[Label]) -> None:
        """Learn examples that were given in bulk."""
        for strength, label in zip(self.method.study(features, labels), labels, strict=True):
            self._record(self.method.score(strength), label, marked=False)

    def explain(self, message: Message) -> Evidence:
        return self.method.explain(message)

    def held_out(self) -> HeldOut:
        positions = np.arange(_warm_up(len(self._spam)), len(self._spam))
        return HeldOut(positions, np.array(self._spam, bool)[positions], np.array(self._scores)[positions])

    def _record(self, score: float, label: Label, *, marked: bool) -> None:
        spam = label is Label.SPAM
        if self._habit.is_typical(score, label, marked=marked) and min(self.counts) >= MIN_EXAMPLES:
            self._typical.append(len(self._spam))
            if len(self._typical) % _RECOMMEND_EVERY == 0:
                self._recommended = None
        self._scores.append(score)
        self._spam.append(spam)
        self.counts = Counts(self.counts.ham + (not spam), self.counts.spam + spam)

    def _judgement(self, strength: float, precedent: Label | None) -> Judgement:
        score = self.method.score(strength)
        if min(self.counts) < MIN_EXAMPLES:
            return Judgement(Verdict.UNSURE, score, strength, self.counts.shortfall())
        verdict = self.cutoffs.verdict(score)
        if precedent and precedent.value != verdict.value:
            kind = "spam" if precedent is Label.SPAM else "good"
            return Judgement(
                Verdict(precedent.value), score, strength, f"You marked one just like it as {kind}."
            )
        return Judgement(verdict, score, strength)


def _warm_up(examples: int) -> int:
    return min(examples // 5, WARM_UP)
