"""When to say that something waits in Review: once a week at most, counted from the last visit."""

import time

from PySide6.QtCore import QSettings

from spamtrainer.gui import habits

_WEEK = 7 * 86400
_KEY = "reminded"


def postpone(memory: QSettings) -> None:
    memory.setValue(_KEY, time.time())


def due(memory: QSettings) -> bool:
    if not isinstance(last := memory.value(_KEY, 0.0, float), float) or not last:
        postpone(memory)  # the first start
        return False
    return habits.REMIND.on(memory) and time.time() - last > _WEEK
