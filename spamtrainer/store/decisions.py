"""The log of what was decided about each message. A move is written here before it is made."""

import json
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from spamtrainer.errors import Problem
from spamtrainer.store.database import Database
from spamtrainer.store.messages import KEEP_DAYS
from spamtrainer.verdict import Verdict

if TYPE_CHECKING:
    from spamtrainer.mail.message import Message

HISTORY = 1000
"""How many of its latest deliveries make an account's usual share of moves."""


def in_words(label: str | None) -> str:
    """A label as reasons name it. Newcomers read them, and "ham" is jargon."""
    return "good" if label == "ham" else str(label)


class Action(StrEnum):
    KEEP = "keep"
    JUNK = "junk"
    SET_ASIDE = "set-aside"
    """To the unsure folder."""
    RESCUE = "rescue"
    RESTORE = "restore"
    """The reverse of an earlier move."""
    LEARN = "learn"
    """A person's move or answer taught the verdict."""
    SUSPECT = "suspect"
    """A move that may not be a person's, and would have taught the verdict."""
    SCREEN = "screen"
    """A score for what the provider put in Junk."""

    @property
    def moves(self) -> bool:
        return self in (Action.JUNK, Action.SET_ASIDE, Action.RESCUE, Action.RESTORE)


class Cause(StrEnum):
    AUTOMATIC = "automatic"
    ASKED = "asked"
    """The filter's verdict, on mail that it sorts only when asked."""
    PERSON = "person"


class State(StrEnum):
    PROPOSED = "proposed"
    """Its run is still being judged, and may yet be held."""
    TRIAL = "trial"
    HELD = "held"
    WANTED = "wanted"
    STARTED = "started"
    """The server may or may not have done it."""
    COPIED = "copied"
    """The message has reached its target, and the original may still be there."""
    DONE = "done"
    DROPPED = "dropped"
    UNDONE = "undone"

    @property
    def pending(self) -> bool:
        """Whether it is still to be begun, and so can simply be dropped."""
        return self in (State.PROPOSED, State.HELD, State.WANTED)

    @property
    def begun(self) -> bool:
        return self in (State.STARTED, State.COPIED, State.DONE)


class FrontEnd(StrEnum):
    IMAP = "imap"
    THUNDERBIRD = "thunderbird"


@dataclass(frozen=True, kw_only=True)
class Decision:
    id: int = 0
    run: int = 0
    at: float = field(default_factory=time.time)
    account: str
    front_end: FrontEnd = FrontEnd.IMAP
    identity: bytes
    sender: str
    subject: str
    verdict: Verdict | None = None
    score: float | None = None
    action: Action
    cause: Cause = Cause.AUTOMATIC
    state: State = State.DONE
    reason: str
    source: str = ""
    target: str = ""
    """May be empty until the move starts."""
    place: int | None = None
    copy: int | None = None
    """The place of the new copy, while a move is half made."""
    started_at: float = 0.0
    refusals: int = 0
    event: int | None = None
    """The label that it gave."""
    landed: bool = False
    """Whether sorting over IMAP has seen another front end's move arrive."""
    reviewed: bool = False

    @classmethod
    def about(cls, message: "Message", **details: Any) -> "Decision":
        sender = message.sender.address or message.sender.name
        return cls(identity=message.identity, sender=sender[:200], subject=message.subject[:200], **details)

    @property
    def moves(self) -> bool:
        return self.action.moves

    @property
    def undoable(self) -> bool:
        if self.action is Action.LEARN:
            return self.state is State.DONE and self.event is not None
        return self.moves and (self.state.pending or self.state.begun)

    @property
    def summary(self) -> str:
        """What became of the message, in a few words."""
        if self.action is Action.LEARN:
            return f"Learnt as {in_words(self.verdict)}" + (" (undone)" if self.state is State.UNDONE else "")
        if not self.moves:
            return f"Left in {self.source}" if self.source else "Left alone"
        usual = {Action.JUNK: "Junk", Action.SET_ASIDE: "the unsure folder"}.get(self.action, "its folder")
        return _SUMMARIES.get(self.state, "To be moved to {}").format(self.target or usual)


_SUMMARIES = {
    State.TRIAL: "Would move to {}",
    State.HELD: "Held from moving to {}",
    State.DONE: "Moved to {}",
    State.DROPPED: "Not moved to {}",
    State.UNDONE: "Moved to {} (undone)",
}


class History(NamedTuple):
    judged: int
    moved: int


class Tally(NamedTuple):
    sorted: int
    caught: int
    unsure: int
    false_positives: int
    false_negatives: int

    @property
    def corrections(self) -> int:
        return self.false_positives + self.false_negatives


_NAMES = [column.name for column in fields(Decision)]
_COLUMNS = ", ".join(f"decisions.{name}" for name in _NAMES)
_ENUMS = {"front_end": FrontEnd, "verdict": Verdict, "action": Action, "cause": Cause, "state": State}
_AMONG = "IN (SELECT value FROM json_each(?))"
_MOVES = "action IN ('junk', 'set-aside', 'rescue', 'restore')"
_BEGUN = "state IN ('started', 'copied', 'done')"
_SORTED = "action IN ('keep', 'junk', 'set-aside') AND state IN ('done', 'undone', 'dropped')"


class Decisions:
    def __init__(self, db: Database) -> None:
        self._db = db

    # Writing

    def new_run(self) -> int:
        """The number for the next run. It is taken once a decision is added with it."""
        return int(self._db.value("SELECT coalesce(max(run), 0) + 1 FROM decisions"))

    def add(self, decisions: Iterable[Decision]) -> list[Decision]:
        """Write decisions, and give them back with their ids."""
        decisions = list(decisions)
        with self._db.transaction():
            self.add_all(decisions)
            first = self._db.value("SELECT last_insert_rowid()") - len(decisions) + 1
        return [replace(decision, id=id_) for id_, decision in enumerate(decisions, first)]

    def add_all(self, decisions: Iterable[Decision]) -> None:
        sql = f"INSERT INTO decisions ({', '.join(_NAMES[1:])}) VALUES ({', '.join('?' * len(_NAMES[1:]))})"
        self._db.many(sql, map(attrgetter(*_NAMES[1:]), decisions))

    def change(self, ids: Iterable[int], **values: object) -> None:
        sql = f"UPDATE decisions SET {', '.join(f'{name} = ?' for name in values)} WHERE id {_AMONG}"
        self._db.rows(sql, *values.values(), json.dumps(list(ids)))

    def set_state(self, ids: Iterable[int], state: State) -> None:
        self.change(ids, state=state)

    def drop(self, ids: Iterable[int], excuse: str) -> None:
        sql = f"UPDATE decisions SET state = 'dropped', reason = reason || ' ' || ? WHERE id {_AMONG}"
        self._db.rows(sql, excuse, json.dumps(list(ids)))

    def shift(self, account: str, old: State, new: State, front_end: FrontEnd | None = None) -> int:
        """Put all of an account's decisions in one state into another, and count them."""
        sql = (
            "UPDATE decisions SET state = ?1 WHERE state = ?2 AND account = ?3 "
            "AND (?4 IS NULL OR front_end = ?4) RETURNING id"
        )
        return len(self._db.rows(sql, new, old, account, front_end))

    def release(self, account: str) -> int:
        return self.shift(account, State.HELD, State.WANTED)

    def dismiss_held(self, account: str) -> int:
        return self.shift(account, State.HELD, State.DROPPED)

    def claim(self, decision: Decision) -> Decision | None:
        """Journal a move as started, unless it is the filter's and another front end has made it."""
        with self._db.transaction():
            if decision.cause is Cause.AUTOMATIC and decision.identity in self.moved_by_others(
                decision.account, decision.front_end, decision.identity
            ):
                return None
            return self.add([replace(decision, state=State.STARTED, started_at=time.time())])[0]

    def end_trial(self, account: str) -> None:
        sql = "DELETE FROM decisions WHERE state = 'trial' AND account = ? AND front_end = 'imap'"
        self._db.rows(sql, account)

    def drop_account(self, account: str) -> None:
        self._db.rows("DELETE FROM decisions WHERE account = ?", account)

    def prune(self) -> None:
        """Moves and unsure verdicts stay, so that training from a folder can always skip them."""
        self._db.rows(
            "DELETE FROM decisions WHERE at < ? AND (action = 'screen' OR action = 'keep' AND verdict = 'ham') "
            "AND id < (SELECT max(id) FROM decisions) - ?",
            time.time() - KEEP_DAYS * 86400,
            10 * HISTORY,
        )

    # Reading

    def where(self, condition: str, *parameters: object) -> list[Decision]:
        rows = self._db.rows(f"SELECT {_COLUMNS} FROM decisions WHERE {condition}", *parameters)
        return list(map(_decision, rows))

    def get(self, id_: int) -> Decision | None:
        return next(iter(self.where("id = ?", id_)), None)

    def entry(self, id_: int) -> Decision:
        """The decision that a person has named."""
        if decision := self.get(id_):
            return decision
        raise Problem(f"There is no entry {id_}: see `spamtrainer log`.")

    def last_filing_run(self) -> int | None:
        """The latest run of the filter's with a move that stands, or that is held."""
        condition = f"{_MOVES} AND cause != 'person' AND +state IN ('done', 'held') ORDER BY id DESC LIMIT 1"
        return next((decision.run for decision in self.where(condition)), None)

    def has_sorted(self, account: str) -> bool:
        """Whether any of an account's mail has been sorted in earnest."""
        return bool(
            self._db.value(f"SELECT 1 FROM decisions WHERE account = ? AND {_SORTED} LIMIT 1", account)
        )

    def holding(self) -> list[str]:
        """The accounts that have held moves, Thunderbird's too."""
        return [
            name for (name,) in self._db.rows("SELECT DISTINCT account FROM decisions WHERE state = 'held'")
        ]

    def log(
        self,
        limit: int = 100,
        account: str | None = None,
        moves_only: bool = False,
        before: int | None = None,
        run: int | None = None,
    ) -> list[Decision]:
        """The newest first. `before` is an id, for the next page."""
        given = {"account = ?": account, "id < ?": before, "run = ?": run}
        tests = {test: value for test, value in given.items() if value is not None}
        condition = " AND ".join([_MOVES if moves_only else "1", *tests])
        return self.where(f"{condition} ORDER BY id DESC LIMIT ?", *tests.values(), limit)

    def of(self, identity: bytes) -> list[Decision]:
        """All about one message, the newest first."""
        return self.where("identity = ? ORDER BY id DESC", identity)

    def last_move(self, identity: bytes) -> Decision | None:
        return next(reversed(self._moves_of([identity])), None)

    def in_state(
        self, *states: State, account: str | None = None, front_end: FrontEnd = FrontEnd.IMAP
    ) -> list[Decision]:
        """A front end's decisions in any of these states, the oldest first."""
        condition = f"state {_AMONG} AND (?2 IS NULL OR account = ?2) AND front_end = ?3 ORDER BY id"
        return self.where(condition, json.dumps(states), account, front_end)

    def ids(self, account: str, state: State) -> set[int]:
        sql = "SELECT id FROM decisions WHERE state = ? AND account = ?"
        return {id_ for (id_,) in self._db.rows(sql, state, account)}

    def first_run(self, account: str, state: State) -> int | None:
        sql = "SELECT min(+run) FROM decisions WHERE state = ? AND account = ?"
        run: int | None = self._db.value(sql, state, account)
        return run

    def moved_by_others(self, account: str, front_end: FrontEnd, *identities: bytes) -> set[bytes]:
        """Those of these messages that another front end has moved in the last day."""
        since = time.time() - 86400
        return {
            move.identity
            for move in self._moves_of(identities)
            if move.account.lower() == account.lower() and move.front_end is not front_end and move.at > since
        }

    def unlanded(self, identities: Iterable[bytes]) -> dict[bytes, Decision]:
        """Another front end's latest move of each message, unless it has been seen to arrive."""
        theirs = (move for move in self._moves_of(identities) if move.front_end is not FrontEnd.IMAP)
        latest = {move.identity: move for move in theirs}
        return {identity: move for identity, move in latest.items() if not move.landed}

    def _moves_of(self, identities: Iterable[bytes]) -> list[Decision]:
        """The moves of these messages that have been begun, the oldest first."""
        sql = f"SELECT {_COLUMNS} FROM decisions INDEXED BY decisions_by_identity WHERE {_MOVES} AND {_BEGUN} AND identity"
        return sorted(map(_decision, self._db.rows_in(sql, identities)), key=attrgetter("id"))

    def history(self, account: str, before_run: int = 2**62) -> History:
        sql = (
            "SELECT count(*), count(*) FILTER (WHERE action != 'keep' AND state = 'done') FROM "
            "(SELECT action, state FROM decisions NOT INDEXED WHERE account = ? AND cause = 'automatic' "
            f"AND {_SORTED} AND run < ? ORDER BY id DESC LIMIT ?)"
        )
        return History(*self._db.rows(sql, account, before_run, HISTORY)[0])

    def proposals(self, account: str, since_run: int) -> History:
        """How many messages have been judged from a run on, and how many moves are proposed."""
        sql = (
            "SELECT count(*), count(*) FILTER (WHERE state = 'proposed') FROM decisions WHERE +account = ? "
            "AND run >= ? AND cause != 'person' AND action IN ('keep', 'junk', 'set-aside')"
        )
        return History(*self._db.rows(sql, account, since_run)[0])

    def untaught(self, account: str, folder: str) -> set[bytes]:
        """Messages that are in a folder on the word of a filter, which training from it must skip."""
        sql = (
            f"SELECT identity FROM decisions WHERE action = 'junk' AND cause != 'person' AND {_BEGUN} "
            "AND (?2 != source OR target = ?2) AND NOT EXISTS (SELECT 1 FROM decisions later "
            "WHERE later.identity = decisions.identity AND later.id > decisions.id AND later.action = 'learn') "
            "UNION SELECT identity FROM decisions WHERE account = ?1 AND cause != 'person' AND ("
            f"action IN ('set-aside', 'rescue') AND {_BEGUN} AND target = ?2 OR source = ?2 AND state != 'trial' "
            "AND (action IN ('suspect', 'keep') AND verdict != 'ham' OR action IN ('junk', 'set-aside') "
            "AND state IN ('proposed', 'held', 'wanted', 'started', 'copied')))"
        )
        return {identity for (identity,) in self._db.rows(sql, account, folder)}

    def tally(self, since: float = 0, account: str | None = None) -> Tally:
        """The filter's verdicts, set against the labels that the messages have now."""
        row = self._db.rows(
            "SELECT count(DISTINCT identity), "
            "count(DISTINCT identity) FILTER (WHERE action = 'junk' AND state = 'done' AND label IS NOT 'ham'), "
            "count(DISTINCT identity) FILTER (WHERE verdict = 'unsure'), "
            "count(DISTINCT identity) FILTER (WHERE verdict = 'spam' AND label = 'ham'), "
            "count(DISTINCT identity) FILTER (WHERE verdict = 'ham' AND label = 'spam') "
            "FROM decisions LEFT JOIN messages USING (identity) "
            "LEFT JOIN labels ON message = messages.id AND current "
            f"WHERE cause != 'person' AND {_SORTED} AND at >= ?1 AND (?2 IS NULL OR decisions.account = ?2)",
            since,
            account,
        )[0]
        return Tally(*row)


def _decision(row: Any) -> Decision:
    values = dict(zip(_NAMES, row, strict=True))
    for name, enum in _ENUMS.items():
        values[name] = values[name] and enum(values[name])
    return Decision(**values)
