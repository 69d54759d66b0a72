"""Which of the two write-ups' claims hold on the corpora. `tests.benchmarks.methods` runs this."""

from dataclasses import replace

import numpy as np

from spamtrainer.evaluation.experiments import FOUR_CHANGES, THETA, TOTALS, TRIALS
from spamtrainer.evaluation.plan import Plan, Schedule
from spamtrainer.evaluation.replay import Prepared, replay
from spamtrainer.methods.registry import Recipe
from spamtrainer.progress import silent
from spamtrainer.verdict import Cutoffs, Label

BUBLITZ, ROBINSON, GRAHAM = map(Recipe.of, ("bublitz", "robinson", "graham"))
HIS_CUTOFF = Cutoffs(0.41, 0.41)  # the middle of his dead band


class Bench:
    """Runs recipes on every corpus, tokenizing a corpus once for each tokenizer."""

    def __init__(self, corpora, plan):
        self.corpora = {name: list(corpus) for name, corpus in corpora.items()}
        self.plan = plan
        self._features, self._reports = {}, {}

    def run(self, recipe, **changes):
        plan = replace(self.plan, **changes)
        if (recipe, plan) not in self._reports:
            self._reports[recipe, plan] = [self._replay(name, recipe, plan) for name in self.corpora]
        return self._reports[recipe, plan]

    def _replay(self, name, recipe, plan):
        examples, method = self.corpora[name], recipe.build()
        key = name, type(method).tokens, method.settings.get("case_sensitive")
        if key not in self._features:
            self._features[key] = method.features([message for message, _ in examples])

        def source(steps):
            for position, action in steps:
                message, label = examples[position]
                yield Prepared(position, action, label, message.identity, self._features[key][position])

        return replay(recipe, Schedule(plan, examples, silent), source)


def table(heading, rows):
    """In Markdown."""
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in (heading, ["---"] * len(heading), *rows))


def errors(reports):
    return sum(report.ranking.errors for report in reports)


def error_percent(reports):
    return 100 * errors(reports) / sum(len(report.scores) for report in reports)


def rocas(reports):
    return [f"{report.ranking.roca:.3f}" for report in reports]


def judged(*conditions):
    share = np.mean(conditions)
    return "holds" if share >= 0.75 else "fails" if share <= 0.25 else "mixed"


def beats(ours, theirs):
    """Both measures must agree: 1-ROCA on three corpora in four, and the errors of all together."""
    wins = sum(one.ranking.roca < other.ranking.roca for one, other in zip(ours, theirs, strict=True))
    return judged(wins >= 3, error_percent(ours) < error_percent(theirs))


def comparison(bench, experiment):
    baseline, *_ = runs = [bench.run(recipe, balance=experiment.balance) for recipe in experiment.recipes]
    rows = [
        [
            f"`{run[0].recipe.label}`",
            *rocas(run),
            errors(run),
            "" if run is baseline else beats(run, baseline),
        ]
        for run in runs
    ]
    return table(["M", *bench.corpora, "Errors", "Beats the first row"], rows)


def near_equality(bench):
    tokens, messages = (bench.run(recipe) for recipe in TOTALS.recipes[1:])
    ratios = [[ratio.tokens for ratio in report.ratios[len(report.ratios) // 4 :]] for report in tokens]
    rows = [
        ["S/H in tokens", *(f"{min(run):.2f} to {max(run):.2f}" for run in ratios)],
        ["Errors, token totals with the bias", *(report.ranking.errors for report in tokens)],
        ["Errors, message totals without it", *(report.ranking.errors for report in messages)],
    ]
    close = [
        abs(errors([one]) - errors([other])) <= errors([other]) / 4
        for one, other in zip(messages, tokens, strict=True)
    ]
    rows.append(["Within a quarter", *("yes" if near else "no" for near in close)])
    return table([f"Claim: {judged(*close)}", *bench.corpora], rows)


def tails(bench):
    def shape(report):
        scores = report.distribution
        return [[scores.spread(label).mean for label in Label], [scores.ham[-1], scores.spam[0]]]

    baseline, *variants = (
        np.array([shape(report) for report in bench.run(recipe)]) for recipe in TRIALS.recipes
    )
    shifts = [np.abs(variant - baseline).mean(axis=(0, 2)) for variant in variants]
    rows = [
        [f"`{recipe.label}`", f"{mean:.3f}", f"{tail:.3f}", judged(tail > mean)]
        for recipe, (mean, tail) in zip(TRIALS.recipes[1:], shifts, strict=True)
    ]
    return table(["M", "Shift of the means", "Shift of the tails' ends", "Claim"], rows)


def sensitivity(bench):
    def good_cutoffs(report):
        wrong = np.array(
            [row.false_positives + row.false_negatives for _, row in report.distribution.table()]
        )
        return int((wrong <= wrong.min() + 0.0025 * len(report.scores)).sum())

    widths = {
        recipe: [good_cutoffs(report) for report in bench.run(recipe)]
        for recipe in (ROBINSON, BUBLITZ, GRAHAM)
    }
    rows = [
        [
            f"`{recipe.label}`",
            *width,
            "" if recipe is ROBINSON else judged(*np.greater(width, widths[ROBINSON])),
        ]
        for recipe, width in widths.items()
    ]
    return table(["M", *bench.corpora, "Claim"], rows)


def worst_case(bench):
    rows = []
    for recipe in (BUBLITZ, ROBINSON):
        sequential, random = bench.run(recipe), bench.run(recipe, initial=0, step=1, folds=3)
        rows += [
            [f"`{recipe.label}`", "sequential", *rocas(sequential), f"{error_percent(sequential):.2f}", ""],
            ["", "3 folds", *rocas(random), f"{error_percent(random):.2f}", beats(random, sequential)],
        ]
    return table(["M", "Test", *bench.corpora, "Errors %", "Claim"], rows)


def convergence(bench):
    rows, settled = [], bench.plan.initial
    for initial in (200, 2):
        stretches = [(initial, 200), (initial + 200, max(settled - 400, 200)), (settled, None)]
        rates = []
        for start, limit in stretches:
            outcomes = [
                run.distribution.outcome(HIS_CUTOFF) for run in bench.run(BUBLITZ, initial=start, limit=limit)
            ]
            wrong = [(outcome.false_positives, outcome.false_negatives) for outcome in outcomes]
            tested = sum(outcome.ham + outcome.spam for outcome in outcomes)
            rates.append(100 * np.sum(wrong) / tested)
            options = f"`--initial {start}" + (f" --limit {limit}`" if limit else "`")
            rows.append([options, *(f"{fp} / {fn}" for fp, fn in wrong), f"{rates[-1]:.1f}", ""])
        rows[-1][-1] = judged(rates[0] > rates[1] > rates[2], rates[1] <= 2 * rates[2])
    return table(["Options", *bench.corpora, "Errors %", "Claim"], rows)


def report(corpora, quick):
    bench = Bench(corpora, Plan(initial=220 if quick else 1000, step=200, balance=True))
    experiments = {"four_changes": FOUR_CHANGES, "totals": TOTALS, "trials": TRIALS, "theta": THETA}
    for name, experiment in experiments.items():
        yield name, comparison(bench, experiment)
    for claim in (near_equality, tails, sensitivity, worst_case, convergence):
        yield claim.__name__, claim(bench)
