"""Long computation in another process, where it cannot hold up the window. Nothing here imports Qt."""

import os
import signal
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import get_context
from typing import Any, TypeVar

from spamtrainer.errors import Problem
from spamtrainer.progress import Progress

T = TypeVar("T")

_TICK = 0.05


def elsewhere(work: Callable[..., T], arguments: tuple[object, ...], progress: Progress, activity: str) -> T:
    """Wait for `work(*arguments, progress=...)` in a new process, which is killed if `progress` raises.

    Killing is safe because every change to the store is a transaction.
    """
    context = get_context("spawn")  # a fork would copy the window's threads and its display connection
    reader, writer = context.Pipe(duplex=False)
    process = context.Process(target=_serve, args=(writer, work, arguments))
    with reader:
        with writer:
            process.start()
        try:
            latest: tuple[str, int, int | None] = (activity, 0, None)
            while True:
                progress(*latest)
                if reader.poll(_TICK):
                    match reader.recv():
                        case "progress", latest:
                            pass
                        case "failed", error:
                            raise error
                        case _, result:
                            return result  # type: ignore[no-any-return]
        except EOFError:
            raise Problem("The work stopped unexpectedly, perhaps for lack of memory: try again.") from None
        finally:
            process.kill()
            process.join()


def _serve(writer: Any, work: Callable[..., object], arguments: tuple[object, ...]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(5)
    due = 0.0

    def progress(activity: str, done: int, total: int | None) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _TICK
            writer.send(("progress", (activity, done, total)))

    with suppress(BrokenPipeError):  # the window has gone
        try:
            writer.send(("done", work(*arguments, progress=progress)))
        except (Problem, OSError) as problem:
            writer.send(("failed", problem))
        except Exception as error:
            bug = RuntimeError(repr(error))
            bug.add_note(traceback.format_exc())
            writer.send(("failed", bug))
