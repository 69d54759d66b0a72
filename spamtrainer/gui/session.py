"""What every page is given: the way to the data, word of changes, and the actions that can be undone."""

import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, QSettings, QTimer, Signal
from PySide6.QtGui import QUndoStack
from shiboken6 import isValid

from spamtrainer.account import Account
from spamtrainer.gui import teaching, words
from spamtrainer.gui.jobs import Job, Jobs, Lane
from spamtrainer.gui.learning import catch_up
from spamtrainer.gui.process import elsewhere
from spamtrainer.gui.rows import Row
from spamtrainer.gui.servers import Servers
from spamtrainer.gui.snapshot import Snapshot
from spamtrainer.gui.undo import Change, Done, Step
from spamtrainer.progress import Progress
from spamtrainer.store.store import Store
from spamtrainer.verdict import Label

if TYPE_CHECKING:
    from spamtrainer.filter import Filter
    from spamtrainer.gui.setup.flow import Setup

T = TypeVar("T")


class Session(QObject):
    model_changed = Signal()
    """Examples, senders, the method or the cutoffs have changed, here or in another process."""
    mail_changed = Signal()
    """Mail has arrived or moved."""
    accounts_changed = Signal()
    status_changed = Signal()
    """There is a new snapshot, or news from a server."""
    theme_changed = Signal()
    page_wanted = Signal(str)
    setup_wanted = Signal(object)
    sort_wanted = Signal()
    """The user has chosen Sort now."""
    resort_wanted = Signal()
    said = Signal(str)
    failed = Signal(str)

    def __init__(self, home: Path, demo: bool = False) -> None:
        super().__init__()
        self.home = home
        self.demo = demo
        self.snapshot = Snapshot()
        self.loaded = False
        self.memory = QSettings(str(home / "window.ini"), QSettings.Format.IniFormat, self)
        self.undo_stack = QUndoStack(self, undoLimit=200)
        self.jobs = Jobs(self)
        self.jobs.failed.connect(self.show_error)
        self._store = Lane(self.jobs, partial(Store, home), lasting=True)
        self._filter = Lane(self.jobs, self.open_filter)
        self._replaying = threading.Lock()
        self._unreadable = False
        self._seen: object = None
        self.servers = Servers(self)
        self._poll = QTimer(self, interval=2000)
        self._poll.timeout.connect(self._look_if_idle)
        self._poll.start()
        self.look()

    # The store and the filter

    def read(self, work: Callable[[Store], T]) -> Job[T]:
        """Quick work with the store. Reads and writes happen in order, and never wait for the model."""
        return self._store.submit(lambda store, _: work(store))

    def write(self, work: Callable[[Store], T]) -> Job[T]:
        """Like `read`, and the signals follow. It is done even if the window closes first."""
        job = self.read(work)
        self.look(written=True)
        return job

    def ask(self, work: Callable[["Filter"], T]) -> Job[T]:
        """Quick work with a filter that has learnt every example."""

        def caught_up(spam_filter: "Filter", _: Progress) -> T:
            if spam_filter.behind():
                self.replay()
            return work(spam_filter)

        return self._filter.submit(caught_up)

    def open_filter(self) -> "Filter":
        from spamtrainer.filter import Filter  # numpy is not needed for the first paint

        return Filter(self.home)

    def replay(self) -> None:
        """From a worker thread: wait while another process brings the model up to date.

        It outlives whichever job asked for it, since the next one would need it too.
        """
        with self._replaying, self.open_filter() as spam_filter:
            if spam_filter.behind():
                with self.jobs.showing("Learning") as progress:
                    elsewhere(catch_up, (self.home,), progress, "Learning")

    # Keeping up with changes

    def look(self, *, written: bool = False) -> Job[Snapshot]:
        """Read a new snapshot, and announce how it differs."""
        return self.read(Snapshot.read).then(partial(self._compare, written)).failed(self._cannot_look)

    def account(self, address: str) -> Account | None:
        accounts = self.snapshot.accounts
        return next((account for account in accounts if account.address.lower() == address.lower()), None)

    def _look_if_idle(self) -> None:
        # In the middle of training, each look would set off a replay that the next batch makes useless.
        if not any(job.title for job in self.jobs.running) and not self._store.busy:
            self.read(lambda store: store.db.value("PRAGMA data_version")).then(self._look_if_new).failed(
                self._cannot_look
            )

    def _look_if_new(self, version: int) -> None:
        stamp = version, time.time() // 600  # some of the snapshot changes with time alone
        if stamp != self._seen or self._unreadable:
            self._seen = stamp
            self.look()

    def _compare(self, written: bool, new: Snapshot) -> None:
        old, self.snapshot = self.snapshot, new
        first, self.loaded, self._unreadable = not self.loaded, True, False
        if first or new.accounts != old.accounts:
            self.accounts_changed.emit()
        if written or (not first and new.model != old.model):
            self.model_changed.emit()
        if not first and (new.mail, new.waiting) != (old.mail, old.waiting):
            self.mail_changed.emit()
        self.status_changed.emit()

    def _cannot_look(self, error: Exception) -> None:
        if not self._unreadable:  # said once, not at every look
            self._unreadable = True
            self.show_error(error)

    # What the user does

    def mark(self, rows: Sequence[Row], label: Label) -> Job[None]:
        """Teach, and move each message to where its label says. Offline, the move waits."""
        text = f"Mark as {words.KIND[label].lower()}"
        return self.perform(text, teaching.Marks(rows, label, self.open_filter))

    def sort_now(self) -> None:
        self.servers.sort_now()
        self.sort_wanted.emit()

    def forget(self, rows: Sequence[Row]) -> Job[None]:
        job = self.perform("Forget", teaching.Forgetting(rows))
        return job.then(lambda _: self.say(f"Forgot {words.count(len(rows))}, as if never taught."))

    def perform(self, text: str, change: Change) -> Job[None]:
        """Make a change that can be undone. One that fails is taken off the undo stack again."""
        stack = self.undo_stack
        made: list[None] = []

        def withdraw_if_failed() -> None:
            if not made and isValid(done):
                done.setObsolete(True)  # the stack drops it in place of undoing it
                if stack.command(stack.index() - 1) is done:
                    stack.undo()

        stack.push(done := Done(text, change, self._take))
        return self._take(change.do).then(made.append).always(withdraw_if_failed)

    def _take(self, step: Step, news: str = "") -> Job[None]:
        job = self.write(step).then(lambda _: self.servers.wake())
        return job.then(lambda _: self.say(news)) if news else job

    # Speaking to the window

    def say(self, text: str) -> None:
        self.said.emit(text)

    def show_error(self, error: Exception | str) -> None:
        self.failed.emit(words.error(error))

    def go(self, page: str) -> None:
        self.page_wanted.emit(page)

    def guide(self, start: Callable[["Setup"], object]) -> None:
        """Give the window over to a guided set-up, at the step that `start` shows."""
        self.setup_wanted.emit(start)

    def offer_resort(self) -> None:
        """Say which mail the cutoffs and method in force would move, and ask whether to move it."""
        self.resort_wanted.emit()

    def close(self) -> None:
        if not self.jobs.closed:
            self._poll.stop()
            self.jobs.abandon()
            self.servers.close()
            self._filter.stop()
            self._store.stop()
            self._store.thread.join()
            self.jobs.wait()
            self.memory.sync()
