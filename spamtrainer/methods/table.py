"""The token database: ham and spam counts in a hash table made of two arrays.

Tokens are known by a 64-bit digest. That takes far less memory than a dictionary of strings, and a
saved table is ready for use as soon as it is mapped.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from spamtrainer.methods.base import State

Keys = NDArray[np.int64]
Tally = NDArray[np.int64]
"""Two rows, ham then spam, with a column for each token."""

_EMPTY = 0
_FIRST_SIZE = 1 << 10
_MOVED_AT_ONCE = 1 << 18


def keys_of(tokens: Iterable[str]) -> Keys:
    digests = np.fromiter(map(xxh3_64_intdigest, map(str.encode, tokens)), np.uint64)
    return np.maximum(digests, _EMPTY + 1).view(np.int64)


class TokenTable:
    def __init__(self, state: State | None = None) -> None:
        if state:
            self._keys = np.asarray(state["table.keys"])
            self._counts = np.asarray(state["table.counts"])
            self._used = int(state["table.used"][0])
        else:
            self._allocate(_FIRST_SIZE)
            self._used = 0

    def __len__(self) -> int:
        return self._used

    def state(self) -> State:
        parts = {"table.keys": self._keys, "table.counts": self._counts, "table.used": [self._used]}
        return {name: np.array(part) for name, part in parts.items()}

    def get(self, keys: Keys) -> Tally:
        """The counts of these tokens; zero for those never seen."""
        return self._tally(self._find(keys, claim=False))

    def add(self, keys: Keys, row: int, amounts: NDArray[np.uint32] | int) -> Tally:
        """Count distinct tokens in one class, and return their counts from before."""
        while 5 * (self._used + len(keys)) > 3 * len(self._keys):
            self._grow()
        slots = self._find(keys, claim=True)
        before = self._tally(slots)
        self._used += len(keys) - int(np.count_nonzero(before[0] + before[1]))
        self._counts[slots, row] += amounts
        return before

    def _tally(self, slots: Keys) -> Tally:
        return self._counts.take(slots, axis=0).T.astype(np.int64)

    def _find(self, keys: Keys, *, claim: bool) -> Keys:
        """Each key's slot, or the empty one where its search ends. Double hashing, all keys in step."""
        mask = len(self._keys) - 1
        slots = at = keys & mask
        pending = np.arange(len(keys))
        while True:
            found = self._keys[at]
            if claim:
                free = found == _EMPTY
                self._keys[at[free]] = keys[free]
                found = self._keys[at]  # of two keys that wanted one slot, one has to search on
            (missed,) = ((found != keys) & (found != _EMPTY)).nonzero()
            if not len(missed):
                return slots
            pending, keys = pending[missed], keys[missed]
            slots[pending] = at = (at[missed] + (keys >> 32 | 1)) & mask

    def _allocate(self, size: int) -> None:
        self._keys = np.zeros(size, np.int64)
        self._counts = np.zeros((size, 2), np.uint32)

    def _grow(self) -> None:
        keys, counts = self._keys, self._counts
        self._allocate(2 * len(keys))
        for start in range(0, len(keys), _MOVED_AT_ONCE):
            used = start + np.flatnonzero(keys[start : start + _MOVED_AT_ONCE])
            self._counts[self._find(keys[used], claim=True)] = counts[used]
