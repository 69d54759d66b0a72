"""Settings of the interpreter and the allocator that suit a long-lived window with worker threads."""

import builtins
import ctypes
import gc
import sys

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8  # from glibc's malloc.h


def tune(app: QApplication) -> None:
    # PySide reads the source of every module imported, for a feature that we do not use: a third of start-up.
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
    # A busy worker thread then yields to the GUI thread within a millisecond, not five.
    sys.setswitchinterval(0.001)
    _spare_modules_from_collection(app)
    _reuse_freed_memory()


def _spare_modules_from_collection(app: QApplication) -> None:
    """A full garbage collection stops every thread for 50 ms, nearly all of it spent on what imports made."""
    known = 0

    def look() -> None:
        nonlocal known
        if known != (known := len(sys.modules)):
            gc.freeze()

    timer = QTimer(app, interval=500)
    timer.timeout.connect(look)
    timer.start()


def _reuse_freed_memory() -> None:
    """glibc gives each thread a heap of its own, which stays at its largest: 100 MB unused, after training.

    One heap lets threads reuse what others have freed. A fixed threshold returns large blocks to the system.
    """
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_MMAP_THRESHOLD, 1 << 20)
