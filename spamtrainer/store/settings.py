"""The user's settings. Only what differs from the defaults is stored."""

import json
from collections.abc import Mapping

from spamtrainer.errors import Problem
from spamtrainer.methods.registry import DEFAULT, NAMES, Recipe, method_class
from spamtrainer.options import Option, Value
from spamtrainer.store.database import Database
from spamtrainer.verdict import Cutoffs

GENERAL = {
    option.name: option
    for option in (
        Option("method", DEFAULT, "The method that scores mail.", choices=NAMES),
        Option(
            "poll-seconds",
            60,
            "How often to look for mail that the server does not announce.",
            low=1,
            high=3600,
        ),
        Option("google-client-id", "", "Your OAuth client id for signing in to Google."),
        Option("google-client-secret", "", "The code that Google issues with that id."),
        Option("microsoft-client-id", "", "Your OAuth client id for signing in to Microsoft."),
    )
}


class Settings:
    """General settings go by their names; a method's go by `METHOD.OPTION` and `METHOD.cutoffs`."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def stored(self) -> dict[str, Value]:
        return {
            key: json.loads(value)
            for key, value in self._db.rows("SELECT key, json FROM settings ORDER BY 1")
        }

    def get(self, key: str) -> Value:
        """A general setting."""
        return self.stored().get(key, GENERAL[key].default)

    @property
    def method(self) -> str:
        return str(self.get("method"))

    def options(self, method: str) -> dict[str, Value]:
        """The options of a method that the user has changed."""
        return {
            key.removeprefix(f"{method}."): value
            for key, value in self.stored().items()
            if key.startswith(f"{method}.") and key != f"{method}.cutoffs"
        }

    def recipe(self, method: str | None = None) -> Recipe:
        """A method, by default the one in use, with the user's options."""
        name = method or self.method
        return Recipe.of(name, self.options(name))

    def cutoffs(self, method: str | None = None) -> Cutoffs | None:
        """The user's own cutoffs for a method, if any."""
        stored = self.stored().get(f"{method or self.method}.cutoffs")
        return _parse_cutoffs(stored) if stored else None

    def set_cutoffs(self, cutoffs: Cutoffs | None, method: str | None = None) -> None:
        text = f"{float(cutoffs.ham)},{float(cutoffs.spam)}" if cutoffs else None
        self.change({f"{method or self.method}.cutoffs": text})

    def set_recipe(self, recipe: Recipe) -> None:
        """Switch to a method with these options. The next use of the model rebuilds it."""
        defaults = dict(Recipe.of(recipe.name).settings)
        options = {f"{recipe.name}.{k}": None if v == defaults[k] else v for k, v in recipe.settings}
        self.change({"method": recipe.name, **options})

    def change(self, changes: Mapping[str, Value | None]) -> None:
        """Check and store all of these or none. None restores a default."""
        with self._db.transaction():
            for key, given in changes.items():
                value = self._checked(key, given)
                if value is None:
                    self._db.rows("DELETE FROM settings WHERE key = ?", key)
                else:
                    self._db.rows("REPLACE INTO settings VALUES (?, ?)", key, json.dumps(value))
            for method in {key.partition(".")[0] for key in changes if key not in GENERAL}:
                self.recipe(method)  # options may be wrong together

    def _checked(self, key: str, given: Value | None) -> Value | None:
        if key in GENERAL:
            return None if given is None else GENERAL[key].parse(given)
        method, dot, name = key.partition(".")
        if not dot:
            raise Problem(
                f"There is no setting {key!r}: choose one of {', '.join(GENERAL)}, or METHOD.OPTION."
            )
        options = {option.name: option for option in method_class(method).options}
        if name != "cutoffs" and name not in options:
            raise Problem(
                f"The method {method} has no option {name!r}: choose one of {', '.join(['cutoffs', *options])}."
            )
        if given is None:
            return None
        if name == "cutoffs":
            cutoffs = _parse_cutoffs(given)
            return f"{cutoffs.ham},{cutoffs.spam}"
        return options[name].parse(given)


def _parse_cutoffs(text: Value) -> Cutoffs:
    try:
        ham, spam = map(float, str(text).replace(",", " ").split())
    except ValueError:
        raise Problem(
            f"Cutoffs cannot be {text!r}: give the ham and the spam cutoff, as in 0.2,0.9."
        ) from None
    return Cutoffs(ham, spam)
