"""Adding and removing accounts."""

from dataclasses import replace
from typing import NamedTuple

from spamtrainer.account import Account
from spamtrainer.imap import secrets
from spamtrainer.imap.connection import Connection
from spamtrainer.mail.senders import Standing
from spamtrainer.progress import Progress, silent
from spamtrainer.sorting import survey
from spamtrainer.sorting.session import sole_sorter
from spamtrainer.sorting.visit import Visit
from spamtrainer.store.accounts import Accounts
from spamtrainer.store.decisions import Decisions
from spamtrainer.store.store import Store


def add_account(store: Store, account: Account, connection: Connection, progress: Progress = silent) -> None:
    """Save an account and note what it holds: all later mail is new. A known address is updated."""
    accounts = Accounts(store.db)
    account.check()
    with sole_sorter(store, account.address, progress):
        known = accounts.find(account.address)
        if known and (known.host, known.user) == (account.host, account.user):
            accounts.save(account)
            accounts.signed_in(account.address)
            return
        account = replace(account, address=known.address) if known else account
        visit = Visit(store, account, connection, progress)
        save = survey.baseline(visit)
        with store.db.transaction():
            for name in visit.places.folders(account.address):
                visit.places.drop_folder(account.address, name)
            accounts.save(account)
            accounts.signed_in(account.address)
            store.senders.note([account.address, account.user], Standing.OWN, account.address)
            save()


class Removal(NamedTuple):
    forgotten: int
    """How many examples went with the account."""
    warning: str
    """What may be left of it; empty if nothing is."""


def remove_account(store: Store, address: str, keep_examples: bool = False) -> Removal:
    """Erase all that is kept about an account. Its mail is not touched."""
    accounts, warning = Accounts(store.db), ""
    account = accounts.get(address)
    # The secret goes first, since without the account nothing would name it.
    if not secrets.erase(account) and not account.password_command:
        warning = (
            f"The keyring is missing or locked: if it holds a password for {account.address}, "
            f'delete that entry of "{secrets.SERVICE}" there yourself.'
        )
    with sole_sorter(store, address, silent), store.db.transaction():
        Decisions(store.db).drop_account(account.address)
        accounts.delete(account.address)
        store.senders.drop_account(account.address)
        forgotten = 0 if keep_examples else store.examples.forget_account(account.address)
        store.messages.drop_account(account.address)
    store.checkpoints.sweep()
    store.db.rows("VACUUM")  # secure_delete misses the old bytes of rows that have moved within a page
    store.db.scrub()
    return Removal(forgotten, warning)
