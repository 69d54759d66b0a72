"""The latest marks that the weights had wrong, so that a near copy gets the user's verdict at once.

To force the weights that far would drag along all mail that shares a template, a sender or a list.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spamtrainer.methods.adaptive.keys import (
    VIEW_KEYS,
    Features,
    Keys,
    Mask,
    View,
    among,
    cuts,
    in_view,
    pack,
    unpack,
)
from spamtrainer.methods.base import State

REMEMBERED = 200
ALIKE = 0.7
"""The share of their text that two near copies have in common."""
ALIKE_IN_DETAIL = 0.6
"""The share of what set the marked message apart that a near copy has too."""

_CUTS = cuts(16, View.WORDS)
_LEAST_AGREEMENT = 4


class _Correction(NamedTuple):
    sign: int
    digest: int
    suspect: bool
    """Whether the mark is probably a slip, and so stands for its own text alone."""
    text: Keys
    telling: Keys
    """Its features that did not speak for the other class: not a list's footer, nor a notice that it forges."""


class Corrections:
    def __init__(self, state: State | None = None) -> None:
        self._entries: list[_Correction] = []
        self._sketches = np.zeros((len(_CUTS), 0), np.uint32)
        if state:
            keys = unpack(state, "corrections.text"), unpack(state, "corrections.telling")
            self._entries = list(map(_Correction, *state["corrections.marks"].T.tolist(), *keys))
            self._sketches = state["corrections.sketches"]

    def state(self) -> State:
        marks = [(entry.sign, entry.digest, entry.suspect) for entry in self._entries]
        return {
            **pack([entry.text for entry in self._entries], "corrections.text"),
            **pack([entry.telling for entry in self._entries], "corrections.telling"),
            "corrections.marks": np.array(marks, np.int64).reshape(-1, 3),
            "corrections.sketches": self._sketches,
        }

    def signs(self, messages: Sequence[Features]) -> list[int]:
        """For each message, 1 or -1 as its latest near copy was marked spam or ham, and 0 if it has none."""
        signs = [0] * len(messages)
        if self._entries:
            sketches = np.array([_sketch(message) for message in messages])
            agreement = (sketches[:, :, None] == self._sketches).sum(axis=1, dtype=np.uint8)
            for row, column in np.argwhere(agreement >= _LEAST_AGREEMENT)[::-1].tolist():
                if not signs[row] and _is_copy(messages[row], self._entries[column]):
                    signs[row] = self._entries[column].sign
        return signs

    def add(self, message: Features, sign: int, telling: Mask, *, suspect: bool) -> None:
        """`telling` picks the features that set it apart from the other class."""
        keys = message.keys
        entry = _Correction(
            sign, message.digest, suspect, _text(keys), keys[telling & ~in_view(keys, View.ROUTE)]
        )
        self._entries = [*self._entries, entry][-REMEMBERED:]
        self._sketches = np.column_stack((self._sketches, _sketch(message)))[:, -REMEMBERED:]


def _sketch(message: Features) -> Keys:
    """MinHash of the opening, which rules out nearly all pairs quickly, and any from different sources."""
    keys = message.keys
    sketch: Keys = keys[keys.searchsorted(_CUTS)] ^ np.uint32(message.source)
    return sketch


def _text(keys: Keys) -> Keys:
    return keys[: keys.searchsorted(VIEW_KEYS[View.HEADER])]


def _is_copy(message: Features, entry: _Correction) -> bool:
    keys = message.keys
    if entry.suspect:
        return message.digest == entry.digest
    if np.count_nonzero(among(entry.telling, keys)) < ALIKE_IN_DETAIL * len(entry.telling):
        return False
    text = _text(keys)
    return bool(among(entry.text, text).sum() >= ALIKE * max(len(text), len(entry.text)))
