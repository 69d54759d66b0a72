"""Long computation in another process, where it cannot hold up the window. Nothing here imports Qt."""

import os
import signal
import sys
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar

from spamtrainer.errors import Problem
from spamtrainer.progress import Progress
from spamtrainer.store.examples import Change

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


def catch_up(home: Path, progress: Progress) -> None:
    """Replay the examples. This leaves a checkpoint, from which the window's own filter starts at once."""
    from spamtrainer.filter import Filter

    with Filter(home) as spam_filter:
        spam_filter.learner(progress)


def train_from_files(home: Path, ham: Sequence[str], spam: Sequence[str], progress: Progress) -> str:
    """Returns what came of it, in words."""
    from spamtrainer.filter import Filter

    notices: list[str] = []
    with Filter(home) as spam_filter:
        changes = spam_filter.train_from(ham, spam, notices.append, progress)
        spam_filter.learner(progress)
    more = [f"{len(notices) - 1} more were left out."] if len(notices) > 1 else []
    return " ".join([training_report(changes), *notices[:1], *more])


def training_report(changes: Mapping[Change, int]) -> str:
    kinds = {
        Change.REPEATED: "known already",
        Change.RELABELLED: "relabelled",
        Change.OVERRULED: "left as you marked them",
    }
    others = "".join(f", {changes[kind]:,} {text}" for kind, text in kinds.items() if changes.get(kind))
    return f"Learnt from your mail: {changes.get(Change.NEW, 0):,} new{others}."
