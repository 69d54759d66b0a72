"""What every page is given: the way to the data, word of changes, and the actions that can be undone."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from spamtrainer.errors import Problem
from spamtrainer.gui import words
from spamtrainer.gui.jobs import Job, Jobs, Lane
from spamtrainer.gui.process import catch_up, elsewhere
from spamtrainer.gui.rows import Row
from spamtrainer.progress import Progress
from spamtrainer.store.store import Store
from spamtrainer.verdict import Label

if TYPE_CHECKING:
    from spamtrainer.filter import Filter
    from spamtrainer.mail.message import Message

T = TypeVar("T")


class Session(QObject):
    model_changed = Signal()
    """Examples, senders, the method or the cutoffs have changed, here or in another process."""
    mail_changed = Signal()
    """Mail has arrived or moved."""
    accounts_changed = Signal()
    theme_changed = Signal()
    page_wanted = Signal(str)
    said = Signal(str)
    failed = Signal(str)

    def __init__(self, home: Path, demo: bool = False) -> None:
        super().__init__()
        self.home = home
        self.demo = demo
        self.memory = QSettings(str(home / "window.ini"), QSettings.Format.IniFormat, self)
        self.undo_stack = QUndoStack(self)
        self.jobs = Jobs(self)
        self.jobs.failed.connect(self.show_error)
        self._store = Lane(self.jobs, lambda: Store(home))
        self._filter = Lane(self.jobs, self._open_filter)

    def _open_filter(self) -> "Filter":
        from spamtrainer.filter import Filter

        return Filter(self.home)

    def read(self, work: Callable[[Store], T]) -> Job[T]:
        """Quick work with the store. Reads and writes happen in order, and never wait for the model."""
        return self._store.submit(lambda store, _: work(store))

    def write(self, work: Callable[[Store], T]) -> Job[T]:
        """Like `read`, and `model_changed` follows. It is done even if the window closes first."""
        return self.read(work).then(lambda _: self.model_changed.emit())

    def ask(self, work: Callable[["Filter"], T]) -> Job[T]:
        """Quick work with a filter that has learnt every example. Another process does any long replay."""

        def caught_up(spam_filter: "Filter", progress: Progress) -> T:
            if spam_filter.behind():
                elsewhere(catch_up, (self.home,), progress, "Learning")
            return work(spam_filter)

        return self._filter.submit(caught_up)

    def did(self, text: str, undo: Callable[[], object], redo: Callable[[], object]) -> None:
        """Put something that has just been done on the undo stack."""
        self.undo_stack.push(_Done(text, undo, redo))

    def say(self, text: str) -> None:
        self.said.emit(text)

    def show_error(self, error: Exception | str) -> None:
        self.failed.emit(words.error(error))

    def go(self, page: str) -> None:
        self.page_wanted.emit(page)

    def fetch(self, row: Row) -> Job["Message"]:
        def kept(store: Store) -> "Message":
            if message := store.messages.get(row.identity):
                return message
            raise Problem("No copy of this message is kept: look for it in your mail program.")

        return self.read(kept)

    def mark(self, rows: Sequence[Row], label: Label) -> None:
        from spamtrainer.store.examples import Source
        from spamtrainer.store.messages import pack

        def give(store: Store) -> None:
            for packed in pack(filter(None, (store.messages.get(row.identity) for row in rows))):
                store.examples.give(packed, label, Source.CLICK)

        self.write(give)

    def forget(self, rows: Sequence[Row]) -> None:
        self.write(lambda store: store.examples.forget(row.identity for row in rows))

    def offer_resort(self) -> None:
        """Say which mail the cutoffs and method in force would move, and ask whether to move it."""

    def close(self) -> None:
        self._filter.stop()
        self._store.stop()
        self._store.thread.join()
        self.jobs.close()


class _Done(QUndoCommand):
    def __init__(self, text: str, undo: Callable[[], object], redo: Callable[[], object]) -> None:
        super().__init__(text)
        self._undo, self._redo = undo, redo
        self._undone = False

    def undo(self) -> None:
        self._undone = True
        self._undo()

    def redo(self) -> None:
        if self._undone:  # pushing calls this too
            self._redo()
