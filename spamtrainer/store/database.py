"""The SQLite file: opening, migrating, transactions, and its faults in plain words."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from spamtrainer.errors import Problem
from spamtrainer.home import private
from spamtrainer.parallel import batches

FORMATS = Path(__file__).with_name("formats")
"""A folder for each format version, with the SQL that makes it from the one before."""
PATIENCE = 15.0
"""How many seconds to wait for another process's write."""


class Database:
    """One connection, for one thread at a time. Any number of them can be open, in any process."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._faults():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            _create_privately(path)
            self._connection = sqlite3.connect(
                path, timeout=PATIENCE, isolation_level=None, check_same_thread=False
            )
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        """Run one statement, and return its rows as tuples."""
        try:
            return self._connection.execute(sql, parameters).fetchall()
        except sqlite3.Error as error:
            raise self._explained(error) from error

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *parameters)
        return rows[0][0] if rows else None

    def rows_in(self, sql: str, values: Iterable[object]) -> list[Any]:
        """The rows of a query that ends in a column, where that column has one of any number of values."""
        return [
            row
            for batch in batches(values)
            for row in self.rows(f"{sql} IN ({', '.join('?' * len(batch))})", *batch)
        ]

    def insert(self, sql: str, *parameters: object) -> int:
        """Add one row and return its id, in a third of the time that RETURNING takes."""
        self.rows(sql, *parameters)
        return int(self.value("SELECT last_insert_rowid()"))

    def many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction(), self._faults():
            self._connection.executemany(sql, rows)

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """All or nothing, and durable once it ends. An inner transaction joins the outer one."""
        if self._connection.in_transaction:
            yield
            return
        try:
            self.rows("BEGIN IMMEDIATE" if write else "BEGIN")
            yield
            self.rows("COMMIT")
        finally:
            self._connection.rollback()

    def scrub(self) -> None:
        """Leave no trace of deleted rows in the log or in backups."""
        self.rows("PRAGMA wal_checkpoint(TRUNCATE)")
        for backup in self.path.parent.glob("*.backup"):
            backup.unlink()

    def _prepare(self) -> None:
        latest = max(int(folder.name) for folder in FORMATS.glob("[0-9]*"))
        version = self.value("PRAGMA user_version")
        if version > latest:
            raise Problem(f"{self.path} was written by a newer spamtrainer: upgrade this one to open it.")
        for pragma in ("synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
            self.rows(f"PRAGMA {pragma}")
        if version < latest:
            self._migrate(latest)

    def _migrate(self, latest: int) -> None:
        from filelock import FileLock

        # Switching to WAL does not wait its turn as other writes do, hence a lock of our own.
        with self._faults(), FileLock(self.path.with_suffix(".lock"), mode=0o600):
            version = self.value("PRAGMA user_version")
            if 0 < version < latest:
                backup = self.path.with_suffix(f".format-{version}.backup")
                _create_privately(backup)
                with closing(sqlite3.connect(backup)) as copy:
                    self._connection.backup(copy)
            self.rows("PRAGMA page_size = 16384")  # most copies of mail then fit in one page
            self.rows("PRAGMA journal_mode = WAL")
            for step in range(version + 1, latest + 1):
                sql = "\n".join(file.read_text("utf-8") for file in sorted(FORMATS.glob(f"{step}/*.sql")))
                self._connection.executescript(
                    f"BEGIN IMMEDIATE;\n{sql}\nPRAGMA user_version = {step}; COMMIT;"
                )

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise self._explained(error) from error
        except OSError as error:
            raise self._unwritable(error.strerror or str(error)) from error

    def _explained(self, error: sqlite3.Error) -> Exception:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                return Problem(f"Another program has locked {self.path}: close it and try again.")
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                return Problem(
                    f"The database {self.path} is damaged: restore it from a backup, "
                    "or move it aside and train again."
                )
            case sqlite3.SQLITE_FULL:
                return Problem(
                    f"The disk that holds {self.path.parent} is full: free some space and try again."
                )
            case (
                sqlite3.SQLITE_IOERR | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY | sqlite3.SQLITE_PERM
            ):
                return self._unwritable(str(error))
        return RuntimeError(f"SQLite refused a statement: {error}")

    def _unwritable(self, reason: str) -> Problem:
        return Problem(
            f"Cannot write to {self.path.parent} ({reason}): check that it is a folder of yours "
            "and that its disk is not full."
        )


def _create_privately(path: Path) -> None:
    # Closing any descriptor of a file drops the process's locks on it, so never open an existing one.
    if not path.exists():
        os.close(private(str(path), os.O_CREAT | os.O_WRONLY))
