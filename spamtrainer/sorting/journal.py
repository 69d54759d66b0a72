"""The moves in the journal, each with the place of its message, and their two ends: done or dropped."""

import time
from collections import Counter
from typing import NamedTuple

from spamtrainer.sorting.visit import Visit
from spamtrainer.store.decisions import Action, Decision, State
from spamtrainer.store.places import Kind, Origin, Place, Stage

GONE = "It had been moved or deleted."


class Move(NamedTuple):
    decision: Decision
    place: Place


def moves(visit: Visit, *states: State) -> list[Move]:
    """The moves in these states. Those whose message has been lost sight of are dropped."""
    decisions = visit.decisions.in_state(*states, account=visit.address)
    places = visit.places.get(decision.place for decision in decisions)
    drop(visit, [decision for decision in decisions if decision.place not in places], GONE)
    return [Move(decision, places[decision.place]) for decision in decisions if decision.place in places]


def finish(visit: Visit, done: list[tuple[Move, Place | None]]) -> None:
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


def drop(visit: Visit, decisions: list[Decision], excuse: str) -> set[int]:
    ids = {decision.id for decision in decisions}
    if ids:
        visit.decisions.drop(ids, excuse)
    return ids
