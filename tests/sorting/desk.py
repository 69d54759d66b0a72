"""One computer with spamtrainer on it, signed in to a test mailbox."""

from collections import Counter
from dataclasses import replace

from spamtrainer.filter import Filter
from spamtrainer.mail.message import Message
from spamtrainer.sorting import session, sorter
from spamtrainer.sorting.accounts import add_account
from spamtrainer.store.accounts import Accounts
from spamtrainer.store.decisions import Decisions
from spamtrainer.store.examples import Source
from spamtrainer.store.places import Location
from spamtrainer.verdict import Cutoffs
from tests import samples
from tests.servers import crlf

SEEN, ANSWERED, FLAGGED, DELETED = r"\Seen", r"\Answered", r"\Flagged", r"\Deleted"
TRAINED = 40


def ham(number):
    """A good message that the filter has not learnt, as a server stores it."""
    return crlf(samples.ham(1000 + number))


def spam(number):
    return crlf(samples.spam(1000 + number))


def identity(raw):
    return Message(raw).identity


def census(box):
    """How often each message shows, in all folders together."""
    return Counter(raw for folder in box.folders() for raw in box.contents(folder))


def uid_of(box, raw, folder="INBOX"):
    return next(one.uid for one in box.messages(folder) if one.raw == raw and DELETED not in one.flags)


class Desk:
    def __init__(self, home, box):
        self.box, self.address = box, box.account.address
        self.filter = Filter(home)
        self.store = self.filter.store
        self.accounts, self.decisions = Accounts(self.store.db), Decisions(self.store.db)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.filter.close()

    def add(self, account=None, train=True, **settings):
        account = replace(account or self.box.account, **settings)
        with session.connect(self.store, account) as connection:
            add_account(self.store, account, connection)
        if train:
            self.train()
        return self

    def train(self, own=True):
        self.filter.train(samples.labelled(TRAINED), Source.FILES, self.address if own else "")
        # With so few examples, one sample spam in a hundred falls just short of the default cutoff.
        self.store.settings.set_cutoffs(Cutoffs(0.4, 0.9))

    def set(self, **settings):
        self.accounts.save(replace(self.accounts.get(self.address), **settings))

    def connect(self):
        return session.connect(self.store, self.accounts.get(self.address))

    def sort(self, **options):
        with self.connect() as connection:
            return self.sort_on(connection, **options)

    def sort_on(self, connection, **options):
        return sorter.sort(self.filter, connection, **options)

    def sort_all(self):
        with self.connect() as connection:
            return sorter.sort_all(self.filter, connection)

    @property
    def health(self):
        return self.accounts.health(self.address)

    def label(self, raw):
        examples = self.store.examples.find([identity(raw)])
        return examples[identity(raw)].label if examples else None

    @property
    def taught(self):
        """How many examples there are beyond the first training."""
        return sum(self.store.examples.counts()) - 2 * TRAINED

    def last(self, raw):
        return self.decisions.of(identity(raw))[0]

    def locate(self, raw, folder="INBOX"):
        box = self.box
        return Location(self.address, box.name(folder), box.uidvalidity(folder), uid_of(box, raw, folder))

    def move(self, raw, source, target, read=False):
        """A person's move, in another mail client."""
        uid = uid_of(self.box, raw, source)
        if read:
            self.box.flag(uid, SEEN, folder=source)
        self.box.move(uid, source, target)
