"""Filling a list from a folder on a server: the newest rows first, their scores next, older rows on demand."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from spamtrainer.gui import words
from spamtrainer.gui.jobs import Latest
from spamtrainer.gui.rows import Row
from spamtrainer.gui.widgets.browser import MessageBrowser
from spamtrainer.imap.problems import ConnectionLost, NeedsUser
from spamtrainer.imap.replies import Flag
from spamtrainer.progress import Progress
from spamtrainer.store.messages import pack, unpack
from spamtrainer.verdict import Judgement

if TYPE_CHECKING:
    from spamtrainer.filter import Filter
    from spamtrainer.sorting.browser import Browser

STEP = 50
"""How many messages are fetched, or scored, at a time."""
AHEAD = 250
"""How many are fetched unasked, and again each time the user nears the end."""


@dataclass(frozen=True)
class _Query:
    address: str
    folder: str
    text: str
    bodies: bool


class _Read(NamedTuple):
    rows: dict[int, Row]
    """By UID, the newest first."""
    total: int
    complete: bool
    """Whether nothing that was asked for is left to fetch."""


def _read(query: _Query, known: dict[int, Row], wanted: int, browser: "Browser", _: Progress) -> _Read:
    """List the folder again, and fetch one step of what is not known yet."""
    page = browser.uids(query.folder, 0, wanted, query.text, query.bodies)
    rows = {
        uid: row
        for uid, row in known.items()
        if row.location and row.location.uidvalidity == page.uidvalidity
    }
    missing = [uid for uid in page.uids if uid not in rows]
    fetched = browser.rows(query.folder, missing[:STEP], judge=False) if missing else []
    for found, packed in zip(fetched, pack(found.message for found in fetched), strict=True):
        rows[found.location.uid] = Row(
            *(
                packed.name,
                packed.address,
                packed.subject,
                found.location.arrived or packed.date,
                packed.identity,
            ),
            taught=found.label,
            unread=Flag.SEEN not in found.flags,
            location=found.location,
            copy=packed.zstd,
        )
    listed = {uid: rows[uid] for uid in page.uids if uid in rows}
    return _Read(listed, page.total, len(missing) <= STEP or not fetched)


def _judgements(rows: list[Row], spam_filter: "Filter") -> dict[bytes, Judgement]:
    judgements = spam_filter.judge(unpack(row.copy for row in rows))
    return {row.identity: judgement for row, judgement in zip(rows, judgements, strict=True)}


class Listing(QObject):
    counted = Signal(int, int)
    """How many messages are listed, and how many there are."""

    def __init__(self, browser: MessageBrowser) -> None:
        super().__init__(browser)
        self._browser = browser
        self._table = browser.table
        self._session = browser.session
        self._query: _Query | None = None
        self._wanted = AHEAD
        self._total = 0
        self._busy = self._again = False
        self._scored: set[bytes] = set()
        self._reading, self._scoring = Latest(), Latest()
        self._lull = QTimer(self, singleShot=True, interval=400)  # scoring again waits for a break in marking
        self._lull.timeout.connect(self._score)
        self._session.model_changed.connect(self._outdate)
        self._table.verticalScrollBar().valueChanged.connect(self._scrolled)

    def open(self, address: str, folder: str, text: str = "", bodies: bool = False) -> None:
        self.close()
        self._query = _Query(address, folder, text, bodies)
        self._browser.list.say("", "Searching…" if text else "Fetching your mail…", busy=True)
        self.refresh()

    def close(self) -> None:
        self._reading.cancel()
        self._scoring.cancel()
        self._query, self._wanted, self._busy, self._again = None, AHEAD, False, False
        self._scored.clear()
        self._table.set_rows([])

    def refresh(self) -> None:
        if self._busy:
            self._again = True
        elif query := self._query:
            self._busy, self._again = True, False
            known = {row.location.uid: row for row in self._table.rows if row.location}
            job = self._session.servers.browse(query.address, partial(_read, query, known, self._wanted))
            self._reading(job).then(partial(self._show, query)).failed(partial(self._fail, query))

    def _show(self, query: _Query, read: _Read) -> None:
        self._busy, self._total = False, read.total
        shown = {row.key: row for row in self._table.rows}  # these may have been scored or marked meanwhile
        rows = [shown.get(row.key, row) for row in read.rows.values()]
        rows.sort(key=lambda row: -row.date)  # a message that was moved here has a new UID, but its old date
        if not rows:
            self._table.set_rows([])
            if query.text:
                self._browser.list.say("Nothing found", "Try fewer words, or search in the text too.")
            else:
                self._browser.list.say("This folder is empty", "Mail will show here as it arrives.")
        elif shown.keys() != {row.key for row in rows}:
            self._browser.set_rows(rows)
            if not shown:
                self._table.go_to(0)
        self.counted.emit(len(rows), read.total)
        self._score()
        if self._again or not read.complete:
            self.refresh()

    def _fail(self, query: _Query, error: Exception) -> None:
        self._busy = False
        if self._table.rows and isinstance(error, ConnectionLost | NeedsUser):
            return  # what was fetched can still be read and marked, and the window says that it is offline
        self._table.set_rows([])
        choices = [("Try again", partial(self._retry, query))]
        if isinstance(error, NeedsUser):
            choices.insert(
                0,
                ("Sign in…", partial(self._session.guide, lambda setup: setup.sign_in_again(query.address))),
            )
        self._browser.list.say("Cannot show this folder", words.error(error), *choices)

    def _retry(self, query: _Query) -> None:
        self._session.servers.wake()
        self.open(query.address, query.folder, query.text, query.bodies)

    def _scrolled(self, position: int) -> None:
        near_end = position >= self._table.verticalScrollBar().maximum() - 20
        if position and near_end and self._wanted < min(self._total, len(self._table.rows) + STEP):
            self._wanted += AHEAD
            self.refresh()

    def _outdate(self) -> None:
        self._scoring.cancel()
        self._scored.clear()
        self._browser.read_labels()
        self._lull.start()

    def _score(self) -> None:
        """Score one step of the rows, those in view first."""
        top = max(self._table.rowAt(0), 0)
        rows = self._table.rows[top:] + self._table.rows[:top]
        due = [row for row in rows if row.identity not in self._scored or row.score is None][:STEP]
        if due and self._browser.isVisible() and not self._lull.isActive():
            self._scoring(self._session.ask(partial(_judgements, due))).then(self._show_scores)

    def _show_scores(self, judgements: dict[bytes, Judgement]) -> None:
        def update(row: Row) -> Row:
            if judged := judgements.get(row.identity):
                rule = "" if self._session.snapshot.counts.shortfall() else judged.rule
                return replace(row, score=judged.score, verdict=judged.verdict, reason=rule)
            return row

        self._scored.update(judgements)
        self._table.source.change(update)
        self._score()
