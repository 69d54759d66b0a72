"""Where messages are, or lately were, on an account's server."""

import json
import time
from collections import defaultdict
from collections.abc import Iterable
from enum import IntFlag, StrEnum
from typing import Any, NamedTuple

from spamtrainer.store.database import Database
from spamtrainer.store.messages import KEEP_DAYS

TRACKED = 10_000
"""How many of a folder's newest messages keep their places."""
NOWHERE = ""
"""The folder of a place whose own was removed or renamed. Its origin is the one that its message has next."""


class Kind(StrEnum):
    """What a folder is to sorting."""

    JUNK = "junk"
    UNSURE = "unsure"
    WATCHED = "watched"
    ORDINARY = "ordinary"
    TRASH = "trash"
    SENT = "sent"

    @property
    def filed(self) -> bool:
        """Whether mail is put here to be out of the way."""
        return self in (Kind.JUNK, Kind.UNSURE)


class Origin(StrEnum):
    """How a message came to its place."""

    DELIVERED = "delivered"
    OLD = "old"
    """It was there when the account was added."""
    MOVED = "moved"
    RETURNED = "returned"
    """It was taken back out of Junk or the unsure folder."""


class Stage(StrEnum):
    FRESH = "fresh"
    """How it came here is still to be worked out."""
    WAITING = "waiting"
    """It is still to be judged."""
    TRIED = "tried"
    """It was judged in trial mode, and is judged again when that ends."""
    ANSWERED = "answered"
    """It has been answered, and is still to be learnt."""
    SETTLED = "settled"


class Marks(IntFlag):
    SEEN = 1
    ANSWERED = 2
    FLAGGED = 4


class Location(NamedTuple):
    """A message on a server, as a front end saw it."""

    account: str
    folder: str
    uidvalidity: int
    uid: int
    arrived: float = 0.0
    size: int = 0


class Place(NamedTuple):
    """One copy of a message. The row follows it through our own moves."""

    account: str
    folder: str
    uidvalidity: int
    uid: int
    origin: Origin = Origin.DELIVERED
    stage: Stage = Stage.FRESH
    identity: bytes | None = None
    """None until it has been read."""
    arrived: float = 0.0
    size: int = 0
    marks: int = 0
    found_at: float = 0.0
    gone_at: float | None = None
    """When it was found to have left, or to be flagged deleted."""
    present_at: float = 0.0
    """For one that has gone, when it was last known to be there."""
    home: str = ""
    """Where it was before it was filed."""
    failures: int = 0
    id: int = 0

    @property
    def outline(self) -> tuple[float, int]:
        """INTERNALDATE and size. A move keeps both, and they cost no download."""
        return self.arrived, self.size

    @property
    def gone(self) -> bool:
        return self.gone_at is not None


class FolderState(NamedTuple):
    """A folder at the last look. From `since` on, the fields cover the looks not yet acted on."""

    account: str
    name: str
    kind: Kind
    uidvalidity: int
    uidnext: int
    showing: int
    looked_at: float
    since: float
    departures: int = 0
    gaps: int = 0
    """Messages that came and went between two looks."""
    losses: int = 0
    """Messages that left and had no place."""


_FIELDS = Place._fields[:-1]
_COLUMNS = ", ".join(Place._fields)
_INSERT = f"INSERT INTO places ({', '.join(_FIELDS)}) VALUES ({', '.join('?' * len(_FIELDS))})"
_ORIGINS, _STAGES = ({member.value: member for member in enum} for enum in (Origin, Stage))
_AMONG = "IN (SELECT value FROM json_each(?))"


class Places:
    def __init__(self, db: Database) -> None:
        self._db = db

    # Folders

    def folders(self, account: str) -> dict[str, FolderState]:
        rows = self._db.rows("SELECT * FROM folders WHERE account = ?", account)
        return {row[1]: FolderState._make(row)._replace(kind=Kind(row[2])) for row in rows}

    def save_folder(self, state: FolderState) -> None:
        self._db.rows(f"REPLACE INTO folders VALUES ({', '.join('?' * len(state))})", *state)

    def drop_folder(self, account: str, name: str) -> None:
        with self._db.transaction():
            self._db.rows("DELETE FROM folders WHERE account = ? AND name = ?", account, name)
            self._db.rows("DELETE FROM places WHERE account = ? AND folder = ?", account, name)

    def acted_on(self, account: str) -> None:
        sql = "UPDATE folders SET since = looked_at, departures = 0, gaps = 0, losses = 0 WHERE account = ?"
        self._db.rows(sql, account)

    def taken_from(self, account: str, name: str, count: int) -> None:
        """We moved these out ourselves, so the next look must not miss them."""
        sql = "UPDATE folders SET showing = showing - ? WHERE account = ? AND name = ?"
        self._db.rows(sql, count, account, name)

    def spam_folders(self, account: str) -> set[str]:
        return {name for (name,) in self._db.rows("SELECT name FROM spam_folders WHERE account = ?", account)}

    def set_spam_folder(self, account: str, name: str, spam: bool) -> None:
        self._db.rows("DELETE FROM spam_folders WHERE account = ? AND name = ?", account, name)
        if spam:
            self._db.rows("INSERT INTO spam_folders VALUES (?, ?)", account, name)

    # Writing places

    def add(self, places: Iterable[Place]) -> None:
        """Those that are there already stay as they are."""
        self._db.many(f"{_INSERT} ON CONFLICT DO NOTHING", (place[:-1] for place in places))

    def identify(self, location: Location, identity: bytes) -> Place:
        """The place at a location, made if need be. Sorting will not take a made one for a delivery."""
        place = Place(*location[:4], Origin.OLD, Stage.SETTLED, identity, *location[4:], found_at=time.time())
        self.identify_all([place])
        return self.at(*location[:3], [location.uid])[0]

    def identify_all(self, places: Iterable[Place]) -> None:
        sql = f"{_INSERT} ON CONFLICT DO UPDATE SET identity = excluded.identity"
        self._db.many(sql, (place[:-1] for place in places))

    def save(self, places: Iterable[Place], *fields: str) -> None:
        """Write the named fields, or all of them."""
        fields = fields or _FIELDS
        sql = f"UPDATE places SET {', '.join(f'{field} = ?' for field in fields)} WHERE id = ?"
        self._db.many(sql, ([*(getattr(place, field) for field in fields), place.id] for place in places))

    def set_stage(self, places: Iterable[Place], stage: Stage) -> None:
        self._db.rows(f"UPDATE places SET stage = ? WHERE id {_AMONG}", stage, _ids(places))

    def delete(self, places: Iterable[Place]) -> None:
        self._db.rows(f"DELETE FROM places WHERE id {_AMONG}", _ids(places))

    def prune(self, account: str) -> None:
        """Forget what went long ago, and all but the newest of each folder."""
        sql = "DELETE FROM places WHERE account = ? AND gone_at < ?"
        self._db.rows(sql, account, time.time() - KEEP_DAYS * 86400)
        for state in self.folders(account).values():
            self._db.rows(
                "DELETE FROM places WHERE account = ?1 AND folder = ?2 AND stage = 'settled' "
                "AND origin != 'returned' AND uid <= (SELECT uid FROM places WHERE account = ?1 AND folder = ?2 "
                "AND uidvalidity = ?3 ORDER BY uid DESC LIMIT 1 OFFSET ?4) "
                "AND NOT EXISTS (SELECT 1 FROM decisions WHERE place = places.id "
                "AND state IN ('held', 'wanted', 'started', 'copied'))",
                *(account, state.name, state.uidvalidity, TRACKED),
            )

    # Reading places

    def get(self, ids: Iterable[int | None]) -> dict[int, Place]:
        return {place.id: place for place in self._where(f"id {_AMONG}", json.dumps(list(ids)))}

    def at(self, account: str, folder: str, uidvalidity: int, uids: Iterable[int]) -> list[Place]:
        condition = f"account = ? AND folder = ? AND uidvalidity = ? AND uid {_AMONG}"
        return self._where(condition, account, folder, uidvalidity, json.dumps(list(uids)))

    def present(self, account: str, folder: str) -> list[Place]:
        return self._where("account = ? AND folder = ? AND gone_at IS NULL ORDER BY uid", account, folder)

    def has_old_mail(self, account: str) -> bool:
        """Whether a watched folder holds mail from before the account was added."""
        sql = (
            "SELECT 1 FROM folders JOIN places ON places.account = folders.account AND folder = name "
            "WHERE folders.account = ? AND kind = 'watched' AND origin = 'old' AND gone_at IS NULL LIMIT 1"
        )
        return bool(self._db.value(sql, account))

    def uids(self, state: FolderState, first: int = 1, lacking: int = 0) -> set[int]:
        """Those from `first` on that have not gone."""
        sql = (
            "SELECT json_group_array(uid) FROM places WHERE account = ? AND folder = ? AND uidvalidity = ? "
            "AND uid >= ? AND gone_at IS NULL AND NOT marks & ?"
        )
        return set(
            json.loads(self._db.value(sql, state.account, state.name, state.uidvalidity, first, lacking))
        )

    def in_stage(self, account: str, stage: Stage, limit: int = -1) -> list[Place]:
        """In the order found, those that have gone too."""
        condition = "account = ? AND stage = ? AND stage != 'settled' ORDER BY id LIMIT ?"
        return self._where(condition, account, stage, limit, index="places_unsettled")

    def of(self, identity: bytes) -> list[Place]:
        """In every account, those that have gone too."""
        return self._where("identity = ?", identity)

    def outlined(self, account: str, arrived: float, size: int) -> list[Place]:
        return self._where("arrived = ? AND size = ? AND +account = ?", arrived, size, account)

    def twins(self, account: str) -> dict[int, list[Place]]:
        """For each fresh place, those found before it that hold the same message, or may since one is unread."""
        select = (
            f"SELECT new.id, {', '.join(f'old.{field}' for field in Place._fields)} "
            "FROM places new INDEXED BY places_unsettled CROSS JOIN places old INDEXED BY {} "
            "WHERE new.account = ?1 AND new.stage = 'fresh' AND new.stage != 'settled' "
            "AND +old.account = ?1 AND old.found_at < new.found_at AND "
        )
        twins = defaultdict(list)
        for row in self._db.rows(
            f"{select.format('places_by_identity')} old.identity = new.identity UNION ALL "
            f"{select.format('places_by_outline')} old.arrived = new.arrived AND old.size = new.size "
            "AND +new.size > 0 AND (old.identity IS NULL OR new.identity IS NULL)",
            account,
        ):
            twins[row[0]].append(_place(row[1:]))
        return twins

    def _where(self, condition: str, *parameters: object, index: str = "") -> list[Place]:
        table = f"places INDEXED BY {index}" if index else "places"
        return list(
            map(_place, self._db.rows(f"SELECT {_COLUMNS} FROM {table} WHERE {condition}", *parameters))
        )


def _place(row: Any) -> Place:
    return Place._make((*row[:4], _ORIGINS[row[4]], _STAGES[row[5]], *row[6:]))


def _ids(places: Iterable[Place]) -> str:
    return json.dumps([place.id for place in places])
