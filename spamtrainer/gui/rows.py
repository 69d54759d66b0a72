"""A message as lists show it, wherever it came from."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from spamtrainer.errors import Problem
from spamtrainer.store.examples import Example
from spamtrainer.store.messages import unpack
from spamtrainer.store.store import Store
from spamtrainer.verdict import Label, Verdict

if TYPE_CHECKING:
    from spamtrainer.mail.message import Message
    from spamtrainer.store.places import Location


@dataclass(frozen=True, slots=True)
class Row:
    name: str
    address: str
    subject: str
    date: float
    identity: bytes = b""
    score: float | None = None
    verdict: Verdict | None = None
    taught: Label | None = None
    note: str = ""
    """A few words for a column."""
    reason: str = ""
    """A sentence for the preview."""
    unread: bool = False
    location: "Location | None" = None
    copy: bytes = b""
    """The compressed message, for mail that the store may not have."""
    item: object = None
    """Whatever the page wants back with a selection."""
    tag: object = None
    """Tells rows apart in a list that can hold one message twice."""

    @classmethod
    def of_example(
        cls, example: Example, score: float | None = None, verdict: Verdict | None = None, note: str = ""
    ) -> Self:
        shown = (example.name, example.address, example.subject, example.date)
        return cls(*shown, example.identity, score, verdict, example.label, note)

    @property
    def key(self) -> object:
        """What stays the same when a list is read again."""
        return self.tag or self.location or self.identity

    @property
    def sender(self) -> str:
        return self.name or self.address

    def message(self, store: Store) -> "Message":
        if message := unpack([self.copy])[0] if self.copy else store.messages.get(self.identity):
            return message
        raise Problem(
            "spamtrainer keeps no copy of this message: look for it under Mail, or in your mail program."
        )
