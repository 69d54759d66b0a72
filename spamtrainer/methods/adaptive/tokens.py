"""Cutting many texts into words and punctuation marks, and hashing those, with no loop over the words."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spamtrainer.methods.adaptive.alphabet import (
    ASCII,
    ASCII_WORDS,
    IN_WORD,
    INVISIBLE,
    SPACE,
    SYMBOLS,
    letter,
)

Hashes = NDArray[np.uint64]
Indices = NDArray[np.intp]

STEM = 5
"""How many letters stand for a word in a phrase."""

_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)
_ODD = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93], np.uint64)


def spread(numbers: NDArray[Any]) -> Hashes:
    """Hashes of small numbers."""
    hashes: Hashes = numbers.astype(np.uint64) * _ODD[1]
    return hashes


class Tokens:
    """The tokens of some texts, end to end. No text's hashes depend on its neighbours.

    A hash is good in its high bits only.
    """

    def __init__(self, texts: Sequence[str], *, punctuation: bool = True) -> None:
        self._source = " ".join(["", *texts, " " * 8])  # room to read eight bytes at any token
        codes = np.frombuffer(self._source.encode("utf-32-le", "surrogatepass"), "<u4")
        letters = _letters(codes, ASCII if punctuation else ASCII_WORDS)
        edges = np.cumsum(np.array([0, *map(len, texts)]) + 1)
        self._kept = letters != INVISIBLE
        if not self._kept.all():
            edges -= np.flatnonzero(~self._kept).searchsorted(edges)
            letters, codes = letters[self._kept], codes[self._kept]
        self.letters = letters.tobytes()

        in_word = np.frombuffer(self.letters.translate(IN_WORD), np.bool_)
        joined, inked = in_word[1:] & in_word[:-1], letters != SPACE
        self.starts = np.flatnonzero(inked[1:] > joined) + 1
        self.ends = np.flatnonzero(inked[:-1] > joined) + 1
        self.edges: Indices = edges
        """Where each text starts among the letters, and where one more would."""
        self.first: Indices = self.starts.searchsorted(edges)
        """The same, among the tokens."""

        lower = self.letters.lower()
        eights = np.ndarray(len(lower) - 7, "<u8", lower, strides=1)
        lengths = self.ends - self.starts
        self._heads: Hashes = eights[self.starts] & _MASKS.take(lengths, mode="clip")
        symbols = np.flatnonzero(self._heads.astype(np.uint8) >= SYMBOLS)
        self._heads[symbols] |= codes[self.starts[symbols]].astype(np.uint64) << np.uint64(8)
        self.words: Hashes = _mix(self._heads)
        long = np.flatnonzero(lengths > 8)
        self.words[long] += _mix(eights[self.ends[long] - 8] + lengths[long].astype(np.uint64)) * _ODD[2]

    def stems(self) -> Hashes:
        stems: Hashes = (self._heads & _MASKS[STEM]) * _ODD[2]
        return stems

    def pairs(self, hashes: Hashes) -> Hashes:
        """Each token's hash joined with that of the token before it in the same text."""
        before = np.concatenate((_ODD[:1], hashes))
        before[self.first] = _ODD[0]
        pairs: Hashes = _mix(before[:-1]) + hashes * _ODD[1]
        return pairs

    def spellings(self) -> list[str]:
        """Each token as it was written."""
        places = np.flatnonzero(self._kept)
        spans = zip(places[self.starts].tolist(), places[self.ends - 1].tolist(), strict=True)
        return [self._source[first : last + 1] for first, last in spans]


def _letters(codes: NDArray[np.uint32], table: bytes) -> NDArray[np.uint8]:
    letters = np.frombuffer(bytearray(codes.astype(np.uint8).data).translate(table), np.uint8)
    wide = np.flatnonzero(codes > 0x7F)
    distinct, which = np.unique(codes[wide], return_inverse=True)
    letters[wide] = np.array([letter(code) for code in distinct.tolist()], np.uint8)[which]
    return letters


def _mix(values: Hashes) -> Hashes:
    mixed: Hashes = (values ^ (values >> np.uint64(29))) * _ODD[0]
    return mixed
