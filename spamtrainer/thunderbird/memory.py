"""What the host remembers of Thunderbird's mail: which of it is new, and where each message is."""

import time
from typing import NamedTuple

from spamtrainer.store.database import Database
from spamtrainer.thunderbird.requests import Header

FIRST_SYNC_PAUSE = 60
"""After so many seconds with no old mail, an inbox's first download is over."""
CLOCK_SLACK = 300


class Place(NamedTuple):
    folder: str
    message_id: str
    key: bytes


class Memory:
    """Accounts go by their keys, and folders by their paths."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def started(self, account: str) -> bool:
        return self._db.value("SELECT since FROM thunderbird_accounts WHERE key = ?", account) is not None

    def start(self, account: str, *, empty: bool) -> None:
        """Mail is new from now on. An empty inbox may be one that Thunderbird has yet to download."""
        sql = "UPDATE thunderbird_accounts SET since = ?1, synced_at = iif(?2, NULL, 0) WHERE key = ?3"
        self._db.rows(sql, time.time(), empty, account)

    def note(self, account: str, header: Header, *, delivered: bool) -> None:
        self._db.rows("REPLACE INTO thunderbird_seen VALUES (?, ?, ?)", account, header.key, delivered)

    def note_old(self, account: str, header: Header) -> None:
        self._db.rows("INSERT OR IGNORE INTO thunderbird_seen VALUES (?, ?, 0)", account, header.key)

    def may_be_new(self, account: str, header: Header) -> bool:
        sql = "SELECT delivered FROM thunderbird_seen WHERE account = ? AND key = ?"
        delivered = self._db.value(sql, account, header.key)
        # Two deliveries can share all that a key is made of.
        return delivered is None or bool(delivered and header.new)

    def predates(self, account: str, date: int) -> bool:
        """Whether a message with this date is old mail that comes with the inbox's first download."""
        sql = "SELECT since, synced_at FROM thunderbird_accounts WHERE key = ?"
        ((since, synced_at),) = self._db.rows(sql, account)
        now = time.time()
        if synced_at is not None and synced_at < now:
            return False
        old = bool(date < (since or now) - CLOCK_SLACK)
        if old or synced_at is None:
            sql = "UPDATE thunderbird_accounts SET synced_at = ? WHERE key = ?"
            self._db.rows(sql, now + FIRST_SYNC_PAUSE, account)
        return old

    def sent_at(self, account: str) -> float:
        return float(self._db.value("SELECT sent_at FROM thunderbird_accounts WHERE key = ?", account))

    def set_sent_at(self, account: str, newest: float) -> None:
        sql = "UPDATE thunderbird_accounts SET sent_at = ?1 WHERE key = ?2 AND sent_at < ?1"
        self._db.rows(sql, min(newest, time.time()), account)

    def locate(self, identity: bytes, account: str, folder: str, header: Header) -> None:
        sql = "REPLACE INTO thunderbird_places VALUES (?, ?, ?, ?, ?)"
        self._db.rows(sql, identity, account, header.key, header.message_id, folder)

    def follow(self, key: bytes, account: str, folder: str) -> None:
        sql = "UPDATE thunderbird_places SET folder = ? WHERE key = ? AND account = ?"
        self._db.rows(sql, folder, key, account)

    def place(self, identity: bytes, account: str) -> Place | None:
        sql = "SELECT folder, message_id, key FROM thunderbird_places WHERE identity = ? AND account = ?"
        return next(map(Place._make, self._db.rows(sql, identity, account)), None)

    def prune(self) -> None:
        """The window can want a move of any message that is in the log, and of no other."""
        self._db.rows("DELETE FROM thunderbird_places WHERE identity NOT IN (SELECT identity FROM decisions)")
