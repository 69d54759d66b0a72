"""The default method, put together from its parts."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from spamtrainer.mail.message import Message, decode_all
from spamtrainer.methods.adaptive.balance import Balance
from spamtrainer.methods.adaptive.clues import trace
from spamtrainer.methods.adaptive.confidence import Confidence
from spamtrainer.methods.adaptive.corrections import Corrections
from spamtrainer.methods.adaptive.features import Extraction, word_keys
from spamtrainer.methods.adaptive.keys import Features, Mask
from spamtrainer.methods.adaptive.kin import Kin
from spamtrainer.methods.adaptive.lexicon import Lexicon
from spamtrainer.methods.adaptive.padding import Padding
from spamtrainer.methods.adaptive.reading import read
from spamtrainer.methods.adaptive.weights import Weighing, Weights
from spamtrainer.methods.base import Clue, Evidence, Method, State
from spamtrainer.options import Value
from spamtrainer.parallel import batches
from spamtrainer.verdict import Counts, Cutoffs, Label

HANDICAPS = (0.3, 0.15)
"""Taken from the margin up to the end of each zone, since the start of a message says less than all of it."""
SPAMMY_START = 0.1
"""A start with this much margin left is judged alone, so that good words pasted after it are no rescue."""
SURE = {Label.HAM: 3.0, Label.SPAM: 7.0}
"""A mark on a message that had lower log-odds than this for its label is remembered as a correction."""
COPIED = {-1: 1.0, 1: 5.5}
"""The least log-odds for its label that a correction's near copy gets: just past the default cutoff."""
SUSPECT_BEYOND = 0.3
"""A mark against so sure a margin is taken for a slip, if it comes from someone who marks all and slips often."""

_BATCH = 32
"""So many messages' arrays still fit in the processor's cache."""
_LABELS = {-1: Label.HAM, 1: Label.SPAM}
_SIGNS = {label: sign for sign, label in _LABELS.items()}


class _Opinion(NamedTuple):
    strength: float
    weighed: float
    """The strength from the weights alone."""
    margin: float
    whole: float
    """The margin of the whole message, before any allowance."""
    zone: int
    """The last one that counted."""
    copied: int
    """1 or -1 if it is a near copy of a message marked spam or ham."""


class Adaptive(Method[Features]):
    name = "adaptive"
    summary = "Learns most from the mail that it finds hard, and makes the fewest mistakes."
    version = 6
    cutoffs = Cutoffs(0.4, 0.995)
    calibrated = True

    def __init__(self, settings: Mapping[str, Value], state: State | None = None) -> None:
        super().__init__(settings, state)
        self._weights = Weights(state)
        self._lexicon = Lexicon(state["lexicon"] if state else None)
        self._confidence = Confidence(self.cutoffs, state)
        self._balance = Balance(self._weights, state)
        self._kin = Kin(state)
        self._padding = Padding(state)
        self._corrections = Corrections(state)

    def state(self) -> State:
        state = {"lexicon": self._lexicon.table()}
        for part in (
            self._weights,
            self._confidence,
            self._balance,
            self._kin,
            self._padding,
            self._corrections,
        ):
            state |= part.state()
        return state

    def features(self, messages: Sequence[Message]) -> list[Features]:
        decode_all(messages)
        readings = batches(list(map(read, messages)), 2 * _BATCH)
        return [item for batch in readings for item in Extraction(batch).features()]

    def strengths(self, features: Sequence[Features]) -> list[float]:
        return [opinion.strength for batch in batches(features, _BATCH) for opinion in self._weigh(batch)[1]]

    def precedents(self, features: Sequence[Features]) -> list[Label | None]:
        return [_LABELS.get(sign) for batch in batches(features) for sign in self._corrections.signs(batch)]

    def score(self, strength: float) -> float:
        odds = math.exp(-abs(strength))
        return (1 if strength > 0 else odds) / (1 + odds)

    def learn(self, features: Features, label: Label) -> float:
        sign, keys = _SIGNS[label], features.keys
        weighing, [opinion] = self._weigh([features])
        spared = np.zeros(len(keys), np.bool_)
        if sign > 0 and weighing.margin < 1:
            spared = self._kin.shared(keys)
        if sign * opinion.weighed < SURE[label] or opinion.copied == -sign or features.padded:
            self._remember(features, sign, weighing, spared)
        self._balance.learn(keys, weighing, sign, spared)
        return self._note(features, label, opinion, marked=True)

    def study(self, features: Sequence[Features], labels: Sequence[Label]) -> list[float]:
        """Most examples are too easy to teach anything, so those are found a batch at a time."""
        strengths = []
        for batch, said in zip(batches(features, _BATCH), batches(labels, _BATCH), strict=True):
            for item, label, opinion in zip(batch, said, self._weigh(batch)[1], strict=True):
                if _SIGNS[label] * opinion.whole < 1:
                    weighing, [opinion] = self._weigh([item])
                    self._balance.study(item.keys, weighing, _SIGNS[label])
                strengths.append(self._note(item, label, opinion, marked=False))
        return strengths

    def explain(self, message: Message) -> Evidence:
        reading = read(message)
        [features] = Extraction([reading]).features()
        _, [opinion] = self._weigh([features])
        counted = np.frombuffer(features.zones, np.uint8) <= opinion.zone
        shares = np.zeros(len(counted))
        shares[counted] = self._weights.weigh(features.keys[counted]).shares()
        clues = trace(reading, features.keys, self._confidence.calibration.slope * shares, self._lexicon)
        if lift := opinion.strength - opinion.weighed:
            text = f"a near copy of a message that you marked as {'spam' if lift > 0 else 'good'}"
            copy = Clue("sign", text, int(lift < 0), int(lift > 0), lift)
            clues.append(copy if opinion.copied else Clue("sign", "padding that hides the text", 0, 0, lift))
        clues.sort(key=lambda clue: -abs(clue.weight))
        return Evidence(clues, opinion.strength - math.fsum(clue.weight for clue in clues))

    def word_counts(self, word: str) -> Counts:
        """Of something like "e-mail", which is several tokens, the counts of the rarest."""
        return Counts(*min(self._lexicon.counts(word_keys(word)).tolist(), key=sum, default=(0, 0)))

    def vocabulary(self) -> int:
        return self._weights.used()

    def _weigh(self, batch: Sequence[Features]) -> tuple[Weighing, list[_Opinion]]:
        keys = np.frombuffer(b"".join([item.packed for item in batch]), np.uint32)
        weighing = self._weights.weigh(keys, b"".join([item.zones for item in batch]))
        zones, variances = weighing.by_zone.T.tolist(), weighing.variances.tolist()
        return weighing, list(map(self._opinion, batch, zones, variances, self._corrections.signs(batch)))

    def _opinion(self, features: Features, by_zone: list[float], variance: float, copied: int) -> _Opinion:
        allowance = self._balance.offset + self._confidence.lean
        margin, zone = by_zone[-1], len(HANDICAPS)
        for earlier, handicap in enumerate(HANDICAPS):
            if by_zone[earlier] - handicap > max(margin, SPAMMY_START + allowance):
                margin, zone = by_zone[earlier] - handicap, earlier
        margin -= allowance
        weighed = self._confidence.log_odds(margin, variance, features.routine)
        strength = self._padding.log_odds(weighed) if features.padded else weighed
        if copied:
            strength = copied * max(copied * weighed, COPIED[copied])
        return _Opinion(strength, weighed, margin, by_zone[-1], zone, copied)

    def _note(self, features: Features, label: Label, opinion: _Opinion, *, marked: bool) -> float:
        """What every example leaves behind, whether or not it taught the weights."""
        self._confidence.observe(opinion.margin, self.score(opinion.strength), label, marked=marked)
        if label is Label.HAM:
            self._kin.add(features)
        if features.padded:
            self._padding.observe(label is Label.SPAM)
        self._lexicon.add(features.packed, label is Label.SPAM, self._confidence.examples)
        return opinion.strength

    def _remember(self, features: Features, sign: int, weighing: Weighing, spared: Mask) -> None:
        telling = ~spared if spared.any() else sign * weighing.odds >= 0
        hasty = self._weights.careless and not self._confidence.corrects_only
        suspect = hasty and sign * weighing.margin < -SUSPECT_BEYOND
        self._corrections.add(features, sign, telling, suspect=suspect)
