"""Making the moves that are wanted. Each is journalled as started before the server hears of it."""

import time
from collections import defaultdict

from spamtrainer.imap import failures
from spamtrainer.imap.problems import CommandRefused
from spamtrainer.imap.replies import Flag
from spamtrainer.parallel import batches
from spamtrainer.sorting import reading, recovery, survey
from spamtrainer.sorting.journal import GONE, Move, drop, finish, moves
from spamtrainer.sorting.planner import TOUCHED
from spamtrainer.sorting.visit import Visit
from spamtrainer.store.decisions import Action, Cause, FrontEnd, State
from spamtrainer.store.places import Kind, Place, Stage
from spamtrainer.verdict import Label

BATCH = 2000

_REFUSALS = 5


def carry_out(visit: Visit, *, automatic: bool) -> None:
    """Make the wanted moves: the user's, and the filter's too if `automatic`."""
    wanted = moves(visit, State.WANTED)
    if not wanted:
        return
    busy = {move.place.id for move in moves(visit, State.STARTED, State.COPIED)}
    latest = {
        move.place.id: move for move in sorted(wanted, key=lambda move: move.decision.cause is Cause.PERSON)
    }
    drop(visit, [move.decision for move in wanted if latest[move.place.id] is not move], "It was overruled.")
    routes = defaultdict(list)
    folders = visit.places.folders(visit.address)
    for move in latest.values():
        decision, place = move
        state = folders.get(place.folder)
        unseen = state and state.uidvalidity == place.uidvalidity and place.uid >= state.uidnext
        if place.id not in busy and (automatic or decision.cause is not Cause.AUTOMATIC):
            routes[place.folder, decision.action, decision.target or place.home, bool(unseen)].append(move)
    for (source, action, named, unseen), group in routes.items():
        try:
            if unseen:
                survey.look(visit, [source])
            if (target := _target(visit, source, action, named)) is None:
                drop(visit, [move.decision for move in group], "It was there already.")
                continue
            _send_all(visit, source, target, group)
        except CommandRefused as refusal:
            visit.problems.append(refusal)


def _target(visit: Visit, source: str, action: Action, named: str) -> str | None:
    """The folder that a move leads to, made if need be; None if the message need not move."""
    layout, account = visit.layout, visit.account
    kind = layout.kinds.get(source, Kind.ORDINARY)
    if (action is Action.JUNK and kind is Kind.JUNK) or (action is Action.RESCUE and not kind.filed):
        return None
    if action is Action.JUNK:
        target = layout.junk or visit.create(account.spam_folder or "Junk")
    elif action is Action.SET_ASIDE:
        if not layout.sets_aside:
            return None
        target = layout.unsure or visit.create(account.unsure_folder)
        if visit.layout.kinds.get(target) is not Kind.UNSURE:
            return None
    else:
        homes = (Kind.WATCHED, Kind.ORDINARY) if action is Action.RESCUE else tuple(Kind)
        target = named if layout.kinds.get(named) in homes else "INBOX"
    state = visit.places.folders(visit.address).get(target)
    if target in visit.layout.kinds and (not state or state.looked_at < visit.began):
        survey.look(visit, [target])  # whatever appears there from now on may be our copy
    return None if target == source else target


def _send_all(visit: Visit, source: str, target: str, group: list[Move]) -> None:
    # One bad message can fail a whole command, so those that were refused before go singly.
    refused = sorted(
        (move for move in group if move.decision.refusals), key=lambda move: move.decision.refusals
    )
    patience = _REFUSALS
    for batch in (
        *batches((move for move in group if not move.decision.refusals), BATCH),
        *batches(refused, 1),
    ):
        visit.progress("Moving", 0, None)
        try:
            _send(visit, source, target, batch)
        except CommandRefused as refusal:
            particular = type(refusal) is CommandRefused  # the other kinds are about the whole folder
            visit.decisions.change(
                (move.decision.id for move in batch),
                started_at=time.time() - recovery.GRACE,  # the server has answered, so nothing is in flight
                refusals=batch[0].decision.refusals + particular,
            )
            if not particular or not (patience := patience - 1):
                raise
            visit.problems.append(refusal)


def _send(visit: Visit, source: str, target: str, batch: list[Move]) -> None:
    connection = visit.connection
    if not (batch := _start(visit, target, _still_due(visit, source, batch))):
        return
    uids = [move.place.uid for move in batch]
    if visit.layout.kinds.get(source) is Kind.JUNK:
        connection.clear_junk_keywords(uids)
    copied = (connection.move if connection.can_move else connection.copy)(uids, target)
    visit.outcome.folders |= {source, target}
    copies = [
        (move, Place(visit.address, target, copied.uidvalidity or 0, copied.uids[move.place.uid]))
        for move in batch
        if move.place.uid in copied.uids
    ]
    with visit.store.db.transaction():
        visit.decisions.set_state((move.decision.id for move in batch), State.COPIED)
        if connection.can_move:
            finish(visit, list(copies))
        else:
            _link(visit, target, copied.uidvalidity or 0, copies)
    if len(copies) < len(batch) or not connection.can_move:
        survey.look(visit, [name for name in (target, source) if name in visit.layout.kinds])
        fresh = visit.places.in_stage(visit.address, Stage.FRESH)
        reading.read(visit, (place for place in fresh if place.folder == target and not place.identity))
        recovery.recover(visit)


def _link(visit: Visit, target: str, uidvalidity: int, copies: list[tuple[Move, Place]]) -> None:
    visit.places.add(
        move.place._replace(folder=target, uidvalidity=uidvalidity, uid=copy.uid, stage=Stage.SETTLED)
        for move, copy in copies
    )
    made = visit.places.at(visit.address, target, uidvalidity, (copy.uid for _, copy in copies))
    ids = {place.uid: place.id for place in made}
    for move, copy in copies:
        visit.decisions.change([move.decision.id], copy=ids[copy.uid])


def _still_due(visit: Visit, source: str, batch: list[Move]) -> list[Move]:
    """Select the source, and drop the moves that the server's present state rules out."""
    connection = visit.connection
    if undated := [move.place for move in batch if not move.place.size]:
        reading.outline(visit, undated)  # a copy is recognised by its date
    now = visit.places.get(move.place.id for move in batch)
    batch = [Move(decision, now[place.id]) for decision, place in batch if place.id in now]
    status = connection.select(source, writable=True)
    if status.read_only:
        raise failures.read_only(visit.account, source)
    span = (
        min((move.place.uid for move in batch), default=1),
        max((move.place.uid for move in batch), default=0),
    )
    present = set(connection.search(*span, lacking=[Flag.DELETED], refresh=False))
    untouched = set(connection.search(*span, lacking=[Flag.SEEN, Flag.ANSWERED, Flag.FLAGGED], refresh=False))
    due, excuses = [], defaultdict(list)
    for move in batch:
        decision, place = move
        if place.uidvalidity != status.uidvalidity and not place.gone and source in visit.layout.kinds:
            continue  # the next look renumbers it
        if place.gone or place.uidvalidity != status.uidvalidity or place.uid not in present:
            excuses[GONE].append(decision)
        elif decision.cause is Cause.AUTOMATIC and place.uid not in untouched:
            excuses[TOUCHED].append(decision)
        else:
            due.append(move)
    for excuse, decisions in excuses.items():
        drop(visit, decisions, excuse)
    return due


def _start(visit: Visit, target: str, batch: list[Move]) -> list[Move]:
    """Journal as started the moves that nobody has cancelled, overruled or made meanwhile."""
    decisions, now = visit.decisions, time.time()
    with visit.store.db.transaction():
        wanted = decisions.ids(visit.address, State.WANTED)
        batch = [move for move in batch if move.decision.id in wanted]
        filings = [
            one for one, _ in batch if one.cause is not Cause.PERSON and one.action is not Action.RESCUE
        ]
        identities = [decision.identity for decision in filings]
        examples = visit.store.examples.find(identities)
        ham = {identity for identity, example in examples.items() if example.label is Label.HAM}
        taken = decisions.moved_by_others(visit.address, FrontEnd.IMAP, *identities)
        dropped = drop(
            visit, [one for one in filings if one.identity in ham], "It has since been learnt as good."
        )
        dropped |= drop(
            visit,
            [one for one in filings if one.identity in taken - ham and one.cause is Cause.AUTOMATIC],
            "Thunderbird has dealt with it.",
        )
        batch = [move for move in batch if move.decision.id not in dropped]
        if batch:
            details = {"source": batch[0].place.folder, "target": target, "started_at": now}
            decisions.change((move.decision.id for move in batch), state=State.STARTED, **details)
    return batch
