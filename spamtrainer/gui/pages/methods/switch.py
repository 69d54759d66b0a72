"""Switching to a method, or to other options, in a way that can be undone."""

from collections.abc import Sequence

from spamtrainer.evaluation.report import Report
from spamtrainer.gui.charts.consequences import risk_to_good_mail
from spamtrainer.gui.jobs import Job
from spamtrainer.gui.learning import catch_up
from spamtrainer.gui.session import Session
from spamtrainer.methods.registry import Recipe
from spamtrainer.store.store import Store

_FOR_STUDY = ("bernoulli",)


class _Switch:
    """Fits `undo.Change`."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._before: list[Recipe] = []

    def do(self, store: Store) -> None:
        with store.db.transaction():
            # The method's earlier options, then the method that was in use.
            self._before = [store.settings.recipe(self._recipe.name), store.settings.recipe()]
            store.settings.set_recipe(self._recipe)

    def undo(self, store: Store) -> None:
        with store.db.transaction():
            for recipe in self._before:
                store.settings.set_recipe(recipe)


def switch(session: Session, recipe: Recipe) -> Job[None]:
    """Store the choice, rebuild the model with progress, then offer to move what it would sort differently."""

    def rebuild(_: None) -> None:
        session.jobs.in_process(f"Teaching {recipe.name} your examples", catch_up, session.home).then(ready)

    def ready(_: None) -> None:
        session.say(f"Mail is now scored by {recipe.label}.")
        session.offer_resort()

    return session.perform(f"Switch to {recipe.name}", _Switch(recipe)).then(rebuild)


def caution(recipe: Recipe, in_use: Recipe, reports: Sequence[Report]) -> str:
    """What someone should know before switching, if anything. `reports` are those of a comparison."""
    outcomes = {report.recipe: report.outcome for report in reports}
    sentences = []
    if recipe.name in _FOR_STUDY:
        sentences.append(
            f"{recipe.name} is here for study: it misfiles far more good mail than the other methods."
        )
    if (outcome := outcomes.get(recipe)) and (risk := risk_to_good_mail(outcome, outcomes.get(in_use))):
        sentences.append(f"The comparison shows a risk. {risk}")
    return "\n\n".join(sentences)
