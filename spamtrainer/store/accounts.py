"""The IMAP accounts, and how sorting is going for each."""

import json
import time
from dataclasses import asdict, dataclass
from enum import StrEnum

from spamtrainer.account import Account, Security
from spamtrainer.errors import Problem
from spamtrainer.store.database import Database

_RIVAL_MOVES = 3
_RIVAL_DAYS = 7


class Trouble(StrEnum):
    """What kind of thing stopped the last pass."""

    OFFLINE = "offline"
    PASSWORD_MISSING = "password-missing"
    PASSWORD_REJECTED = "password-rejected"
    CERTIFICATE = "certificate"
    OTHER = "other"


@dataclass(frozen=True)
class Health:
    address: str
    last_pass: float | None
    """When the last good pass ended, in Unix time."""
    problem: str
    """What has gone wrong since, with the remedy."""
    trouble: Trouble | None
    trial: str
    """Why the filter only shows what would move, or cannot judge at all."""
    held: int
    """How many moves wait for the user's yes."""
    wanted: int
    """How many moves are still to be made."""
    rival: bool
    """Whether another filter keeps moving this account's mail to Junk."""
    held_run: int | None = None
    """The first run with held moves."""
    mark_only: bool = False

    @property
    def holds(self) -> list[str]:
        """Sentences on whatever has stopped sorting. Empty when all is well."""
        held = (
            f"{self.held} moves are held, since that is far more than usual: check them with "
            f"`spamtrainer log --run {self.held_run}`, then make them with `spamtrainer sort --yes` "
            f"or drop them with `spamtrainer undo --run {self.held_run}`."
        )
        return [text for text in (self.problem, self.held and held) if text]

    @property
    def notes(self) -> list[str]:
        """Sentences on what the user should know, though nothing has failed."""
        rival = (
            "Another filter keeps moving new or rescued mail to Junk, and those moves teach nothing: "
            "turn off the junk filter in your mail program."
        )
        if self.mark_only:
            return [f"This computer only marks the mail of {self.address}, and sorts none."]
        return [text for text in (self.trial, self.rival and rival) if text]


class Accounts:
    """Addresses are compared without regard to case."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> list[Account]:
        return [_account(text) for (text,) in self._db.rows("SELECT json FROM accounts ORDER BY rowid")]

    def find(self, address: str) -> Account | None:
        text = self._db.value("SELECT json FROM accounts WHERE address = ?", address)
        return _account(text) if text else None

    def get(self, address: str) -> Account:
        if account := self.find(address):
            return account
        raise Problem(f"There is no account {address}: see `spamtrainer account list`, or add it.")

    def save(self, account: Account) -> None:
        """Store an account or its changes. This counts as the user acting, so a rejected password is tried again."""
        account.check()
        with self._db.transaction():
            self._db.rows(
                "INSERT INTO accounts VALUES (?1, ?2) "
                "ON CONFLICT DO UPDATE SET json = json_set(?2, '$.address', address)",
                account.address,
                json.dumps(asdict(account)),
            )
            self._db.rows("INSERT OR IGNORE INTO health (account) VALUES (?)", account.address)
            self.retry(account.address)

    def delete(self, address: str) -> None:
        """Drop an account with its folders and places. `sorting.accounts.remove_account` does the whole job."""
        self._db.rows("DELETE FROM accounts WHERE address = ?", address)
        self._db.rows("DELETE FROM proven WHERE account = ?", address)

    def health(self, address: str) -> Health:
        account = self.get(address)
        last_pass, problem, trouble, trial, held, wanted, rival, held_run = self._db.rows(
            "SELECT last_pass, problem, trouble, trial, "
            "(SELECT count(*) FROM decisions WHERE state = 'held' AND account = ?1), "
            "(SELECT count(*) FROM decisions WHERE state IN ('wanted', 'started', 'copied') AND account = ?1 "
            "AND place IS NOT NULL), "
            "(SELECT count(*) >= ?3 FROM decisions WHERE action = 'suspect' AND account = ?1 AND at > ?2 "
            "AND verdict = 'spam'), "
            "(SELECT min(+run) FROM decisions WHERE state = 'held' AND account = ?1) "
            "FROM health WHERE account = ?1",
            *(account.address, time.time() - _RIVAL_DAYS * 86400, _RIVAL_MOVES),
        )[0]
        last = last_pass, problem, trouble and Trouble(trouble), trial
        return Health(account.address, *last, held, wanted, bool(rival), held_run, account.mark_only)

    def passed(self, address: str) -> None:
        sql = "UPDATE health SET last_pass = ?, problem = '', trouble = NULL WHERE account = ?"
        self._db.rows(sql, time.time(), address)

    def set_trial(self, address: str, trial: str) -> None:
        self._db.rows("UPDATE health SET trial = ? WHERE account = ?", trial, address)

    def failed(self, address: str, problem: str, trouble: Trouble) -> None:
        sql = "UPDATE health SET problem = ?, trouble = ? WHERE account = ?"
        self._db.rows(sql, problem, trouble.value, address)

    def mended(self, address: str, *troubles: Trouble) -> None:
        """Take back the last failure if it was of one of these kinds, which the user has just put right."""
        if self.health(address).trouble in troubles:
            self._db.rows("UPDATE health SET problem = '', trouble = NULL WHERE account = ?", address)

    def signed_in(self, address: str) -> None:
        self.mended(address, *set(Trouble) - {Trouble.OTHER})

    def rejected(self, address: str) -> bytes | None:
        """The check bytes of a secret that the server refused."""
        check: bytes | None = self._db.value("SELECT rejected FROM health WHERE account = ?", address)
        return check

    def reject(self, address: str, check: bytes) -> None:
        self._db.rows("UPDATE health SET rejected = ? WHERE account = ?", check, address)

    def retry(self, address: str) -> None:
        """Allow one more try of a rejected password."""
        self._db.rows("UPDATE health SET rejected = NULL WHERE account = ?", address)

    def proven(self, address: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM proven WHERE account = ?", address))

    def prove(self, address: str) -> None:
        self._db.rows("INSERT OR IGNORE INTO proven VALUES (?)", address)


def _account(text: str) -> Account:
    fields = json.loads(text)
    return Account(**fields | {"security": Security(fields["security"]), "watched": tuple(fields["watched"])})
