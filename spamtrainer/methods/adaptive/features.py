"""From what was read to keys, for many messages at once."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise
from zlib import crc32

import numpy as np

from spamtrainer.methods.adaptive.keys import (
    VIEW_KEYS,
    ZONE_BITS,
    ZONE_ENDS,
    Features,
    Keys,
    View,
    make_keys,
    view_starts,
)
from spamtrainer.methods.adaptive.reading import VIEWS, Reading
from spamtrainer.methods.adaptive.tokens import Tokens, spread

OPENING = 500
"""How many characters are also read four at a time, which sees through odd spelling and odd spacing."""

_SPACES = re.compile(rb"   *")
_ZONES = np.searchsorted(ZONE_ENDS, np.arange(max(OPENING, *ZONE_ENDS) + 1), "right").astype(np.uint32)


class Extraction:
    """Every key of some readings, in the order of the text, so that each can be traced to its tokens."""

    def __init__(self, readings: Sequence[Reading]) -> None:
        self._readings = readings
        self.text = text = Tokens([reading.text for reading in readings])
        self.text_keys = (
            make_keys(text.words, View.WORDS, word=True),
            make_keys(text.pairs(text.stems()), View.PHRASES),
        )
        """For each token: the word, and the phrase that it ends."""

        self.openings = [
            _SPACES.sub(b" ", text.letters[start : min(end, start + OPENING + 100)]).strip()[:OPENING]
            for start, end in pairwise(text.edges.tolist())
        ]
        joined = b"".join(opening.ljust(OPENING) for opening in self.openings) + bytes(3)
        fours = np.ndarray((len(readings), OPENING), "<u4", joined, strides=(OPENING, 1))
        self.opening_keys = make_keys(spread(fours), View.OPENING)
        """For each message and each character of its opening: the four that start there."""

        origins = [origin for reading in readings for origin in reading.origins]
        self.details = details = Tokens(
            [part for reading in readings for part in reading.details], punctuation=False
        )
        sizes = np.diff(details.first)
        salts = np.array(list(map(_salt, origins)))
        words = details.words + spread(salts).repeat(sizes)
        shift = (VIEW_KEYS.take(salts & 7) - VIEW_KEYS[View.HEADER]).repeat(sizes)
        self.detail_keys = (
            make_keys(words, View.HEADER, word=True) + shift,
            make_keys(details.pairs(words), View.HEADER) + shift,
        )
        """For each token: the word, and the pair that it ends."""

    def features(self) -> list[Features]:
        readings = self._readings
        sources = make_keys(
            spread(np.array([_hash(reading.source) for reading in readings])), View.FORM, word=True
        )
        zoned = self._sorted(sources)
        keys = zoned & ~np.uint32(ZONE_BITS)
        first = np.concatenate(([True], keys[1:] != keys[:-1]))
        zoned = zoned.compress(first)
        keys = zoned & ~np.uint32(ZONE_BITS)
        zones = zoned.astype(np.uint8) & ZONE_BITS
        spans = pairwise([*view_starts(keys)[:: len(View)].tolist(), len(keys)])
        return [
            Features(
                keys[start:end].tobytes(),
                zones[start:end].tobytes(),
                source,
                _hash(reading.text),
                reading.routine,
                reading.padded,
            )
            for reading, source, (start, end) in zip(readings, sources.tolist(), spans, strict=True)
        ]

    def _sorted(self, sources: Keys) -> Keys:
        """The messages end to end, each one's keys in order, with their zones and their repeats."""
        text = self.text
        zones = _ZONES.take(text.starts - text.edges[:-1].repeat(np.diff(text.first)), mode="clip")
        words, phrases = (keys | zones for keys in self.text_keys)
        grams = self.opening_keys | _ZONES[:OPENING]
        names, pairs = self.detail_keys
        details = self.details.first[[0, *accumulate(len(reading.details) for reading in self._readings)]]
        spans = zip(self.openings, pairwise(text.first.tolist()), pairwise(details.tolist()), strict=True)
        messages = []
        for index, (opening, (start, end), (first, last)) in enumerate(spans):
            of_text = grams[index, : max(len(opening) - 3, 0)], words[start:end], phrases[start:end]
            keys = np.concatenate(
                (VIEW_KEYS, *of_text, names[first:last], pairs[first:last], sources[index : index + 1])
            )
            keys.sort()
            messages.append(keys)
        return np.concatenate(messages)


def word_keys(word: str) -> Keys:
    """The keys that the tokens of `word` have in a message's text."""
    return make_keys(Tokens([word]).words, View.WORDS, word=True)


def _hash(text: str) -> int:
    return crc32(text.encode(errors="replace"))


@cache
def _salt(origin: str) -> int:
    """Sets a word in one field apart from the same in another. Its low three bits are the view."""
    return _hash(origin) << 3 | VIEWS.get(origin, View.HEADER)
