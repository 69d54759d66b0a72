"""Sorting all day. Each account has a thread and a connection of its own, so none holds up another."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from spamtrainer.errors import Cancelled, Problem
from spamtrainer.filter import Filter
from spamtrainer.imap.connection import Connection
from spamtrainer.imap.problems import CommandRefused, ConnectionLost, NeedsUser
from spamtrainer.sorting import session, sorter
from spamtrainer.sorting.sorter import Outcome
from spamtrainer.sorting.tracing import RIVAL_SECONDS
from spamtrainer.store.accounts import Accounts, Health, Trouble
from spamtrainer.store.places import Kind, Places
from spamtrainer.store.store import Store

CHECK_SECONDS = 5.0
"""How often to look for changes to the accounts, and for another watcher's end."""
FIRST_RETRY = 1.0
LONGEST_RETRY = 300.0
THOROUGH_SECONDS = 900
TIDY_SECONDS = 6 * 3600

_ALERT_POLL = 10
_log = logging.getLogger(__name__)


class Activity(StrEnum):
    CONNECTING = "connecting"
    SORTING = "sorting"
    WATCHING = "watching"
    PAUSED = "paused"
    STANDBY = "standby"
    """Another process is watching this account."""
    FAILED = "failed"


class Event(NamedTuple):
    address: str
    activity: Activity
    health: Health
    outcome: Outcome | None = None
    """Given when a pass has just ended."""


class Watcher:
    """Its methods may be called from any thread. `on_event` and `catch_up` run on an account's thread.

    `catch_up` is called when the model needs a long replay, which a window leaves to another process.
    """

    def __init__(
        self,
        home: Path,
        on_event: Callable[[Event], None],
        catch_up: Callable[[], None] | None = None,
        paused: bool = False,
    ) -> None:
        self.home, self.on_event, self.catch_up, self.paused = home, on_event, catch_up, paused
        self._workers: dict[str, _Worker] = {}
        self._guard = threading.Lock()
        self._bell = threading.Event()
        self._stopping = False
        self._thread = threading.Thread(target=self._supervise, name="watcher", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Hang up at once. The journal lets the next pass finish whatever is cut short."""
        with self._guard:
            self._stopping = True
            workers = list(self._workers.values())
        self._bell.set()
        for worker in workers:
            worker.stop()
        deadline = time.monotonic() + 0.5
        for thread in (self._thread, *workers):
            if thread.is_alive():
                thread.join(max(deadline - time.monotonic(), 0))

    def pause(self) -> None:
        self.paused = True
        self.wake()

    def resume(self) -> None:
        self.paused = False
        self.wake()

    def wake(self, address: str | None = None) -> None:
        """Take up changes to the accounts, and make the moves that are wanted."""
        self._ring(address, sort=False)

    def sort_now(self, address: str | None = None) -> None:
        self._ring(address, sort=True)

    def _ring(self, address: str | None, sort: bool) -> None:
        self._bell.set()
        with self._guard:
            for worker in self._workers.values():
                if not address or address.lower() == worker.address.lower():
                    worker.wake(sort)

    def _supervise(self) -> None:
        while not self._stopping:
            # A store that cannot be opened is reported by the workers, or by whoever opened it first.
            with suppress(Problem), Store(self.home) as store:
                while not self._stopping:
                    self._bell.clear()
                    self._staff(store)
                    self._bell.wait(CHECK_SECONDS)
            if not self._stopping:
                self._bell.clear()
                self._bell.wait(CHECK_SECONDS)

    def _staff(self, store: Store) -> None:
        """Keep one worker for each account, and tell it of what other processes have changed."""
        accounts = Accounts(store.db)
        wanted = {
            account.address: (account, bool(accounts.rejected(account.address))) for account in accounts.all()
        }
        with self._guard:
            for address in self._workers.keys() - wanted.keys():
                self._workers.pop(address).stop()
            for address, settings in () if self._stopping else wanted.items():
                if address not in self._workers:
                    self._workers[address] = _Worker(self, address)
                    self._workers[address].start()
                elif settings != self._workers[address].settings and not settings[1]:
                    self._workers[address].wake(sort=False)
                self._workers[address].settings = settings


class _Worker(threading.Thread):
    def __init__(self, watcher: Watcher, address: str) -> None:
        super().__init__(name=f"watch {address}", daemon=True)
        self.address = address
        self.settings: object = None
        self._watcher = watcher
        self._bell = threading.Event()
        self._sort_asked = threading.Event()
        self._stopping = False
        self._connection: Connection | None = None
        self._activity: Activity | None = None
        self._retry = FIRST_RETRY
        self._thorough_due = self._tidy_due = self._alert_until = self._pass_began = 0.0

    def wake(self, sort: bool) -> None:
        if sort:
            self._sort_asked.set()
        self._bell.set()
        if connection := self._connection:
            connection.interrupt()

    def stop(self) -> None:
        self._stopping = True
        self._bell.set()
        if connection := self._connection:
            connection.abort()

    def run(self) -> None:
        while not self._stopping:
            try:
                with Filter(self._watcher.home) as self._filter:
                    self._store = self._filter.store
                    self._post = session.lock(self._store, self.address, "watch")
                    try:
                        while not self._stopping:
                            self._turn()
                    finally:
                        self._post.release()
                        self._hang_up()
            except (Problem, OSError) as problem:  # the store itself has failed, so it cannot hold the news
                if not self._stopping:
                    health = Health(self.address, None, str(problem), Trouble.OTHER, "", 0, 0, False)
                    self._watcher.on_event(Event(self.address, Activity.FAILED, health))
                    self._back_off()

    def _turn(self) -> None:
        woken = self._bell.is_set() or self._activity in (None, Activity.FAILED, Activity.CONNECTING)
        self._bell.clear()
        connected = self._connection is not None
        try:
            self._work(woken)
            self._retry = FIRST_RETRY  # only now, or a server that hangs up after each pass would be hammered
        except Cancelled:
            pass
        except Exception as error:
            self._hang_up()
            if self._stopping or not Accounts(self._store.db).find(self.address):
                self._bell.wait(0 if self._stopping else CHECK_SECONDS)
            elif not (connected and isinstance(error, ConnectionLost)):  # an idle connection is often dropped
                self._fail(error)

    def _work(self, woken: bool) -> None:
        asked = self._sort_asked.is_set()
        self._sort_asked.clear()
        if not self._post.is_locked:
            with suppress(TimeoutError):
                self._post.acquire(blocking=False)
        on_duty = self._post.is_locked and not self._watcher.paused
        idle = Activity.PAUSED if self._watcher.paused else Activity.STANDBY
        if on_duty or asked or (woken and Accounts(self._store.db).health(self.address).wanted):
            self._pass(asked, on_duty or asked, Activity.WATCHING if on_duty else idle)
        if on_duty:
            self._wait()
            return
        self._hang_up()
        if self._activity is not idle:
            self._tell(idle)
        self._bell.wait(CHECK_SECONDS if self._activity is Activity.STANDBY else None)

    def _pass(self, thorough: bool, automatic: bool, then: Activity) -> None:
        account = Accounts(self._store.db).get(self.address)
        if self._connection and self._connection.account != account:
            self._hang_up()
        if not self._connection:
            self._tell(Activity.CONNECTING)
            self._connection = session.connect(self._store, account, self._progress)
        now = self._pass_began = time.time()  # unlike the monotonic clock, it runs while a laptop sleeps
        # The long look at every folder waits for a quiet moment, so that it delays no new mail.
        if thorough := thorough or (now >= self._thorough_due and now >= self._alert_until):
            self._tell(Activity.SORTING)
        outcome = sorter.sort(
            self._filter,
            self._connection,
            thorough=thorough,
            automatic=automatic,
            progress=self._progress,
            catch_up=self._watcher.catch_up,
        )
        if thorough:
            self._thorough_due = now + THOROUGH_SECONDS
        if outcome.eventful:
            self._alert_until = now + RIVAL_SECONDS
        if now >= self._tidy_due:
            sorter.tidy(self._store, self.address, self._progress)
            self._tidy_due = now + TIDY_SECONDS
        self._tell(then, outcome)
        if automatic and not self._filter.behind():
            self._filter.learner()  # so that the next message does not wait for it

    def _wait(self) -> None:
        """Until the first watched folder changes, or it is time to look at the others."""
        assert self._connection
        timeout = float(self._store.settings.get("poll-seconds"))
        # Whether a move comes within the minute decides what it teaches, and a short wait ends a back-off.
        if time.time() < self._alert_until or self._retry > FIRST_RETRY:
            timeout = min(timeout, _ALERT_POLL)
        folders = Places(self._store.db).folders(self.address)
        watched = [state for state in folders.values() if state.kind is Kind.WATCHED]
        with suppress(CommandRefused):
            for state in sorted(watched, key=lambda state: state.name != "INBOX")[:1]:
                status = self._connection.select(state.name)
                behind = status.uidvalidity == state.uidvalidity and status.uidnext > state.uidnext
                # A folder that a pass cannot read stays behind, and must not keep us spinning.
                if behind and state.looked_at >= self._pass_began:
                    return
        if not self._bell.is_set():
            self._connection.wait(timeout)

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, Problem):
            _log.error("Sorting %s failed", self.address, exc_info=error)
            error = Problem(
                f"Sorting failed unexpectedly ({type(error).__name__}): please report this fault."
            )
        session.record_failure(self._store, self.address, error)
        self._tell(Activity.FAILED)
        if isinstance(error, NeedsUser):
            self._retry = max(self._retry, float(self._store.settings.get("poll-seconds")))
        self._back_off()

    def _back_off(self) -> None:
        self._bell.wait(self._retry)
        self._bell.clear()
        self._retry = min(2 * self._retry, LONGEST_RETRY)

    def _progress(self, activity: str, done: int, total: int | None) -> None:
        if self._stopping:
            raise Cancelled

    def _tell(self, activity: Activity, outcome: Outcome | None = None) -> None:
        health = Accounts(self._store.db).health(self.address)
        self._activity = activity
        if outcome and health.problem:
            activity = Activity.FAILED
        if not self._stopping:
            self._watcher.on_event(Event(self.address, activity, health, outcome))

    def _hang_up(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()
