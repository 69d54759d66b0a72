"""Mail that is already in the inbox moves only when asked: this shows what would, and asks."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from spamtrainer.gui import words
from spamtrainer.gui.jobs import Job
from spamtrainer.gui.rows import Row
from spamtrainer.gui.session import Session
from spamtrainer.gui.widgets.columns import DATE, SCORE, SENDER, SUBJECT, VERDICT
from spamtrainer.gui.widgets.dialogs import Dialog, Role
from spamtrainer.gui.widgets.plain import button, column, heading, label, row
from spamtrainer.gui.widgets.table import MessageTable
from spamtrainer.progress import Progress
from spamtrainer.sorting.marks import undo_run
from spamtrainer.sorting.preview import Preview, apply
from spamtrainer.store.store import Store

if TYPE_CHECKING:
    from spamtrainer.sorting.browser import Browser

NEWEST = 5000
"""How many messages of each watched folder are looked at."""


def find_moves(session: Session, address: str) -> Job[Preview]:
    def look(browser: "Browser", progress: Progress) -> Preview:
        session.replay()
        return browser.preview(everything=True, limit=NEWEST, progress=progress)

    return session.servers.browse(address, look, "Looking at your inbox")


class Moves:
    """A preview carried out. It fits `undo.Change`."""

    def __init__(self, preview: Preview) -> None:
        self._preview = preview
        self._run = 0

    def do(self, store: Store) -> None:
        self._run = apply(store, self._preview)

    def undo(self, store: Store) -> None:
        if self._run:
            undo_run(store, self._run)


class MoveList(QWidget):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._preview: Preview | None = None
        self.table = MessageTable((SENDER, SUBJECT, DATE, SCORE, VERDICT), "Messages that would move")
        self.spare = button("Leave in the inbox", self._spare)
        self.spare.setEnabled(False)
        self.table.chosen.connect(lambda: self.spare.setEnabled(bool(self.table.selected())))
        self.setLayout(column(self.table))

    def fill(self, preview: Preview) -> None:
        self._preview = preview
        self.table.set_rows(
            Row(
                move.copy.name,
                move.copy.address,
                move.subject,
                move.location.arrived,
                b"",
                move.score,
                move.verdict,
                location=move.location,
            )
            for move in sorted(preview.moves, key=lambda move: move.score)  # the least certain first
        )
        self.changed.emit()

    def caption(self) -> str:
        return f"Move {words.count(len(self.table.rows))}"

    def move_them(self) -> None:
        if self._preview and (listed := {each.location for each in self.table.rows}):
            moves = [move for move in self._preview.moves if move.location in listed]
            session = self._session
            job = session.perform(self.caption(), Moves(replace(self._preview, moves=moves)))
            job.then(lambda _: session.say(f"Moving {words.count(len(moves))}. Activity lists each one."))

    def _spare(self) -> None:
        self.table.source.without({each.key for each in self.table.selected()})
        self.changed.emit()


class MovesDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, preview: Preview) -> None:
        super().__init__(parent, "Sort the inbox")
        self.list = MoveList(session)
        self.yes = self.add_button("", self.accept, Role.ActionRole)
        among = f"These are among the newest {words.count(preview.judged)} of {preview.account}"
        self.lay_out(
            heading("Move these out of the inbox?", 1.2),
            label(f"{among}, the least certain first. {preview.caveat}"),
            self.list,
            row(self.list.spare, self.buttons),
        )
        self.resize(860, 460)
        self.accepted.connect(self.list.move_them)
        self.list.changed.connect(self._count)
        self.list.fill(preview)

    def _count(self) -> None:
        self.yes.setText(self.list.caption())
        self.yes.setEnabled(bool(self.list.table.rows))


def offer_moves(parent: QWidget, session: Session) -> None:
    def ask(preview: Preview) -> None:
        if preview.moves:
            MovesDialog(parent, session, preview).open()
        else:
            session.say(f"Nothing in the inbox of {preview.account} would move. {preview.caveat}")

    for account in session.snapshot.accounts:
        if not account.mark_only:
            find_moves(session, account.address).then(ask)
