"""What the steps of one pass over an account share."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from spamtrainer.account import Account
from spamtrainer.errors import Problem
from spamtrainer.imap.connection import Connection
from spamtrainer.progress import Progress
from spamtrainer.sorting.layout import Layout
from spamtrainer.store.decisions import Decisions
from spamtrainer.store.places import Places
from spamtrainer.store.store import Store


@dataclass
class Outcome:
    """What a pass did."""

    judged: int = 0
    junked: int = 0
    set_aside: int = 0
    unsure: int = 0
    restored: int = 0
    learnt: int = 0
    would_move: int = 0
    stayed: int = 0
    """Spam that is filed only when asked."""
    for_review: int = 0
    """Likely good mail in Junk, and moves that may not be a person's."""
    held: int = 0
    notes: list[str] = field(default_factory=list)
    folders: set[str] = field(default_factory=set)
    """Those whose contents changed."""
    run: int = 0
    """Its number in the log, if it wrote anything there."""

    @property
    def eventful(self) -> bool:
        return any((self.judged, self.junked, self.set_aside, self.restored, self.learnt))

    def __add__(self, later: "Outcome") -> "Outcome":
        counts = "judged junked set_aside unsure restored learnt would_move stayed for_review".split()
        return Outcome(
            **{name: getattr(self, name) + getattr(later, name) for name in counts},
            held=later.held,
            run=self.run or later.run,
            notes=list(dict.fromkeys(self.notes + later.notes)),
            folders=self.folders | later.folders,
        )

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)


class Visit:
    def __init__(
        self,
        store: Store,
        account: Account,
        connection: Connection,
        progress: Progress,
        prepare: Callable[[], None] = lambda: None,
    ) -> None:
        self.store = store
        self.account = account
        self.address = account.address
        self.connection = connection
        self.progress = progress
        self.prepare = prepare
        """Brings the model up to date."""
        self.places = Places(store.db)
        self.decisions = Decisions(store.db)
        self.outcome = Outcome()
        self.began = time.time()
        self.layout = self._list()
        self.problems: list[Problem] = list(self.layout.problems)
        """What failed without stopping the rest of the pass."""

    def create(self, name: str) -> str:
        """Make sure of a folder, and give its full name."""
        name = self.connection.create(name)
        self.layout = self._list()
        return name

    def run(self) -> int:
        """The number of this pass in the log. Ask within the transaction that first uses it."""
        self.outcome.run = self.outcome.run or self.decisions.new_run()
        return self.outcome.run

    def _list(self) -> Layout:
        return Layout(self.account, self.connection.folders(), self.places.spam_folders(self.address))
