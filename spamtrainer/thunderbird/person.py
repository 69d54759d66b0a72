"""What a person's clicks and moves in Thunderbird teach."""

import re
from dataclasses import replace
from typing import NamedTuple

from spamtrainer.errors import Problem
from spamtrainer.imap.folders import Role
from spamtrainer.mail.message import Message
from spamtrainer.store.decisions import Action, Cause, Decision, FrontEnd
from spamtrainer.store.examples import Source
from spamtrainer.thunderbird.accounts import Folder
from spamtrainer.thunderbird.desk import Desk, Item
from spamtrainer.thunderbird.orders import Orders
from spamtrainer.thunderbird.requests import JunkChange, Move, Whole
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

    def moved(self, moves: list[Move]) -> list[int]:
        """Note where messages have gone, and say which to learn."""
        desk, wanted = self._desk, []
        self._last_moved = {move.message.key: move.message.id for move in moves if move.selected}
        with desk.store.db.transaction():
            for move in moves:
                if not (item := desk.item(move.message)):
                    continue
                key = item.header.key
                desk.memory.follow([key], item.account.key, item.folder.path)
                if item.folder.role is Role.INBOX:
                    desk.memory.note(item.account.key, item.header, delivered=False)
                source = desk.folders.get(move.source)
                if move.selected and source and (label := _meaning(source[1], item.folder)):
                    self._meant[key] = _Meaning(label, source[1].path)
                # Thunderbird's Junk button may move the message, or delete it, before it can be read.
                if move.selected and key in self._meant:
                    wanted.append(item.header.id)
        return wanted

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
        self._orders.supersede(item.account, message.identity)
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
            self._orders.untag(whole)  # the person has set the flag, and may have changed it again since

    def _destination(self, item: Item, message: Message, label: Label) -> str | None:
        in_junk = item.folder.role is Role.JUNK or item.folder.path == self._orders.junk_folder(item.account)
        if label is Label.SPAM:
            return None if in_junk else self._orders.junk_folder(item.account)
        if not in_junk:
            return None
        filed = self._desk.last_move(item.account, message.identity)
        origin = item.account.named(filed.source) if filed and filed.action is Action.JUNK else None
        if origin is None or origin.role is Role.TRASH:
            origin = item.account.with_role(Role.INBOX)
        return origin.path if origin else None


def _meaning(source: Folder, target: Folder) -> Label | None:
    """Deleting junk, or putting it away in a collection of spam, does not call it good."""
    if target.role is Role.JUNK:
        return None if source.role is Role.JUNK else Label.SPAM
    rescued = (
        source.role is Role.JUNK and target.role is not Role.TRASH and not _SPAM_STORE.search(target.path)
    )
    return Label.HAM if rescued else None
