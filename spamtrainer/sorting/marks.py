"""Marking and undoing. Both only write to the store: the moves are made by the next pass."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from spamtrainer.errors import Problem
from spamtrainer.store.accounts import Accounts
from spamtrainer.store.decisions import Action, Cause, Decision, Decisions, FrontEnd, State, in_words
from spamtrainer.store.examples import Mark, Source
from spamtrainer.store.places import Kind, Location, Place, Places, Stage
from spamtrainer.store.store import Store
from spamtrainer.verdict import Label, Verdict

if TYPE_CHECKING:
    from spamtrainer.filter import Filter
    from spamtrainer.mail.message import Message

_UNDERWAY = (State.STARTED, State.COPIED)


class Marked(NamedTuple):
    mark: Mark
    moves: tuple[int, ...]
    """The decisions that it made."""
    reviewed: tuple[int, ...] = ()
    """The suspect moves that it settled."""


def mark(spam_filter: "Filter", message: "Message", label: Label, location: Location | None = None) -> Marked:
    """Learn a person's label, and want the message in Junk or back out of it."""
    store = spam_filter.store
    places, decisions = Places(store.db), Decisions(store.db)
    with store.db.transaction():
        if location and (account := Accounts(store.db).find(location.account)):
            location = location._replace(account=account.address)
            if not _moved_on(places, decisions, message, location):
                places.identify(location, message.identity)
        here = [
            place
            for place in places.of(message.identity)
            if location is None or place.account == location.account
        ]
        earlier = decisions.of(message.identity)
        known = location or next(iter(here), None) or next(iter(earlier), None)
        given = spam_filter.mark(message, label, Source.CLICK, known.account if known else "")
        overruled = (
            one.id
            for one in earlier
            if one.state.pending and (location is None or one.account == location.account)
        )
        decisions.drop(overruled, f"You marked it as {in_words(label)}.")
        places.set_stage(
            (place for place in here if place.stage in (Stage.WAITING, Stage.TRIED)), Stage.SETTLED
        )
        move = Decision.about(
            message,
            run=decisions.new_run(),
            account="",
            verdict=Verdict(label),
            score=next((one.score for one in earlier if one.score is not None), None),
            action=Action.JUNK if label is Label.SPAM else Action.RESCUE,
            cause=Cause.PERSON,
            state=State.WANTED,
            reason=f"You marked it as {in_words(label)}.",
        )
        moving = {one.place for one in earlier if one.state in _UNDERWAY}
        wanted = [
            replace(move, account=place.account, source=place.folder, place=place.id)
            for place in here
            if place.id in moving or _misplaced(places, place, label)
        ]
        if location is None and all(place.gone for place in here):
            wanted += _for_thunderbird(move, earlier)
        # Confirming a rescue changes no label, so nothing else shows that it has been looked at.
        suspects = tuple(one.id for one in earlier if one.action is Action.SUSPECT and not one.reviewed)
        decisions.change(suspects, reviewed=True)
        return Marked(given, tuple(decision.id for decision in decisions.add(wanted)), suspects)


def _moved_on(places: Places, decisions: Decisions, message: "Message", location: Location) -> bool:
    """Whether a list on screen is out of date: we have since moved the message from there."""
    move = decisions.last_move(message.identity)
    folder = places.folders(location.account).get(location.folder)
    return bool(
        move
        and move.place
        and (move.account, move.source) == location[:2]
        and folder
        and location.uid < folder.uidnext
        and not places.at(*location[:3], [location.uid])
    )


def _misplaced(places: Places, place: Place, label: Label) -> bool:
    folder = places.folders(place.account).get(place.folder)
    if place.gone:
        return False
    if folder is None:  # made since the last pass, which will drop the move if it is needless
        return True
    if label is Label.HAM:
        return folder.kind.filed
    return folder.kind in (Kind.WATCHED, Kind.ORDINARY, Kind.UNSURE)


def _for_thunderbird(move: Decision, earlier: list[Decision]) -> list[Decision]:
    """The move for a message that only Thunderbird can reach."""
    theirs = [one for one in earlier if one.front_end is FrontEnd.THUNDERBIRD]
    last = next((one for one in theirs if one.moves and one.state.begun), None)
    in_junk = last is not None and last.action is Action.JUNK
    if not theirs or in_junk == (move.action is Action.JUNK):
        return []
    source, target = (last.target, last.source if in_junk else "") if last else (theirs[0].source, "")
    return [
        replace(move, account=theirs[0].account, front_end=FrontEnd.THUNDERBIRD, source=source, target=target)
    ]


def unmark(spam_filter: "Filter", marked: Marked) -> None:
    """Take back a mark and its moves."""
    decisions = Decisions(spam_filter.store.db)
    with spam_filter.store.db.transaction():
        spam_filter.undo(marked.mark)
        decisions.change(marked.reviewed, reviewed=False)
        _reverse_all(spam_filter.store, [move for id_ in marked.moves if (move := decisions.get(id_))])


def undo(store: Store, decision_id: int) -> Decision:
    """Reverse one move, or take back what was learnt from one. Gives the decision that was undone."""
    with store.db.transaction():
        decision = Decisions(store.db).entry(decision_id)
        if not decision.undoable:
            raise Problem(f"Entry {decision_id} has nothing to undo: choose a move that was made.")
        if not _reverse_all(store, [decision]):
            raise Problem(f"That message has since left {decision.target}: move it in your mail program.")
    return decision


def undo_run(store: Store, run: int) -> int:
    """Reverse the moves of a run whose messages are still where it put them, and count them."""
    with store.db.transaction():
        return _reverse_all(store, Decisions(store.db).log(-1, moves_only=True, run=run))


def _reverse_all(store: Store, earlier: list[Decision]) -> int:
    run = Decisions(store.db).new_run()
    return sum(_reverse(store, decision, run) for decision in earlier if decision.undoable)


def _reverse(store: Store, decision: Decision, run: int) -> bool:
    decisions = Decisions(store.db)
    if decision.state.pending:
        decisions.drop([decision.id], "You undid it.")
        return True
    if decision.event is not None:
        store.examples.undo(decision.event)
    if decision.moves:
        if decision.front_end is FrontEnd.IMAP and decision.state is State.DONE:
            place = Places(store.db).get([decision.place]).get(decision.place or 0)
            if not place or place.gone or place.folder != decision.target:
                return False
        decisions.add_all([_opposite(decision, run)])
    if decision.state is State.DONE:
        decisions.set_state([decision.id], State.UNDONE)
    return True


def _opposite(move: Decision, run: int) -> Decision:
    return Decision(
        run=run,
        account=move.account,
        front_end=move.front_end,
        identity=move.identity,
        sender=move.sender,
        subject=move.subject,
        score=move.score,
        action=Action.RESTORE,
        cause=Cause.PERSON,
        state=State.WANTED,
        reason="You undid its move.",
        source=move.target,
        target=move.source,
        place=move.place,
    )
