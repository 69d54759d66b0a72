"""Reports for other programs: JSON, and a score a line."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from spamtrainer.evaluation.distribution import Outcome
from spamtrainer.evaluation.report import Report
from spamtrainer.verdict import Label


def as_json(reports: Sequence[Report]) -> str:
    document = {"plan": asdict(reports[0].plan), "methods": [_method(report) for report in reports]}
    return json.dumps(_plain(document), allow_nan=False)


def score_lines(report: Report) -> Iterator[str]:
    """For each tested message its label, its unrounded strength and its verdict."""
    for spam, strength, verdict in zip(report.spam, report.strengths.tolist(), report.verdicts, strict=True):
        yield f"{Label.SPAM if spam else Label.HAM}\t{strength!r}\t{verdict}\n"


def _method(report: Report) -> dict[str, object]:
    scores = report.distribution
    histogram = scores.histogram()
    return {
        "method": report.name,
        "options": dict(report.recipe.settings),
        "tested": {"ham": len(scores.ham), "spam": len(scores.spam)},
        "learnt": report.learnt,
        "vocabulary": report.vocabulary,
        "seconds": report.seconds,
        "ranking": report.ranking,
        "cutoffs": asdict(report.cutoffs),
        "warm_up": report.warm_up,
        "outcome": report.outcome,
        "spread": {label: scores.spread(label) for label in Label},
        "boundary": scores.boundary(),
        "cutoff_table": [
            {
                "cutoff": cutoff,
                "false_negatives": outcome.false_negatives,
                "false_negative_percent": outcome.false_negative_percent,
                "false_positives": outcome.false_positives,
                "false_positive_percent": outcome.false_positive_percent,
            }
            for cutoff, outcome in scores.table()
        ],
        "histogram": {name: values.tolist() for name, values in histogram._asdict().items()},
        "ratios": report.ratios,
        "learning_curve": report.learning_curve(),
    }


def _plain(value: Any) -> Any:
    """Named tuples as objects, and null for what could not be measured."""
    if isinstance(value, Outcome):
        return {**asdict(value), "unsure": value.unsure, "cost": value.cost}
    if isinstance(value, tuple):
        return _plain(value._asdict())  # type: ignore[attr-defined]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and math.isnan(value) else value
