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

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
