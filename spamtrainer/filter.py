"""Learn, forget, judge and explain: the one object that every front end calls."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from spamtrainer.errors import Problem
from spamtrainer.mail.message import Message
from spamtrainer.mail.readers import Reader
from spamtrainer.mail.senders import SenderRules
from spamtrainer.methods.registry import Recipe
from spamtrainer.parallel import batches, parcels, spread
from spamtrainer.progress import Progress, silent
from spamtrainer.store.examples import Change, Example, Lesson, Mark, Source
from spamtrainer.store.messages import Packed, pack, unpack
from spamtrainer.store.store import Store
from spamtrainer.verdict import Judgement, Label

if TYPE_CHECKING:  # these load numpy, which a pass with no new mail does without
    from spamtrainer.methods.base import Evidence, Word
    from spamtrainer.methods.learner import HeldOut, Learner
    from spamtrainer.store.model import Model

_COMMIT_EVERY = 1000


class Explanation(NamedTuple):
    judgement: Judgement
    evidence: Evidence


class Filter:
    """For one thread at a time. Any number can share a home: each catches up before it judges.

    Changing the examples only commits the change. `learner` then brings the model up to date.
    """

    def __init__(self, home: Path, method: str | None = None) -> None:
        """`method` stands in for the user's own, for this object alone."""
        self.store = Store(home)
        self._method = method
        self._wanted: object = None
        self._model: Model

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Teaching

    def mark(self, message: Message, label: Label, source: Source = Source.CLICK, account: str = "") -> Mark:
        """A person's label for one message, durably saved on return."""
        return self.store.examples.give(pack([message])[0], label, source, account)

    def train(
        self,
        mail: Iterable[tuple[bytes, Label]],
        source: Source = Source.FILES,
        account: str = "",
        progress: Progress = silent,
    ) -> Counter[Change]:
        """Take raw messages as examples in bulk. What was saved stays if this is cut short."""
        changes: Counter[Change] = Counter()
        jobs = parcels(mail, lambda example: len(example[0]))
        examples = (example for batch in spread(_pack, jobs) for example in batch)
        for batch in batches(examples, _COMMIT_EVERY):
            changes.update(mark.change for mark in self.store.examples.give_all(batch, source, account))
            progress("Reading", changes.total(), None)
        return changes

    def train_from(
        self,
        ham: Sequence[str | Path],
        spam: Sequence[str | Path],
        notice: Callable[[str], None],
        progress: Progress = silent,
    ) -> Counter[Change]:
        """Take examples from files and folders; one message alone is a mark. `notice` hears of what is left out."""
        if both := set(ham) & set(spam):
            raise Problem(f"{both.pop()} is given as both ham and spam: name it once.")
        # Ham comes last, so that a message found on both sides gets the safer label.
        sides = (Label.SPAM, Reader(notice).read(spam)), (Label.HAM, Reader(notice, skip_junk=True).read(ham))
        mail = ((found.raw, label) for label, side in sides for found in side)
        first = list(islice(mail, 2))
        if len(first) == 1:
            [(raw, label)] = first
            return Counter([self.mark(Message(raw), label, Source.COMMAND).change])
        return self.train(chain(first, mail), progress=progress)

    def undo(self, mark: Mark) -> None:
        if mark.event is not None:
            self.store.examples.undo(mark.event)

    def forget(self, identities: Iterable[bytes]) -> int:
        return self.store.examples.forget(identities)

    # The model

    @property
    def recipe(self) -> Recipe:
        return self._current_model().recipe

    def behind(self) -> bool:
        """Whether the model needs a long replay, which a window would rather leave to another process."""
        return self._current_model().behind()

    def learner(self, progress: Progress = silent) -> Learner:
        """The model with every example learnt, and the user's cutoffs."""
        learner = self._current_model().catch_up(progress)
        learner.chosen = self.store.settings.cutoffs(learner.recipe.name)
        return learner

    def _current_model(self) -> Model:
        from spamtrainer.store.model import Model

        settings = self.store.settings
        own = settings.method
        name = self._method or own
        if (wanted := (name, own, settings.options(name))) != self._wanted:
            self._model = Model(self.store, settings.recipe(name), keep=name == own)
            self._wanted = wanted
        return self._model

    # Judging

    def judge(self, messages: Sequence[Message]) -> list[Judgement]:
        learner, rules = self.learner(), self.store.senders.rules()
        return [judgement for batch in batches(messages) for judgement in _judge(learner, rules, batch)]

    def judge_all(self, mail: Iterable[tuple[str, bytes]]) -> Iterator[list[tuple[str, Judgement]]]:
        """Judge any number of named raw messages on every core, and give the results in batches, in order."""
        work = partial(_judge_raw, self.learner(), self.store.senders.rules())
        return spread(work, parcels(mail, lambda named: len(named[1])), most=16)

    def explain(self, message: Message) -> Explanation:
        return Explanation(self.judge([message])[0], self.learner().explain(message))

    def word(self, word: str) -> Word:
        return self.learner().method.word(word)

    # How well it does

    def held_out(self, progress: Progress = silent) -> tuple[HeldOut, list[Lesson]]:
        """The scores that examples had before they were learnt, and the lesson that each score belongs to."""
        learner, lessons = self._in_step(progress)
        held_out = learner.held_out()
        return held_out, [lessons[position] for position in held_out.positions]

    def doubtful(self, limit: int = 50, progress: Progress = silent) -> list[tuple[Example, float]]:
        """Examples that nobody has looked at and whose score contradicts them, the worst first."""
        learner, lessons = self._in_step(progress)
        held_out, low = learner.held_out().scores.tolist(), learner.cutoffs.ham
        # The first examples have no useful held-out score. Today's serves, though it leans towards their label.
        first = self.store.messages.copies(
            lesson.message for lesson in lessons[: len(lessons) - len(held_out)]
        )
        today = learner.judge(learner.method.features(unpack(first.values())))
        scores = {row: judgement.score for row, judgement in zip(first, today, strict=True)}
        scores |= {
            lesson.message: score for lesson, score in zip(lessons[::-1], held_out[::-1], strict=False)
        }
        suspects = [
            (example, score)
            for lesson in lessons
            if (score := scores.get(lesson.message)) is not None
            and (score < low if lesson.label is Label.SPAM else score > max(low, 0.5))
            for example in self.store.examples.of_lessons([lesson])
            if not example.confirmed
        ]
        return sorted(suspects, key=lambda suspect: -abs(suspect[1] - 0.5))[:limit]

    def _in_step(self, progress: Progress) -> tuple[Learner, list[Lesson]]:
        """The model, and exactly the lessons that it has learnt."""
        examples = self.store.examples
        while True:
            with self.store.db.transaction(write=False):
                generation, lessons = examples.generation(), examples.lessons()
            learner = self.learner(progress)
            if examples.generation() == generation and sum(learner.counts) == len(lessons):
                return learner, lessons


def _pack(batch: list[tuple[bytes, Label]]) -> list[tuple[Packed, Label]]:
    return list(zip(pack(Message(raw) for raw, _ in batch), (label for _, label in batch), strict=True))


def _judge(learner: Learner, rules: SenderRules, messages: Sequence[Message]) -> list[Judgement]:
    return list(map(rules.apply, messages, learner.judge(learner.method.features(messages))))


def _judge_raw(
    learner: Learner, rules: SenderRules, batch: list[tuple[str, bytes]]
) -> list[tuple[str, Judgement]]:
    judgements = _judge(learner, rules, [Message(raw) for _, raw in batch])
    return [(name, judgement) for (name, _), judgement in zip(batch, judgements, strict=True)]
