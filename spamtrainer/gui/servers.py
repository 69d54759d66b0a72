"""The window's two connections to each account: the watcher's, and one for browsing."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, Signal

from spamtrainer.account import Account
from spamtrainer.gui.jobs import Job, Lane
from spamtrainer.progress import Progress
from spamtrainer.store.accounts import Health

if TYPE_CHECKING:
    from spamtrainer.gui.session import Session
    from spamtrainer.sorting.browser import Browser
    from spamtrainer.sorting.watcher import Activity, Event, Watcher

T = TypeVar("T")


class Servers(QObject):
    sorted = Signal(object)
    """The `Outcome` of a pass."""

    def __init__(self, session: "Session") -> None:
        super().__init__(session)
        self.paused = bool(session.memory.value("paused", False, bool))
        self.activity: dict[str, Activity] = {}
        self._session = session
        self._watcher: Watcher | None = None
        self._starting = False
        self._holds = 0
        self._failures: dict[str, Health] = {}
        self._lanes: dict[str, tuple[Account | None, Lane[Browser]]] = {}
        session.accounts_changed.connect(self._follow_accounts)

    @property
    def health(self) -> list[Health]:
        """As in the snapshot, but with failures that the store could not record, such as a full disk."""
        return [
            health if health.trouble else self._failures.get(health.address, health)
            for health in self._session.snapshot.health
        ]

    def browse(self, address: str, work: Callable[["Browser", Progress], T], title: str = "") -> Job[T]:
        if address not in self._lanes:
            lane = Lane(self._session.jobs, partial(self._open, address))
            self._lanes[address] = (self._session.account(address), lane)
        return self._lanes[address][1].submit(work, title)

    def wake(self) -> None:
        """Make the moves that wait, and try again if a server was out of reach."""
        if self._watcher:
            self._watcher.wake()

    def sort_now(self) -> None:
        if self._watcher:
            self._watcher.sort_now()

    def set_paused(self, paused: bool) -> None:
        self.paused = paused
        self._session.memory.setValue("paused", paused)
        self._apply_pause()
        self._session.status_changed.emit()

    def hold(self, job: Job[T]) -> Job[T]:
        """Sort nothing until a job of training has ended: half of the examples make a poor filter."""

        def change(step: int) -> None:
            self._holds += step
            self._apply_pause()

        change(1)
        return job.always(partial(change, -1))

    def close(self) -> None:
        for address in list(self._lanes):
            self._hang_up(address)
        if self._watcher:
            self._watcher.stop()

    @contextmanager
    def _open(self, address: str) -> Iterator["Browser"]:
        from spamtrainer.sorting.browser import Browser

        with self._session.open_filter() as spam_filter, closing(Browser(spam_filter, address)) as browser:
            yield browser

    def _hang_up(self, address: str) -> None:
        _, lane = self._lanes.pop(address)
        lane.stop()
        if lane.resource:
            lane.resource.abort()

    def _follow_accounts(self) -> None:
        for address, (account, _) in list(self._lanes.items()):
            if self._session.account(address) != account:
                self._hang_up(address)
        if self._session.snapshot.accounts and not self._starting:
            self._starting = True
            self._session.jobs.in_thread("", self._make_watcher).then(self._start)
        self.wake()

    def _make_watcher(self, _: Progress) -> "Watcher":
        from spamtrainer.sorting.watcher import Watcher  # too slow an import for the GUI thread

        session = self._session
        return Watcher(
            session.home, lambda event: session.jobs.post(partial(self._hear, event)), session.replay
        )

    def _start(self, watcher: "Watcher") -> None:
        self._watcher = watcher
        self._apply_pause()
        watcher.start()

    def _apply_pause(self) -> None:
        if self._watcher and self._watcher.paused != (wanted := self.paused or self._holds > 0):
            (self._watcher.pause if wanted else self._watcher.resume)()

    def _hear(self, event: "Event") -> None:
        self.activity[event.address] = event.activity
        self._failures.pop(event.address, None)
        if event.activity is event.activity.FAILED:
            self._failures[event.address] = event.health
        self._session.status_changed.emit()
        if event.outcome or event.health not in self._session.snapshot.health:
            self._session.look()
        if event.outcome:
            self._session.mail_changed.emit()
            self.sorted.emit(event.outcome)
