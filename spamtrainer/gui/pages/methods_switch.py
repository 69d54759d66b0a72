"""Switching to a method, or to other options, in a way that can be undone."""

from functools import partial

from spamtrainer.gui.jobs import Job
from spamtrainer.gui.process import catch_up
from spamtrainer.gui.session import Session
from spamtrainer.methods.registry import Recipe
from spamtrainer.store.store import Store


def switch(session: Session, recipe: Recipe) -> Job[list[Recipe]]:
    """Store the choice, rebuild the model with progress, then offer to move what it would sort differently."""
    forward = partial(session.write, partial(_set, [recipe]))

    def switched(before: list[Recipe]) -> None:
        session.did(f"Switch to {recipe.name}", partial(session.write, partial(_set, before)), forward)
        session.jobs.in_process(f"Teaching {recipe.name} your examples", catch_up, session.home).then(ready)

    def ready(_: None) -> None:
        session.say(f"Mail is now scored by {recipe.label}.")
        session.offer_resort()

    return forward().then(switched)


def _set(recipes: list[Recipe], store: Store) -> list[Recipe]:
    """Store each one's options, and use the last. Returns the list that takes this back."""
    settings = store.settings
    with store.db.transaction():
        before = [*(settings.recipe(recipe.name) for recipe in recipes), settings.recipe()]
        for recipe in recipes:
            settings.set_recipe(recipe)
    return before
