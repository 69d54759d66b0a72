"""The default method."""

import math
import re
from collections.abc import Mapping, Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from spamtrainer.mail.message import Message, host
from spamtrainer.methods.base import Clue, Evidence, Method, State
from spamtrainer.options import Value
from spamtrainer.verdict import Counts, Cutoffs, Label

Slots = NDArray[np.intp]
SLOTS = 1 << 19
SLOPE = 6.0
_WORD = re.compile(r"[\w$@.'-]*\w")


def _words(message: Message) -> dict[int, tuple[str, str]]:
    passages = {
        "subject": message.subject,
        "from": message.header("from"),
        "text": message.text[:4000],
        "link": " ".join(host(link.target) for link in message.content.links),
    }
    return {
        _slot(origin, word): (origin, word)
        for origin, text in passages.items()
        for word in _WORD.findall(text.lower())
    }


def _slot(origin: str, word: str) -> int:
    return crc32(f"{origin}:{word}".encode(errors="replace")) % SLOTS


class Adaptive(Method[Slots]):
    name = "adaptive"
    summary = "Learns most from its mistakes, and is the most accurate."
    cutoffs = Cutoffs(0.2, 0.9)

    def __init__(self, settings: Mapping[str, Value], state: State | None = None) -> None:
        super().__init__(settings, state)
        self._weights = state["weights"] if state else np.zeros(SLOTS, np.float32)
        self._precision = state["precision"] if state else np.zeros(SLOTS, np.float32)
        self._counts = state["counts"] if state else np.zeros((2, SLOTS), np.uint32)

    def features(self, messages: Sequence[Message]) -> list[Slots]:
        return [np.array(list(_words(message)), np.intp) for message in messages]

    def strengths(self, features: Sequence[Slots]) -> list[float]:
        return [SLOPE * float(self._weights[s].sum()) / math.sqrt(len(s) or 1) for s in features]

    def score(self, strength: float) -> float:
        return 0.5 + math.tanh(strength / 2) / 2

    def learn(self, features: Slots, label: Label, *, marked: bool) -> float:
        (strength,) = self.strengths([features])
        sign = 1 if label is Label.SPAM else -1
        self._counts[int(sign > 0), features] += 1
        if len(features) and (loss := 1 - sign * strength / SLOPE) > 0:
            step = 1 / (1 + self._precision[features]) / math.sqrt(len(features))
            self._weights[features] += sign * loss * step / (step.sum() / math.sqrt(len(features)) + 0.1)
            self._precision[features] += 10 / len(features)
        return strength

    def explain(self, message: Message) -> Evidence:
        words = _words(message)
        scale = SLOPE / math.sqrt(len(words) or 1)
        clues = [
            Clue(*word, *Counts(*self._counts[:, slot].tolist()), scale * float(self._weights[slot]))
            for slot, word in words.items()
        ]
        return Evidence(sorted(clues, key=lambda clue: -abs(clue.weight)))

    def word_counts(self, word: str) -> Counts:
        return Counts(*self._counts[:, _slot("text", word.lower())].tolist())

    def vocabulary(self) -> int:
        return int(np.count_nonzero(self._counts.any(axis=0)))

    def state(self) -> State:
        return {"weights": self._weights, "precision": self._precision, "counts": self._counts}
