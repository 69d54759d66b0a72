"""A progress bar for terminals."""

import time
from typing import TYPE_CHECKING

from spamtrainer.cli.common import plain

if TYPE_CHECKING:
    from rich.progress import Progress

_DELAY = 0.4
_INTERVAL = 0.1


class Bar:
    """Short work never shows it, and so never pays for importing rich."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _DELAY
        self._display: Progress | None = None
        self._activity = ""

    def update(self, activity: str, done: int, total: int | None) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + _INTERVAL
        display = self._display = self._display or _start()
        if activity != self._activity:
            self._activity = activity
            for task in display.task_ids:
                display.remove_task(task)
            display.add_task(plain(activity), total=total)
        display.update(display.task_ids[0], completed=done, total=total, refresh=True)

    def close(self) -> None:
        if self._display:
            self._display.stop()


def _start() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    # No refresh thread: with one, workers could not be forked.
    display = Progress(
        *columns, console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
    )
    display.start()
    return display
