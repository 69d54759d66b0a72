"""What an evaluation found for one method."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamtrainer.evaluation.distribution import Distribution, Floats, Outcome
from spamtrainer.evaluation.plan import Plan
from spamtrainer.evaluation.ranking import Ranking, Roc, rank, roc, roca
from spamtrainer.methods.registry import Recipe
from spamtrainer.verdict import Counts, Cutoffs, Verdict


class Ratio(NamedTuple):
    """Bublitz's S/H, once this many messages had been learnt."""

    learnt: int
    messages: float
    tokens: float | None
    """None for a method that keeps no token totals."""


class Stage(NamedTuple):
    """A point on the learning curve."""

    tested: int
    roca: float
    """1-ROCA in percent of all tests so far; NaN until they include both kinds."""
    outcome: Outcome
    """Of the tests since the previous stage."""


@dataclass(frozen=True, eq=False)
class Report:
    """The arrays have an item for each tested message, in order."""

    recipe: Recipe
    plan: Plan
    spam: NDArray[np.bool_]
    scores: Floats
    strengths: Floats
    verdicts: NDArray[np.str_]
    warm_up: int
    """How many of the first tests `outcome` leaves out."""
    cutoffs: Cutoffs
    """Those in force at the end."""
    learnt: Counts
    vocabulary: int
    ratios: list[Ratio]
    """Empty after cross-validation, which has no order in time."""
    seconds: float

    @property
    def name(self) -> str:
        return self.recipe.name

    @cached_property
    def distribution(self) -> Distribution:
        return Distribution(self.spam, self.scores)

    @cached_property
    def ranking(self) -> Ranking | None:
        """From the strengths, which do not saturate. None if the tested messages are all of one kind."""
        return rank(Distribution(self.spam, self.strengths), self.plan.seed)

    @cached_property
    def outcome(self) -> Outcome:
        """Of the verdicts given after the warm-up."""
        return self.between(self.warm_up, len(self.spam))

    def roc(self) -> Roc:
        return roc(Distribution(self.spam, self.strengths))

    def learning_curve(self, stages: int = 20) -> list[Stage]:
        ends = np.unique(np.linspace(0, len(self.spam), stages + 1).astype(int)).tolist()
        return [
            Stage(
                stop, roca(Distribution(self.spam[:stop], self.strengths[:stop])), self.between(start, stop)
            )
            for start, stop in pairwise(ends)
        ]

    def between(self, start: int, stop: int) -> Outcome:
        """The outcome of a run of tests."""
        verdicts, is_spam = self.verdicts[start:stop], self.spam[start:stop]
        ham, spam = verdicts[~is_spam].tolist(), verdicts[is_spam].tolist()
        return Outcome(
            ham=len(ham),
            spam=len(spam),
            false_positives=ham.count(Verdict.SPAM),
            false_negatives=spam.count(Verdict.HAM),
            unsure_ham=ham.count(Verdict.UNSURE),
            unsure_spam=spam.count(Verdict.UNSURE),
        )
