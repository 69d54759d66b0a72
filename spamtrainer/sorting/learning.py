"""Learning from what people do in any mail client: moves into and out of Junk, and answers."""

import time
from collections import defaultdict

from spamtrainer.filter import Filter
from spamtrainer.mail.message import Message
from spamtrainer.parallel import batches
from spamtrainer.sorting import reading
from spamtrainer.sorting.filing import judged
from spamtrainer.sorting.layout import named_for_spam
from spamtrainer.sorting.tracing import Clues, Story, backdated, trace
from spamtrainer.sorting.visit import Visit
from spamtrainer.store.decisions import Action, Cause, Decision
from spamtrainer.store.examples import Source
from spamtrainer.store.places import Kind, Marks, Origin, Place, Stage
from spamtrainer.verdict import Label, Verdict

MASS_RESCUE = 50
"""More than this out of Junk at once is tidying up rather than correcting."""

_READ_AT_ONCE = (Kind.JUNK, Kind.UNSURE, Kind.WATCHED)
_READ_FOR_RESCUES = 200
_RECENT = 30 * 86400
_FEW_GAPS = 3
"""Some servers number all folders from one counter, so many gaps mean nothing."""


def read_arrivals(visit: Visit) -> None:
    """Download what is needed to tell how the fresh places came about."""
    kinds = visit.layout.kinds
    fresh = visit.places.in_stage(visit.address, Stage.FRESH)
    unread = [place for place in fresh if not (place.identity and place.size)]
    reading.read(visit, (place for place in unread if kinds.get(place.folder) in _READ_AT_ONCE))
    elsewhere = [place for place in unread if kinds.get(place.folder) not in _READ_AT_ONCE]
    if any(
        state.kind is Kind.JUNK and state.departures for state in visit.places.folders(visit.address).values()
    ):
        reading.read(
            visit,
            [place for place in elsewhere if kinds.get(place.folder) is Kind.ORDINARY][-_READ_FOR_RESCUES:],
        )
    reading.outline(visit, (place for place in elsewhere if not place.size))
    # Date and size can agree by chance, so where it matters the content decides.
    twins = visit.places.twins(visit.address) if fresh else {}
    pairs = [(place, twin) for place in visit.places.get(twins).values() for twin in twins[place.id]]
    reading.read(
        visit,
        {
            one
            for pair in pairs
            if any(kinds.get(one.folder) in _READ_AT_ONCE for one in pair)
            for one in pair
            if not one.identity
        },
    )


def needs_every_folder(visit: Visit) -> bool:
    """Whether what the main folders show can be understood only by looking at the rest."""
    folders = visit.places.folders(visit.address)
    if any(state.kind.filed and (state.departures or state.gaps) for state in folders.values()):
        return True
    fresh = [place for place in visit.places.in_stage(visit.address, Stage.FRESH) if place.folder in folders]
    gaps = any(state.gaps for state in folders.values())
    return any(
        backdated(place, folders[place.folder]) or (gaps and folders[place.folder].kind is Kind.JUNK)
        for place in fresh
    ) or any(
        visit.layout.kinds.get(twin.folder) not in _READ_AT_ONCE
        for twins in (visit.places.twins(visit.address) if fresh else {}).values()
        for twin in twins
    )


def settle(visit: Visit, spam_filter: Filter) -> None:
    """Work out how each fresh place came about, and learn what that teaches."""
    stories = _with_doubts(visit, _stories(visit, spam_filter))
    if visit.account.mark_only:
        stories = [(place, story._replace(lesson=None)) for place, story in stories]
    taught = [place for place, story in stories if story.lesson]
    messages = {place.id: message for place, message in reading.messages(visit, taught)}
    with visit.store.db.transaction():
        for place, story in stories:
            if story.lesson and place.id in messages:
                _learn_move(visit, spam_filter, place, story, messages[place.id])
        visit.places.save(
            (_settled(visit, place, story) for place, story in stories), "origin", "stage", "home", "marks"
        )
        visit.places.delete(story.twin for _, story in stories if story.twin)
        visit.decisions.change((story.journalled for _, story in stories if story.journalled), landed=True)
        visit.places.acted_on(visit.address)
    _learn_answers(visit, spam_filter)


def _with_doubts(visit: Visit, stories: list[tuple[Place, Story]]) -> list[tuple[Place, Story]]:
    """Not every move out of Junk is a correction."""
    rescues = sum(story.lesson is Label.HAM for _, story in stories)
    folders = visit.places.folders(visit.address)

    def doubt(place: Place, twin: Place | None) -> str:
        if rescues > MASS_RESCUE:
            return "It left Junk with very many others, which may have been tidying up."
        if named_for_spam(place.folder):
            return f"It left Junk for {place.folder}, which may be meant for spam too."
        junk = twin and folders.get(twin.folder)
        if twin and junk and junk.uidvalidity != twin.uidvalidity and place.folder != "INBOX":
            return f"It left Junk, or else Junk was renamed to {place.folder} and made anew."
        return ""

    return [
        (place, story._replace(doubt=why))
        if story.lesson is Label.HAM and (why := doubt(place, story.twin))
        else (place, story)
        for place, story in stories
    ]


def _stories(visit: Visit, spam_filter: Filter) -> list[tuple[Place, Story]]:
    kinds, folders = visit.layout.kinds, visit.places.folders(visit.address)
    fresh = visit.places.in_stage(visit.address, Stage.FRESH)
    twins = visit.places.twins(visit.address) if fresh else {}
    foreign = visit.decisions.unlanded(place.identity for place in fresh if place.identity)
    stories, strangers, used, now = [], [], set(), time.time()
    for place in fresh:
        if place.folder not in folders or not (place.size or place.identity):
            if place.gone or place.failures >= reading.GIVE_UP:
                stories.append((place, Story(Origin.OLD)))
                if not place.gone:
                    visit.outcome.note(
                        f"The server would not hand over a message in {place.folder}, so it stays."
                    )
            continue
        story = trace(place, [twin for twin in twins.get(place.id, ()) if twin.id not in used], kinds, now)
        if (move := foreign.get(place.identity or b"")) and _leads_to(move, place, kinds[place.folder]):
            rescued = move.action is not Action.JUNK and not kinds[place.folder].filed
            story = Story(
                Origin.RETURNED if rescued else Origin.OLD, story.twin if story else None, journalled=move.id
            )
        if story is None:
            strangers.append(place)
            continue
        stories.append((place, story))
        used.add(story.twin and story.twin.id)
    clues = Clues(strangers, folders, visit.layout.has_labels)
    rescued_unseen = _maybe_rescued(visit, spam_filter, strangers, clues.left_junk)
    return stories + [
        (place, Story(Origin.MOVED) if place.id in rescued_unseen else clues.story(place))
        for place in strangers
    ]


def _leads_to(move: Decision, place: Place, kind: Kind) -> bool:
    """Whether another front end's move can be what brought a message here."""
    return move.target == place.folder or (kind is Kind.JUNK) == (move.action is Action.JUNK)


def _maybe_rescued(visit: Visit, spam_filter: Filter, strangers: list[Place], left_junk: int) -> set[int]:
    """The new messages that may have been delivered to Junk and rescued, all between two looks."""
    new = [place for place in strangers if visit.layout.kinds[place.folder] is Kind.WATCHED]
    if left_junk <= 0 or not new:
        return set()
    # Deliveries come in order of date, so one that is out of order was put here later.
    latest: dict[str, float] = defaultdict(float)
    late = set()
    for place in sorted(new, key=lambda place: place.uid):
        if place.arrived < latest[place.folder] - 1:
            late.add(place.id)
        latest[place.folder] = max(latest[place.folder], place.arrived)
    if late or left_junk > _FEW_GAPS:
        return late
    spam = {
        place.id
        for batch in batches(new)
        for place, _, facts in judged(visit, spam_filter, batch)
        if facts.judgement.verdict is Verdict.SPAM
    }
    return spam if len(spam) <= left_junk else set()


def _settled(visit: Visit, place: Place, story: Story) -> Place:
    if story.unfinished:
        return place._replace(origin=story.origin)
    kinds, twin, home = visit.layout.kinds, story.twin, ""
    if twin:
        home = twin.folder if twin.folder in kinds and not kinds[twin.folder].filed else twin.home
    return place._replace(origin=story.origin, stage=_next_stage(visit, place, story), home=home)


def _next_stage(visit: Visit, place: Place, story: Story) -> Stage:
    kind, twin = visit.layout.kinds.get(place.folder), story.twin
    if kind in (Kind.WATCHED, Kind.ORDINARY, Kind.UNSURE) and place.marks & Marks.ANSWERED:
        # Old mail that is imported or moved about was not answered just now.
        if twin:
            lately = twin.stage is Stage.ANSWERED or not twin.marks & Marks.ANSWERED
        else:
            lately = story.origin is Origin.DELIVERED and place.arrived > visit.began - _RECENT
        return Stage.ANSWERED if lately else Stage.SETTLED
    judged_here = kind is Kind.WATCHED or (kind is Kind.JUNK and not twin)
    new = story.origin in (Origin.DELIVERED, Origin.MOVED) and not story.lesson
    return Stage.WAITING if judged_here and new else Stage.SETTLED


def _learn_move(visit: Visit, spam_filter: Filter, place: Place, story: Story, message: Message) -> None:
    assert story.lesson
    if story.twin and story.twin.identity not in (None, message.identity):
        return
    source = story.twin.folder if story.twin else "another folder"
    if not story.doubt:
        reason = f"You moved it from {source} to {place.folder}."
        _teach(visit, spam_filter, place, message, story.lesson, Source.MOVE, reason)
    elif _label(visit, message) is not story.lesson:
        details = {"action": Action.SUSPECT, "reason": story.doubt}
        visit.decisions.add_all([_decision(visit, place, message, story.lesson, **details)])
        visit.outcome.for_review += 1


def _learn_answers(visit: Visit, spam_filter: Filter) -> None:
    for batch in batches(visit.places.in_stage(visit.address, Stage.ANSWERED)):
        messages = [] if visit.account.mark_only else reading.messages(visit, batch)
        with visit.store.db.transaction():
            for place, message in messages:
                # People do answer spam, so an answer never overturns a person's mark.
                example = visit.store.examples.find([message.identity]).get(message.identity)
                if not (example and example.confirmed):
                    _teach(visit, spam_filter, place, message, Label.HAM, Source.ANSWER, "You answered it.")
            visit.places.set_stage(batch, Stage.SETTLED)


def _teach(
    visit: Visit,
    spam_filter: Filter,
    place: Place,
    message: Message,
    label: Label,
    source: Source,
    reason: str,
) -> None:
    if event := spam_filter.mark(message, label, source, visit.address).event:
        details = {"action": Action.LEARN, "cause": Cause.PERSON, "reason": reason, "event": event}
        visit.decisions.add_all([_decision(visit, place, message, label, **details)])
        visit.outcome.learnt += 1


def _label(visit: Visit, message: Message) -> Label | None:
    example = visit.store.examples.find([message.identity]).get(message.identity)
    return example.label if example else None


def _decision(visit: Visit, place: Place, message: Message, label: Label, **details: object) -> Decision:
    earlier = (one.score for one in visit.decisions.of(message.identity) if one.score is not None)
    return Decision.about(
        message,
        run=visit.run(),
        account=visit.address,
        verdict=Verdict(label),
        score=next(earlier, None),
        source=place.folder,
        place=place.id,
        **details,
    )
