"""What a person's clicks and moves in Thunderbird teach."""

import re
from dataclasses import replace
from typing import NamedTuple

from spamtrainer.errors import Problem
from spamtrainer.imap.folders import Role
from spamtrainer.mail.message import Message
from spamtrainer.sorting.learning import MASS_RESCUE
from spamtrainer.store.decisions import Action, Cause, Decision, FrontEnd
from spamtrainer.store.examples import Source
from spamtrainer.thunderbird.desk import Desk, Item
from spamtrainer.thunderbird.orders import Orders
from spamtrainer.thunderbird.requests import JunkChange, Moved, Whole
from spamtrainer.verdict import Label, Verdict

_SPAM_STORE = re.compile("spam|junk", re.IGNORECASE)
_MOVES = {Label.SPAM: Action.JUNK, Label.HAM: Action.RESCUE}


class _Meaning(NamedTuple):
    label: Label
    moved_from: str = ""
    """The folder that the person took it from; empty for a click."""


class Person:
    def __init__(self, desk: Desk, orders: Orders) -> None:
        self._desk = desk
        self._orders = orders
        self._meant: dict[bytes, _Meaning] = {}
        """By key, the lessons whose messages the add-on has yet to send."""
        self._last_moved: dict[bytes, int] = {}
        """By key, the new ids of the messages that the person moved last."""

    def mark(self, messages: list[Whole], label: Label) -> None:
        """Our own buttons teach and move."""
        if any(whole.partial for whole in messages):
            raise Problem(
                "Thunderbird has only the start of that message: download the rest, and mark it again."
            )
        with self._desk.store.db.transaction():
            run = self._desk.decisions.new_run()
            for whole in messages:
                self._teach(whole, _Meaning(label), run, move=True)

    def junked(self, changes: list[JunkChange]) -> list[int]:
        """Which messages to learn, of those whose junk status changed in one burst."""
        settled = [change for change in changes if not change.arriving]
        # Thunderbird's filter, run on a whole folder, may happen to hit a selected message among the rest.
        if not all(change.selected for change in settled):
            return []
        headers = [change.message for change in settled]
        for header in headers:
            self._meant[header.key] = _Meaning(Label.SPAM if header.junk else Label.HAM)
        return [self._last_moved.get(header.key, header.id) for header in headers]

    def moved(self, event: Moved) -> list[int]:
        """Note where messages have gone, and say which to learn."""
        desk, wanted = self._desk, []
        moves = [(move, item) for move in event.moves if (item := desk.item(move.message))]
        with desk.store.db.transaction():
            for _, item in moves:
                if item.folder.role is Role.INBOX:
                    desk.memory.note(item.account.key, item.header, delivered=False)
                if not event.copied:
                    desk.memory.follow(item.header.key, item.account.key, item.folder.path)
        # A filter or a rule, run on a whole folder, may happen to move a selected message among the rest.
        if event.copied or not all(move.selected for move in event.moves):
            moves = []
        self._last_moved = {item.header.key: item.header.id for _, item in moves}
        for move, item in moves:
            if not move.arriving and (meaning := self._meaning(move.source, item, event.total)):
                self._meant[item.header.key] = meaning
            # Thunderbird's Junk button may move the message, or delete it, before it can be read.
            if item.header.key in self._meant:
                wanted.append(item.header.id)
        return wanted

    def _meaning(self, source_id: str, item: Item, total: int) -> _Meaning | None:
        desk = self._desk
        if not (source := desk.folders.get(source_id)):
            return None
        from_junk, to_junk = desk.holds_junk(*source), desk.holds_junk(item.account, item.folder)
        if to_junk:
            return None if from_junk else _Meaning(Label.SPAM, source[1].path)
        # Deleting junk, emptying its folder, or putting it in a collection of spam does not call it good.
        kept = item.folder.kept and not _SPAM_STORE.search(item.folder.path)
        return _Meaning(Label.HAM, source[1].path) if from_junk and kept and total <= MASS_RESCUE else None

    def learn(self, messages: list[Whole]) -> None:
        """Thunderbird's own settings say whether its Junk button moves mail, so this only teaches."""
        with self._desk.store.db.transaction():
            run = self._desk.decisions.new_run()
            for whole in messages:
                if (meant := self._meant.pop(whole.key, None)) and not whole.partial:
                    self._teach(whole, meant, run, move=False)

    def _teach(self, whole: Whole, meaning: _Meaning, run: int, *, move: bool) -> None:
        label, source = meaning.label, Source.MOVE if meaning.moved_from else Source.CLICK
        desk, message, item = self._desk, Message(whole.raw), self._desk.item(whole)
        mark = desk.filter.mark(message, label, source, item.account.address if item else "")
        if item is None:
            return
        desk.remember(item, message)
        self._orders.supersede(item.account, message.identity, run)
        decision = Decision.about(
            message,
            account=item.account.address,
            action=Action.LEARN,
            reason=f"You {'moved' if source is Source.MOVE else 'marked'} it in Thunderbird.",
            verdict=Verdict(label),
            score=next(
                (one.score for one in desk.story(item.account, message.identity) if one.score is not None),
                None,
            ),
            cause=Cause.PERSON,
            source=item.folder.path,
            front_end=FrontEnd.THUNDERBIRD,
            run=run,
            event=mark.event,
        )
        target = self._destination(item, message, label) if move else None
        if target:
            self._orders.start(item, replace(decision, action=_MOVES[label], target=target))
            return
        if meaning.moved_from:
            desk.decisions.add(
                [replace(decision, action=_MOVES[label], source=meaning.moved_from, target=item.folder.path)]
            )
        elif mark.event is not None:
            desk.decisions.add([decision])
        if move or meaning.moved_from:
            self._orders.label(whole, junk=label is Label.SPAM)
        else:
            # The person has set the junk flag, and may have changed it again since.
            self._orders.tag(whole, unsure=False)

    def _destination(self, item: Item, message: Message, label: Label) -> str | None:
        in_junk = self._desk.holds_junk(item.account, item.folder)
        if label is Label.SPAM:
            return None if in_junk else self._desk.junk_folder(item.account)
        if not in_junk:
            return None
        filed = self._desk.last_move(item.account, message.identity)
        origin = item.account.named(filed.source) if filed and filed.action is Action.JUNK else None
        if origin is None or origin.role is Role.TRASH:
            origin = item.account.with_role(Role.INBOX)
        return origin.path if origin else None
