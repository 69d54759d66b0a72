"""The little of the store that the whole window depends on. Comparing two shows what another process did."""

from dataclasses import dataclass
from typing import Self

from spamtrainer.account import Account
from spamtrainer.store.accounts import Accounts, Health
from spamtrainer.store.store import Store
from spamtrainer.verdict import Counts


@dataclass(frozen=True)
class Snapshot:
    accounts: tuple[Account, ...] = ()
    health: tuple[Health, ...] = ()
    counts: Counts = Counts(0, 0)  # noqa: RUF009
    waiting: int = 0
    """How many messages wait in Review."""
    thunderbird: bool = False
    """Whether the add-on has ever been in touch."""
    model: object = None
    """Differs whenever scores may."""
    mail: object = None
    """Differs whenever something was decided or moved."""

    @classmethod
    def read(cls, store: Store) -> Self:
        from spamtrainer.sorting.review import waiting
        from spamtrainer.store.decisions import Decisions
        from spamtrainer.thunderbird.link import Link

        with store.db.transaction(write=False):
            stored = Accounts(store.db)
            accounts = tuple(stored.all())
            counts = store.examples.counts()
            return cls(
                accounts,
                tuple(stored.health(account.address) for account in accounts),
                counts,
                waiting(store),
                Link(store).ever_connected(),
                (counts, store.examples.generation(), store.settings.stored(), store.senders.rules()),
                Decisions(store.db).log(limit=20),
            )

    @property
    def new_user(self) -> bool:
        return not (self.accounts or self.thunderbird or any(self.counts))
