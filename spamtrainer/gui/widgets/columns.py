"""The columns that lists of messages can have."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from spamtrainer.gui import words
from spamtrainer.gui.rows import Row
from spamtrainer.verdict import Label, Verdict


@dataclass(frozen=True)
class Column:
    title: str
    width: int
    """In letters; 0 takes a share of what is left."""
    text: Callable[[Row], str]
    order: Callable[[Row], Any] | None = None
    """By default, the text."""
    kind: Callable[[Row], Verdict | Label | None] | None = None
    """Gives the cell a verdict's colour and icon."""
    tip: Callable[[Row], str] | None = None


SENDER = Column("From", 22, lambda row: row.sender, tip=lambda row: f"{row.name} <{row.address}>".strip())
SUBJECT = Column("Subject", 0, lambda row: row.subject or "(no subject)")
DATE = Column(
    "Date",
    13,
    lambda row: words.date(row.date),
    lambda row: row.date,
    tip=lambda row: words.full_date(row.date),
)
SCORE = Column(
    "Score",
    9,
    lambda row: "" if row.score is None else words.score(row.score),
    lambda row: -1 if row.score is None else row.score,
)
VERDICT = Column(
    "Verdict", 12, lambda row: words.KIND.get(row.verdict or "", ""), kind=lambda row: row.verdict
)
TAUGHT = Column(
    "Taught as", 12, lambda row: words.KIND.get(row.taught or "", ""), kind=lambda row: row.taught
)
COLUMNS = (SENDER, SUBJECT, DATE, SCORE, VERDICT, TAUGHT)


def note_column(title: str, width: int = 0) -> Column:
    return Column(title, width, lambda row: row.note)
