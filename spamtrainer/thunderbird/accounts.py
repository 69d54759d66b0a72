"""Thunderbird's accounts and folders, in spamtrainer's terms."""

from dataclasses import dataclass, field, replace

from spamtrainer.imap import folders as imap
from spamtrainer.imap.folders import Role
from spamtrainer.thunderbird.requests import ListedAccount, ListedFolder
from spamtrainer.verdict import Label

_USES = {
    "inbox": Role.INBOX,
    "junk": Role.JUNK,
    "sent": Role.SENT,
    "trash": Role.TRASH,
    "drafts": Role.DRAFTS,
    "templates": Role.DRAFTS,
    "outbox": Role.DRAFTS,
    "archives": Role.ARCHIVE,
}
_INHERITED = (Role.JUNK, Role.TRASH)
_GMAIL_VIEWS = ("[Gmail]/", "[Google Mail]/")


@dataclass(frozen=True)
class Folder:
    id: str
    path: str
    role: Role

    @property
    def kept(self) -> bool:
        """Whether it is for received mail that is being kept."""
        return self.role in (Role.INBOX, Role.ORDINARY, Role.ARCHIVE)

    @property
    def suggested(self) -> Label | None:
        """What to train from it at the first start."""
        return {Role.INBOX: Label.HAM, Role.ARCHIVE: Label.HAM, Role.JUNK: Label.SPAM}.get(self.role)


@dataclass(frozen=True)
class MailAccount:
    key: str
    name: str
    address: str
    """Its first identity's, or else its name. An IMAP account with this address is the same account."""
    folders: list[Folder]
    """Those that Thunderbird has given a role come first."""
    warnings: list[str] = field(default_factory=list)
    filtered: bool = True

    @property
    def id(self) -> str:
        """Thunderbird's name for it."""
        return self.key.rpartition("/")[2]

    def with_role(self, role: Role) -> Folder | None:
        return next((folder for folder in self.folders if folder.role is role), None)

    def named(self, path: str) -> Folder | None:
        return next((folder for folder in self.folders if folder.path == path), None)


def mail_account(listed: ListedAccount, profile: str) -> MailAccount:
    address = next(filter(None, listed.addresses), listed.name).lower()
    # Thunderbird knows a Junk folder only if the server marks it, or its own filter has used it.
    usual = imap.recognise((_path(folder), "/", ()) for folder in listed.folders)
    ranked = {folder.name: (rank, folder.role) for rank, folder in enumerate(usual)}
    folders = [
        Folder(folder.id, _path(folder), _role(folder, ranked[_path(folder)][1]))
        for folder in sorted(listed.folders, key=lambda folder: (not folder.uses, ranked[_path(folder)][0]))
    ]
    parents = [folder for folder in folders if folder.role in _INHERITED]
    folders = [_within(folder, parents) for folder in folders]
    return MailAccount(f"{profile}/{listed.id}", listed.name, address, folders)


def _within(folder: Folder, parents: list[Folder]) -> Folder:
    """A folder within Junk or Trash counts as its parent does."""
    roles = (parent.role for parent in parents if folder.path.startswith(f"{parent.path}/"))
    return replace(folder, role=next(roles, folder.role))


def _path(folder: ListedFolder) -> str:
    return imap.canonical(folder.path.removeprefix("/"))


def _role(folder: ListedFolder, by_name: Role) -> Role:
    role = next((role for use, role in _USES.items() if use in folder.uses), by_name)
    if role in (Role.ARCHIVE, Role.ORDINARY) and _path(folder).startswith(_GMAIL_VIEWS):
        return Role.ALL
    return role
