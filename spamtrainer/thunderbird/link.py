"""What the window and the host tell each other, through the store."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import msgspec
import psutil

from spamtrainer.store.store import Store
from spamtrainer.thunderbird.accounts import MailAccount
from spamtrainer.verdict import Label

Lessons = Mapping[str, Mapping[str, Label]]
"""Labels by account key and folder id."""


class Training(NamedTuple):
    done: int
    total: int
    finished: bool
    summary: str


class Errand(NamedTuple):
    id: int
    lessons: Lessons


def suggested_for(address: str) -> bool:
    """Whether this is a Microsoft address, which is far easier to reach through Thunderbird's sign-in."""
    from spamtrainer.imap.discovery import preset

    found = preset(address) if "@" in address.strip("@") else None
    return found is not None and found.account.oauth == "microsoft"


class Link:
    def __init__(self, store: Store) -> None:
        self._db = store.db

    # For the window

    def connected(self) -> bool:
        for pid, started in self._db.rows("SELECT pid, started FROM thunderbird_host"):
            with suppress(psutil.Error):
                host = psutil.Process(pid)
                return abs(host.create_time() - started) < 5 and host.status() != psutil.STATUS_ZOMBIE
        return False

    def ever_connected(self) -> bool:
        return bool(self._db.rows("SELECT 1 FROM thunderbird_host"))

    def accounts(self, profile: str | None = None) -> list[MailAccount]:
        """By default, those of the profile that connected last."""
        rows = self._db.rows(
            "SELECT json, filtered FROM thunderbird_accounts "
            "WHERE profile = coalesce(?, (SELECT profile FROM thunderbird_host)) ORDER BY rowid",
            profile,
        )
        return [replace(msgspec.json.decode(json, type=MailAccount), filtered=bool(on)) for json, on in rows]

    def set_filtered(self, key: str, filtered: bool) -> None:
        """What arrives while an account is not filtered counts as old mail afterwards."""
        self._db.rows(
            "UPDATE thunderbird_accounts SET filtered = ?1, since = NULL WHERE key = ?2 AND filtered != ?1",
            filtered,
            key,
        )

    def request_training(self, lessons: Lessons) -> None:
        with self._db.transaction():
            self.cancel_training()
            text = msgspec.json.encode(lessons).decode()
            self._db.rows("INSERT INTO thunderbird_training (lessons) VALUES (?)", text)

    def training(self) -> Training | None:
        rows = self._db.rows("SELECT done, total, summary FROM thunderbird_training")
        return next((Training(done, total, bool(summary), summary) for done, total, summary in rows), None)

    def cancel_training(self) -> None:
        """What has been read so far stays learnt."""
        self._db.rows("DELETE FROM thunderbird_training")

    # For the host

    def announce(self, profile: str, accounts: Sequence[MailAccount]) -> None:
        """This process is the host, and these are all of its profile's accounts."""
        host = psutil.Process()
        with self._db.transaction():
            self._db.rows(
                "REPLACE INTO thunderbird_host VALUES (1, ?, ?, ?)", profile, host.pid, host.create_time()
            )
            for key in {old.key for old in self.accounts(profile)} - {new.key for new in accounts}:
                self._db.rows("DELETE FROM thunderbird_accounts WHERE key = ?", key)
            self._db.many(
                "INSERT INTO thunderbird_accounts (key, profile, json) VALUES (?1, ?2, ?3) "
                "ON CONFLICT DO UPDATE SET json = ?3",
                ((account.key, profile, msgspec.json.encode(account).decode()) for account in accounts),
            )

    def errand(self) -> Errand | None:
        rows = self._db.rows("SELECT id, lessons FROM thunderbird_training WHERE summary = ''")
        return next((Errand(row[0], msgspec.json.decode(row[1], type=Lessons)) for row in rows), None)

    def report(self, errand: int, done: int, total: int, summary: str = "") -> bool:
        """Note an errand's progress, and say whether it is still wanted."""
        sql = "UPDATE thunderbird_training SET done = ?, total = ?, summary = ? WHERE id = ? RETURNING id"
        return bool(self._db.rows(sql, done, total, summary, errand))

    def unheard(self, warnings: Sequence[str]) -> list[str]:
        """Those of these warnings that have never been shown, as they now will be."""
        sql = "INSERT OR IGNORE INTO thunderbird_warnings VALUES (?) RETURNING text"
        return [warning for warning in warnings if self._db.rows(sql, warning)]
