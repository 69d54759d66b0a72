"""What the parts of the host share: the filter, and the accounts that the add-on has reported."""

from typing import NamedTuple

from spamtrainer.filter import Filter
from spamtrainer.mail.message import Message
from spamtrainer.store.accounts import Accounts
from spamtrainer.store.decisions import Decision, Decisions, State
from spamtrainer.thunderbird.accounts import Folder, MailAccount
from spamtrainer.thunderbird.link import Link
from spamtrainer.thunderbird.memory import Memory
from spamtrainer.thunderbird.requests import Header


class Item(NamedTuple):
    """A message in one of the accounts' folders."""

    header: Header
    account: MailAccount
    folder: Folder


class Desk:
    def __init__(self, spam_filter: Filter, profile: str) -> None:
        self.filter = spam_filter
        self.profile = profile
        self.store = spam_filter.store
        self.decisions = Decisions(self.store.db)
        self.imap_accounts = Accounts(self.store.db)
        self.link = Link(self.store)
        self.memory = Memory(self.store.db)
        self.reload()

    def reload(self) -> None:
        self.accounts = self.link.accounts(self.profile)
        self.folders = {
            folder.id: (account, folder) for account in self.accounts for folder in account.folders
        }

    def item(self, header: Header) -> Item | None:
        """None for a message in a file, a feed or a newsgroup."""
        place = self.folders.get(header.folder)
        return Item(header, *place) if place else None

    def story(self, account: MailAccount, identity: bytes) -> list[Decision]:
        """What either front end has decided about a message in this account, the latest first."""
        return [one for one in self.decisions.of(identity) if one.account.lower() == account.address]

    def last_move(self, account: MailAccount, identity: bytes) -> Decision | None:
        moves = (one for one in self.story(account, identity) if one.moves)
        return next((one for one in moves if one.state.begun or one.state is State.UNDONE), None)

    def remember(self, item: Item, message: Message) -> None:
        self.memory.locate(message.identity, item.account.key, item.folder.path, item.header)
