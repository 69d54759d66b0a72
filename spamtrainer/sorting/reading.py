"""Downloading the messages at places. One that cannot be had never holds up the others."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from spamtrainer.imap.connection import FETCH_BATCH
from spamtrainer.imap.problems import CommandRefused, ConnectionLost
from spamtrainer.imap.replies import Fetched, Flag
from spamtrainer.mail.message import Message
from spamtrainer.parallel import batches
from spamtrainer.sorting.visit import Visit
from spamtrainer.store.places import Marks, Place

GIVE_UP = 3
"""After so many failures a message is left alone."""

_MARKS = {Flag.SEEN: Marks.SEEN, Flag.ANSWERED: Marks.ANSWERED, Flag.FLAGGED: Marks.FLAGGED}


def marks_of(fetched: Fetched) -> int:
    return sum(mark for flag, mark in _MARKS.items() if flag in fetched.flags)


def described(place: Place, fetched: Fetched) -> Place:
    return place._replace(arrived=fetched.arrived, size=fetched.size, marks=marks_of(fetched))


def outline(visit: Visit, places: Iterable[Place]) -> None:
    """Fill in dates, sizes and marks, which needs no download."""
    for group in _opened(visit, places):
        found = {fetched.uid: fetched for fetched in visit.connection.outlines(place.uid for place in group)}
        done = (described(place, found[place.uid]) for place in group if place.uid in found)
        visit.places.save(done, "arrived", "size", "marks")


def read(visit: Visit, places: Iterable[Place]) -> None:
    """Fill in identities too, and keep a copy of each message."""
    places = [place for place in places if place.failures < GIVE_UP]
    done = 0
    for group in _opened(visit, places):
        # Dovecot hangs up on a damaged message, so after a failure they are fetched singly to find it.
        singles = [[place] for place in group if place.failures]
        for batch in (*batches((place for place in group if not place.failures), FETCH_BATCH), *singles):
            visit.progress("Reading mail", done, len(places))
            try:
                found = {
                    fetched.uid: fetched for fetched in visit.connection.fetch(place.uid for place in batch)
                }
            except ConnectionLost:
                visit.progress("Reading mail", done, len(places))  # raises if it was we who hung up
                _failed(visit, batch)
                raise
            _keep(visit, batch, found)
            done += len(batch)


def messages(visit: Visit, places: list[Place]) -> list[tuple[Place, Message]]:
    """The messages at places, from their copies or else the server. Those that cannot be had are left out."""
    copies = visit.store.messages.find(place.identity for place in places if place.identity)
    if missing := [place for place in places if place.identity not in copies]:
        read(visit, missing)
        now = visit.places.get(place.id for place in missing)
        copies |= visit.store.messages.find(place.identity for place in now.values() if place.identity)
        places = [now.get(place.id, place) for place in places]
    return [(place, copies[place.identity]) for place in places if place.identity in copies]


def _keep(visit: Visit, batch: list[Place], found: dict[int, Fetched]) -> None:
    done, copies, refused = [], [], []
    for place in batch:
        if (fetched := found.get(place.uid)) and fetched.data is not None:
            copies.append(Message(fetched.data))
            # Whether it has been answered since we last knew is for a look to find.
            marks = place.marks | marks_of(fetched) & ~Marks.ANSWERED if place.size else marks_of(fetched)
            done.append(
                described(place, fetched)._replace(identity=copies[-1].identity, marks=marks, failures=0)
            )
        elif fetched:
            refused.append(place)
    with visit.store.db.transaction():
        visit.store.messages.keep(copies, visit.address)
        visit.places.save(done, "identity", "arrived", "size", "marks", "failures")
        _failed(visit, refused)


def _failed(visit: Visit, places: list[Place]) -> None:
    visit.places.save((place._replace(failures=place.failures + 1) for place in places), "failures")


def _opened(visit: Visit, places: Iterable[Place]) -> Iterator[list[Place]]:
    """The places that are still there, a folder at a time, with that folder selected."""
    groups = defaultdict(list)
    for place in places:
        if not place.gone:
            groups[place.folder, place.uidvalidity].append(place)
    for (folder, uidvalidity), group in groups.items():
        try:
            if visit.connection.select(folder).uidvalidity != uidvalidity:
                continue
        except CommandRefused:
            continue
        yield group
