"""What a server tells us about folders and messages."""

from dataclasses import dataclass
from enum import StrEnum


class Flag(StrEnum):
    SEEN = r"\Seen"
    ANSWERED = r"\Answered"
    FLAGGED = r"\Flagged"
    DELETED = r"\Deleted"


@dataclass(frozen=True)
class Status:
    uidvalidity: int
    uidnext: int
    exists: int
    read_only: bool = False
    """No message can be moved out. Only a writable `Connection.select` finds this out."""


@dataclass(frozen=True)
class Fetched:
    uid: int
    data: bytes | None
    """What was asked for, or None if the server would not hand it over."""
    arrived: float = 0.0
    """INTERNALDATE, in seconds since 1970."""
    flags: frozenset[str] = frozenset()
    """Each `Flag` that is set, and keywords as the server spells them."""
    size: int = 0


@dataclass(frozen=True)
class Copied:
    """Where messages landed (RFC 4315). It lacks those that had gone, and is empty without UIDPLUS."""

    uidvalidity: int | None
    uids: dict[int, int]
    """The new UID for each old one."""
