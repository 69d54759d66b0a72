"""In how many messages of each class a word stood. This is for people to read: no score depends on it."""

import numpy as np
from numpy.typing import NDArray

from spamtrainer.methods.adaptive.keys import WORD_BIT, Keys

MAX_WORDS = 300_000
"""Beyond this many, the rarest are forgotten."""
_TIDY_EVERY = 2000


class Lexicon:
    def __init__(self, table: NDArray[np.uint32] | None = None) -> None:
        self._table = np.zeros((3, 0), np.uint32) if table is None else table
        self._pending: tuple[list[bytes], list[bytes]] = ([], [])

    def add(self, packed: bytes, spam: bool, examples: int) -> None:
        """Count a message, which brings the number of examples to `examples`."""
        self._pending[spam].append(packed)
        # Forgetting goes by the number of examples, so that saving or looking up changes nothing.
        if examples % _TIDY_EVERY == 0 and (table := self.table()).shape[1] > MAX_WORDS:
            commonest = np.argsort(table[1] + table[2], kind="stable")[-MAX_WORDS * 3 // 4 :]
            self._table = table.take(np.sort(commonest), axis=1)

    def counts(self, keys: Keys) -> NDArray[np.uint32]:
        """A row of the ham count and the spam count for each key."""
        places, known = self._find(self.table()[0], keys)
        counts = np.zeros((len(keys), 2), np.uint32)
        counts[known] = self._table[1:, places[known]].T
        return counts

    def table(self) -> NDArray[np.uint32]:
        """Three rows: the sorted keys, their ham counts and their spam counts."""
        for row, pending in enumerate(self._pending, 1):
            if pending:
                keys = np.frombuffer(b"".join(pending), np.uint32)
                words, counts = np.unique(keys.compress(keys & WORD_BIT != 0), return_counts=True)
                places, known = self._find(self._table[0], words)
                new = np.zeros((3, np.count_nonzero(~known)), np.uint32)
                new[0], new[row] = words[~known], counts[~known]
                self._table[row, places[known]] += counts[known].astype(np.uint32)
                self._table = np.stack(
                    [
                        np.insert(old, places[~known], added)
                        for old, added in zip(self._table, new, strict=True)
                    ]
                )
                pending.clear()
        return self._table

    @staticmethod
    def _find(listed: Keys, keys: Keys) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        places = listed.searchsorted(keys)
        return places, listed.searchsorted(keys, "right") > places
