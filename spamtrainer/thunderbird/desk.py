"""What the parts of the host share: the filter, and the accounts that the add-on has reported."""

from typing import NamedTuple

from spamtrainer.errors import Problem
from spamtrainer.filter import Filter
from spamtrainer.imap.folders import Role
from spamtrainer.mail.message import Message
from spamtrainer.sorting.trial import trial_reason
from spamtrainer.store.accounts import Accounts
from spamtrainer.store.decisions import Decision, Decisions, State
from spamtrainer.thunderbird.accounts import Folder, MailAccount
from spamtrainer.thunderbird.link import Link
from spamtrainer.thunderbird.memory import Memory
from spamtrainer.thunderbird.requests import Header

JUNK_NAMES = ["Junk", "Spam", "Junk Mail"]
"""The names to try, for an account that has no Junk folder."""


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
        self._imap_accounts = Accounts(self.store.db)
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

    def place(self, folder: str) -> tuple[MailAccount, Folder]:
        if folder not in self.folders:
            raise Problem("That is no folder of a mail account: choose one that is.")
        return self.folders[folder]

    def junk_folder(self, account: MailAccount) -> str:
        """The path of the folder that spam goes to, which may be still to make."""
        shared = self._imap_accounts.find(account.address)
        # Thunderbird separates the levels of any server's folders with a slash.
        chosen = shared and (
            account.named(shared.spam_folder) or account.named(shared.spam_folder.replace(".", "/"))
        )
        folder = chosen or account.with_role(Role.JUNK)
        return folder.path if folder else JUNK_NAMES[0]

    def holds_junk(self, account: MailAccount, folder: Folder) -> bool:
        return folder.role is Role.JUNK or folder.path == self.junk_folder(account)

    def trial(self, account: MailAccount) -> str:
        """Why this account's new spam is only listed, and not moved; empty if it is moved."""
        shared = self._imap_accounts.find(account.address)
        if shared and (shared.trial or shared.mark_only):
            return f"spamtrainer's own settings for {account.address} say not to move its mail."
        return trial_reason(self.store, account.address)

    def story(self, account: MailAccount, identity: bytes) -> list[Decision]:
        """What either front end has decided about a message in this account, the latest first."""
        return [one for one in self.decisions.of(identity) if one.account.lower() == account.address]

    def last_move(self, account: MailAccount, identity: bytes) -> Decision | None:
        moves = (one for one in self.story(account, identity) if one.moves)
        return next((one for one in moves if one.state.begun or one.state is State.UNDONE), None)

    def remember(self, item: Item, message: Message) -> None:
        self.memory.locate(message.identity, item.account.key, item.folder.path, item.header)
