"""An account's second connection, for all that a person asks for. The watcher has the first."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from spamtrainer.filter import Filter
from spamtrainer.imap import failures
from spamtrainer.imap.connection import Connection
from spamtrainer.imap.folders import Folder
from spamtrainer.imap.problems import ConnectionLost
from spamtrainer.imap.replies import Flag, Status
from spamtrainer.mail.message import Message
from spamtrainer.progress import Progress, silent
from spamtrainer.sorting import preview, training
from spamtrainer.sorting.filing import assessments
from spamtrainer.sorting.session import connect
from spamtrainer.sorting.visit import Visit
from spamtrainer.store.accounts import Accounts
from spamtrainer.store.examples import Change
from spamtrainer.store.places import Location
from spamtrainer.verdict import Cutoffs, Judgement, Label

T = TypeVar("T")


class Page(NamedTuple):
    uids: list[int]
    """The newest first."""
    total: int
    uidvalidity: int


class Row(NamedTuple):
    location: Location
    message: Message
    flags: frozenset[str]
    judgement: Judgement | None
    label: Label | None


class Browser:
    """For one thread at a time, except `abort`. It connects when first needed, and again after a drop."""

    def __init__(self, spam_filter: Filter, address: str) -> None:
        self._filter = spam_filter
        self._address = address
        self._connection: Connection | None = None
        self._aborted = False

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def abort(self) -> None:
        """Make the call in progress fail at once."""
        self._aborted = True
        if connection := self._connection:
            connection.abort()

    def folders(self) -> list[Folder]:
        return self._ask(Connection.folders)

    def status(self, folder: str) -> Status:
        return self._ask(lambda connection: connection.status(folder))

    def uids(
        self, folder: str, skip: int = 0, count: int = 200, text: str = "", bodies: bool = False
    ) -> Page:
        """A page of a folder, or of those of its messages that hold every word of `text`."""

        def page(connection: Connection) -> Page:
            status = connection.select(folder)
            if text.strip():
                found = connection.find(text, bodies=bodies)
                return Page(found[skip : skip + count], len(found), status.uidvalidity)
            deleted = set(connection.search(having=[Flag.DELETED], refresh=False))
            if not deleted:
                return Page(connection.page(skip, count), status.exists, status.uidvalidity)
            showing = [uid for uid in connection.page(0, skip + count + len(deleted)) if uid not in deleted]
            return Page(showing[skip : skip + count], status.exists - len(deleted), status.uidvalidity)

        return self._ask(page)

    def rows(self, folder: str, uids: Sequence[int], judge: bool = True) -> list[Row]:
        """The messages that are still there. Without `judge`, the model is not touched."""

        def fetch(connection: Connection) -> list[Row]:
            here = connection.account.address, folder, connection.select(folder).uidvalidity
            return [
                Row(Location(*here, one.uid, one.arrived, one.size), Message(one.data), one.flags, None, None)
                for one in connection.fetch(uids)
                if one.data is not None and Flag.DELETED not in one.flags
            ]

        rows = self._ask(fetch)
        if judge:
            found = assessments(self._filter, [row.message for row in rows])
            return [Row(*row[:3], *assessment) for row, assessment in zip(rows, found, strict=True)]
        examples = self._filter.store.examples.find(row.message.identity for row in rows)
        labels = {identity: example.label for identity, example in examples.items()}
        return [row._replace(label=labels.get(row.message.identity)) for row in rows]

    def suggest(self) -> training.Picks:
        store = self._filter.store
        return self._ask(lambda link: training.suggest(Visit(store, link.account, link, silent).layout))

    def train(
        self,
        ham: Sequence[str],
        spam: Sequence[str],
        sample: int | None = training.SAMPLE,
        progress: Progress = silent,
    ) -> Counter[Change]:
        picks = training.Picks(list(ham), list(spam))
        return self._ask(lambda connection: training.train(self._filter, connection, picks, sample, progress))

    def preview(
        self,
        everything: bool = False,
        cutoffs: Cutoffs | None = None,
        limit: int | None = None,
        progress: Progress = silent,
    ) -> preview.Preview:
        return self._ask(
            lambda connection: preview.preview(
                self._filter,
                connection,
                everything=everything,
                cutoffs=cutoffs,
                limit=limit,
                progress=progress,
            )
        )

    def _ask(self, question: Callable[[Connection], T]) -> T:
        self._aborted = False
        account = Accounts(self._filter.store.db).get(self._address)
        if self._connection and self._connection.account != account:
            self.close()
        rested = self._connection is not None

        def unless_aborted(*_: object) -> None:
            if self._aborted:
                raise failures.lost(account)

        try:
            self._connection = self._connection or connect(self._filter.store, account, unless_aborted)
            return question(self._connection)
        except ConnectionLost:
            self.close()
            if self._aborted or not rested:
                raise
        return self._ask(question)  # servers drop a connection that has been idle
