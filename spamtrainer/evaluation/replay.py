"""Running methods through a plan. Everything happens in memory, on filters made for the purpose."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from spamtrainer.evaluation.plan import Action, Examples, Plan, Schedule, Step, Training
from spamtrainer.evaluation.report import Ratio, Report
from spamtrainer.mail.message import Message
from spamtrainer.methods.counting import Counting
from spamtrainer.methods.learner import Learner
from spamtrainer.methods.registry import Recipe
from spamtrainer.parallel import parcels, spread
from spamtrainer.progress import Progress, silent
from spamtrainer.verdict import Judgement, Label

RATIO_POINTS = 20


class Prepared(NamedTuple):
    """A step, with what a filter needs of its message."""

    position: int
    action: Action
    label: Label
    identity: bytes
    features: Any


def evaluate(
    examples: Examples, recipes: Sequence[Recipe], plan: Plan | None = None, progress: Progress = silent
) -> list[Report]:
    """A report for each recipe, all from the same messages in the same order."""
    schedule = Schedule(plan or Plan(), examples, progress)
    return [replay(recipe, schedule, partial(prepare, examples, recipe), progress) for recipe in recipes]


def prepare(examples: Examples, recipe: Recipe, steps: Iterable[Step]) -> Iterator[Prepared]:
    jobs = parcels(((step, *examples[step[0]]) for step in steps), lambda job: len(job[1].raw))
    for batch in spread(partial(_prepare_batch, recipe), jobs):
        yield from batch


def _prepare_batch(recipe: Recipe, batch: list[tuple[Step, Message, Label]]) -> list[Prepared]:
    found = recipe.features([message for _, message, _ in batch])
    return [
        Prepared(*step, label, message.identity, item)
        for (step, message, label), item in zip(batch, found, strict=True)
    ]


def replay(
    recipe: Recipe,
    schedule: Schedule,
    source: Callable[[Iterable[Step]], Iterable[Prepared]],
    progress: Progress = silent,
) -> Report:
    started = time.perf_counter()
    plan = schedule.plan
    tests: dict[int, tuple[Label, Judgement]] = {}
    ratios: list[Ratio] = []
    done, total = 0, len(schedule)
    for steps in schedule.rounds():
        trial = _Trial(recipe, plan.training)
        for item in source(steps):
            if done % 100 == 0:
                progress(f"Testing {recipe.name}", done, total)
            trial.take(item)
            done += 1
            due = done * RATIO_POINTS // total > (done - 1) * RATIO_POINTS // total
            if due and not plan.folds and (ratio := trial.ratio()) and ratio not in ratios[-1:]:
                ratios.append(ratio)
        tests |= trial.tests
    labels, judgements = zip(*(tests[position] for position in schedule.tested), strict=True)
    report = Report(
        recipe=recipe,
        plan=plan,
        spam=np.array([label is Label.SPAM for label in labels]),
        scores=np.array([judgement.score for judgement in judgements]),
        strengths=np.array([judgement.strength for judgement in judgements]),
        verdicts=np.array([judgement.verdict.value for judgement in judgements]),
        warm_up=schedule.warm_up,
        cutoffs=trial.learner.cutoffs,
        learnt=trial.learner.counts,
        vocabulary=trial.learner.method.vocabulary(),
        ratios=ratios,
        seconds=time.perf_counter() - started,
    )
    _ = report.ranking  # the bootstrap is slow, so it is cached before a window gets the report
    progress(f"Testing {recipe.name}", total, total)
    return report


class _Trial:
    """One filter, from empty to the end of a round."""

    def __init__(self, recipe: Recipe, training: Training) -> None:
        self.learner = Learner(recipe)
        self.tests: dict[int, tuple[Label, Judgement]] = {}
        self._training = training
        self._learnt: set[bytes] = set()

    def take(self, item: Prepared) -> None:
        learn = item.action is not Action.TEST and item.identity not in self._learnt
        judgement = None
        if learn and Action.TRAIN in item.action and self._training is Training.MISTAKES:
            judgement = self.tests[item.position][1] if item.position in self.tests else self._judge(item)
            learn = judgement.verdict.value != item.label.value
        if learn:
            judgement = self.learner.teach(item.features, item.label)
            self._learnt.add(item.identity)
        if Action.TEST in item.action:
            self.tests[item.position] = item.label, judgement or self._judge(item)

    def ratio(self) -> Ratio | None:
        (ham, spam), method = self.learner.counts, self.learner.method
        if not ham:
            return None
        tokens = method.totals[1] / max(method.totals[0], 1) if isinstance(method, Counting) else None
        return Ratio(ham + spam, spam / ham, tokens)

    def _judge(self, item: Prepared) -> Judgement:
        return self.learner.judge([item.features])[0]
