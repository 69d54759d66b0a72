"""What the page reads from the filter, and the one change that it makes."""

from dataclasses import dataclass

from spamtrainer.evaluation.distribution import Distribution
from spamtrainer.filter import Filter
from spamtrainer.methods.learner import HeldOut
from spamtrainer.store.examples import Lesson
from spamtrainer.store.store import Store
from spamtrainer.verdict import Cutoffs


@dataclass(frozen=True)
class Scores:
    """All that the page shows, read at one moment."""

    method: str
    held_out: HeldOut
    lessons: list[Lesson]
    distribution: Distribution
    in_force: Cutoffs
    chosen: Cutoffs | None
    recommended: Cutoffs
    automatic: bool
    """Whether the method follows the recommendation when the user has chosen nothing."""
    shortfall: str

    @classmethod
    def read(cls, spam_filter: Filter) -> "Scores":
        held_out, lessons = spam_filter.held_out()
        learner = spam_filter.learner()
        return cls(
            *(learner.recipe.name, held_out, lessons, Distribution(held_out.spam, held_out.scores)),
            *(learner.cutoffs, learner.chosen, learner.recommended()),
            *(learner.method.calibrated, learner.counts.shortfall()),
        )


@dataclass(frozen=True)
class NewCutoffs:
    """Fits `undo.Change`. None leaves the cutoffs to the method."""

    method: str
    before: Cutoffs | None
    after: Cutoffs | None

    def do(self, store: Store) -> None:
        store.settings.set_cutoffs(self.after, self.method)

    def undo(self, store: Store) -> None:
        store.settings.set_cutoffs(self.before, self.method)
