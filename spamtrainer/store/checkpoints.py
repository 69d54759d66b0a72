"""Saved models. Each is one file of arrays, written once and memory-mapped; any can be rebuilt."""

import json
import mmap
import os
import zlib
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from spamtrainer.home import private
from spamtrainer.store.database import Database

if TYPE_CHECKING:
    from spamtrainer.methods.base import State

_ALIGNMENT = 64


class Checkpoint(NamedTuple):
    file: str
    last_mark: int
    layout: str
    checksum: int


class Checkpoints:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.folder = db.path.with_name("models")

    def latest(self, recipe: str) -> Checkpoint | None:
        sql = "SELECT file, last_mark, layout, checksum FROM checkpoints WHERE recipe = ? ORDER BY 2 DESC LIMIT 1"
        return next(map(Checkpoint._make, self._db.rows(sql, recipe)), None)

    def load(self, checkpoint: Checkpoint) -> "State | None":
        """Its arrays, copy on write; None if the file is missing or damaged."""
        import numpy as np

        try:
            with (self.folder / checkpoint.file).open("rb") as file:
                data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        except (OSError, ValueError):
            return None
        if zlib.crc32(data) != checkpoint.checksum:
            return None
        return {
            name: np.ndarray(shape, dtype, data, offset)
            for name, dtype, shape, offset in json.loads(checkpoint.layout)
        }

    def discard(self, checkpoint: Checkpoint) -> None:
        self._db.rows("DELETE FROM checkpoints WHERE file = ?", checkpoint.file)

    def save(self, recipe: str, state: "State", generation: int, last_mark: int) -> None:
        """Keep a model unless the examples have changed under it. The caller holds the model lock."""
        name, layout, checksum = f"{os.urandom(8).hex()}.model", [], 0
        try:
            self.folder.mkdir(mode=0o700, exist_ok=True)
            # No fsync: the checksum finds a file that a crash cut short.
            with open(self.folder / name, "xb", opener=private) as file:
                for key, array in state.items():
                    layout.append((key, array.dtype.str, array.shape, file.tell()))
                    for data in (
                        array.ravel().view("u1").data,
                        bytes(_ALIGNMENT - array.nbytes % _ALIGNMENT),
                    ):
                        file.write(data)
                        checksum = zlib.crc32(data, checksum)
            with self._db.transaction():
                self._db.rows(
                    "INSERT INTO checkpoints SELECT ?, ?, ?, ?, ? FROM generation WHERE number = ?",
                    *(name, recipe, last_mark, json.dumps(layout), checksum, generation),
                )
                # Undo needs one just before the latest; changing an old mark needs the one before all marks.
                self._db.rows(
                    "DELETE FROM checkpoints WHERE recipe != ?1 OR last_mark > 0 AND file NOT IN "
                    "(SELECT file FROM checkpoints WHERE recipe = ?1 ORDER BY last_mark DESC LIMIT 2)",
                    recipe,
                )
        finally:
            self.sweep()

    def sweep(self) -> None:
        """Delete the files of outdated checkpoints."""
        wanted = {file for (file,) in self._db.rows("SELECT file FROM checkpoints")}
        for path in self.folder.glob("*.model"):
            if path.name not in wanted:
                with suppress(OSError):  # Windows keeps a file that is mapped; a later sweep gets it
                    path.unlink()
