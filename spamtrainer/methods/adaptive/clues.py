"""Handing each feature's share of a score back to the words, links and fields that it came from."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from spamtrainer.methods.adaptive.features import Extraction
from spamtrainer.methods.adaptive.keys import Keys
from spamtrainer.methods.adaptive.lexicon import Lexicon
from spamtrainer.methods.adaptive.reading import Reading
from spamtrainer.methods.adaptive.tokens import Tokens
from spamtrainer.methods.base import Clue

Floats = NDArray[np.float64]


def trace(reading: Reading, keys: Keys, shares: Floats, lexicon: Lexicon) -> list[Clue]:
    """`keys` are the reading's features. One that occurs twice gives half of its share to each place."""
    found = Extraction([reading])
    grams = found.opening_keys[0, : max(len(found.openings[0]) - 3, 0)]
    places = keys.searchsorted(np.concatenate((grams, *found.text_keys, *found.detail_keys)))
    each = shares[places] / np.bincount(places)[places]
    of_grams, of_text, of_details = np.split(each, [len(grams), len(grams) + 2 * len(found.text.starts)])

    merged: dict[tuple[str, str], Clue] = {}
    for clue in (
        *_in_text(reading, found, of_grams, of_text.reshape(2, -1).T, lexicon),
        *_in_details(reading, found, of_details.reshape(2, -1).T, lexicon),
    ):
        first = merged.get(name := (clue.origin, clue.text.lower()))
        merged[name] = first._replace(weight=first.weight + clue.weight) if first else clue
    return [clue for clue in merged.values() if clue.weight]


def _in_text(
    reading: Reading, found: Extraction, of_grams: Floats, of_tokens: Floats, lexicon: Lexicon
) -> Iterator[Clue]:
    weights = _undo_pairs(of_tokens)
    # The opening has lost only white space, so a letter's rank among the others finds its token.
    rank = np.cumsum(np.frombuffer(found.openings[0], np.uint8) != ord(" "))
    owners = np.cumsum(found.text.ends - found.text.starts).searchsorted(rank)
    for offset in range(4):
        np.add.at(weights, owners[offset : offset + len(of_grams)], of_grams / 4)
    counts = lexicon.counts(found.text_keys[0]).tolist()
    divider = len(Tokens([reading.details[0]]).starts)  # the text starts with the subject and one token more
    for index, (spelling, weight) in enumerate(zip(found.text.spellings(), weights.tolist(), strict=True)):
        if index != divider:
            yield _clue("subject" if index < divider else "text", spelling, counts[index], weight)


def _in_details(reading: Reading, found: Extraction, of_tokens: Floats, lexicon: Lexicon) -> Iterator[Clue]:
    """The subject word by word; anything else whole, with the counts of its strongest word."""
    counts = lexicon.counts(found.detail_keys[0]).tolist()
    edges, spellings = found.details.first.tolist(), found.details.spellings()
    for index, weight in enumerate(_undo_pairs(of_tokens[: edges[1]]).tolist()):
        yield _clue("subject", spellings[index], counts[index], weight)
    for origin, text, (start, end) in zip(reading.origins, reading.details, pairwise(edges), strict=True):
        if start < end and origin != "subject":
            weight = float(of_tokens[start:end].sum())
            strongest = start + int(np.argmax(of_tokens[start:end, 0] * weight))
            yield _clue(origin, text.strip(), counts[strongest], weight)


def _clue(origin: str, text: str, counts: list[int], weight: float) -> Clue:
    return Clue(origin, text, counts[0], counts[1], weight)


def _undo_pairs(of_tokens: Floats) -> Floats:
    """Sum each token's row. The last column is a pair's, so half of it goes to the token before."""
    weights: Floats = of_tokens.sum(axis=1)
    half = of_tokens[1:, -1] / 2
    weights[1:] -= half
    weights[:-1] += half
    return weights
