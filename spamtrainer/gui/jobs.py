"""Work off the GUI thread. Every callback comes back on the GUI thread."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from queue import SimpleQueue
from typing import Any, Generic, Self, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from spamtrainer.errors import Cancelled
from spamtrainer.gui.process import elsewhere
from spamtrainer.progress import Progress

T = TypeVar("T")
R = TypeVar("R")

_REPORT_EVERY = 0.05


class Job(Generic[T]):
    """Attach callbacks straight after starting it. Once it is cancelled, only those of `always` run."""

    def __init__(self, jobs: "Jobs", title: str) -> None:
        self.title = title
        self.state: tuple[str, int, int | None] = (title, 0, None)
        self.cancelled = False
        self._jobs = jobs
        self._due = 0.0
        self._then: list[Callable[[T], object]] = []
        self._failed: Callable[[Exception], object] = jobs.failed.emit
        self._watchers: list[Progress] = []
        self._always: list[Callable[[], object]] = []

    def then(self, callback: Callable[[T], object]) -> Self:
        self._then.append(callback)
        return self

    def failed(self, callback: Callable[[Exception], object]) -> Self:
        """Take over from the window's own way of showing an error."""
        self._failed = callback
        return self

    def watch(self, callback: Progress) -> Self:
        self._watchers.append(callback)
        return self

    def always(self, callback: Callable[[], object]) -> Self:
        self._always.append(callback)
        return self

    def cancel(self) -> None:
        self.cancelled = True

    def progress(self, activity: str, done: int, total: int | None) -> None:
        """The callback that the work is given."""
        if self.cancelled or self._jobs.closed:
            raise Cancelled
        if time.monotonic() >= self._due or activity != self.state[0]:
            self._due = time.monotonic() + _REPORT_EVERY
            self.state = (activity, done, total)
            self._jobs.post(self._report)

    def run(self, work: Callable[[Progress], T]) -> None:
        try:
            if self.cancelled:
                raise Cancelled
            outcome = partial(self._deliver, work(self.progress))
        except Cancelled:
            self.cancel()
            self._jobs.post(partial(self.end, None))
        except Exception as error:
            self._jobs.post(partial(self.end, partial(self._fail, error)))
        else:
            self._jobs.post(partial(self.end, outcome))

    def _report(self) -> None:
        if not self.cancelled:
            for watcher in self._watchers:
                watcher(*self.state)
            self._jobs.changed.emit()

    def _deliver(self, result: T) -> None:
        for callback in self._then:
            callback(result)

    def _fail(self, error: Exception) -> None:
        self._failed(error)

    def end(self, outcome: Callable[[], None] | None) -> None:
        self._jobs.running.remove(self)
        try:
            if outcome and not self.cancelled:
                outcome()
        finally:
            for callback in self._always:
                callback()
            self._jobs.changed.emit()


class Jobs(QObject):
    changed = Signal()
    """A job has started, moved on or ended."""
    failed = Signal(object)
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.running: list[Job[Any]] = []
        self.closed = False
        self._threads: list[threading.Thread] = []
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def post(self, callback: Callable[[], object]) -> None:
        """From any thread: run this on the GUI thread, unless the window closes first."""
        if not self.closed:
            self._posted.emit(callback)

    def _call(self, callback: Callable[[], object]) -> None:
        if not self.closed:
            callback()

    def new(self, title: str = "") -> Job[Any]:
        job: Job[Any] = Job(self, title)
        self.running.append(job)
        self.changed.emit()
        return job

    def in_thread(self, title: str, work: Callable[[Progress], T]) -> Job[T]:
        """For network and files. With a title it shows in the status bar, where it can be cancelled."""
        job = self.new(title)
        self.spawn(partial(job.run, work))
        return job

    def in_process(self, title: str, work: Callable[..., T], *arguments: object) -> Job[T]:
        """For long computation: `work(*arguments, progress=...)`, a function of a module that is free of Qt."""
        return self.in_thread(title, lambda progress: elsewhere(work, arguments, progress, title))

    def spawn(self, target: Callable[[], object]) -> threading.Thread:
        # A daemon, since neither a connection attempt nor a keyring prompt can be interrupted.
        thread = threading.Thread(target=target, daemon=True)
        thread.start()
        self._threads = [other for other in self._threads if other.is_alive()] + [thread]
        return thread

    @contextmanager
    def showing(self, activity: str) -> Iterator[Progress]:
        """From a worker thread: show progress in the status bar. Only closing the window stops the work."""
        job: Job[None] = Job(self, "")
        job.state = (activity, 0, None)
        self.post(partial(self.running.append, job))
        try:
            yield job.progress
        finally:
            self.post(partial(job.end, None))

    def abandon(self) -> None:
        """Stop all work at its next report of progress, and deliver no more results."""
        self.closed = True

    def wait(self, patience: float = 1.0) -> None:
        deadline = time.monotonic() + patience
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))


class Lane(Generic[R]):
    """One thread that owns a resource, such as a store or a connection, and does jobs with it in order."""

    def __init__(
        self, jobs: Jobs, opener: Callable[[], AbstractContextManager[R]], *, lasting: bool = False
    ) -> None:
        """A `lasting` lane does what is queued even after the window has closed."""
        self.resource: R | None = None
        self._jobs = jobs
        self._opener = opener
        self._lasting = lasting
        self._opened = ExitStack()
        self._queue: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self.thread = jobs.spawn(self._serve)

    @property
    def busy(self) -> bool:
        return not self._queue.empty()

    def submit(self, work: Callable[[R, Progress], T], title: str = "") -> Job[T]:
        job = self._jobs.new(title)
        self._queue.put(partial(job.run, lambda progress: work(self._open(), progress)))
        return job

    def stop(self) -> None:
        self._queue.put(None)

    def _open(self) -> R:
        if self.resource is None:
            self.resource = self._opened.enter_context(self._opener())
        return self.resource

    def _serve(self) -> None:
        with self._opened:
            while step := self._queue.get():
                if self._lasting or not self._jobs.closed:
                    step()
        self.resource = None


class Latest:
    """Holds a job, and cancels the one before, so that a stale answer never shows."""

    def __init__(self, owner: QObject | None = None) -> None:
        """The job is cancelled too when its `owner` is destroyed."""
        self._job: Job[Any] | None = None
        if owner is not None:
            owner.destroyed.connect(lambda: self.cancel())

    def __call__(self, job: Job[T]) -> Job[T]:
        self.cancel()
        self._job = job
        return job

    def cancel(self) -> None:
        if self._job:
            self._job.cancel()
