"""Handing each feature's share of a score back to the words, links and fields that it came from."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from spamtrainer.methods.adaptive.features import Extraction, Keys
from spamtrainer.methods.adaptive.lexicon import Lexicon
from spamtrainer.methods.adaptive.reading import Reading
from spamtrainer.methods.base import Clue

Floats = NDArray[np.float64]


def trace(reading: Reading, keys: Keys, shares: Floats, lexicon: Lexicon) -> list[Clue]:
    """`keys` are the reading's features. One that occurs twice gives half of its share to each place."""
    found = Extraction([reading])
    grams = found.opening_keys[:-3]
    places = keys.searchsorted(np.concatenate((grams, found.text_keys.ravel(), found.detail_keys.ravel())))
    each = shares[places] / np.bincount(places)[places]
    of_grams, of_text, of_details = np.split(each, [len(grams), len(grams) + found.text_keys.size])

    merged: dict[tuple[str, str], Clue] = {}
    for clue in (
        *_in_text(found, of_grams, of_text.reshape(-1, 3), lexicon),
        *_in_details(reading, found, of_details.reshape(-1, 2), lexicon),
    ):
        first = merged.get(name := (clue.origin, clue.text.lower()))
        merged[name] = first._replace(weight=first.weight + clue.weight) if first else clue
    return list(merged.values())


def _in_text(found: Extraction, of_grams: Floats, of_tokens: Floats, lexicon: Lexicon) -> Iterator[Clue]:
    weights = _undo_pairs(of_tokens)
    # The opening has lost only white space, so a letter's rank among the others finds its token.
    rank = np.cumsum(np.frombuffer(found.openings[0], np.uint8) != ord(" "))
    owners = np.cumsum(found.text.ends - found.text.starts).searchsorted(rank)
    for offset in range(4):
        np.add.at(weights, owners[offset : offset + len(of_grams)], of_grams / 4)
    counts = lexicon.counts(found.text_keys[:, 0]).tolist()
    divider = int(found.details.first[1])  # the first detail is the subject, which the text starts with
    for index, (spelling, weight) in enumerate(zip(found.text.spellings(), weights.tolist(), strict=True)):
        if index != divider:
            yield Clue("subject" if index < divider else "text", spelling, *counts[index], weight)


def _in_details(reading: Reading, found: Extraction, of_tokens: Floats, lexicon: Lexicon) -> Iterator[Clue]:
    """The subject word by word; anything else whole, with the counts of its strongest word."""
    counts = lexicon.counts(found.detail_keys[:, 0]).tolist()
    edges, spellings = found.details.first.tolist(), found.details.spellings()
    for index, weight in enumerate(_undo_pairs(of_tokens[: edges[1]]).tolist()):
        yield Clue("subject", spellings[index], *counts[index], weight)
    for (_, origin, text), start, end in zip(reading.details[1:], edges[1:-1], edges[2:], strict=True):
        if start < end:
            weight = float(of_tokens[start:end].sum())
            strongest = start + int(np.argmax(of_tokens[start:end, 0] * weight))
            shown = "the HTML tags" if origin == "markup" else text.strip()
            yield Clue(origin, shown, *counts[strongest], weight)


def _undo_pairs(of_tokens: Floats) -> Floats:
    """Sum each token's row. The last column is a pair's, so half of it goes to the token before."""
    weights: Floats = of_tokens.sum(axis=1)
    half = of_tokens[1:, -1] / 2
    weights[1:] -= half
    weights[:-1] += half
    return weights
