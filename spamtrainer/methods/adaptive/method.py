"""The default method, put together from its parts."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from spamtrainer.mail.message import Message
from spamtrainer.methods.adaptive.balance import Balance
from spamtrainer.methods.adaptive.clues import trace
from spamtrainer.methods.adaptive.corrections import Corrections
from spamtrainer.methods.adaptive.features import Extraction, Features, word_keys
from spamtrainer.methods.adaptive.lexicon import Lexicon
from spamtrainer.methods.adaptive.reading import read
from spamtrainer.methods.adaptive.weights import Weighing, Weights
from spamtrainer.methods.base import Evidence, Method, State
from spamtrainer.methods.calibration import Calibration, Habit
from spamtrainer.options import Value
from spamtrainer.parallel import batches
from spamtrainer.verdict import MIN_EXAMPLES, Counts, Cutoffs, Label

CAUTION = 34.0
"""How much less sure of spam it is when a message is unfamiliar and there are few good examples."""
DOUBTFUL = 3.0
"""Caution holds the log-odds back to about here, which is unsure, and no further."""
CORRECTED_BELOW = 7.0
"""A mark on a message that had lower log-odds than this for its label is remembered as a correction."""
SUSPECT_BEYOND = 0.5
"""A mark against so sure a margin may well be a slip, if mail from that source has had the other label."""
_LABELS = {-1: Label.HAM, 1: Label.SPAM}
_BATCH = 32
"""So many messages' arrays still fit in the processor's cache."""


class Adaptive(Method[Features]):
    name = "adaptive"
    summary = "Learns most from the mail that it finds hard, and makes the fewest mistakes."
    version = 2
    cutoffs = Cutoffs(0.2, 0.99)
    calibrated = True

    def __init__(self, settings: Mapping[str, Value], state: State | None = None) -> None:
        super().__init__(settings, state)
        self._weights = Weights(state["weights"] if state else None)
        self._lexicon = Lexicon(state["lexicon"] if state else None)
        self._balance = Balance(self._weights, state)
        self._corrections = Corrections(state)
        self._calibration = Calibration(state["calibration"] if state else None)
        self._habit = Habit(self.cutoffs, state["habit"] if state else None)
        self._examples: list[int] = state["examples"].tolist() if state else [0, 0]

    def state(self) -> State:
        return {
            "weights": self._weights.table,
            "lexicon": self._lexicon.table(),
            "calibration": self._calibration.likelihood,
            "habit": self._habit.confirming,
            "examples": np.array(self._examples, np.int64),
            **self._balance.state(),
            **self._corrections.state(),
        }

    def features(self, messages: Sequence[Message]) -> list[Features]:
        return [
            item for batch in batches(map(read, messages), _BATCH) for item in Extraction(batch).features()
        ]

    def strengths(self, features: Sequence[Features]) -> list[float]:
        strengths: list[float] = []
        for batch in batches(features, _BATCH):
            weighing = self._weights.weigh(np.frombuffer(b"".join(item.packed for item in batch), np.uint32))
            strengths += self._strengths(weighing)
        return strengths

    def precedents(self, features: Sequence[Features]) -> list[Label | None]:
        return [_LABELS.get(sign) for batch in batches(features) for sign in self._corrections.signs(batch)]

    def score(self, strength: float) -> float:
        odds = math.exp(-abs(strength))
        return (1 if strength > 0 else odds) / (1 + odds)

    def learn(self, features: Features, label: Label, *, marked: bool) -> float:
        spam = label is Label.SPAM
        sign, keys = 1 if spam else -1, features.keys
        weighing = self._weights.weigh(keys)
        margin, [strength] = weighing.margins.item(), self._strengths(weighing)
        if marked and (sign * strength < CORRECTED_BELOW or self._corrections.signs([features]) == [-sign]):
            suspect = sign * margin < -SUSPECT_BEYOND and self._has_sent(features.source, spam=not spam)
            self._corrections.add(features, sign, weighing.odds, suspect=suspect)
        if (
            self._habit.is_typical(self.score(strength), label, marked=marked)
            and min(self._examples) >= MIN_EXAMPLES
        ):
            self._calibration.observe(margin - self._balance.offset, spam)
        self._balance.learn(keys, weighing, sign, marked=marked)
        self._examples[spam] += 1
        self._lexicon.add(features.packed, spam, sum(self._examples))
        return strength

    def explain(self, message: Message) -> Evidence:
        reading = read(message)
        [features] = Extraction([reading]).features()
        weighing = self._weights.weigh(features.keys)
        shares = self._calibration.slope * weighing.shares().astype(np.float64)
        clues = trace(reading, features.keys, shares, self._lexicon)
        [strength] = self._strengths(weighing)
        clues.sort(key=lambda clue: -abs(clue.weight))
        return Evidence(clues, strength - math.fsum(clue.weight for clue in clues))

    def word_counts(self, word: str) -> Counts:
        """Of something like "e-mail", which is several tokens, the counts of the rarest."""
        return Counts(*min(self._lexicon.counts(word_keys(word)).tolist(), key=sum, default=(0, 0)))

    def vocabulary(self) -> int:
        return self._weights.used()

    def _has_sent(self, source: int, *, spam: bool) -> bool:
        return bool(self._lexicon.counts(np.array([source], np.uint32))[0, int(spam)])

    def _strengths(self, weighing: Weighing) -> list[float]:
        return list(map(self._log_odds, weighing.margins.tolist(), weighing.variances.tolist()))

    def _log_odds(self, margin: float, variance: float) -> float:
        log_odds = self._calibration.log_odds(margin - self._balance.offset)
        if log_odds <= DOUBTFUL:
            return log_odds
        # A few examples of good mail say little of what other good mail looks like, the less so among much spam.
        ham, spam = self._examples
        doubt = CAUTION * variance**2 * math.sqrt(max(ham + 1, spam)) / (ham + 1)
        return max(log_odds - doubt, DOUBTFUL + 1 - DOUBTFUL / log_odds)
