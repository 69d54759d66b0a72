"""Reports for people, as lines of plain text."""

from collections.abc import Iterator, Sequence

from spamtrainer.evaluation.distribution import Distribution
from spamtrainer.evaluation.plan import Training
from spamtrainer.evaluation.report import Report
from spamtrainer.verdict import Label


def columns(rows: Sequence[Sequence[str]], left: int = 1) -> list[str]:
    """Rows with their cells lined up: the first `left` on the left, and the others on the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell.ljust(width) if index < left else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]


def comparison(reports: Sequence[Report]) -> Iterator[str]:
    """What was tested, and a row for each method."""
    first = reports[0]
    yield procedure(first)
    yield ""
    heading = ["method", "1-ROCA %", "95% interval", "missed %", "errors", "fp", "fn", "unsure", "cost"]
    yield from columns([[*heading, "seconds", "vocabulary"], *map(_row, reports)])
    yield ""
    if first.ranking:
        yield "Lower is better. Missed: spam, at 0.1% false positives. Errors: at the best single cutoff."
    else:
        yield "The tested messages are all of one kind, so their ranking cannot be measured."
    warm_up = f", leaving out the first {first.warm_up:,} tests" if first.warm_up else ""
    yield f"Cost: 10 fp + fn + 0.2 unsure, at each method's own cutoffs{warm_up}."


def details(report: Report) -> Iterator[str]:
    """All that Bublitz reported: the cutoff table, the shape of each class, and S/H over time."""
    scores = report.distribution
    yield f"{report.recipe.label}: cutoffs {report.cutoffs.ham:g} and {report.cutoffs.spam:g}"
    for block in (_cutoff_table(scores), _spreads(scores), _ratios(report)):
        if block:
            yield ""
            yield from block
    yield ""


def procedure(report: Report) -> str:
    plan, scores = report.plan, report.distribution
    if plan.folds:
        test = f"Random {plan.folds}-fold cross-validation"
    else:
        test = f"Sequential test (T = {plan.initial:,}, t = {plan.step:,})"
    mix = ", balanced" if plan.balance else ""
    training = "mistakes and unsures" if plan.training is Training.MISTAKES else "everything"
    return f"{test} of {len(scores.ham):,} ham and {len(scores.spam):,} spam{mix}, training on {training}."


def _row(report: Report) -> list[str]:
    ranked, outcome = ["-"] * 4, report.outcome
    if ranking := report.ranking:
        interval = f"{ranking.roca_low:.4f}-{ranking.roca_high:.4f}"
        ranked = [f"{ranking.roca:.4f}", interval, f"{ranking.missed:.2f}", str(ranking.errors)]
    return [
        report.recipe.label,
        *ranked,
        *map(str, (outcome.false_positives, outcome.false_negatives, outcome.unsure)),
        f"{outcome.cost:.1f}",
        f"{report.seconds:.1f}",
        f"{report.vocabulary:,}",
    ]


def _cutoff_table(scores: Distribution) -> list[str]:
    rows = [["cutoff", "fn", "fn %", "fp", "fp %"]]
    notes = [""]
    boundary = scores.boundary()
    for cutoff, outcome in scores.table():
        fn, fp = outcome.false_negatives, outcome.false_positives
        fn_percent, fp_percent = outcome.false_negative_percent, outcome.false_positive_percent
        rows.append([f"{cutoff:.2f}", str(fn), f"{fn_percent:.2f}", str(fp), f"{fp_percent:.2f}"])
        notes.append("  overlap" if fn and fp else "  dead band" if boundary and not (fn or fp) else "")
    lines = [line + note for line, note in zip(columns(rows), notes, strict=True)]
    if boundary:
        span = f"from {boundary.low:.4g} to {boundary.high:.4g}"
        overlap = f"No dead band: {boundary.ham:,} ham and {boundary.spam:,} spam overlap {span}."
        lines += ["", f"Dead band: no mistakes with a cutoff {span}." if boundary.dead_band else overlap]
    return lines


def _spreads(scores: Distribution) -> list[str]:
    rows = [["", "mean", "std dev", "3 sigma", "beyond it"]]
    for label in Label:
        if spread := scores.spread(label):
            figures = (f"{figure:.3f}" for figure in (spread.mean, spread.deviation, spread.limit))
            rows.append([label, *figures, str(spread.beyond)])
    return columns(rows)


def _ratios(report: Report) -> list[str]:
    rows = [
        [f"{learnt:,}", f"{messages:.3f}", "-" if tokens is None else f"{tokens:.3f}"]
        for learnt, messages, tokens in report.ratios
    ]
    return columns([["learnt", "S/H messages", "S/H tokens"], *rows], left=0) if rows else []
