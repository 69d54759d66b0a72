"""Judging the mail that waits, and writing down what is to be done with it."""

from collections.abc import Sequence

from spamtrainer.errors import Cancelled, Problem
from spamtrainer.filter import Filter
from spamtrainer.mail.message import Message
from spamtrainer.parallel import batches
from spamtrainer.sorting import reading
from spamtrainer.sorting.planner import Facts, Step, plan, screen, surge
from spamtrainer.sorting.trial import hindrance, trial_reason
from spamtrainer.sorting.visit import Visit
from spamtrainer.store.decisions import Action, Decision, FrontEnd, State
from spamtrainer.store.places import Kind, Origin, Place, Stage
from spamtrainer.verdict import Judgement, Label, Verdict

BATCH = 500

_SAMPLED = 40
_UNSCORED = Judgement(Verdict.UNSURE, 0.5, 0.0, "It could not be scored.")


def assessments(spam_filter: Filter, messages: Sequence[Message]) -> list[tuple[Judgement, Label | None]]:
    """Each message's judgement and its own label."""
    examples = spam_filter.store.examples.find(message.identity for message in messages)
    labels = [examples[one.identity].label if one.identity in examples else None for one in messages]
    return list(zip(_judgements(spam_filter, messages), labels, strict=True))


def _judgements(spam_filter: Filter, messages: Sequence[Message]) -> list[Judgement]:
    spam_filter.learner()  # a fault in the model is no message's fault
    try:
        return spam_filter.judge(messages)
    except (Problem, Cancelled):
        raise
    except Exception:  # anyone can send mail, so a message that trips a bug must not stop the rest
        if len(messages) == 1:
            return [_UNSCORED]
        return [_judgements(spam_filter, [message])[0] for message in messages]


def judged(visit: Visit, spam_filter: Filter, places: list[Place]) -> list[tuple[Place, Message, Facts]]:
    pairs = reading.messages(visit, places)
    if not pairs:
        return []
    visit.prepare()
    found = assessments(spam_filter, [message for _, message in pairs])
    return [
        (place, message, Facts(judgement, place.origin, label, bool(place.marks)))
        for (place, message), (judgement, label) in zip(pairs, found, strict=True)
    ]


def check_trial(visit: Visit) -> str:
    """Why the filter may move none of this account's mail yet; empty if it may."""
    store = visit.store
    if not store.examples.counts().shortfall() and trial_reason(store, visit.address):
        # Files that the filter was trained from may hold this account's mail.
        for name in visit.layout.of_kind(Kind.WATCHED, Kind.ORDINARY):
            present = visit.places.present(visit.address, name)
            unread = [place for place in present if not place.identity]
            if len(present) - len(unread) < 2 * _SAMPLED:
                reading.read(visit, unread[:: len(unread) // _SAMPLED + 1])
    return hindrance(store, visit.account)


def judge_waiting(visit: Visit, spam_filter: Filter, trial: bool) -> None:
    """Decide on every waiting place. Moves are only proposed, since `confirm` needs to see the whole run."""
    places, address = visit.places, visit.address
    if not trial and (tried := places.in_stage(address, Stage.TRIED)):
        with visit.store.db.transaction():
            places.set_stage(tried, Stage.WAITING)
            visit.decisions.end_trial(address)
    waiting = places.in_stage(address, Stage.WAITING)
    for done, batch in enumerate(batches(waiting, BATCH)):
        visit.progress("Judging", done * BATCH, len(waiting))
        _judge_batch(visit, spam_filter, batch, trial)


def _judge_batch(visit: Visit, spam_filter: Filter, batch: list[Place], trial: bool) -> None:
    kinds, outcome = visit.layout.kinds, visit.outcome
    learnt = visit.store.examples.find(
        place.identity for place in batch if place.identity and kinds.get(place.folder) is Kind.JUNK
    )
    due = [
        place
        for place in batch
        if not place.gone
        and place.failures < reading.GIVE_UP
        and kinds.get(place.folder) in (Kind.WATCHED, Kind.JUNK)
        and not (place.origin is Origin.OLD and place.identity in learnt)
    ]
    results = judged(visit, spam_filter, due)
    with visit.store.db.transaction():
        # The user may have marked some of them meanwhile.
        still = {
            id_ for id_, now in visit.places.get(one.id for one in due).items() if now.stage is Stage.WAITING
        }
        decisions, tried = [], []
        for place, message, facts in results:
            if place.id not in still:
                continue
            if kinds[place.folder] is Kind.JUNK:
                step = _screen(visit, message, facts, trial)
                state = State.WANTED if step.action.moves else State.DONE
                outcome.for_review += step.verdict is Verdict.HAM and not (step.action.moves or facts.label)
            else:
                step = plan(facts, unsure_folder=visit.layout.sets_aside)
                state = State.TRIAL if trial else State.PROPOSED if step.action.moves else State.DONE
                outcome.judged += 1
                outcome.unsure += step.verdict is Verdict.UNSURE
                outcome.would_move += trial and step.action.moves
                outcome.stayed += not step.action.moves and plan(facts, asked=True).action is Action.JUNK
            if state is State.TRIAL:
                tried.append(place)
            decisions.append(
                Decision.about(
                    message,
                    run=visit.run(),
                    account=visit.address,
                    score=facts.judgement.score,
                    state=state,
                    source=place.folder,
                    place=place.id,
                    **step._asdict(),
                )
            )
        visit.decisions.add_all(decisions)
        unread = {place.id for place in due} - {place.id for place, _, _ in results}
        visit.places.set_stage((place for place in batch if place.id not in unread), Stage.SETTLED)
        visit.places.set_stage(tried, Stage.TRIED)


def _screen(visit: Visit, message: Message, facts: Facts, trial: bool) -> Step:
    step = screen(facts, rescue=visit.account.auto_rescue and not trial)
    # Whatever put it back in Junk would only do so again.
    return (
        screen(facts)
        if step.action is Action.RESCUE and visit.decisions.last_move(message.identity)
        else step
    )


def confirm(visit: Visit) -> None:
    """Let the proposed moves go ahead, or hold them if they are far more than usual."""
    decisions, address = visit.decisions, visit.address
    if (run := decisions.first_run(address, State.PROPOSED)) is not None:
        held = surge(decisions.history(address, run), *decisions.proposals(address, run))
        state = State.HELD if held else State.WANTED
        decisions.shift(address, State.PROPOSED, state, FrontEnd.IMAP)
