"""What the add-on is told to do to mail. A move is in the journal before it is ordered."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

from spamtrainer.imap.folders import Role
from spamtrainer.store.decisions import Action, Decision, FrontEnd, State
from spamtrainer.thunderbird.accounts import MailAccount
from spamtrainer.thunderbird.desk import JUNK_NAMES, Desk, Item
from spamtrainer.thunderbird.requests import Header

UNSURE_TAG = {"key": "spamtrainer-unsure", "name": "Unsure", "color": "#B87A00"}
AT_ONCE = 250
"""So many orders fit well within one reply."""


@dataclass(frozen=True)
class Order:
    id: int
    tags: Mapping[str, bool]
    """Those to add or remove. The person may have changed the rest since the message was read."""
    junk: bool | None = None
    move: str | Mapping[str, object] | None = None
    """A folder's id, or the names to try in creating one."""
    ticket: int = 0


class Orders:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._waiting: deque[Order] = deque()

    def take(self) -> list[Order]:
        return [self._waiting.popleft() for _ in range(min(len(self._waiting), AT_ONCE))]

    def abandon(self) -> None:
        """Forget orders whose journal entries may have been rolled back. A search finds those that were not."""
        self._waiting.clear()

    def tag(self, header: Header, *, unsure: bool) -> None:
        if tags := _tags(header, unsure=unsure):
            self._waiting.append(Order(header.id, tags))

    def label(self, header: Header, *, junk: bool) -> None:
        self._waiting.append(Order(header.id, _tags(header), junk))

    def start(self, item: Item, decision: Decision) -> None:
        """Journal a move and order it, unless the IMAP side is making it."""
        if claimed := self._desk.decisions.claim(decision):
            self.move(item, claimed)

    def supersede(self, account: MailAccount, identity: bytes, run: int) -> None:
        """Drop the moves of this message that are still waiting, or that a crash cut short before this run."""
        waiting = [
            one.id
            for one in self._desk.story(account, identity)
            if one.state.pending
            or (one.state is State.STARTED and one.front_end is FrontEnd.THUNDERBIRD and one.run < run)
        ]
        self._desk.decisions.drop(waiting, "You dealt with it in Thunderbird.")

    def move(self, item: Item, decision: Decision) -> None:
        """Order a move that is in the journal as started."""
        path = self.target(item.account, decision)
        junk = path == self._desk.junk_folder(item.account)
        folder = item.account.named(path)
        move = folder.id if folder else {"account": item.account.id, "names": JUNK_NAMES if junk else [path]}
        self._waiting.append(Order(item.header.id, _tags(item.header), junk, move, decision.id))

    def target(self, account: MailAccount, decision: Decision) -> str:
        if decision.action is Action.JUNK:
            return self._desk.junk_folder(account)
        folder = account.named(decision.target) or account.with_role(Role.INBOX)
        return folder.path if folder else "Inbox"

    def settle(self, done: list[int], failed: list[int]) -> None:
        desk = self._desk
        with desk.store.db.transaction():
            for decision in self._started(done):
                self.confirm(decision)
            desk.decisions.drop((one.id for one in self._started(failed)), "Thunderbird could not move it.")

    def confirm(self, decision: Decision) -> None:
        """Note that a message has reached its target."""
        desk = self._desk
        for account in desk.accounts:
            if account.address == decision.account and (
                place := desk.memory.place(decision.identity, account.key)
            ):
                desk.memory.follow(place.key, account.key, self.target(account, decision))
        desk.decisions.set_state([decision.id], State.DONE)

    def _started(self, tickets: list[int]) -> list[Decision]:
        return [one for one in map(self._desk.decisions.get, tickets) if one and one.state is State.STARTED]


def _tags(header: Header, *, unsure: bool = False) -> dict[str, bool]:
    return {} if unsure == (UNSURE_TAG["key"] in header.tags) else {UNSURE_TAG["key"]: unsure}
