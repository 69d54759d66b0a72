"""Numbers, dates and errors as the window says them."""

import logging
import math
import re
from datetime import datetime

from PySide6.QtCore import QDateTime, QLocale

from spamtrainer.errors import Problem

KIND = {"ham": "Good", "unsure": "Unsure", "spam": "Spam"}
"""By `Verdict` or `Label`."""

_DIRECTION = re.compile("[\u202a-\u202e\u2066-\u2069]")


def count(number: int, noun: str = "message") -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def score(value: float, digits: int = 3) -> str:
    """Never rounded to a certainty that it does not have, nor up to a cutoff that it does not reach."""
    steps = 10**digits
    shown = min(max(math.floor(round(value * steps, 6)), 1), steps - 1) / steps
    return f"{'<' if value < 1 / steps else '>' if value > 1 - 1 / steps else ''}{shown:.{digits}f}"


def score_change(before: float, after: float) -> str:
    """With as many digits as it takes to see the difference, up to six."""
    digits = next((digits for digits in range(3, 7) if score(before, digits) != score(after, digits)), 3)
    return f"{score(before, digits)} → {score(after, digits)}"


def visible(text: str) -> str:
    """One line, without the controls that reverse text and so disguise an address or a file name."""
    return " ".join(_DIRECTION.sub("", text[:500]).split())


def progress(activity: str, done: int, total: int | None) -> str:
    if total:
        return f"{activity}: {done:,} of {total:,}"
    return f"{activity}: {done:,}" if done else f"{activity}…"


def date(seconds: float) -> str:
    """Short: the time for today, and the year only for another one."""
    if seconds <= 0:
        return ""
    moment, now = QDateTime.fromSecsSinceEpoch(int(seconds)), datetime.now()
    day = moment.date()
    if (day.year(), day.month(), day.day()) == (now.year, now.month, now.day):
        return QLocale().toString(moment.time(), QLocale.FormatType.ShortFormat)
    return QLocale().toString(day, "d MMM" if day.year() == now.year else "d MMM yyyy")


def full_date(seconds: float) -> str:
    if seconds <= 0:
        return ""
    moment = QDateTime.fromSecsSinceEpoch(int(seconds))
    time = QLocale().toString(moment.time(), QLocale.FormatType.ShortFormat)
    return f"{QLocale().toString(moment.date(), 'd MMM yyyy')}, {time}"


def error(failure: Exception | str) -> str:
    """One sentence with the remedy. A bug's traceback goes to standard error, for the report."""
    if isinstance(failure, Problem | str):
        return str(failure)
    if isinstance(failure, OSError):
        return f"Cannot use {failure.filename or 'a file'} ({failure.strerror}): check its path, permissions and disk."
    logging.getLogger(__name__).error("Unexpected failure", exc_info=failure)
    return f"Something went wrong in spamtrainer ({type(failure).__name__}): try again, and report it if it recurs."
