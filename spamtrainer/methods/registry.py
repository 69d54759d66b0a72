"""The methods by name. Each is imported on first use, so that naming them costs nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from spamtrainer.errors import Problem
from spamtrainer.options import Value

if TYPE_CHECKING:
    from spamtrainer.mail.message import Message
    from spamtrainer.methods.base import Method, State

_CLASSES = {
    "adaptive": "adaptive.method.Adaptive",
    "fisher": "combining.Fisher",
    "robinson": "combining.Robinson",
    "graham": "combining.Graham",
    "bublitz": "combining.Bublitz",
    "bernoulli": "bernoulli.Bernoulli",
    "multinomial": "multinomial.Multinomial",
}
NAMES = tuple(_CLASSES)
DEFAULT = "adaptive"


def method_class(name: str) -> "type[Method[Any]]":
    if name not in _CLASSES:
        raise Problem(f"There is no method called {name!r}: choose one of {', '.join(NAMES)}.")
    module, _, attribute = _CLASSES[name].rpartition(".")
    found: type[Method[Any]] = getattr(import_module(f"{__package__}.{module}"), attribute)
    return found


@dataclass(frozen=True)
class Recipe:
    """A method with a checked value for each of its options. Make one with `Recipe.of`."""

    name: str
    settings: tuple[tuple[str, Value], ...]

    @classmethod
    def of(cls, name: str, changes: Mapping[str, Value] | None = None) -> "Recipe":
        options = {option.name: option for option in method_class(name).options}
        settings = {key: option.default for key, option in options.items()}
        for key, value in (changes or {}).items():
            if key not in options:
                remedy = f"choose one of {', '.join(options)}" if options else "it needs none"
                raise Problem(f"The method {name} has no option {key!r}: {remedy}.")
            settings[key] = options[key].parse(value)
        recipe = cls(name, tuple(settings.items()))
        recipe.build()  # a method refuses values that do not go together
        return recipe

    @property
    def label(self) -> str:
        """The name, and any options that differ from their defaults: "robinson:s=0.05,count=every"."""
        defaults = {option.name: option.default for option in method_class(self.name).options}
        changes = [f"{key}={str(value).lower()}" for key, value in self.settings if value != defaults[key]]
        return f"{self.name}:{','.join(changes)}" if changes else self.name

    def build(self, state: "State | None" = None) -> "Method[Any]":
        return method_class(self.name)(dict(self.settings), state)

    def features(self, messages: "Sequence[Message]") -> Sequence[Any]:
        """For a worker process, which has no model."""
        return _untaught(self).features(messages)


_untaught = lru_cache(1)(Recipe.build)
