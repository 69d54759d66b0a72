"""Checking the folders that a user chose for an account against those on its server."""

from dataclasses import replace

from spamtrainer.account import Account
from spamtrainer.errors import Problem
from spamtrainer.imap import failures
from spamtrainer.imap.connection import Connection
from spamtrainer.imap.folders import Role, canonical


def with_real_folders(account: Account, connection: Connection) -> Account:
    """Give each folder its full name, and create a spam or unsure folder that is missing."""
    roles = {folder.name: folder.role for folder in connection.folders()}

    def full(name: str, purpose: str, *allowed: Role) -> str:
        name = next((each for each in (canonical(name), f"INBOX.{name}") if each in roles), name)
        if (role := roles.get(name, Role.ORDINARY)) not in (Role.ORDINARY, *allowed):
            raise Problem(f"{name!r} is the server's {role} folder: choose another {purpose}.")
        return name

    watched = [full(name, "to watch", Role.INBOX, Role.ARCHIVE) for name in account.watched]
    if absent := [name for name in watched if name not in roles]:
        raise failures.missing(account, absent[0])
    # Trash is allowed for neither: moving mail there is deleting it.
    chosen = replace(
        account,
        watched=tuple(dict.fromkeys(watched)),
        spam_folder=full(account.spam_folder, "for spam", Role.JUNK),
        unsure_folder=full(account.unsure_folder, "for unsure mail"),
    )
    chosen.check()
    return replace(
        chosen,
        spam_folder=chosen.spam_folder and connection.create(chosen.spam_folder),
        unsure_folder=chosen.unsure_folder and connection.create(chosen.unsure_folder),
    )
