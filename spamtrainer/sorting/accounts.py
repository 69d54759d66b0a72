"""Adding and removing accounts."""

from dataclasses import replace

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
            return
        account = replace(account, address=known.address) if known else account
        visit = Visit(store, account, connection, progress)
        save = survey.baseline(visit)
        with store.db.transaction():
            for name in visit.places.folders(account.address):
                visit.places.drop_folder(account.address, name)
            accounts.save(account)
            store.senders.note([account.address, account.user], Standing.OWN, account.address)
            save()


def remove_account(store: Store, address: str, keep_examples: bool = False) -> int:
    """Erase all that is kept about an account, and give the number of examples forgotten. Its mail is not touched."""
    accounts = Accounts(store.db)
    account = accounts.get(address)
    with sole_sorter(store, address, silent), store.db.transaction():
        Decisions(store.db).drop_account(account.address)
        accounts.delete(account.address)
        store.senders.drop_account(account.address)
        forgotten = 0 if keep_examples else store.examples.forget_account(account.address)
        store.messages.drop_account(account.address)
    secrets.erase(account)
    store.db.scrub()
    store.checkpoints.sweep()
    return forgotten
