"""All that the add-on may ask. A request names its class, in lower case, in the field `op`."""

from enum import StrEnum
from hashlib import sha256
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from spamtrainer.errors import Problem
from spamtrainer.verdict import Label

PROTOCOL = 1
"""Raise it, here and in the add-on's host.js, when either side would misread the other."""

Number = Annotated[int, Meta(ge=0, le=2**53)]


class Header(Struct, frozen=True, kw_only=True):
    """A message as Thunderbird lists it."""

    id: Number
    """Holds until the message moves or Thunderbird restarts."""
    folder: str
    """Empty for a message opened from a file or an attachment."""
    message_id: str = ""
    heading: str = ""
    """Its date, sender and subject."""
    read: bool = False
    flagged: bool = False
    junk: bool = False
    new: bool = False
    partial: bool = False
    """Only the start has been fetched from a POP server, so it would have the wrong identity."""
    tags: tuple[str, ...] = ()

    @property
    def key(self) -> bytes:
        """Recognises a message without reading it, in any folder and after a restart."""
        return sha256(f"{self.message_id}\n{self.heading}".encode()).digest()[:12]


class Whole(Header, frozen=True, kw_only=True):
    raw: bytes

    @property
    def header(self) -> Header:
        """Without the bytes, to keep through a long job."""
        return msgspec.convert(self, Header, from_attributes=True)


class ListedFolder(Struct):
    id: str
    path: str
    uses: tuple[str, ...] = ()


class ListedAccount(Struct):
    id: str
    name: str
    type: str
    addresses: list[str]
    folders: list[ListedFolder]


class JunkChange(Struct):
    message: Header
    selected: bool
    arriving: bool = False


class Move(Struct):
    message: Header
    """As it is now."""
    source: str
    selected: bool
    arriving: bool = False


class Kind(StrEnum):
    ARRIVALS = "arrivals"
    SORT = "sort"
    TRAIN = "train"


class Request(Struct, tag_field="op", tag=str.lower, kw_only=True):
    serial: Number = 0


class Hello(Request):
    protocol: int
    profile: str = ""
    """Differs from one Thunderbird profile to the next."""


class Accounts(Request):
    accounts: list[ListedAccount]


class Baseline(Request):
    """Mail that is no new delivery: it was there before filtering began, is in Junk, or was marked unread."""

    messages: list[Header]


class Start(Request):
    """An inbox's baseline is complete."""

    folder: str
    empty: bool


class Sent(Request):
    folder: str
    recipients: list[str]


class Swept(Request):
    """All of a Sent folder's recipients have been given."""

    folder: str
    newest: float


class Offer(Request):
    """Which of these might be new mail?"""

    messages: list[Header]


class Begin(Request):
    kind: Kind
    folders: tuple[str, ...] = ()
    label: Label | None = None
    """For training from a folder's menu."""
    errand: Number = 0
    """For training that the window asked for."""


class Abandon(Request):
    errand: Number
    reason: str


class Gather(Request):
    job: int
    messages: list[Whole]
    label: Label | None = None
    total: Number = 0
    """How many messages the whole job has, readable or not."""


class Finish(Request):
    job: int
    stopped: bool = False
    agreed: bool = False


class Settle(Request):
    """How the moves with these tickets went."""

    done: list[Number]
    failed: list[Number]


class Mark(Request):
    """One of our own buttons, menu entries or shortcuts."""

    messages: list[Whole]
    label: Label


class Junked(Request):
    changes: list[JunkChange]


class Moved(Request):
    moves: list[Move]
    total: Number = 0
    """How many were moved at once, of which these may be a part."""
    copied: bool = False


class Learn(Request):
    """The messages that the answer to `Junked` or `Moved` asked for."""

    messages: list[Whole]


class Poll(Request):
    pass


class Found(Request):
    """Messages with the Message-IDs that the answer to `Poll` sought."""

    messages: list[Header]


class Fetch(Request):
    """The same messages, whole."""

    messages: list[Whole]


class Verdict(Request):
    message: Whole
    evidence: bool = False


class Status(Request):
    pass


class Filter(Request):
    key: str
    filtered: bool


class Window(Request):
    pass


class _Envelope(Struct):
    op: str
    serial: Number = 0


_KINDS = {kind.__name__.lower(): kind for kind in Request.__subclasses__()}


class Refusal(Problem):
    def __init__(self, fault: object, serial: int) -> None:
        super().__init__(f"The request is malformed ({str(fault)[:200]}): install the add-on again.")
        self.serial = serial


def parse(body: bytes) -> Request:
    serial = 0
    try:
        envelope = msgspec.json.decode(body, type=_Envelope)
        serial = envelope.serial
        if envelope.op not in _KINDS:
            raise Refusal(f"no request is called {envelope.op!r}", serial)
        return msgspec.json.decode(body, type=_KINDS[envelope.op])
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Refusal(error, serial) from None
