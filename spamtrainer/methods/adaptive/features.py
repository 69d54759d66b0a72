"""From what was read to features: a sorted set of 32-bit keys for each message.

A key's high bits are its slot in the weights, and each view has its own range of slots. The low bits
tell apart the keys that share a slot, and the lowest is set for a whole word. Each view starts with a key
whose low bits are all clear, which marks the place and stands for no part of the message.
"""

from collections.abc import Collection, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from spamtrainer.methods.adaptive.reading import Reading, View
from spamtrainer.methods.adaptive.tokens import Hashes, Tokens, spread
from spamtrainer.methods.base import State

Keys = NDArray[np.uint32]

LOW_BITS = 11
OPENING = 500
"""How many characters are also read four at a time, which sees through odd spelling and odd spacing."""

_SLOT_BITS = (18, 17, 19, 17, 17, 17)  # the last three views are hashed together, so they are of one size
SLOTS = sum(1 << bits for bits in _SLOT_BITS)
VIEW_KEYS: Keys = np.cumsum([0, *(1 << bits + LOW_BITS for bits in _SLOT_BITS[:-1])]).astype(np.uint32)
_END = np.array([0xFFFFFFFF], np.uint32)


class Features(NamedTuple):
    packed: bytes
    """The keys. Bytes pass between processes several times faster than a small array does."""
    source: int
    """The key, among the others, of `Reading.source`."""
    digest: int
    """A hash of the subject and text as they were written."""

    @property
    def keys(self) -> Keys:
        return np.frombuffer(self.packed, np.uint32)


class Extraction:
    """Every key of some readings, in the order of the text, so that each can be traced to its tokens."""

    def __init__(self, readings: Sequence[Reading]) -> None:
        self._readings = readings
        self.text = text = Tokens([reading.text for reading in readings])
        stems = text.stems()
        self.text_keys = np.empty((len(stems), 3), np.uint32)
        """For each token: the word, its stem, and the phrase that it ends."""
        self.text_keys[:, 0] = _keys(text.words, View.WORDS, word=True)
        self.text_keys[:, 1] = _keys(stems, View.PHRASES)
        self.text_keys[:, 2] = _keys(text.pairs(stems), View.PHRASES)

        self.openings = [
            b" ".join(text.letters[start : min(end, start + 2 * OPENING)].split())[:OPENING]
            for start, end in pairwise(text.edges.tolist())
        ]
        joined = b"".join(self.openings) + bytes(3)
        self.opening_keys = _keys(spread(np.ndarray(len(joined) - 3, "<u4", joined, strides=1)), View.OPENING)
        """For each character of the openings: the four that start there."""

        views, origins, texts = zip(
            *(detail for reading in readings for detail in reading.details), strict=True
        )
        self.details = details = Tokens(texts)
        sizes = np.diff(details.first)
        words = details.words + spread(np.array(list(map(_salt, origins)))).repeat(sizes)
        shift = (VIEW_KEYS.take(np.frombuffer(bytes(views), np.uint8)) - VIEW_KEYS[View.HEADER]).repeat(sizes)
        self.detail_keys = np.empty((len(words), 2), np.uint32)
        """For each token: the word, and the pair that it ends."""
        self.detail_keys[:, 0] = _keys(words, View.HEADER, word=True) + shift
        self.detail_keys[:, 1] = _keys(details.pairs(words), View.HEADER) + shift

    def features(self) -> list[Features]:
        text_keys, detail_keys = self.text_keys.ravel(), self.detail_keys.ravel()
        texts, details = (3 * self.text.first).tolist(), (2 * self.details.first).tolist()
        sources = _keys(
            spread(np.array([_hash(reading.source) for reading in self._readings])), View.FORM, word=True
        )
        found, letter, detail = [], 0, 0
        for index, (reading, opening) in enumerate(zip(self._readings, self.openings, strict=True)):
            keys = np.concatenate(
                (
                    VIEW_KEYS,
                    self.opening_keys[letter : letter + max(len(opening) - 3, 0)],
                    text_keys[texts[index] : texts[index + 1]],
                    detail_keys[details[detail] : details[detail + len(reading.details)]],
                    sources[index : index + 1],
                    _END,
                )
            )
            keys.sort()
            distinct = keys.compress(keys[:-1] != keys[1:])
            found.append(Features(distinct.tobytes(), int(sources[index]), _hash(reading.text)))
            letter += len(opening)
            detail += len(reading.details)
        return found


def pack(arrays: Collection[Keys], name: str) -> State:
    """Arrays of keys of any lengths, as part of a state."""
    return {
        f"{name}.keys": np.concatenate([np.zeros(0, np.uint32), *arrays]),
        f"{name}.edges": np.cumsum([0, *map(len, arrays)]),
    }


def unpack(state: State, name: str) -> list[Keys]:
    keys = state[f"{name}.keys"]
    return [keys[start:end] for start, end in pairwise(state[f"{name}.edges"].tolist())]


def word_keys(word: str) -> Keys:
    """The keys that the tokens of `word` have in a message's text."""
    return _keys(Tokens([word]).words, View.WORDS, word=True)


def _keys(hashes: Hashes, view: View, *, word: bool = False) -> Keys:
    keys = (hashes >> np.uint64(64 - LOW_BITS - _SLOT_BITS[view])).astype(np.uint32)
    if word:
        keys |= 1
    else:
        keys &= ~np.uint32(1)
        keys |= 2
    keys += VIEW_KEYS[view]
    return keys


def _hash(text: str) -> int:
    return crc32(text.encode(errors="replace"))


_salt = cache(_hash)
