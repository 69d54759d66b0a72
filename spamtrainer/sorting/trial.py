"""Accounts share one model, so each must show that the model knows its good mail."""

import re

from spamtrainer.account import Account
from spamtrainer.store.accounts import Accounts
from spamtrainer.store.messages import unpack
from spamtrainer.store.store import Store

OWN_HAM = 5
"""How many of an account's own good messages must be learnt."""

_SEARCHED = 500
_HAM = "FROM labels JOIN messages ON messages.id = message WHERE current AND label = 'ham'"


def hindrance(store: Store, account: Account) -> str:
    """Why the filter may move none of an account's mail by itself; empty if it may."""
    if shortfall := store.examples.counts().shortfall():
        return shortfall
    if account.trial:
        return (
            f"{account.address} is in trial mode, so nothing moves: turn that off when the log looks right."
        )
    return trial_reason(store, account.address)


def restate(store: Store) -> None:
    """Have each account's health tell of training and settings that have changed since its last pass."""
    accounts = Accounts(store.db)
    for account in accounts.all():
        accounts.set_trial(account.address, "" if account.mark_only else hindrance(store, account))


def trial_reason(store: Store, address: str) -> str:
    """Why the account's mail may not be moved yet; empty if it may."""
    accounts = Accounts(store.db)
    if accounts.proven(address):
        return ""
    if len(own := _own_ham(store, address)) >= OWN_HAM:
        accounts.prove(address)
        return ""
    return (
        f"{address} is in trial mode, so nothing moves, until the filter has learnt {OWN_HAM - len(own)} more "
        "of its own good messages: mark some, or train from its folders."
    )


def _own_ham(store: Store, address: str) -> set[int]:
    """Examples that came from the account, are in it, or are addressed to it."""
    sql = (
        f"SELECT message {_HAM} AND (labels.account = ?1 COLLATE NOCASE OR EXISTS "
        "(SELECT 1 FROM places WHERE identity = messages.identity AND +account = ?1)) LIMIT ?2"
    )
    own = {row for (row,) in store.db.rows(sql, address, OWN_HAM)}
    if len(own) < OWN_HAM:
        sql = f"SELECT message {_HAM} AND labels.account = '' ORDER BY labels.id DESC LIMIT ?"
        copies = store.messages.copies([row for (row,) in store.db.rows(sql, _SEARCHED)])
        addressed = re.compile(
            rb"(?im)^(?:to|cc|delivered-to|x-original-to):(?:.|\n[ \t])*?(?<![\w.+-])%s(?![\w.-])"
            % re.escape(address.encode())
        )
        own.update(
            row
            for row, message in zip(copies, unpack(copies.values()), strict=True)
            if addressed.search(message.sections[0])
        )
    return own
