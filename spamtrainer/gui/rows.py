"""A message as lists show it, wherever it came from."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from spamtrainer.store.examples import Example
from spamtrainer.verdict import Label, Verdict


class Spot(NamedTuple):
    """Where a message is on a server."""

    account: str
    folder: str
    uidvalidity: int
    uid: int


@dataclass(frozen=True, slots=True)
class Row:
    name: str
    address: str
    subject: str
    date: float
    identity: bytes = b""
    """Empty until the message itself has been fetched."""
    score: float | None = None
    verdict: Verdict | None = None
    taught: Label | None = None
    note: str = ""
    spot: Spot | None = None
    unread: bool = False
    item: object = None
    """Whatever the page wants back with a selection."""

    @classmethod
    def of_example(
        cls, example: Example, score: float | None = None, verdict: Verdict | None = None, note: str = ""
    ) -> Self:
        return cls(
            *(example.name, example.address, example.subject, example.date, example.identity),
            *(score, verdict, example.label, note),
        )

    @property
    def key(self) -> object:
        """What stays the same when a list is read again."""
        return self.spot or self.identity

    @property
    def sender(self) -> str:
        return self.name or self.address
