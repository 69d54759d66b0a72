"""A message's features are a sorted set of 32-bit keys.

A key's high bits are its slot in the weights, and each view has its own range of slots. The low bits tell
apart the keys that share a slot. Each view starts with a key whose low bits are all clear, which marks
the place and stands for no part of the message.
"""

from collections.abc import Collection
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamtrainer.methods.base import State

Keys = NDArray[np.uint32]
Mask = NDArray[np.bool_]


class View(IntEnum):
    """The groups of features. Each is scaled by itself, so that a long one cannot drown the others."""

    OPENING = 0
    WORDS = 1
    PHRASES = 2
    HEADER = 3
    ROUTE = 4
    FORM = 5


LOW_BITS = 11
ZONE_BITS = 0b11
"""Clear in every key, so that a zone can ride along while keys are sorted."""
WORD_BIT = 0b100
ZONE_ENDS = (170, 450)
"""A feature's zone is how many of these places in the text it first occurs after."""

_SLOT_BITS = (18, 17, 19, 17, 17, 17)  # the last three views are hashed together, so they are of one size
SLOTS = sum(1 << bits for bits in _SLOT_BITS)
VIEW_KEYS: Keys = np.cumsum([0, *(1 << bits + LOW_BITS for bits in _SLOT_BITS[:-1])]).astype(np.uint32)


class Features(NamedTuple):
    """Arrays are kept as bytes, which pass between processes several times faster."""

    packed: bytes
    zones: bytes
    source: int
    """The key, among the others, of `Reading.source`."""
    digest: int
    """A hash of the subject and text as they were written."""
    routine: bool
    padded: bool

    @property
    def keys(self) -> Keys:
        return np.frombuffer(self.packed, np.uint32)


def make_keys(hashes: NDArray[np.uint64], view: View, *, word: bool = False) -> Keys:
    keys = (hashes >> np.uint64(64 - LOW_BITS - _SLOT_BITS[view])).astype(np.uint32)
    keys &= ~np.uint32(ZONE_BITS | WORD_BIT)
    keys |= WORD_BIT if word else WORD_BIT << 1
    keys += VIEW_KEYS[view]
    return keys


def view_starts(keys: Keys) -> NDArray[np.intp]:
    return np.nonzero(keys << (32 - LOW_BITS) == 0)[0]


def among(some: Keys, others: Keys) -> Mask:
    found: Mask = others.take(others.searchsorted(some), mode="clip") == some
    return found


def in_view(keys: Keys, view: View) -> Mask:
    inside: Mask = keys - VIEW_KEYS[view] < np.uint32(1 << _SLOT_BITS[view] + LOW_BITS)
    return inside


def cuts(count: int, end: View) -> Keys:
    """Even steps through the views before `end`. The next key after each is a MinHash of a message."""
    return np.linspace(1, VIEW_KEYS[end], count, endpoint=False).astype(np.uint32)


def pack(arrays: Collection[Keys], name: str) -> State:
    """Arrays of keys of any lengths, as part of a state."""
    return {
        f"{name}.keys": np.concatenate([np.zeros(0, np.uint32), *arrays]),
        f"{name}.edges": np.cumsum([0, *map(len, arrays)]),
    }


def unpack(state: State, name: str) -> list[Keys]:
    keys = state[f"{name}.keys"]
    return [keys[start:end] for start, end in pairwise(state[f"{name}.edges"].tolist())]
