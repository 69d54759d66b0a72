"""One home's data, opened."""

from pathlib import Path
from typing import Self

from spamtrainer.store.checkpoints import Checkpoints
from spamtrainer.store.database import Database
from spamtrainer.store.examples import Examples
from spamtrainer.store.messages import Messages
from spamtrainer.store.senders import Senders
from spamtrainer.store.settings import Settings

DATABASE = "spamtrainer.sqlite"


class Store:
    """For one thread at a time; open one for each. Opening takes about a millisecond."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.db = Database(home / DATABASE)
        self.messages = Messages(self.db)
        self.examples = Examples(self.db, self.messages)
        self.checkpoints = Checkpoints(self.db)
        self.senders = Senders(self.db)
        self.settings = Settings(self.db)

    def erase(self) -> None:
        """Empty every table and leave no trace on disk. Other processes carry on with an empty store."""
        tables = self.db.rows(
            "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name != 'generation'"
        )
        with self.db.transaction():
            self.db.rows("PRAGMA defer_foreign_keys = ON")
            for (table,) in tables:
                self.db.rows(f"DELETE FROM {table}")
            self.db.rows("UPDATE generation SET number = number + 1")
        self.db.rows("VACUUM")
        self.db.scrub()
        self.checkpoints.sweep()

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
