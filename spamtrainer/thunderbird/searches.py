"""Finding the messages for moves that the window wants, or that a crash cut short."""

import time
from dataclasses import dataclass, field
from itertools import islice

from spamtrainer.imap.folders import Role
from spamtrainer.mail.message import Message
from spamtrainer.sorting.planner import TOUCHED
from spamtrainer.store.decisions import Cause, Decision, FrontEnd, State
from spamtrainer.thunderbird.accounts import Folder, MailAccount
from spamtrainer.thunderbird.desk import Desk
from spamtrainer.thunderbird.memory import Place
from spamtrainer.thunderbird.orders import AT_ONCE, Orders
from spamtrainer.thunderbird.requests import Header, Whole

TRIES = 4
"""How often to look for a message before giving its move up. Its folder may be slow to list it."""
PAUSE = 10


@dataclass
class _Search:
    decision: Decision
    account: MailAccount
    place: Place
    misses: int = 0
    due: float = field(default_factory=time.monotonic)


class Searches:
    def __init__(self, desk: Desk, orders: Orders) -> None:
        self._desk = desk
        self._orders = orders
        self._searches: dict[int, _Search] = {}

    def seek(self) -> list[dict[str, str]]:
        """The messages for the add-on to look for. No move is under way when it asks."""
        earlier, self._searches = self._searches, {}
        for account, decision in self._next_moves():
            if place := self._desk.memory.place(decision.identity, account.key):
                search = earlier.get(decision.id) or _Search(decision, account, place)
                search.decision, search.account, search.place = decision, account, place
                self._searches[decision.id] = search
        due = (search for search in self._searches.values() if search.due <= time.monotonic())
        return [
            {"folder": folder.id, "message_id": search.place.message_id}
            for search in islice(due, AT_ONCE)
            for folder in self._advance(search)
        ]

    def recognise(self, headers: list[Header]) -> list[int]:
        """Which of these to read, to be sure that they are the ones."""
        wanted = []
        for header, account, folder in filter(None, map(self._desk.item, headers)):
            key = header.key
            for search in self._searches.values():
                if (search.place.key, search.account.key) != (key, account.key):
                    continue
                if folder.path == search.place.folder:
                    search.misses = 0  # it is there, and may only be out of reach offline
                    wanted.append(header.id)
                elif search.misses > 1 and folder.path == self._orders.target(account, search.decision):
                    self._orders.confirm(search.decision)
        return wanted

    def resume(self, messages: list[Whole]) -> None:
        desk = self._desk
        items = {
            (item.account.key, Message(whole.raw).identity): item
            for whole in messages
            if (item := desk.item(whole))
        }
        with desk.store.db.transaction():
            for account, decision in self._next_moves():
                if not (item := items.get((account.key, decision.identity))):
                    continue
                if decision.cause is Cause.AUTOMATIC and (item.header.read or item.header.flagged):
                    desk.decisions.drop([decision.id], TOUCHED)
                else:
                    target = self._orders.target(account, decision)
                    desk.decisions.change(
                        [decision.id], state=State.STARTED, started_at=time.time(), target=target
                    )
                    self._orders.move(item, decision)

    def _next_moves(self) -> list[tuple[MailAccount, Decision]]:
        """Each message's oldest unfinished move. A later one, such as its undoing, waits for that."""
        oldest: dict[tuple[str, bytes], tuple[MailAccount, Decision]] = {}
        for account in self._desk.accounts:
            for decision in self._desk.decisions.in_state(
                State.WANTED, State.STARTED, account=account.address, front_end=FrontEnd.THUNDERBIRD
            ):
                oldest.setdefault((account.key, decision.identity), (account, decision))
        return list(oldest.values())

    def _advance(self, search: _Search) -> list[Folder]:
        """End a search, or give the folders to look in next."""
        decision, account = search.decision, search.account
        folder, target = account.named(search.place.folder), self._orders.target(account, decision)
        if search.place.folder == target:
            self._orders.confirm(decision)
        elif folder is None or search.misses >= TRIES or _put_away(decision, folder):
            self._desk.decisions.drop([decision.id], "Thunderbird no longer has it there.")
        else:
            # Thunderbird may have made the move, and quit before it could say so.
            made = account.named(target) if search.misses and decision.state is State.STARTED else None
            search.misses += 1
            search.due = time.monotonic() + PAUSE
            return [folder, made] if made else [folder]
        return []


def _put_away(decision: Decision, folder: Folder) -> bool:
    """Whether the person has since deleted the message, or filed one that only the filter wants moved."""
    return folder.path != decision.source and (
        folder.role is Role.TRASH or decision.cause is not Cause.PERSON
    )
