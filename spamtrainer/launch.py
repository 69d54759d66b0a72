"""How other programs start this one."""

import sys


def command() -> list[str]:
    if getattr(sys, "frozen", False):
        return [sys.executable]
    return [sys.executable, "-P", "-m", "spamtrainer"]  # -P: import nothing from the caller's folder
