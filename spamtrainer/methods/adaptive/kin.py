"""The latest good message from each source, so that a mark of spam spares what the two have in common.

Good mail that was easy left no trace in the weights. Without this, one advert would teach that its shop's
name and footer are spam, and take the receipts with it.
"""

import numpy as np

from spamtrainer.methods.adaptive.keys import Features, Keys, Mask, View, among, cuts, pack, unpack
from spamtrainer.methods.base import State

SOURCES = 500
RELATED = 0.4
"""A good message is related if it has this share of the marked one's features."""

_CUTS = cuts(48, View.ROUTE)
_CANDIDATES = 3


class Kin:
    def __init__(self, state: State | None = None) -> None:
        kept = zip(state["kin.sources"].tolist(), unpack(state, "kin"), strict=True) if state else ()
        self._ham: dict[int, Keys] = dict(kept)
        self._sketches: dict[int, bytes] = {}

    def state(self) -> State:
        return {**pack(self._ham.values(), "kin"), "kin.sources": np.array(list(self._ham), np.uint32)}

    def add(self, ham: Features) -> None:
        self._drop(ham.source)
        self._ham[ham.source] = ham.keys
        if len(self._ham) > SOURCES:
            self._drop(next(iter(self._ham)))

    def shared(self, keys: Keys) -> Mask:
        """Which of these features a related good message has too."""
        for source in self._ham.keys() - self._sketches.keys():
            self._sketches[source] = _sketch(self._ham[source]).tobytes()
        sketches = np.frombuffer(b"".join(map(self._sketches.__getitem__, self._ham)), np.uint32)
        agreement = (sketches.reshape(-1, len(_CUTS)) == _sketch(keys)).sum(axis=1)
        kept, shared = list(self._ham.values()), np.zeros(len(keys), np.bool_)
        for closest in agreement.argsort(kind="stable")[-_CANDIDATES:].tolist():
            common = among(keys, kept[closest])
            if np.count_nonzero(common) >= RELATED * len(keys):
                shared |= common
        return shared

    def _drop(self, source: int) -> None:
        self._ham.pop(source, None)
        self._sketches.pop(source, None)


def _sketch(keys: Keys) -> Keys:
    """Two messages agree in about as many places as they share features."""
    return keys[keys.searchsorted(_CUTS)]
