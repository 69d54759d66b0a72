"""Who is trusted or blocked, who has been written to, and the user's own addresses."""

from collections.abc import Iterable
from typing import NamedTuple

from spamtrainer.mail.senders import SenderRules, Standing, pattern
from spamtrainer.store.database import Database


class Sender(NamedTuple):
    pattern: str
    standing: Standing
    account: str
    """The account that showed it; empty for the user's own rules."""


class Senders:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._revision: object = None
        self._rules = SenderRules({})

    def all(self) -> list[Sender]:
        rows = self._db.rows("SELECT pattern, standing, account FROM senders ORDER BY 1, 2, 3")
        return [Sender(name, Standing(standing), account) for name, standing, account in rows]

    def set(self, text: str, standing: Standing) -> None:
        """Trust or block an address or domain, as a person typed it."""
        with self._db.transaction():
            self.remove(text)
            self.note([pattern(text)], standing, "")

    def remove(self, text: str) -> bool:
        sql = "DELETE FROM senders WHERE pattern = ? AND standing != 'own' RETURNING id"
        return bool(self._db.rows(sql, pattern(text)))

    def replace(self, patterns: Iterable[str], senders: Iterable[Sender]) -> list[Sender]:
        """Put these in place of all that is known of the patterns, and return what they replace."""
        wanted = set(patterns)
        with self._db.transaction():
            before = [sender for sender in self.all() if sender.pattern in wanted]
            for name in wanted:
                self.remove(name)
            for name, standing, account in senders:
                self.note([name], standing, account)
        return before

    def note(self, patterns: Iterable[str], standing: Standing, account: str) -> None:
        """Add what an account shows: the user's own addresses, and those written to."""
        self._db.many(
            "INSERT OR IGNORE INTO senders VALUES (NULL, ?, ?, ?)",
            # A recipient with no @ would read as a whole domain.
            ((name.lower(), standing.value, account) for name in patterns if "@" in name or not account),
        )

    def drop_account(self, account: str) -> None:
        self._db.rows("DELETE FROM senders WHERE account = ?", account)

    def rules(self) -> SenderRules:
        revision = self._db.rows(
            "SELECT max(id), count(*), (SELECT max(id) FROM labels), (SELECT number FROM generation) FROM senders"
        )
        if revision != self._revision:
            # Marking a correspondent's message as spam ends the trust: their account may have been taken over.
            rows = self._db.rows(
                "SELECT pattern, standing FROM senders WHERE standing != 'written-to' OR pattern NOT IN "
                "(SELECT address FROM labels INDEXED BY marks JOIN messages ON messages.id = message "
                "WHERE current AND NOT bulk AND label = 'spam')"
            )
            standings = {name: kind for kind in reversed(Standing) for name, stored in rows if stored == kind}
            self._revision, self._rules = revision, SenderRules(standings)
        return self._rules
