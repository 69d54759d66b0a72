"""What to do with a judged message. Pure, and the same for every front end."""

from typing import NamedTuple

from spamtrainer.store.decisions import Action, History, in_words
from spamtrainer.store.places import Origin
from spamtrainer.verdict import Judgement, Label, Verdict

MIN_HISTORY = 50
MANY = 20
SEVERAL = 3


class Facts(NamedTuple):
    judgement: Judgement
    origin: Origin = Origin.DELIVERED
    label: Label | None = None
    """The message's own label, if it is an example."""
    touched: bool = False
    """Whether it is read, answered or flagged."""


class Step(NamedTuple):
    action: Action
    verdict: Verdict
    reason: str


TOUCHED = "It stays, since it has been read, answered or flagged."

_SCORED = {
    Verdict.HAM: "Its score is low enough for good mail.",
    Verdict.UNSURE: "Its score lies between the cutoffs.",
    Verdict.SPAM: "Its score reaches the spam cutoff.",
}
_NOT_NEW = {
    Origin.OLD: "It stays, since it was there before the account was added.",
    Origin.MOVED: "It stays, since it seems to have come from another folder.",
}


def assess(facts: Facts) -> tuple[Verdict, str]:
    """The verdict and its reason. A message's own label outranks rules and scores."""
    if facts.label:
        return Verdict(facts.label), f"It was learnt as {in_words(facts.label)}."
    return facts.judgement.verdict, facts.judgement.rule or _SCORED[facts.judgement.verdict]


def plan(facts: Facts, *, asked: bool = False, unsure_folder: bool = False) -> Step:
    """The step for a message in a watched folder."""
    verdict, reason = assess(facts)
    if verdict is Verdict.HAM or (verdict is Verdict.UNSURE and not unsure_folder):
        return Step(Action.KEEP, verdict, reason)
    if facts.origin is Origin.RETURNED:
        return Step(Action.KEEP, verdict, f"{reason} It stays, since it was moved back.")
    if not asked and (excuse := _NOT_NEW.get(facts.origin, TOUCHED if facts.touched else "")):
        return Step(Action.KEEP, verdict, f"{reason} {excuse}")
    return Step(Action.JUNK if verdict is Verdict.SPAM else Action.SET_ASIDE, verdict, reason)


def screen(facts: Facts, *, rescue: bool = False) -> Step:
    """The step for a message that somebody else put in Junk."""
    verdict, reason = assess(facts)
    if rescue and verdict is Verdict.HAM and facts.origin is Origin.DELIVERED and not facts.touched:
        return Step(Action.RESCUE, verdict, f"It was delivered to Junk. {reason}")
    return Step(Action.SCREEN, verdict, f"It was found in Junk. {reason}")


def surge(history: History, judged: int, moved: int) -> bool:
    """Whether a run would move so much more than usual that the user must be asked."""
    if history.judged < MIN_HISTORY or moved < MANY:
        return False
    return moved / judged >= SEVERAL * (history.moved + 1) / history.judged
