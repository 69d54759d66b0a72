"""What can be compared, and the work of comparing. It runs in another process, so nothing here imports Qt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from spamtrainer.errors import Problem
from spamtrainer.evaluation.experiments import EXPERIMENTS
from spamtrainer.evaluation.plan import Examples, Plan, Training
from spamtrainer.evaluation.replay import evaluate
from spamtrainer.evaluation.report import Report
from spamtrainer.mail.corpus import read_corpus
from spamtrainer.methods.registry import Recipe
from spamtrainer.progress import Progress
from spamtrainer.store.store import Store

Run = tuple[Recipe, Plan]


@dataclass(frozen=True)
class Trial:
    recipe: Recipe
    changes: Mapping[str, Any] = field(default_factory=dict)
    """To the plan, for an experiment that is about the test itself."""

    def run(self, plan: Plan) -> Run:
        return self.recipe, replace(plan, **self.changes)


@dataclass(frozen=True)
class Setup:
    title: str
    note: str
    trials: Sequence[Trial]
    plan: Plan = field(default_factory=Plan)


def setups(recipes: Sequence[Recipe], in_use: Recipe) -> list[Setup]:
    """All methods with the user's options, then the experiments of the two write-ups."""
    bublitz = Recipe.of("bublitz")
    return [
        Setup("All methods", "", [Trial(recipe) for recipe in recipes]),
        Setup(
            "Bublitz's sequential test",
            "With T = 8,000 and t = 200 his version of Graham had a dead band, and SpamBayes (robinson) had none.",
            [Trial(Recipe.of(name)) for name in ("graham", "bublitz", "robinson")],
            Plan(initial=200, step=200, balance=True),
        ),
        *(
            Setup(
                title,
                f"From the write-up: {finding}",
                [Trial(recipe) for recipe in variants],
                Plan(balance=balance),
            )
            for title, finding, variants, balance in EXPERIMENTS
        ),
        Setup(
            "Starting from very little",
            "From 200 messages Bublitz had 16 more misses; from one of each kind, 89 false positives, all in the first 200.",
            [Trial(bublitz, {"initial": initial, "folds": None}) for initial in (2, 200)],
            Plan(step=200, balance=True, warm_up=0),
        ),
        Setup(
            "Sequential or random testing",
            "Bublitz always found the sequential test to be the worst case.",
            [Trial(in_use, {"folds": None}), Trial(in_use, {"folds": 10, "initial": 0, "step": 1})],
        ),
        Setup(
            "Learning only from mistakes",
            "Most people mark only what the filter got wrong or was unsure of.",
            [Trial(in_use, {"training": training}) for training in Training],
        ),
    ]


def compare(home: Path, corpus: Path | None, runs: Sequence[Run], progress: Progress) -> list[Report]:
    """On a corpus, or else on the user's examples in order of arrival."""
    if corpus:
        progress("Reading the corpus", 0, None)
        return _each(read_corpus(corpus), runs, progress)
    with Store(home) as store:
        if not all(store.examples.counts()):
            raise Problem(
                "Comparing needs examples of both kinds: mark some good mail and some spam, or choose a corpus."
            )
        return _each(store.examples.by_arrival(), runs, progress)


def _each(examples: Examples, runs: Sequence[Run], progress: Progress) -> list[Report]:
    reports: list[Report] = []

    def numbered(activity: str, done: int, total: int | None) -> None:
        progress(f"{activity} ({len(reports) + 1} of {len(runs)})", done, total)

    for recipe, plan in runs:
        reports += evaluate(examples, [recipe], plan, numbered)
    return reports


def draw(reports: Sequence[Report], path: Path, progress: Progress) -> None:
    from spamtrainer.gui.charts.export import save_plot

    save_plot(reports, path)
