"""Spreading pure work over every core, in order and in bounded memory."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

BATCH = 128
PARCEL_BYTES = 1 << 20
AHEAD = 10
"""How many jobs wait their turn, so that the workers go on while the caller saves results."""

_work: Callable[[Any], Any]


def batches(items: Iterable[T], size: int = BATCH) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def parcels(items: Iterable[T], size: Callable[[T], int]) -> Iterator[list[T]]:
    """Batches that end early once they hold `PARCEL_BYTES`, so that large mail takes no more memory."""
    parcel: list[T] = []
    total = 0
    for item in items:
        parcel.append(item)
        total += size(item)
        if len(parcel) == BATCH or total >= PARCEL_BYTES:
            yield parcel
            parcel, total = [], 0
    if parcel:
        yield parcel


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def spread(work: Callable[[T], R], jobs: Iterable[T], most: int = 3) -> Iterator[R]:
    """Like `map`, in worker processes once there are enough jobs to repay starting them.

    `work` reaches each worker once. It, the jobs and the results must be able to be pickled.
    Each worker takes some 40 MB, and a caller that learns or saves the results keeps no more than three busy.
    """
    # Forking is instant, but is safe only on Linux and with no other thread running. Python overlooks Qt's.
    fork = sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1
    threshold = 4 if fork else 64
    jobs = iter(jobs)
    first = list(islice(jobs, threshold))
    if len(first) < threshold or cores() == 1:
        yield from map(work, chain(first, jobs))
        return

    from concurrent.futures import Future, ProcessPoolExecutor
    from multiprocessing import get_context

    workers = min(cores(), most)
    pool = ProcessPoolExecutor(workers, get_context("fork" if fork else "spawn"), _adopt, (work,))
    try:
        pending: deque[Future[R]] = deque()
        for job in chain(first, jobs):
            pending.append(pool.submit(_run, job))
            if len(pending) > workers + AHEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _adopt(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    """End the worker if its parent is killed."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run(job: Any) -> Any:
    return _work(job)
