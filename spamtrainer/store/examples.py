"""The examples: which message has which label, since when, and the order in which they are learnt."""

import time
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from spamtrainer.store.database import Database
from spamtrainer.store.messages import Messages, Packed, unpack
from spamtrainer.verdict import Counts, Label

if TYPE_CHECKING:
    from spamtrainer.mail.corpus import Corpus


class Source(StrEnum):
    """What gave a label."""

    CLICK = "click"
    COMMAND = "command"
    MOVE = "move"
    ANSWER = "answer"
    FILES = "files"
    FOLDER = "folder"

    @property
    def bulk(self) -> bool:
        return self in (Source.FILES, Source.FOLDER)


class Change(StrEnum):
    NEW = "new"
    REPEATED = "repeated"
    RELABELLED = "relabelled"
    OVERRULED = "overruled"
    """A server's folder disagreed with a person's mark, which stands."""


class Mark(NamedTuple):
    change: Change
    event: int | None
    """What to undo; None if nothing changed."""


class Example(NamedTuple):
    identity: bytes
    label: Label
    source: Source
    confirmed: bool
    """Whether a person looked at this very message."""
    account: str
    given_at: int
    date: int
    name: str
    address: str
    subject: str


class Lesson(NamedTuple):
    """One step of a replay."""

    message: int
    label: Label
    mark: int
    """The label's event, or 0 for an example given in bulk."""


_CURRENT = "FROM labels JOIN messages ON messages.id = message WHERE current"
_EXAMPLES = f"SELECT identity, label, source, confirmed, labels.account, given_at, date, name, address, subject {_CURRENT}"


class Examples:
    def __init__(self, db: Database, messages: Messages) -> None:
        self._db = db
        self._messages = messages

    def give(self, message: Packed, label: Label, source: Source, account: str = "", at: int = 0) -> Mark:
        return self.give_all([(message, label)], source, account, at)[0]

    def give_all(
        self, examples: Iterable[tuple[Packed, Label]], source: Source, account: str = "", at: int = 0
    ) -> list[Mark]:
        with self._db.transaction():
            marks = [self._give(*example, source, account, at or int(time.time())) for example in examples]
            if source.bulk and any(mark.event for mark in marks):
                self._outdate(0)
        return marks

    def _give(self, message: Packed, label: Label, source: Source, account: str, at: int) -> Mark:
        row, bulk = self._messages.add(message, account), source.bulk
        earlier = self._db.rows(
            "SELECT id, label, bulk, confirmed FROM labels WHERE message = ? AND current", row
        )
        for event, earlier_label, earlier_bulk, confirmed in earlier:
            if earlier_label == label:
                if not bulk:
                    self.confirm([message.identity])
                return Mark(Change.REPEATED, None)
            if confirmed and source is Source.FOLDER:
                return Mark(Change.OVERRULED, None)
            self._db.rows("UPDATE labels SET current = 0 WHERE id = ?", event)
            self._outdate(0 if earlier_bulk else event)
        sql = "INSERT INTO labels VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 1)"
        event = self._db.insert(sql, row, str(label), str(source), int(bulk), int(not bulk), account, at)
        return Mark(Change.RELABELLED if earlier else Change.NEW, event)

    def confirm(self, identities: Iterable[bytes]) -> None:
        """Note that a person agrees with these examples' labels. The model does not change."""
        self._db.many(
            "UPDATE labels SET confirmed = 1 WHERE current AND message = (SELECT id FROM messages WHERE identity = ?)",
            ((identity,) for identity in identities),
        )

    def undo(self, event: int) -> None:
        """Take a label back; the one before it, if any, holds again."""
        with self._db.transaction():
            sql = "DELETE FROM labels WHERE id = ? RETURNING message, bulk, current"
            for message, bulk, current in self._db.rows(sql, event):
                if current:
                    self._outdate(0 if bulk else event)
                    for earlier, earlier_bulk in self._db.rows(
                        "UPDATE labels SET current = 1 WHERE id = (SELECT max(id) FROM labels WHERE message = ?) "
                        "RETURNING id, bulk",
                        message,
                    ):
                        self._outdate(0 if earlier_bulk else earlier)

    def forget(self, identities: Iterable[bytes]) -> int:
        """Remove messages with all their labels, and return how many were examples."""
        forgotten = 0
        with self._db.transaction():
            for identity in identities:
                for event, bulk in self._db.rows(
                    f"SELECT labels.id, bulk {_CURRENT} AND identity = ?", identity
                ):
                    self._db.rows("DELETE FROM messages WHERE identity = ?", identity)
                    self._outdate(0 if bulk else event)
                    forgotten += 1
        return forgotten

    def forget_account(self, account: str) -> int:
        rows = self._db.rows(f"SELECT identity {_CURRENT} AND labels.account = ?", account)
        return self.forget(identity for (identity,) in rows)

    def _outdate(self, event: int) -> None:
        """The replay has changed from this mark on; 0 stands for its very start."""
        self._db.rows("UPDATE generation SET number = number + 1")
        self._db.rows("DELETE FROM checkpoints WHERE last_mark >= ?", event)

    def counts(self, account: str | None = None) -> Counts:
        sql = "SELECT count(*) FROM labels WHERE current AND label = ?1 AND (?2 IS NULL OR account = ?2)"
        return Counts(*(self._db.value(sql, label.value, account) for label in Label))

    def find(self, identities: Iterable[bytes]) -> dict[bytes, Example]:
        """Those of these messages that are examples."""
        return {row[0]: _example(row) for row in self._db.rows_in(f"{_EXAMPLES} AND identity", identities)}

    def search(self, text: str = "", label: Label | None = None, limit: int = -1) -> list[Example]:
        """Examples with this text in their sender or subject, the latest given first."""
        sql = (
            f"{_EXAMPLES} AND (?1 IS NULL OR label = ?1) "
            "AND (name || ' ' || address || ' ' || subject) LIKE ?2 ESCAPE '!' ORDER BY labels.id DESC LIMIT ?3"
        )
        escaped = text.replace("!", "!!").replace("%", "!%").replace("_", "!_")
        return [_example(row) for row in self._db.rows(sql, label, f"%{escaped}%", limit)]

    def of_lessons(self, lessons: Iterable[Lesson]) -> list[Example]:
        rows = (
            row for lesson in lessons for row in self._db.rows(f"{_EXAMPLES} AND message = ?", lesson.message)
        )
        return [_example(row) for row in rows]

    def by_arrival(self) -> "Corpus":
        """The examples as a corpus. Those with no date keep the order of learning."""
        from spamtrainer.mail.corpus import Corpus

        with self._db.transaction(write=False):
            dates = dict(self._db.rows(f"SELECT message, date {_CURRENT}"))
            lessons = sorted(self.lessons(), key=lambda lesson: dates[lesson.message])
        return Corpus(
            [(lesson.message, lesson.label) for lesson in lessons],
            # One that is forgotten meanwhile reads as an empty message.
            lambda row: unpack(self._messages.copies([row]).values() or [_EMPTY_FRAME])[0],
        )

    def generation(self) -> int:
        return int(self._db.value("SELECT number FROM generation"))

    def lessons(self, after: int | None = None) -> list[Lesson]:
        """The replay: bulk examples, then single marks as given. With `after`, only the marks after that one."""
        sql = "SELECT message, label, id FROM labels WHERE current AND NOT bulk AND id > ? ORDER BY id"
        marks = [Lesson(row, Label(label), event) for row, label, event in self._db.rows(sql, after or 0)]
        if after is not None:
            return marks
        sql = f"SELECT message {_CURRENT} AND bulk AND label = ? ORDER BY date, identity"
        return _interleaved({label: self._db.rows(sql, str(label)) for label in Label}) + marks

    def count_lessons(self, after: int | None = None) -> int:
        if after is None:
            return sum(self.counts())
        return int(self._db.value("SELECT count(*) FROM labels WHERE current AND NOT bulk AND id > ?", after))


_EMPTY_FRAME = bytes.fromhex("28b52ffd2000010000")


def _example(row: Sequence[object]) -> Example:
    example = Example._make(row)
    return example._replace(
        label=Label(example.label), source=Source(example.source), confirmed=bool(example.confirmed)
    )


def _interleaved(sides: dict[Label, list[tuple[int]]]) -> list[Lesson]:
    """Spread both classes evenly, so that it does not matter which was given first or is older."""
    places = sorted(
        ((rank + 0.5) / len(rows), label, row)
        for label, rows in sides.items()
        for rank, (row,) in enumerate(rows)
    )
    return [Lesson(row, label, 0) for _, label, row in places]
