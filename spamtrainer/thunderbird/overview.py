"""The accounts as a whole: which folders the add-on watches, and what its options page says."""

from dataclasses import replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from spamtrainer.imap.folders import Role
from spamtrainer.mail.senders import Standing
from spamtrainer.thunderbird.accounts import MailAccount, mail_account
from spamtrainer.thunderbird.desk import Desk
from spamtrainer.thunderbird.orders import UNSURE_TAG
from spamtrainer.thunderbird.profile import JunkSettings, find_preferences
from spamtrainer.thunderbird.requests import ListedAccount

_NOT_MAIL = ("rss", "nntp")


class Overview:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    @cached_property
    def _preferences(self) -> Path | None:
        return find_preferences()

    def announce(self, listed: list[ListedAccount]) -> object:
        desk, settings = self._desk, JunkSettings(self._preferences)
        listed = [account for account in listed if account.type not in _NOT_MAIL]
        accounts = [mail_account(account, desk.profile) for account in listed]
        with desk.store.db.transaction():
            desk.link.announce(
                desk.profile, [replace(one, warnings=_warnings(one, settings)) for one in accounts]
            )
            for account, given in zip(accounts, listed, strict=True):
                desk.store.senders.note(filter(None, given.addresses), Standing.OWN, account.address)
            desk.decisions.prune()
            desk.memory.prune()
            desk.store.messages.prune()
        desk.reload()
        filtered = [account for account in desk.accounts if account.filtered]
        watches = [
            {
                "folder": folder.id,
                "role": role,
                "baseline": role is not Role.SENT and not desk.memory.started(account.key),
                "since": desk.memory.sent_at(account.key),
            }
            for account in filtered
            # The inbox's baseline starts the filtering, so Junk's comes before it.
            for role in (
                (Role.JUNK, Role.INBOX, Role.SENT) if account.with_role(Role.INBOX) else (Role.SENT,)
            )
            if (folder := account.with_role(role))
        ]
        notices = desk.link.unheard([warning for account in filtered for warning in account.warnings])
        return {"watches": watches, "tag": UNSURE_TAG, "notices": notices}

    def status(self) -> object:
        desk, settings = self._desk, JunkSettings(self._preferences)
        counts = desk.store.examples.counts()
        accounts = [
            {
                "key": account.key,
                "name": account.name,
                "filtered": account.filtered,
                "warnings": [*self._holds(account), *_warnings(account, settings)],
            }
            for account in desk.link.accounts(desk.profile)
            if account.with_role(Role.INBOX)
        ]
        return {
            "connection": f"Connected to spamtrainer {version('spamtrainer')}, whose data is in {desk.store.home}.",
            **counts._asdict(),
            "notes": list(filter(None, [counts.shortfall()])),
            "accounts": accounts,
        }

    def _holds(self, account: MailAccount) -> list[str]:
        return list(filter(None, [self._desk.trial(account)])) if account.filtered else []


def _warnings(account: MailAccount, settings: JunkSettings) -> list[str]:
    has_mail = account.with_role(Role.INBOX) or account.with_role(Role.JUNK)
    return settings.warnings(account.id, account.name) if has_mail else []
