"""Carrying out the journal of moves, so that a crash at any point loses and doubles nothing.

A move is written as started before the server hears of it. Whatever is found started later is
settled by looking at the folders: the original is removed only once its copy is known to exist,
and is copied again only if there is none.
"""

import time
from collections import Counter, defaultdict
from typing import NamedTuple

from spamtrainer.imap import failures
from spamtrainer.imap.problems import CommandRefused
from spamtrainer.imap.replies import Flag
from spamtrainer.parallel import batches
from spamtrainer.sorting import reading, survey
from spamtrainer.sorting.planner import TOUCHED
from spamtrainer.sorting.visit import Visit
from spamtrainer.store.decisions import Action, Cause, Decision, FrontEnd, State
from spamtrainer.store.places import Kind, Origin, Place, Stage
from spamtrainer.verdict import Label

GRACE = 2.0
"""How many seconds the server gets to finish the command of a client that has gone."""
BATCH = 2000

GONE = "It had been moved or deleted."
_LINGERING = "This server cannot remove single messages, so moved mail shows in {} until your mail program compacts it."


class Move(NamedTuple):
    decision: Decision
    place: Place


def moves(visit: Visit, *states: State) -> list[Move]:
    """The moves in these states. Those whose message has been lost sight of are dropped."""
    decisions = visit.decisions.in_state(*states, account=visit.address)
    places = visit.places.get(decision.place for decision in decisions)
    _drop(visit, [decision for decision in decisions if decision.place not in places], GONE)
    return [Move(decision, places[decision.place]) for decision in decisions if decision.place in places]


def folders_involved(visit: Visit) -> list[str]:
    """Let unconfirmed moves come to rest, and name the folders that the journal needs a look at."""
    open_moves = moves(visit, State.WANTED, State.STARTED, State.COPIED)
    started = [move.decision.started_at for move in open_moves if move.decision.state is State.STARTED]
    until = min(max(started, default=0), time.time()) + GRACE + len(started) / 500
    while GRACE and time.time() < until:
        visit.progress("Waiting for the server", 0, None)
        time.sleep(0.05)
    names = {name for decision, place in open_moves for name in (place.folder, decision.target)}
    return [name for name in visit.layout.kinds if name in names]


def recover(visit: Visit) -> None:
    """Settle the moves that were left half made. The folders must have just been looked at."""
    if not (unfinished := moves(visit, State.STARTED, State.COPIED)):
        return
    folders = visit.places.folders(visit.address)
    copies = visit.places.get(decision.copy for decision, _ in unfinished)
    arrivals = defaultdict(list)
    for place in visit.places.in_stage(visit.address, Stage.FRESH):
        if not place.gone:
            arrivals[place.identity].append(place)
    # While anything that has come to the target is unread, it may be the copy.
    unknown = {
        place.folder for place in arrivals[None] if not place.size and place.failures < reading.GIVE_UP
    }
    ready: list[tuple[Move, Place | None]] = []
    with visit.store.db.transaction():
        for move in unfinished:
            decision, place = move
            target = folders.get(decision.target)
            if decision.target in unknown or (target and target.looked_at < visit.began):
                continue
            twins = [twin for twin in arrivals[place.identity] if twin.arrived == place.arrived]
            copy = copies.get(decision.copy or 0)
            if not copy and (copy := _find_copy(decision, twins, arrivals[place.identity])):
                arrivals[place.identity].remove(copy)
                visit.places.set_stage([copy], Stage.SETTLED)
                visit.decisions.change([decision.id], state=State.COPIED, copy=copy.id)
            copied = copy or decision.state is State.COPIED
            if place.gone and not (copy and not copy.gone and decision.state is State.COPIED):
                # If we have not flagged it, someone else has, and it is not ours to expunge.
                if copied:
                    _finish(visit, [(move, copy)])
                else:
                    _drop(visit, [decision], GONE)
            elif (copy and not copy.gone) or (twins and (copied or (target and target.gaps))):
                ready.append((move, copy))  # the copy is there, or someone has moved it on
            elif copied:
                visit.places.delete([copy] if copy else [])
                _drop(visit, [decision], "Its copy had been deleted, so the original stays.")
            else:
                visit.decisions.set_state([decision.id], State.WANTED)
    _remove_originals(visit, ready)


def _find_copy(decision: Decision, twins: list[Place], namesakes: list[Place]) -> Place | None:
    # Unless the server said that it made a copy, one with another date is a second delivery.
    candidates = twins + namesakes if decision.state is State.COPIED else twins
    return next((place for place in candidates if place.folder == decision.target), None)


def carry_out(visit: Visit, *, automatic: bool) -> None:
    """Make the wanted moves: the user's, and the filter's too if `automatic`."""
    wanted = moves(visit, State.WANTED)
    if not wanted:
        return
    busy = {move.place.id for move in moves(visit, State.STARTED, State.COPIED)}
    latest = {
        move.place.id: move for move in sorted(wanted, key=lambda move: move.decision.cause is Cause.PERSON)
    }
    _drop(visit, [move.decision for move in wanted if latest[move.place.id] is not move], "It was overruled.")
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
                _drop(visit, [move.decision for move in group], "It was there already.")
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
    singles = [[move] for move in group if move.decision.refusals]
    for batch in (*batches((move for move in group if not move.decision.refusals), BATCH), *singles):
        visit.progress("Moving", 0, None)
        try:
            _send(visit, source, target, batch)
        except CommandRefused as refusal:
            particular = type(refusal) is CommandRefused
            # The server has answered, so there is no command to wait for.
            visit.decisions.change((move.decision.id for move in batch), started_at=0, refusals=particular)
            if not particular:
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
            _finish(visit, list(copies))
        else:
            _link(visit, target, copied.uidvalidity or 0, copies)
    if len(copies) < len(batch) or not connection.can_move:
        survey.look(visit, [name for name in (target, source) if name in visit.layout.kinds])
        fresh = visit.places.in_stage(visit.address, Stage.FRESH)
        reading.read(visit, (place for place in fresh if place.folder == target and not place.identity))
        recover(visit)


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
        _drop(visit, decisions, excuse)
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
        dropped = _drop(
            visit, [one for one in filings if one.identity in ham], "It has since been learnt as ham."
        )
        dropped |= _drop(
            visit,
            [one for one in filings if one.identity in taken - ham and one.cause is Cause.AUTOMATIC],
            "Thunderbird has dealt with it.",
        )
        batch = [move for move in batch if move.decision.id not in dropped]
        if batch:
            details = {"source": batch[0].place.folder, "target": target, "started_at": now}
            decisions.change((move.decision.id for move in batch), state=State.STARTED, **details)
    return batch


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
            _finish(visit, group)
        except CommandRefused as refusal:
            visit.problems.append(refusal)


def _finish(visit: Visit, done: list[tuple[Move, Place | None]]) -> None:
    """Have each place follow its message. With no copy known, it has simply gone."""
    kinds, places, outcome, now = visit.layout.kinds, visit.places, visit.outcome, time.time()
    arrived = []
    for (decision, place), copy in done:
        if copy is None:
            arrived.append(place._replace(gone_at=now, stage=Stage.SETTLED))
            continue
        left, filed = (kinds.get(name, Kind.ORDINARY).filed for name in (place.folder, copy.folder))
        arrived.append(
            place._replace(
                folder=copy.folder,
                uidvalidity=copy.uidvalidity,
                uid=copy.uid,
                origin=Origin.MOVED if filed else Origin.RETURNED,
                stage=Stage.SETTLED,
                arrived=copy.arrived or place.arrived,
                found_at=decision.started_at if decision.state is not State.WANTED else now,
                gone_at=copy.gone_at,
                present_at=copy.present_at,
                home=place.home if left else place.folder,
            )
        )
    with visit.store.db.transaction():
        places.delete(copy for _, copy in done if copy and copy.id)
        places.save(arrived)
        for folder, count in Counter(move.place.folder for move, _ in done if not move.place.gone).items():
            places.taken_from(visit.address, folder, count)
        visit.decisions.set_state((move.decision.id for move, _ in done), State.DONE)
    actions = Counter(move.decision.action for move, _ in done)
    outcome.junked += actions[Action.JUNK]
    outcome.set_aside += actions[Action.SET_ASIDE]
    outcome.restored += actions[Action.RESCUE] + actions[Action.RESTORE]


def _drop(visit: Visit, decisions: list[Decision], excuse: str) -> set[int]:
    ids = {decision.id for decision in decisions}
    if ids:
        visit.decisions.drop(ids, excuse)
    return ids
