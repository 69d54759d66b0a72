"""The words that every layer shares: labels, verdicts and cutoffs."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from spamtrainer.errors import Problem

MIN_EXAMPLES = 10
"""With fewer examples than this of either kind, every message is unsure."""


class Label(StrEnum):
    """What a person says a message is."""

    HAM = "ham"
    SPAM = "spam"


class Verdict(StrEnum):
    """What the filter says a message is."""

    HAM = "ham"
    UNSURE = "unsure"
    SPAM = "spam"


@dataclass(frozen=True)
class Cutoffs:
    ham: float
    spam: float

    def __post_init__(self) -> None:
        if not 0 <= self.ham <= self.spam <= 1:
            raise Problem("Cutoffs lie between 0 and 1: give a ham cutoff no higher than the spam cutoff.")

    def verdict(self, score: float) -> Verdict:
        if score >= self.spam:
            return Verdict.SPAM
        return Verdict.HAM if score < self.ham else Verdict.UNSURE


class Judgement(NamedTuple):
    verdict: Verdict
    score: float
    """Between 0 and 1."""
    strength: float
    """Grows with the score but does not saturate: log-odds, for most methods."""
    rule: str = ""
    """In words, the rule that decided the verdict, when the score did not."""


class Counts(NamedTuple):
    ham: int
    spam: int

    def shortfall(self) -> str:
        """How many more examples verdicts need, in words; empty when there are enough."""
        missing = [
            f"{MIN_EXAMPLES - count} more {kind}"
            for kind, count in (("good", self.ham), ("spam", self.spam))
            if count < MIN_EXAMPLES
        ]
        return f"Everything is unsure until you mark {' and '.join(missing)} messages." if missing else ""
