"""Changes to the training. Each fits `undo.Change`."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from spamtrainer.errors import Problem
from spamtrainer.gui.rows import Row
from spamtrainer.mail.senders import Standing, pattern
from spamtrainer.store.examples import Example
from spamtrainer.store.messages import Packed, pack
from spamtrainer.store.senders import Sender
from spamtrainer.store.store import Store
from spamtrainer.verdict import Label

if TYPE_CHECKING:
    from spamtrainer.filter import Filter
    from spamtrainer.sorting.marks import Marked


class Marks:
    def __init__(self, rows: Sequence[Row], label: Label, open_filter: Callable[[], "Filter"]) -> None:
        self._rows = rows
        self._label = label
        self._open_filter = open_filter
        self._made: list[Marked] = []

    def do(self, store: Store) -> None:
        from spamtrainer.sorting import marks, review

        with self._open_filter() as spam_filter, spam_filter.store.db.transaction():
            made = [
                review.answer(spam_filter, row.item, self._label)
                if isinstance(row.item, review.Item)
                else marks.mark(spam_filter, row.message(store), self._label, row.location)
                for row in self._rows
            ]
        self._made = made

    def undo(self, store: Store) -> None:
        from spamtrainer.sorting import marks

        with self._open_filter() as spam_filter, spam_filter.store.db.transaction():
            for marked in reversed(self._made):
                marks.unmark(spam_filter, marked)
        self._made = []


class Forgetting:
    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows = rows
        self._forgotten: list[tuple[Example, Packed]] = []

    def do(self, store: Store) -> None:
        examples = store.examples.find(row.identity for row in self._rows)
        kept = ((example, store.messages.get(identity)) for identity, example in examples.items())
        forgotten = [(example, pack([message])[0]) for example, message in kept if message]
        store.examples.forget(examples)
        self._forgotten = forgotten

    def undo(self, store: Store) -> None:
        with store.db.transaction():
            for example, packed in sorted(self._forgotten, key=lambda pair: pair[0].given_at):
                store.examples.give(packed, example.label, example.source, example.account, example.given_at)
            store.examples.confirm(example.identity for example, _ in self._forgotten if example.confirmed)


class SenderRules:
    """Trusts or blocks addresses and domains. With no standing, it removes their rules."""

    def __init__(self, patterns: Iterable[str], standing: Standing | None) -> None:
        self._patterns = set(patterns)
        self._standing = standing
        self._before: list[Sender] = []

    def do(self, store: Store) -> None:
        rules = [Sender(name, self._standing, "") for name in self._patterns] if self._standing else []
        self._before = store.senders.replace(self._patterns, rules)

    def undo(self, store: Store) -> None:
        store.senders.replace(self._patterns, self._before)


def sender_of(row: Row, store: Store) -> str:
    """The address to make a rule for."""
    address = row.message(store).sender.address
    # Typed rules may name a whole domain. A sender must not be able to have that chosen for the user.
    if "@" not in address or pattern(address) != address:
        raise Problem("This message has no usable sender address: mark the message itself instead.")
    return address
