"""Training from folders on a server."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from spamtrainer.errors import Problem
from spamtrainer.filter import Filter
from spamtrainer.imap import failures
from spamtrainer.imap.connection import FETCH_BATCH, Connection
from spamtrainer.imap.folders import Role
from spamtrainer.imap.replies import Flag
from spamtrainer.mail.message import Message
from spamtrainer.parallel import batches
from spamtrainer.progress import Progress, silent
from spamtrainer.sorting.layout import Layout, named_for_spam
from spamtrainer.sorting.reading import described
from spamtrainer.sorting.session import connect
from spamtrainer.sorting.visit import Visit
from spamtrainer.store.accounts import Accounts
from spamtrainer.store.examples import Change, Source
from spamtrainer.store.places import Kind, Origin, Place, Stage
from spamtrainer.verdict import Label

SAMPLE = 3000
"""How many recent messages of each label are enough for a first training."""

_NOT_MAIL = {"notes", "outbox", "templates", "calendar", "contacts", "tasks", "journal", "sync issues"}


class Picks(NamedTuple):
    ham: list[str]
    spam: list[str]


def suggest(layout: Layout) -> Picks:
    """Junk for spam, and for ham the folders that hold mail which the user has kept."""
    ham = [
        folder.name
        for folder in layout.folders
        if layout.kinds.get(folder.name) in (Kind.WATCHED, Kind.ORDINARY)
        and _NOT_MAIL.isdisjoint(part.casefold() for part in folder.path)
        and not named_for_spam(folder.name)
    ]
    return Picks(ham, layout.of_kind(Kind.JUNK))


def train_account(
    spam_filter: Filter,
    address: str,
    ham: Sequence[str],
    spam: Sequence[str],
    progress: Progress = silent,
    notice: Callable[[str], None] = lambda _: None,
) -> Counter[Change]:
    with connect(spam_filter.store, Accounts(spam_filter.store.db).get(address)) as connection:
        return train(spam_filter, connection, Picks(list(ham), list(spam)), None, progress, notice)


def train(
    spam_filter: Filter,
    connection: Connection,
    picks: Picks,
    sample: int | None,
    progress: Progress,
    notice: Callable[[str], None] = lambda _: None,
) -> Counter[Change]:
    """Take the folders' messages as examples: all of them, or the newest `sample` of each label.

    `notice` hears of those that are skipped for being there on a filter's word.
    """
    visit = Visit(spam_filter.store, connection.account, connection, progress)
    ham, spam = ([*dict.fromkeys(_checked(visit, name) for name in names)] for names in picks)
    if both := set(ham) & set(spam):
        raise Problem(f"{both.pop()} is given as both ham and spam: name it once.")
    # Ham comes last, so that a message found on both sides gets the safer label.
    work = [
        (name, label, count)
        for label, names in ((Label.SPAM, spam), (Label.HAM, ham))
        for name, count in share({name: connection.status(name).exists for name in names}, sample).items()
    ]
    for name, label, _ in work:
        visit.places.set_spam_folder(visit.address, name, label is Label.SPAM)

    def mail() -> Iterator[tuple[bytes, Label]]:
        done, total = 0, sum(count for *_, count in work)
        for name, label, count in work:
            skipped = 0
            for batch, others in _messages(visit, name, count):
                progress(f"Reading {name}", done, total)
                done += len(batch) + others
                skipped += others
                yield from ((raw, label) for raw in batch)
            if skipped:
                notice(
                    f"Skipped {skipped} in {name} that a filter put there or had doubts about, since only "
                    "people teach: answer for any of them with `spamtrainer review`."
                )

    return spam_filter.train(mail(), Source.FOLDER, visit.address)


def share(sizes: dict[str, int], sample: int | None) -> dict[str, int]:
    """Divide a sample evenly among folders. What a small one cannot use goes to the others."""
    left, shares = sum(sizes.values()) if sample is None else sample, {}
    for done, name in enumerate(sorted(sizes, key=sizes.__getitem__)):
        shares[name] = min(sizes[name], -(-left // (len(sizes) - done)))
        left -= shares[name]
    return shares


def _checked(visit: Visit, given: str) -> str:
    if not (name := visit.layout.find(given)):
        raise failures.missing(visit.account, given)
    if any(folder.name == name and folder.role is Role.ALL for folder in visit.layout.folders):
        raise Problem(
            f"{name!r} only shows mail from other folders, of either kind: train from those instead."
        )
    return name


def _messages(visit: Visit, name: str, count: int) -> Iterator[tuple[list[bytes], int]]:
    """A folder's newest messages in batches, each with the number left out for being there on a filter's word."""
    connection = visit.connection
    here = visit.address, name, connection.select(name).uidvalidity
    state = visit.places.folders(visit.address).get(name)
    # The next look must find later ones for itself, to tell how they came.
    passed = state.uidnext if state and state.uidvalidity == here[2] else 0
    uids = sorted(connection.page(0, count))
    untaught = visit.decisions.untaught(visit.address, name)
    for batch in batches(connection.fetch(uids), FETCH_BATCH):
        raws, places, skipped = [], [], 0
        for fetched in batch:
            if fetched.data and Flag.DELETED not in fetched.flags:
                message = Message(fetched.data)
                if message.identity in untaught:
                    skipped += 1
                else:
                    raws.append(message.raw)
                if fetched.uid < passed:
                    place = Place(*here, fetched.uid, Origin.OLD, Stage.SETTLED, message.identity)
                    places.append(described(place, fetched))
        visit.places.identify_all(places)
        yield raws, skipped
