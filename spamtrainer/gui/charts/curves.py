"""Charts with a line for each method: ROC, learning, and the ratio of spam to ham."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import QRectF

from spamtrainer.evaluation.report import Report
from spamtrainer.gui.charts.axes import Axis, linear_axis, log_axis
from spamtrainer.gui.charts.canvas import Canvas, Frame, Key
from spamtrainer.gui.charts.names import names


class Curve(NamedTuple):
    name: str
    x: Sequence[float]
    y: Sequence[float]


@dataclass(frozen=True)
class LineChart:
    title: str
    x: Axis
    y: Axis
    curves: Sequence[Curve]
    empty: str
    """What to say when no curve has a point."""
    legend: bool = True
    stressed: int | None = None
    """The curve that stands out from the others."""

    @property
    def description(self) -> str:
        names = ", ".join(curve.name for curve in self.curves if curve.x)
        return (
            f"{self.title}. {self.y.title} against {self.x.title.lower()}, for {names}."
            if names
            else self.empty
        )

    def paint(self, canvas: Canvas, area: QRectF) -> None:
        area = canvas.title(area, self.title)
        if not any(curve.x for curve in self.curves):
            canvas.text(area, self.empty)
            return
        if self.legend:
            keys = [Key(curve.name, canvas.ink.line(index)) for index, curve in enumerate(self.curves)]
            area = canvas.legend(area, keys)
        frame = Frame(canvas.metrics, area, self.x, self.y)
        frame.paint(canvas)
        for index in sorted(range(len(self.curves)), key=lambda index: (index == self.stressed, -index)):
            pen = canvas.ink.line(index)
            points = frame.points(self.curves[index].x, self.curves[index].y)
            if index == self.stressed or len(points) == 1:
                pen.setWidthF(3.2)
            canvas.painter.setPen(pen)
            if len(points) == 1:
                canvas.painter.drawEllipse(points[0], 1.5, 1.5)
            else:
                canvas.painter.drawPolyline(points)


_ONE_KIND = "This needs both good mail and spam."


def report_names(reports: Sequence[Report]) -> list[str]:
    return names([(report.recipe, report.plan) for report in reports])


def roc_chart(reports: Sequence[Report]) -> LineChart:
    """Both rates on log axes, because good filters differ only in the corner of a plain ROC curve."""
    curves = [
        Curve(name, *(rate.tolist() for rate in report.roc())) if report.ranking else Curve(name, [], [])
        for name, report in zip(report_names(reports), reports, strict=True)
    ]
    ham = max(len(report.distribution.ham) for report in reports)
    spam = max(len(report.distribution.spam) for report in reports)
    return LineChart(
        "ROC: nearer the lower left is better",
        log_axis("Good mail sent to Junk", 100 / max(ham, 1), 100, "%"),
        log_axis("Spam missed", 100 / max(spam, 1), 100, "%"),
        curves,
        _ONE_KIND,
    )


def learning_chart(reports: Sequence[Report]) -> LineChart:
    curves = []
    for name, report in zip(report_names(reports), reports, strict=True):
        stages = [stage for stage in report.learning_curve(40) if not math.isnan(stage.roca)]
        curves.append(Curve(name, [stage.tested for stage in stages], [stage.roca for stage in stages]))
    errors = [error for curve in curves for error in curve.y if error] or [1.0]
    return LineChart(
        "Running total: lower is better" if reports[0].plan.folds else "Learning: lower is better",
        linear_axis("Messages tested", max(len(report.spam) for report in reports), whole=True),
        log_axis("1-ROCA so far", min(errors), max(errors), "%"),
        curves,
        _ONE_KIND,
    )


def ratio_chart(report: Report) -> LineChart:
    """Bublitz's S/H, by messages and by tokens."""
    learnt = [ratio.learnt for ratio in report.ratios]
    curves = [Curve("By messages", learnt, [ratio.messages for ratio in report.ratios])]
    if tokens := [ratio.tokens for ratio in report.ratios if ratio.tokens is not None]:
        curves.append(Curve("By tokens", learnt, tokens))
    return LineChart(
        "How much spam had been learnt for each unit of ham",
        linear_axis("Messages learnt", max(learnt, default=1), whole=True),
        linear_axis("S/H", max((ratio for curve in curves for ratio in curve.y), default=1)),
        curves,
        "This needs a sequential test with some good mail in it.",
    )
