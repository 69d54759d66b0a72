"""What a pass would move, found without changing anything, and then moving exactly that."""

import time
from dataclasses import dataclass, field

from spamtrainer.filter import Filter
from spamtrainer.imap.connection import FETCH_BATCH, Connection
from spamtrainer.imap.replies import Flag
from spamtrainer.mail.message import Message
from spamtrainer.parallel import batches
from spamtrainer.progress import Progress, silent
from spamtrainer.sorting.filing import assessments, check_trial
from spamtrainer.sorting.planner import Facts, plan, surge
from spamtrainer.sorting.reading import described
from spamtrainer.sorting.tracing import trace
from spamtrainer.sorting.visit import Visit
from spamtrainer.store.accounts import Accounts
from spamtrainer.store.decisions import Action, Cause, Decision, Decisions, State
from spamtrainer.store.messages import Packed, pack
from spamtrainer.store.places import Kind, Location, Origin, Place, Places, Stage
from spamtrainer.store.store import Store
from spamtrainer.verdict import Cutoffs, Verdict


@dataclass(frozen=True)
class Proposal:
    location: Location
    sender: str
    subject: str
    score: float
    verdict: Verdict
    action: Action
    reason: str
    copy: Packed = field(repr=False)


@dataclass(frozen=True)
class Preview:
    account: str
    judged: int
    moves: list[Proposal]
    caveat: str = ""
    """Why the filter would not make these moves by itself yet."""
    surge: bool = False
    """Whether they are so many more than usual that a pass would hold them."""


def preview(
    spam_filter: Filter,
    connection: Connection,
    *,
    everything: bool = False,
    cutoffs: Cutoffs | None = None,
    limit: int | None = None,
    progress: Progress = silent,
) -> Preview:
    """Judge the watched folders' new mail, or with `everything` all of it, or the newest `limit` of each."""
    store = spam_filter.store
    visit = Visit(store, Accounts(store.db).get(connection.account.address), connection, progress)
    if shortfall := store.examples.counts().shortfall():
        return Preview(visit.address, 0, [], shortfall)
    spam_filter.learner(progress)
    judged, moves = 0, []
    for name in visit.layout.of_kind(Kind.WATCHED):
        here = visit.address, name, connection.select(name).uidvalidity
        uids = _candidates(visit, *here[1:], everything)[-limit if limit else 0 :]
        for done, batch in enumerate(batches(connection.fetch(uids), FETCH_BATCH)):
            progress(f"Judging {name}", done * FETCH_BATCH, len(uids))
            readable = [one for one in batch if one.data is not None and Flag.DELETED not in one.flags]
            messages = [Message(fetched.data or b"") for fetched in readable]
            known = {place.uid: place for place in visit.places.at(*here, (one.uid for one in readable))}
            judged += len(messages)
            for fetched, message, (judgement, label) in zip(
                readable, messages, assessments(spam_filter, messages), strict=True
            ):
                if cutoffs and not judgement.rule:
                    judgement = judgement._replace(verdict=cutoffs.verdict(judgement.score))
                place = described(Place(*here, fetched.uid, identity=message.identity), fetched)
                facts = Facts(
                    judgement, _origin(visit, place, known.get(place.uid)), label, bool(place.marks)
                )
                step = plan(facts, asked=everything, unsure_folder=visit.layout.sets_aside)
                if step.action.moves:
                    [copy] = pack([message])
                    location = Location(*place[:4], *place.outline)
                    sender = copy.address or copy.name
                    moves.append(
                        Proposal(location, sender, copy.subject, judgement.score, **step._asdict(), copy=copy)
                    )
    unusual = surge(visit.decisions.history(visit.address), judged, len(moves))
    return Preview(visit.address, judged, moves, check_trial(visit), unusual)


def _candidates(visit: Visit, name: str, uidvalidity: int, everything: bool) -> list[int]:
    if everything:
        return visit.connection.search(lacking=[Flag.DELETED], refresh=False)
    state = visit.places.folders(visit.address).get(name)
    if not state or state.uidvalidity != uidvalidity:
        return []  # only a pass can tell what is new
    pending = visit.decisions.in_state(State.PROPOSED, State.HELD, State.WANTED, account=visit.address)
    places = [*visit.places.get(one.place for one in pending if one.cause is Cause.AUTOMATIC).values()]
    for stage in (Stage.FRESH, Stage.WAITING, Stage.TRIED):
        places += visit.places.in_stage(visit.address, stage)
    undecided = {place.uid for place in places if place.folder == name and not place.gone}
    return sorted(undecided.union(visit.connection.search(state.uidnext, refresh=False)))


def _origin(visit: Visit, place: Place, known: Place | None) -> Origin:
    if known and known.stage is not Stage.FRESH:
        return known.origin
    twins = [twin for twin in visit.places.of(place.identity or b"") if twin.account == place.account]
    twins = [twin for twin in twins if not known or twin.id != known.id]
    story = trace(place._replace(found_at=time.time()), twins, visit.layout.kinds, time.time())
    return story.origin if story else Origin.DELIVERED


def apply(store: Store, shown: Preview, state: State = State.WANTED, run: int = 0) -> int:
    """Want the moves of a preview, for the next pass to make, and give their run's number."""
    places, decisions = Places(store.db), Decisions(store.db)
    with store.db.transaction():
        run, wanted, located = run or decisions.new_run(), [], []
        for move in shown.moves:
            store.messages.add(move.copy, shown.account)
            located.append(places.identify(move.location, move.copy.identity))
            wanted.append(
                Decision(
                    run=run,
                    account=shown.account,
                    identity=move.copy.identity,
                    sender=move.sender,
                    subject=move.subject,
                    verdict=move.verdict,
                    score=move.score,
                    action=move.action,
                    cause=Cause.ASKED,
                    state=state,
                    reason=move.reason,
                    source=move.location.folder,
                    place=located[-1].id,
                )
            )
        ids = {place.id for place in located}
        earlier = decisions.in_state(State.HELD, State.WANTED, account=shown.account)
        decisions.drop((one.id for one in earlier if one.place in ids), "It was sorted again.")
        places.set_stage((place for place in located if place.stage is not Stage.FRESH), Stage.SETTLED)
        decisions.add_all(wanted)
    return run
