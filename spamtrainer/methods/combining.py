"""Graham, Bublitz, Robinson and Fisher: one pipeline with different options.

Give each token a spam probability, keep those farthest from 0.5, and combine them.
"""

from abc import abstractmethod
from dataclasses import replace

import numpy as np

from spamtrainer.mail.message import Message
from spamtrainer.methods import tokenizers
from spamtrainer.methods.combiners import COMBINERS
from spamtrainer.methods.counting import COUNT, Bag, Counting, Floats, Weighing
from spamtrainer.methods.table import Tally
from spamtrainer.options import Option, Value
from spamtrainer.verdict import Cutoffs

_SHARED = (
    Option("totals", "messages", "What a token's counts are divided by.", ("messages", "tokens")),
    Option("ham_bias", 1.0, "How many times an occurrence in ham counts.", low=0.1, high=10),
    Option("combining", "robinson", "Whose formula combines the clues.", tuple(COMBINERS)),
    Option("max_clues", 150, "The most clues that a score rests on.", low=1, high=10_000),
    COUNT,
)
_GRAHAM = (
    Option("threshold", 5, "A token counted less often than this is taken as unknown.", low=1, high=1000),
    Option("case_sensitive", False, "Whether FREE and free are different tokens."),
    *_SHARED,
)
_ROBINSON: tuple[Option, ...] = (
    Option("s", 0.45, "How many messages the assumed probability is worth.", low=0.001, high=100),
    Option("x", 0.5, "The probability assumed for an unknown token.", low=0.01, high=0.99),
    Option("min_distance", 0.1, "How far from 0.5 a clue's probability must be.", low=0, high=0.49),
    *_SHARED,
)


def _with_defaults(options: tuple[Option, ...], **defaults: Value) -> tuple[Option, ...]:
    return tuple(replace(option, default=defaults.get(option.name, option.default)) for option in options)


class Combining(Counting):
    @abstractmethod
    def probabilities(self, tally: Tally, ham_rate: Floats, spam_rate: Floats) -> Floats:
        """Each token's spam probability, strictly between 0 and 1."""

    def weigh(self, bag: Bag, tally: Tally) -> Weighing:
        settings = self.settings
        ham, spam = self.totals if settings["totals"] == "tokens" else self.messages
        ham_rate = tally[0] * float(settings["ham_bias"]) / max(ham, 1)
        p = self.probabilities(tally, ham_rate, tally[1] / max(spam, 1))
        # Rounded, so that 0.4 and 0.6 are equally far out. Of equals, the first in the message wins.
        distance = np.rint(np.abs(p - 0.5) * 1e12) / 1e12
        (eligible,) = (distance >= float(settings.get("min_distance", 0))).nonzero()
        used = eligible[np.argsort(-distance[eligible], kind="stable")[: int(settings["max_clues"])]]
        p = p[used]
        return Weighing(used, np.log(p / (1 - p)))

    def combine(self, weighing: Weighing) -> float:
        return COMBINERS[str(self.settings["combining"])](weighing.weights) if len(weighing.used) else 0.0


class Graham(Combining):
    name = "graham"
    summary = "Paul Graham's “A Plan for Spam”: the 15 most telling tokens, biased towards ham."
    options = _with_defaults(_GRAHAM, ham_bias=2.0, combining="graham", max_clues=15, count="every")
    cutoffs = Cutoffs(0.9, 0.9)
    origin = "message"

    def tokens(self, message: Message) -> list[str]:
        return tokenizers.graham(message, keep_case=bool(self.settings["case_sensitive"]))

    def fold(self, word: str) -> str:
        return word if self.settings["case_sensitive"] else word.lower()

    def probabilities(self, tally: Tally, ham_rate: Floats, spam_rate: Floats) -> Floats:
        known = float(self.settings["ham_bias"]) * tally[0] + tally[1] >= int(self.settings["threshold"])
        p = _share(np.minimum(ham_rate, 1), np.minimum(spam_rate, 1))
        return np.where(known, p.clip(0.01, 0.99), 0.4)


class Bublitz(Graham):
    name = "bublitz"
    summary = "Graham's method with Jim Bublitz's four changes."
    options = _with_defaults(
        Graham.options, threshold=1, case_sensitive=True, combining="robinson", totals="tokens"
    )
    cutoffs = Cutoffs(0.35, 0.6)


class Robinson(Combining):
    name = "robinson"
    summary = "SpamBayes of October 2002: smoothed probabilities, combined by geometric means."
    options = _ROBINSON
    cutoffs = Cutoffs(0.44, 0.56)

    def tokens(self, message: Message) -> list[str]:
        return tokenizers.tagged(message)

    def probabilities(self, tally: Tally, ham_rate: Floats, spam_rate: Floats) -> Floats:
        s, x = float(self.settings["s"]), float(self.settings["x"])
        seen = tally[0] + tally[1]
        smoothed: Floats = (s * x + seen * _share(ham_rate, spam_rate)) / (s + seen)
        return smoothed


class Fisher(Robinson):
    name = "fisher"
    summary = "SpamBayes and bogofilter today: chi-squared combining, which is unsure when clues conflict."
    options = _with_defaults(_ROBINSON, combining="fisher")
    cutoffs = Cutoffs(0.2, 0.9)


def _share(ham_rate: Floats, spam_rate: Floats) -> Floats:
    """Spam's share of the two rates; 0 for a token never seen."""
    return spam_rate / np.maximum(ham_rate + spam_rate, 1e-300)
