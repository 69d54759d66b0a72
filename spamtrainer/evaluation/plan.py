"""What an evaluation tests and learns, and in which order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Flag, StrEnum, auto
from random import Random

from spamtrainer.errors import Problem
from spamtrainer.mail.message import Message
from spamtrainer.progress import Progress
from spamtrainer.verdict import Label

Examples = Sequence[tuple[Message, Label]]
"""In order of arrival. May be lazy: no message is held for long."""

WARM_UP = 1000


class Training(StrEnum):
    EVERYTHING = "everything"
    MISTAKES = "mistakes"
    """Only mistakes and unsures, as most people do."""


@dataclass(frozen=True)
class Plan:
    """Bublitz's sequential test or, with `folds`, random cross-validation."""

    initial: int = 0
    """T: how many messages are learnt before the first test."""
    step: int = 1
    """t: how many are tested before they are learnt."""
    limit: int | None = None
    """N: how many are tested in all."""
    folds: int | None = None
    balance: bool = False
    """Thin the commoner class at random, then take ham and spam in turn."""
    training: Training = Training.EVERYTHING
    seed: int = 0
    warm_up: int | None = None
    """How many of the first tests the cost leaves out. See `left_out` for the default."""

    def __post_init__(self) -> None:
        for name, least in (
            ("initial", 0),
            ("step", 1),
            ("limit", 1),
            ("folds", 2),
            ("seed", 0),
            ("warm_up", 0),
        ):
            if (value := getattr(self, name)) is not None and value < least:
                raise Problem(f"{name.replace('_', '-')} cannot be {value}: give a number from {least} up.")
        if self.folds and (self.initial or self.step > 1):
            raise Problem("Cross-validation has no initial training or step: leave out those, or the folds.")

    def left_out(self, tested: int) -> int:
        """By default the tests among the first 1,000 messages, but no more than half of all tests."""
        if self.warm_up is None:
            return min(max(WARM_UP - self.initial, 0), tested // 2)
        if self.warm_up >= tested:
            raise Problem(
                f"A warm-up of {self.warm_up:,} leaves nothing to count: give one below {tested:,}."
            )
        return self.warm_up


class Action(Flag):
    TEST = auto()
    TRAIN = auto()
    """Learn it, if the plan's kind of training calls for that."""
    PRIME = auto()
    """Learn it in any case."""


Step = tuple[int, Action]
"""A position in the examples, and what to do with that message."""


class Schedule:
    """A plan laid over some examples. It is the same for every method."""

    def __init__(self, plan: Plan, examples: Examples, progress: Progress) -> None:
        self.plan = plan
        labels, self._identities = [], []
        if plan.balance or plan.folds:
            for position in range(len(examples)):
                if position % 100 == 0:
                    progress("Reading", position, len(examples))
                message, label = examples[position]
                labels.append(label)
                self._identities.append(message.identity)
        order = _balanced(labels, Random(plan.seed)) if plan.balance else range(len(examples))
        if not order:
            raise Problem("There is no mail to test: give both good mail and spam.")
        if plan.initial >= len(order):
            raise Problem(
                f"Training on the first {plan.initial:,} of {len(order):,} messages leaves nothing to test: "
                f"give an initial number below {len(order):,}."
            )
        self.order = order[: plan.initial + plan.limit] if plan.limit else order
        """The positions of the messages that take part."""
        self.tested = self.order[plan.initial :]
        self.warm_up = plan.left_out(len(self.tested))

    def __len__(self) -> int:
        """How many steps all rounds have."""
        if self.plan.folds:
            return self.plan.folds * len(self.order)
        return len(self.order) + (len(self.tested) if self.plan.step > 1 else 0)

    def rounds(self) -> Iterator[Iterator[Step]]:
        """Each round starts with a filter that knows nothing."""
        return self._folds(self.plan.folds) if self.plan.folds else iter([self._sequence()])

    def _sequence(self) -> Iterator[Step]:
        yield from ((position, Action.PRIME) for position in self.order[: self.plan.initial])
        step = self.plan.step
        actions = (Action.TEST | Action.TRAIN,) if step == 1 else (Action.TEST, Action.TRAIN)
        for start in range(0, len(self.tested), step):
            for action in actions:
                yield from ((position, action) for position in self.tested[start : start + step])

    def _folds(self, count: int) -> Iterator[Iterator[Step]]:
        shuffled = Random(self.plan.seed).sample(self.order, len(self.order))
        # Dealt by identity, so that no message is tested on a filter that learnt its repeat.
        distinct = dict.fromkeys(self._identities[position] for position in shuffled)
        if count > len(distinct):
            raise Problem(
                f"There are too few different messages for {count:,} folds: give fewer folds, or more mail."
            )
        fold_of = {identity: index % count for index, identity in enumerate(distinct)}
        for fold in range(count):
            held = {position for position in shuffled if fold_of[self._identities[position]] == fold}
            training = [(position, Action.TRAIN) for position in shuffled if position not in held]
            yield iter(training + [(position, Action.TEST) for position in sorted(held)])


def _balanced(labels: list[Label], random: Random) -> Sequence[int]:
    classes = [[position for position, label in enumerate(labels) if label is kind] for kind in Label]
    size = min(map(len, classes))
    ham, spam = (sorted(random.sample(positions, size)) for positions in classes)
    return [position for pair in zip(ham, spam, strict=True) for position in pair]
