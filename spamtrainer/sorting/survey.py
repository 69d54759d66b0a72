"""Looking at folders, and noting what has come, gone or been answered. No message is judged here."""

import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import partial

from spamtrainer.imap.problems import CommandRefused
from spamtrainer.imap.replies import Flag, Status
from spamtrainer.mail.message import Message
from spamtrainer.mail.senders import Standing
from spamtrainer.sorting.journal import moves
from spamtrainer.sorting.reading import described
from spamtrainer.sorting.tracing import CLOCK_SLACK
from spamtrainer.sorting.visit import Visit
from spamtrainer.store.decisions import State
from spamtrainer.store.places import NOWHERE, TRACKED, FolderState, Kind, Marks, Origin, Place, Stage

_OUTLINED = {Kind.JUNK: TRACKED, Kind.WATCHED: 2000, Kind.ORDINARY: 300, Kind.UNSURE: 300, Kind.TRASH: 300}
"""How many of the messages that were there at the start get a place."""
_SCREENED = 300
_SENT = 3000


def baseline(visit: Visit) -> Callable[[], None]:
    """Find what is in every folder now, and give the step that saves it all as old mail."""
    steps = []
    for done, (name, kind) in enumerate(visit.layout.kinds.items()):
        visit.progress("Looking at folders", done, len(visit.layout.kinds))
        with suppress(CommandRefused):  # it is taken for a new folder once it can be opened
            steps.append(_look_at_sent(visit, name, None) if kind is Kind.SENT else _first_look(visit, name))
    return partial(_save_all, visit, steps)


def _first_look(visit: Visit, name: str) -> Callable[[], None]:
    state, deleted = _open(visit, name)
    uids = set(visit.connection.page(0, _OUTLINED[state.kind])) - deleted
    places = _as_old(_outlines(visit, state, uids), state.kind)

    def save() -> None:
        visit.places.add(places)
        visit.places.save_folder(state)

    return save


def drop_vanished(visit: Visit) -> None:
    """Forget the folders that have gone, but not their mail: wherever it turns up, it is no delivery."""
    places = visit.places
    for name, state in places.folders(visit.address).items():
        if name not in visit.layout.kinds:
            strays = [_stray(place, state, visit.began) for place in places.present(visit.address, name)]
            with visit.store.db.transaction():
                places.drop_folder(visit.address, name)
                places.add(strays)


def _stray(place: Place, folder: FolderState, now: float) -> Place:
    origin = Origin.RETURNED if folder.kind.filed or place.origin is Origin.RETURNED else Origin.MOVED
    return place._replace(
        folder=NOWHERE, uidvalidity=0, uid=place.id, origin=origin, stage=Stage.SETTLED, gone_at=now
    )


def look(visit: Visit, names: Iterable[str]) -> None:
    """Bring the places in these folders up to date, in one transaction."""
    states, steps = visit.places.folders(visit.address), []
    oldest = min((state.since for state in states.values()), default=visit.began)
    for name in dict.fromkeys(names):
        visit.progress("Looking for new mail", 0, None)
        try:
            if visit.layout.kinds[name] is Kind.SENT:
                steps.append(_look_at_sent(visit, name, states.get(name)))
                continue
            state, deleted = _open(visit, name)
            if name in states and states[name].uidvalidity == state.uidvalidity:
                steps.append(_compare(visit, states[name], state, deleted))
            else:
                steps.append(_renumber(visit, states.get(name), state, deleted, oldest))
        except CommandRefused as refusal:
            if visit.layout.kinds[name] in (Kind.WATCHED, Kind.JUNK):
                visit.problems.append(refusal)
    _save_all(visit, steps)


def _save_all(visit: Visit, steps: list[Callable[[], None]]) -> None:
    with visit.store.db.transaction():
        for step in steps:
            step()


def _open(visit: Visit, name: str) -> tuple[FolderState, set[int]]:
    """Select a folder, and give its state and the UIDs that are flagged deleted."""
    now, connection = time.time(), visit.connection
    status = connection.select(name)
    last = status.uidnext - 1 if status.exists else 0
    deleted = set(connection.search(1, last, having=[Flag.DELETED], refresh=False))
    return _state(visit, name, status, now)._replace(showing=status.exists - len(deleted)), deleted


def _state(visit: Visit, name: str, status: Status, now: float) -> FolderState:
    kind = visit.layout.kinds[name]
    return FolderState(visit.address, name, kind, status.uidvalidity, status.uidnext, status.exists, now, now)


def _compare(visit: Visit, old: FolderState, new: FolderState, deleted: set[int]) -> Callable[[], None]:
    places, search, last = visit.places, visit.connection.search, new.uidnext - 1
    new = new._replace(uidnext=max(new.uidnext, old.uidnext))  # where it is guessed, it can fall
    found = set(search(old.uidnext, last, refresh=False)) - deleted
    # Our own moves and the user's marks have made places that no look has passed yet.
    expected = {uid for uid in places.uids(old, old.uidnext) if uid <= last}
    arrivals = sorted(found - expected)
    gone = expected - found
    gaps = max(new.uidnext - old.uidnext - len(found | expected), 0)
    if losses := old.showing + len(found) - new.showing:
        tracked = {uid for uid in places.uids(old) if uid < old.uidnext}
        left = tracked - (set(search(min(tracked), last, refresh=False)) - deleted) if tracked else set()
        gone |= left
        losses = max(losses - len(left), 0)
    answered: set[int] = set()
    if new.showing and new.kind in (Kind.WATCHED, Kind.ORDINARY, Kind.UNSURE):
        answered.update(search(1, last, having=[Flag.ANSWERED], lacking=[Flag.DELETED], refresh=False))
        answered &= places.uids(old, min(answered), lacking=Marks.ANSWERED) if answered else answered
    if arrivals or gone or losses:
        visit.outcome.folders.add(new.name)

    def save() -> None:
        here = new.account, new.name, new.uidvalidity
        kept = arrivals if new.kind is Kind.WATCHED else arrivals[-TRACKED:]
        places.add(Place(*here, uid, found_at=visit.began) for uid in kept)
        departed = _gone(places.at(*here, gone), old, new)
        places.save(departed, "gone_at", "present_at")
        unread = sum(not (place.size or place.identity) for place in departed)
        places.save(
            (
                place._replace(marks=place.marks | Marks.ANSWERED, stage=Stage.ANSWERED)
                for place in places.at(*here, answered)
                if place.stage is not Stage.FRESH
            ),
            *("marks", "stage"),
        )
        counts = old.departures + len(gone) + losses, old.gaps + gaps + unread, old.losses + losses
        places.save_folder(FolderState(*new[:7], old.since, *counts))

    return save


def _renumber(
    visit: Visit, old: FolderState | None, new: FolderState, deleted: set[int], since: float
) -> Callable[[], None]:
    """For a folder whose UIDs mean nothing to us: it is new, or has a new UIDVALIDITY."""
    connection, places = visit.connection, visit.places
    uids = sorted(set(connection.search(1, new.uidnext - 1)) - deleted)
    present = places.present(new.account, new.name)
    before = [place for place in present if place.uidvalidity != new.uidvalidity]
    taken = {place.uid for place in present if place.uidvalidity == new.uidvalidity}
    rows = _outlines(visit, new, set(uids[-2 * TRACKED :]) - taken)
    sizes = {place.size for place in before if place.identity}
    identities = {
        fetched.uid: Message(fetched.data).identity
        for fetched in connection.fetch(row.uid for row in rows if row.size in sizes)
        if fetched.data is not None
    }
    matches, lost, rest = match(before, [row._replace(identity=identities.get(row.uid)) for row in rows])
    if old:
        # Whatever is not accounted for by the messages that had no place has come since.
        untracked = old.showing - sum(place.uid < old.uidnext and place.size > 0 for place in before)
        surplus = len(uids) - len(matches) - len(taken) - untracked
        fresh = {row.uid for row in rest[max(len(rest) - surplus, 0) :]}
    else:
        fresh = {
            row.uid
            for row in rest
            if row.arrived >= since - CLOCK_SLACK or places.outlined(new.account, *row.outline)
        }
    underway = moves(visit, State.STARTED, State.COPIED)
    outlines = {move.place.outline for move in underway}
    fresh |= {row.uid for row in rest if row.outline in outlines}
    # What came and went cannot be counted now, but a copy that we were making may have.
    gaps = int(any(move.decision.target == new.name for move in underway))
    visit.outcome.folders.add(new.name)

    def save() -> None:
        places.save(matches, "uidvalidity", "uid", "arrived")
        places.save(_gone(lost, old or new, new), "gone_at", "present_at")
        places.add(_as_old([row for row in rest if row.uid not in fresh], new.kind))
        places.add(Place(*row[:4], found_at=visit.began) for row in rest if row.uid in fresh)
        places.save_folder(new._replace(since=old.since if old else since, departures=len(lost), gaps=gaps))

    return save


def match(before: list[Place], rows: list[Place]) -> tuple[list[Place], list[Place], list[Place]]:
    """Pair places with a renumbered folder's rows: the places renumbered, those left, and the rows left."""
    keys: list[tuple[bool, Callable[[Place], Hashable]]] = [
        (True, lambda place: (place.identity, place.arrived)),
        (False, lambda place: place.outline),
        # A restored or migrated mailbox may have new dates too.
        (True, lambda place: place.identity),
        (False, lambda place: place.size),
    ]
    matches: dict[int, Place] = {}
    for read, key in keys:
        free = defaultdict(list)
        for row in reversed(rows):
            free[key(row)].append(row)
        for place in before:
            if place.id not in matches and bool(place.identity) == read and free[key(place)]:
                row = free[key(place)].pop()
                matches[place.id] = place._replace(
                    uidvalidity=row.uidvalidity, uid=row.uid, arrived=row.arrived
                )
        used = {place.uid for place in matches.values()}
        rows = [row for row in rows if row.uid not in used]
    return list(matches.values()), [place for place in before if place.id not in matches], rows


def _outlines(visit: Visit, state: FolderState, uids: Iterable[int]) -> list[Place]:
    here = state.account, state.name, state.uidvalidity
    return [
        described(Place(*here, fetched.uid), fetched)
        for fetched in visit.connection.outlines(sorted(uid for uid in uids if uid < state.uidnext))
    ]


def _as_old(places: list[Place], kind: Kind) -> list[Place]:
    """The newest in Junk are still screened for good mail."""
    screened = len(places) - _SCREENED if kind is Kind.JUNK else len(places)
    return [
        place._replace(origin=Origin.OLD, stage=Stage.SETTLED if number < screened else Stage.WAITING)
        for number, place in enumerate(places)
    ]


def _gone(places: list[Place], old: FolderState, new: FolderState) -> list[Place]:
    return [place._replace(gone_at=new.looked_at, present_at=old.looked_at) for place in places]


def _look_at_sent(visit: Visit, name: str, old: FolderState | None) -> Callable[[], None]:
    """Note whom the user has written to, and from which addresses."""
    connection = visit.connection
    new = _state(visit, name, connection.select(name), time.time())
    if old and old.uidvalidity == new.uidvalidity:
        uids = connection.search(old.uidnext, new.uidnext - 1, refresh=False)[-_SENT:]
    else:
        uids = connection.page(0, _SENT)
    own, recipients = set(), set()
    for fetched in connection.headers(uids, ("From", "To", "Cc", "Bcc")):
        message = Message(fetched.data or b"")
        own.add(message.sender.address)
        recipients.update(message.recipients)

    def save() -> None:
        visit.store.senders.note(own, Standing.OWN, visit.address)
        visit.store.senders.note(recipients, Standing.WRITTEN_TO, visit.address)
        visit.places.save_folder(new)

    return save
