"""What the add-on is told to do to mail. A move is in the journal before it is ordered."""

import time
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice

from spamtrainer.imap.folders import Role
from spamtrainer.mail.message import Message
from spamtrainer.sorting.planner import TOUCHED
from spamtrainer.store.decisions import Action, Cause, Decision, FrontEnd, State
from spamtrainer.thunderbird.accounts import MailAccount
from spamtrainer.thunderbird.desk import Desk, Item
from spamtrainer.thunderbird.memory import Place
from spamtrainer.thunderbird.requests import Header, Whole

UNSURE_TAG = {"key": "spamtrainer-unsure", "name": "Unsure", "color": "#B87A00"}
JUNK_NAMES = ["Junk", "Spam", "Junk Mail"]
AT_ONCE = 250
"""So many orders fit well within one reply."""
SEARCHES = 4
"""How often to look for a message before giving its move up. Its folder may be slow to list it."""
SEARCH_PAUSE = 10


@dataclass(frozen=True)
class Order:
    id: int
    junk: bool | None = None
    tags: list[str] | None = None
    move: str | Mapping[str, object] | None = None
    """A folder's id, or the names to try in creating one."""
    ticket: int = 0


@dataclass
class _Search:
    decision: Decision
    account: MailAccount
    place: Place
    misses: int = 0
    due: float = field(default_factory=time.monotonic)


class Orders:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._waiting: deque[Order] = deque()
        self._searches: dict[int, _Search] = {}

    def take(self) -> list[Order]:
        return [self._waiting.popleft() for _ in range(min(len(self._waiting), AT_ONCE))]

    def abandon(self) -> None:
        """Forget orders whose journal entries may have been rolled back. `seek` finds those that were not."""
        self._waiting.clear()

    def tag_unsure(self, header: Header) -> None:
        if UNSURE_TAG["key"] not in header.tags:
            self._waiting.append(Order(header.id, tags=[*header.tags, UNSURE_TAG["key"]]))

    def untag(self, header: Header) -> None:
        if (tags := _untagged(header)) is not None:
            self._waiting.append(Order(header.id, tags=tags))

    def label(self, header: Header, *, junk: bool) -> None:
        self._waiting.append(Order(header.id, junk, _untagged(header)))

    def junk_folder(self, account: MailAccount) -> str:
        shared = self._desk.imap_accounts.find(account.address)
        # Thunderbird separates the levels of any server's folders with a slash.
        chosen = shared and (
            account.named(shared.spam_folder) or account.named(shared.spam_folder.replace(".", "/"))
        )
        folder = chosen or account.with_role(Role.JUNK)
        return folder.path if folder else JUNK_NAMES[0]

    def start(self, item: Item, decision: Decision) -> None:
        """Journal a move and order it, unless the IMAP side is making it."""
        if claimed := self._desk.decisions.claim(decision):
            self._move(item, claimed)

    def supersede(self, account: MailAccount, identity: bytes) -> None:
        """Drop the moves of this message that are still waiting."""
        waiting = [one.id for one in self._desk.story(account, identity) if one.state.pending]
        self._desk.decisions.drop(waiting, "You dealt with it in Thunderbird.")

    def _move(self, item: Item, decision: Decision) -> None:
        path = self._target(item.account, decision)
        junk = path == self.junk_folder(item.account)
        folder = item.account.named(path)
        move = folder.id if folder else {"account": item.account.id, "names": JUNK_NAMES if junk else [path]}
        self._waiting.append(Order(item.header.id, junk, _untagged(item.header), move, decision.id))

    def _target(self, account: MailAccount, decision: Decision) -> str:
        if decision.action is Action.JUNK:
            return self.junk_folder(account)
        folder = account.named(decision.target) or account.with_role(Role.INBOX)
        return folder.path if folder else "Inbox"

    def settle(self, done: list[int], failed: list[int]) -> None:
        desk = self._desk
        with desk.store.db.transaction():
            started = {
                decision.id: (account, decision)
                for account, decision in self._pending()
                if decision.state is State.STARTED
            }
            for account, decision in (started[ticket] for ticket in done if ticket in started):
                if place := desk.memory.place(decision.identity, account.key):
                    desk.memory.follow([place.key], account.key, self._target(account, decision))
            desk.decisions.set_state([ticket for ticket in done if ticket in started], State.DONE)
            desk.decisions.drop(
                [ticket for ticket in failed if ticket in started], "Thunderbird could not move it."
            )

    # Moves that the window wants, or that a crash interrupted

    def _pending(self) -> list[tuple[MailAccount, Decision]]:
        desk = self._desk
        return [
            (account, decision)
            for account in desk.accounts
            for decision in desk.decisions.in_state(
                State.WANTED, State.STARTED, account=account.address, front_end=FrontEnd.THUNDERBIRD
            )
        ]

    def seek(self) -> list[dict[str, str]]:
        """The messages for the add-on to look for. No move is under way when it asks."""
        earlier, self._searches = self._searches, {}
        for account, decision in self._pending():
            if place := self._desk.memory.place(decision.identity, account.key):
                search = self._searches[decision.id] = earlier.get(decision.id) or _Search(
                    decision, account, place
                )
                search.place = place
        due = (search for search in self._searches.values() if search.due <= time.monotonic())
        sought = []
        for search in islice(due, AT_ONCE):
            folder = search.account.named(search.place.folder)
            if search.place.folder == self._target(search.account, search.decision):
                self._desk.decisions.set_state([search.decision.id], State.DONE)
            elif folder is None or search.misses >= SEARCHES:
                self._desk.decisions.drop([search.decision.id], "Thunderbird no longer has it there.")
            else:
                search.misses += 1
                search.due = time.monotonic() + SEARCH_PAUSE
                sought.append({"folder": folder.id, "message_id": search.place.message_id})
        return sought

    def recognise(self, headers: list[Header]) -> list[int]:
        """Which of these to read, to be sure that they are the ones."""
        keys = {header.key for header in headers}
        for search in self._searches.values():
            if search.place.key in keys:
                search.misses = 0  # it is there, and may only be out of reach offline
        sought = {search.place.key for search in self._searches.values()}
        return [header.id for header in headers if header.key in sought]

    def resume(self, messages: list[Whole]) -> None:
        desk = self._desk
        items = {Message(whole.raw).identity: item for whole in messages if (item := desk.item(whole))}
        with desk.store.db.transaction():
            for account, decision in self._pending():
                item = items.get(decision.identity)
                if not item or item.account.key != account.key:
                    continue
                del items[decision.identity]  # a later move of the same message waits for the next search
                interrupted = decision.state is State.STARTED and decision.cause is Cause.AUTOMATIC
                if interrupted and (item.header.read or item.header.flagged):
                    desk.decisions.drop([decision.id], TOUCHED)
                else:
                    target = self._target(account, decision)
                    desk.decisions.change(
                        [decision.id], state=State.STARTED, started_at=time.time(), target=target
                    )
                    self._move(item, decision)


def _untagged(header: Header) -> list[str] | None:
    return (
        [tag for tag in header.tags if tag != UNSURE_TAG["key"]] if UNSURE_TAG["key"] in header.tags else None
    )
