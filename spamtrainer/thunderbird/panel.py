"""The verdict on an open message, in the words that the add-on shows."""

from dataclasses import dataclass

from spamtrainer.mail.message import Message
from spamtrainer.thunderbird.desk import Desk
from spamtrainer.verdict import Label, Verdict

CLUES = 12

_VERDICTS = {Verdict.HAM: "Good", Verdict.UNSURE: "Unsure", Verdict.SPAM: "Spam"}
_LABELS = {Label.HAM: "good", Label.SPAM: "spam"}


@dataclass(frozen=True)
class Panel:
    kind: str
    headline: str
    notes: list[str]
    clues: list[dict[str, object]]


def panel(desk: Desk, message: Message, *, evidence: bool) -> Panel:
    (judgement,) = desk.filter.judge([message])
    learner = desk.filter.learner()
    kind, words = judgement.verdict.value, _VERDICTS[judgement.verdict]
    cutoffs = learner.cutoffs
    notes = [judgement.rule or f"Good is below {cutoffs.ham:.3g}, and spam is {cutoffs.spam:.3g} or more."]
    if example := desk.store.examples.find([message.identity]).get(message.identity):
        kind, words = example.label.value, f"Learnt as {_LABELS[example.label]}"
        notes.append("The filter has learnt this very message, so its score flatters the filter.")
    clues: list[dict[str, object]] = [
        {
            "text": text[:200],
            "origin": origin[:60],
            "ham": int(ham),
            "spam": int(spam),
            "weight": float(weight),
        }
        for origin, text, ham, spam, weight in (learner.explain(message).clues[:CLUES] if evidence else [])
    ]
    return Panel(kind, f"{words} · {judgement.score:.3f}", notes, clues)
