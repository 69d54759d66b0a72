"""What most deserves a person's look."""

import time
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from spamtrainer.errors import Problem
from spamtrainer.sorting.marks import Marked, mark
from spamtrainer.store.decisions import Decision, Decisions, State, in_words
from spamtrainer.store.store import Store
from spamtrainer.verdict import Label, Verdict

if TYPE_CHECKING:
    from spamtrainer.filter import Filter

DAYS = 30
"""Providers empty Junk after about this long."""
LEAST_CERTAIN = 5
CONFIRMATIONS = 5
CONFIRM_EVERY_DAYS = 7

_SURE = 0.999


class Kind(StrEnum):
    """The most pressing first."""

    RESCUE = "rescue"
    """In Junk, and may be good mail."""
    SUSPECT = "suspect"
    UNSURE = "unsure"
    MOVED = "moved"
    """One of the least certain of our moves to Junk."""
    DOUBTFUL = "doubtful"
    KEPT = "kept"
    """Recent good mail, to keep the examples fresh."""


class Item(NamedTuple):
    kind: Kind
    identity: bytes
    account: str
    sender: str
    subject: str
    score: float | None
    suggestion: Label
    reason: str
    at: float
    decision: int = 0
    """Its entry in the log, if it has one."""


# Recent decisions about messages that nobody has looked at, and that are still where they were left.
_OPEN = (
    "at > ? AND NOT reviewed AND cause != 'person' AND "
    "(front_end != 'imap' OR EXISTS (SELECT 1 FROM places WHERE places.id = place AND gone_at IS NULL "
    "AND folder = iif(state = 'done' AND target != '', target, source))) "
    "AND EXISTS (SELECT 1 FROM messages WHERE identity = decisions.identity AND NOT EXISTS "
    "(SELECT 1 FROM labels WHERE message = messages.id AND current AND confirmed "
    "AND (action != 'suspect' OR label = verdict)))"
)


def queue(spam_filter: "Filter", limit: int = 100, doubtful: bool = True) -> list[Item]:
    """The most informative first. Finding the `doubtful` examples needs the model."""
    store = spam_filter.store
    items = _pressing(store)
    for example, score in spam_filter.doubtful(limit) if doubtful else ():
        other = Label.HAM if example.label is Label.SPAM else Label.SPAM
        reason = f"It was learnt as {in_words(example.label)} with a whole folder, but scores as {in_words(other)}."
        details = example.address or example.name, example.subject, score, other, reason, example.given_at
        items.append(Item(Kind.DOUBTFUL, example.identity, example.account, *details))
    return _distinct(items + _kept(store))[:limit]


def waiting(store: Store) -> int:
    """How many messages wait, not counting doubtful examples and mail to confirm."""
    return len(_pressing(store))


def answer(spam_filter: "Filter", item: Item, label: Label) -> Marked:
    return answer_for(spam_filter, item.identity, label)


def answer_for(spam_filter: "Filter", identity: bytes, label: Label) -> Marked:
    """Mark a message that the log or the queue names."""
    message = spam_filter.store.messages.get(identity)
    if message is None:
        raise Problem("That message is no longer kept here: move it in your mail program instead.")
    return mark(spam_filter, message, label)


def dismiss(store: Store, item: Item) -> None:
    """Take a message off the queue, and teach nothing new."""
    decisions = Decisions(store.db)
    with store.db.transaction():
        decisions.change((decision.id for decision in decisions.of(item.identity)), reviewed=True)
        if item.kind is Kind.DOUBTFUL:
            store.examples.confirm([item.identity])


def _open(store: Store, condition: str, order: str, limit: int = -1, days: int = DAYS) -> list[Decision]:
    since = time.time() - days * 86400
    return Decisions(store.db).where(f"({condition}) AND {_OPEN} ORDER BY {order} LIMIT ?", since, limit)


def _pressing(store: Store) -> list[Item]:
    in_junk = _open(store, "action = 'screen' AND verdict != 'spam'", "score")
    suspects = _open(store, "action = 'suspect'", "id DESC")
    unsure = _open(
        store,
        "action IN ('keep', 'set-aside') AND verdict != 'ham' OR action = 'junk' AND state = 'dropped'",
        "abs(score - 0.5), id DESC",
    )
    moved = _open(store, f"action = 'junk' AND state = 'done' AND score < {_SURE}", "score", LEAST_CERTAIN)
    items = [
        *(_item(Kind.RESCUE, one) for one in in_junk if one.verdict is Verdict.HAM),
        *(_item(Kind.SUSPECT, one) for one in suspects),
        *(
            _item(Kind.RESCUE, one)
            for one in in_junk
            if one.verdict is Verdict.UNSURE and (one.score or 0) < 0.5
        ),
        *(_item(Kind.UNSURE, one) for one in unsure),
        *(_item(Kind.MOVED, one) for one in moved),
        *(_item(Kind.UNSURE, one) for one in in_junk),
    ]
    return _distinct(items)


def _kept(store: Store) -> list[Item]:
    """A few of the week's kept messages, unless good mail has been confirmed lately."""
    since = time.time() - CONFIRM_EVERY_DAYS * 86400
    sql = "SELECT count(*) FROM labels WHERE current AND NOT bulk AND label = 'ham' AND given_at > ?"
    seen = "SELECT count(*) FROM decisions WHERE reviewed AND action = 'keep' AND verdict = 'ham' AND at > ?"
    due = max(CONFIRMATIONS - store.db.value(sql, since) - store.db.value(seen, since), 0)
    condition = f"action = 'keep' AND verdict = 'ham' AND state = '{State.DONE}'"
    return [_item(Kind.KEPT, one) for one in _open(store, condition, "score DESC", due, CONFIRM_EVERY_DAYS)]


def _item(kind: Kind, decision: Decision) -> Item:
    if decision.verdict is Verdict.UNSURE:
        suggestion = Label.SPAM if (decision.score or 0) >= 0.5 else Label.HAM
    else:
        suggestion = Label(decision.verdict or "ham")
    listed = decision.sender, decision.subject, decision.score, suggestion, decision.reason, decision.at
    return Item(kind, decision.identity, decision.account, *listed, decision.id)


def _distinct(items: list[Item]) -> list[Item]:
    first: dict[bytes, Item] = {}
    for item in items:
        first.setdefault(item.identity, item)
    return list(first.values())
