"""Finishing moves that are half made, so that a crash at any point loses and doubles nothing.

Only the folders can tell how far the server got. An original is removed only once its copy is known
to exist, and is copied again only if there is none.
"""

import time
from collections import defaultdict

from spamtrainer.imap.problems import CommandRefused
from spamtrainer.sorting import reading
from spamtrainer.sorting.journal import GONE, Move, drop, finish, moves
from spamtrainer.sorting.visit import Visit
from spamtrainer.store.decisions import Decision, State
from spamtrainer.store.places import Place, Stage

GRACE = 2.0
"""How many seconds the server gets to finish the command of a client that has gone."""

_LINGERING = "This server cannot remove single messages, so moved mail shows in {} until your mail program compacts it."


def folders_involved(visit: Visit) -> list[str]:
    """Let unconfirmed moves come to rest, and name the folders that the journal needs a look at."""
    open_moves = moves(visit, State.WANTED, State.STARTED, State.COPIED)
    started = [move.decision.started_at for move in open_moves if move.decision.state is State.STARTED]
    until = min(max(started, default=0), time.time()) + GRACE * (1 + len(started) / 1000)
    while time.time() < until:
        visit.progress("Waiting for the server", 0, None)
        time.sleep(0.05)
    names = {name for decision, place in open_moves for name in (place.folder, decision.target)}
    return [name for name in visit.layout.kinds if name in names]


def recover(visit: Visit) -> None:
    """Settle the moves that are half made. Their folders must have just been looked at and read."""
    if not (unfinished := moves(visit, State.STARTED, State.COPIED)):
        return
    folders = visit.places.folders(visit.address)
    # A place that is spoken for cannot stand in for another message's copy.
    taken = {id_ for decision, place in unfinished for id_ in (place.id, decision.copy)}
    unread = {
        place.folder
        for place in visit.places.in_stage(visit.address, Stage.FRESH)
        if not (place.gone or place.identity or place.size) and place.failures < reading.GIVE_UP
    }
    ready: list[tuple[Move, Place | None]] = []
    with visit.store.db.transaction():
        for move in unfinished:
            decision, place = move
            target = folders.get(decision.target)
            if target and target.looked_at < visit.began:
                continue
            others = [one for one in visit.places.of(decision.identity) if one.account == visit.address]
            newcomers = [one for one in others if one.id not in taken and _since(one, decision)]
            newcomers.sort(key=lambda one: one.gone)
            twins = [one for one in newcomers if one.arrived in (place.arrived, 0)]
            # Unless the server said that it made a copy, one with another date is a second delivery.
            candidates = twins + newcomers if decision.state is State.COPIED else twins
            copy = next((one for one in others if one.id == decision.copy), None)
            copy = copy or next((one for one in candidates if one.folder == decision.target), None)
            if copy:
                taken.add(copy.id)
                visit.places.set_stage([copy], Stage.SETTLED)
                visit.decisions.change([decision.id], state=State.COPIED, copy=copy.id)
            elif decision.target in unread:
                continue
            moved_on = any(not twin.gone and twin.found_at > decision.started_at for twin in twins)
            if _settle(visit, move, copy, moved_on, bool(target and target.gaps)):
                ready.append((move, copy))
    _remove_originals(visit, ready)


def _since(place: Place, decision: Decision) -> bool:
    return place.stage is Stage.FRESH or place.found_at > decision.started_at


def _settle(visit: Visit, move: Move, copy: Place | None, moved_on: bool, gaps: bool) -> bool:
    """End a move or have it made again, unless its original is to be removed (True).

    `moved_on`: the message has since turned up in some other folder. `gaps`: something came to the
    target and left it unseen.
    """
    decision, place = move
    confirmed = decision.state is State.COPIED
    copied, standing = confirmed or copy is not None, copy is not None and not copy.gone
    if place.gone:
        if confirmed and standing:
            return True  # we may have flagged it and not expunged it; any other flag is not ours to act on
        if copied:
            finish(visit, [(move, copy)])
        else:
            drop(visit, [decision], GONE)
    elif standing or (moved_on and (copied or gaps)):
        return True
    elif copied:
        visit.places.delete([copy] if copy else [])
        drop(visit, [decision], "Its copy had been deleted, so the original stays.")
    else:
        visit.decisions.set_state([decision.id], State.WANTED)
    return False


def _remove_originals(visit: Visit, ready: list[tuple[Move, Place | None]]) -> None:
    connection, groups = visit.connection, defaultdict(list)
    for move, copy in ready:
        groups[move.place.folder].append((move, copy))
    for source, group in groups.items():
        try:
            uidvalidity = connection.select(source, writable=True).uidvalidity
            group = [pair for pair in group if pair[0].place.uidvalidity == uidvalidity or pair[0].place.gone]
            uids = [move.place.uid for move, _ in group if move.place.uidvalidity == uidvalidity]
            connection.flag_deleted(uids)
            if connection.can_expunge:
                connection.expunge(uids)
            elif not connection.can_move:
                visit.outcome.note(_LINGERING.format(source))
            finish(visit, group)
        except CommandRefused as refusal:
            visit.problems.append(refusal)
