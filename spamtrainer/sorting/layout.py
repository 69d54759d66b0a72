"""What each of an account's folders is to sorting."""

import re
from collections.abc import Iterable

from spamtrainer.account import Account
from spamtrainer.errors import Problem
from spamtrainer.imap import failures
from spamtrainer.imap.folders import Folder, Role, canonical, with_role
from spamtrainer.store.places import Kind

_KINDS = {Role.JUNK: Kind.JUNK, Role.TRASH: Kind.TRASH, Role.SENT: Kind.SENT}
_IGNORED = (Role.ALL, Role.DRAFTS)
_SPAM_WORD = re.compile(r"(\b(?:not|non|no)[\W_]*)?(?:spam|junk|phishing|quarantine)", re.IGNORECASE)


def named_for_spam(folder: str) -> bool:
    """True of "Old spam", and not of "Not spam"."""
    return any(not negation for negation in _SPAM_WORD.findall(folder))


class Layout:
    """`spam_folders` are those that the user has trained from as spam."""

    def __init__(self, account: Account, folders: list[Folder], spam_folders: Iterable[str] = ()) -> None:
        self.folders = folders
        self.problems: list[Problem] = []
        """What is wrong with the folders that the account names."""
        self.has_labels = with_role(folders, Role.ALL) is not None
        """Whether mail can rest where no look finds it, as in Gmail's All Mail."""
        self.kinds = {
            folder.name: _KINDS.get(role, Kind.ORDINARY)
            for folder in folders
            if (role := self.role(folder)) not in _IGNORED
        }
        usual = with_role(folders, Role.JUNK)
        self.junk = self.find(account.spam_folder) if account.spam_folder else usual.name if usual else None
        """Where spam goes; None if that folder is still to be made."""
        self.unsure = self.find(account.unsure_folder)
        self.sets_aside = bool(account.unsure_folder)

        for name in account.watched:
            if not (found := self.find(name)):
                self.problems.append(failures.missing(account, name))
            elif not self._assign(found, Kind.WATCHED):
                self.problems.append(Problem(f"Mail cannot be sorted from {name!r}: watch another folder."))
        if self.unsure and not self._assign(self.unsure, Kind.UNSURE):
            self.sets_aside = False
            self.problems.append(
                Problem(f"Unsure mail is not safe in {self.unsure!r}: choose another folder.")
            )
        for name in {self.junk or "INBOX", *spam_folders} - {"INBOX"}:
            self._assign(name, Kind.JUNK)

    def role(self, folder: Folder) -> Role:
        """A folder within Junk, Trash or Sent counts as its parent does."""
        for parent in self.folders if folder.role is Role.ORDINARY else ():
            if parent.role in _KINDS and folder.path[: len(parent.path)] == parent.path:
                return parent.role
        return folder.role

    def find(self, name: str) -> str | None:
        """The full name of a folder, which may be given without the server's "INBOX." prefix."""
        names = {folder.name for folder in self.folders}
        return next(
            (one for one in (canonical(name), f"INBOX.{name}", f"INBOX/{name}") if one in names), None
        )

    def of_kind(self, *kinds: Kind) -> list[str]:
        return [name for kind in kinds for name in self.kinds if self.kinds[name] is kind]

    def _assign(self, name: str, kind: Kind) -> bool:
        if self.kinds.get(name) is Kind.ORDINARY:
            self.kinds[name] = kind
        return self.kinds.get(name) is kind
