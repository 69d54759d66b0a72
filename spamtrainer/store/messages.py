"""Compressed copies of messages, by identity."""

import re
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from spamtrainer.store.database import Database

if TYPE_CHECKING:
    from spamtrainer.mail.message import Message

KEEP_DAYS = 45
"""How long the copy of a message that is no example is kept, for review and undo."""

_LISTED_FIELD = re.compile(rb"\n(?=[FfSs])(?i:from|subject):.{,500}(?:\n[ \t].{,500}){,5}")


class Packed(NamedTuple):
    """A message as it is stored."""

    identity: bytes
    date: int
    name: str
    address: str
    subject: str
    zstd: bytes


def pack(messages: Iterable["Message"]) -> list[Packed]:
    """A field at a time, which is faster for the reason that `decode_all` gives."""
    from zstandard import ZstdCompressor

    from spamtrainer.mail.message import Message

    compress = ZstdCompressor(level=1, write_checksum=True).compress
    messages = list(messages)
    heads = [b"".join(_LISTED_FIELD.findall(b"\n" + message.sections[0])).lstrip() for message in messages]
    listed = list(map(Message.restore, heads))
    senders = [message.sender for message in listed]
    return list(
        map(
            Packed,
            [message.identity for message in messages],
            [message.date for message in messages],
            [sender.name for sender in senders],
            [sender.address for sender in senders],
            [message.subject for message in listed],
            [compress(message.raw) for message in messages],
        )
    )


def unpack(copies: Iterable[bytes]) -> list["Message"]:
    from zstandard import ZstdDecompressor, ZstdError

    from spamtrainer.errors import Problem
    from spamtrainer.mail.message import Message

    decompress = ZstdDecompressor().decompress
    try:
        return [Message.restore(decompress(copy)) for copy in copies]
    except ZstdError as error:
        raise Problem(
            "A message in spamtrainer's database is damaged: restore the database from a backup, "
            "or erase it and train again."
        ) from error


class Messages:
    def __init__(self, db: Database) -> None:
        self._db = db

    def keep(self, messages: Iterable["Message"], account: str = "") -> None:
        """Keep copies for `KEEP_DAYS`, without teaching anything."""
        packed = pack(messages)
        with self._db.transaction():
            for message in packed:
                self.add(message, account)

    def add(self, message: Packed, account: str) -> int:
        """Store a message if it is new, within the caller's transaction, and return its row."""
        row: int | None = self._db.value("SELECT id FROM messages WHERE identity = ?", message.identity)
        if row is None:
            sql = "INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)"
            row = self._db.insert(sql, *message[:-1], account, int(time.time()))
            self._db.rows("INSERT INTO copies VALUES (?, ?)", row, message.zstd)
        return row

    def get(self, identity: bytes) -> "Message | None":
        return self.find([identity]).get(identity)

    def find(self, identities: Iterable[bytes]) -> dict[bytes, "Message"]:
        """Those of these messages that have a copy."""
        sql = "SELECT identity, zstd FROM copies JOIN messages ON id = message WHERE identity"
        copies = dict(self._db.rows_in(sql, identities))
        found = dict(zip(copies, unpack(copies.values()), strict=True))
        for identity, message in found.items():
            message.identity = identity  # saves hashing it again
        return found

    def copies(self, rows: Iterable[int]) -> dict[int, bytes]:
        """The compressed copies that are still there, by row."""
        return dict(self._db.rows_in("SELECT message, zstd FROM copies WHERE message", rows))

    def prune(self) -> None:
        """Drop the old copies that are not examples."""
        self._db.rows(
            "DELETE FROM messages WHERE seen_at < ? AND id NOT IN (SELECT message FROM labels)",
            int(time.time()) - KEEP_DAYS * 86400,
        )

    def drop_account(self, account: str) -> None:
        """Drop an account's copies that are not examples."""
        self._db.rows(
            "DELETE FROM messages WHERE account = ? AND id NOT IN (SELECT message FROM labels)", account
        )
