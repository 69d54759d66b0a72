"""An option's type, default, range and help, declared once for commands, the window and the store."""

import math
from dataclasses import dataclass

from spamtrainer.errors import Problem

Value = bool | int | float | str

_TRUTH = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}


@dataclass(frozen=True)
class Option:
    name: str
    default: Value
    """Its type is the option's type."""
    help: str
    choices: tuple[str, ...] = ()
    low: float = -math.inf
    high: float = math.inf

    @property
    def valid(self) -> str:
        """The values that it takes, in words."""
        if isinstance(self.default, bool):
            return "true or false"
        if isinstance(self.default, str):
            return "one of " + ", ".join(self.choices) if self.choices else "text"
        kind = "a whole number" if isinstance(self.default, int) else "a number"
        return f"{kind} from {self.low:g} " + (f"to {self.high:g}" if self.high < math.inf else "up")

    def parse(self, given: Value) -> Value:
        """Check a value, typed or as a person typed it."""
        text = str(given).strip()
        try:
            if isinstance(self.default, bool):
                return _TRUTH[text.lower()]
            if isinstance(self.default, str):
                return self.choices[self.choices.index(text.lower())] if self.choices else text
            number = type(self.default)(text)
            if self.low <= number <= self.high and math.isfinite(number):
                return number
        except (KeyError, ValueError, OverflowError):
            pass
        raise Problem(f"{self.name} cannot be {text!r}: give {self.valid}.")
