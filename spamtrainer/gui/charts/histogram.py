"""Ham and spam scores as bars on a log count axis, with the zones that two cutoffs make."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPen

from spamtrainer.evaluation.distribution import Distribution, Floats, Histogram, Scale, Spread
from spamtrainer.evaluation.report import Report
from spamtrainer.gui.charts.axes import decimal, log_axis, score_axis
from spamtrainer.gui.charts.canvas import Align, Canvas, Frame, Key
from spamtrainer.verdict import Cutoffs, Label

BINS = 50


def fitting_scale(scores: Distribution) -> Scale:
    """Stretched if scores pile up at the ends, as those of most methods do."""
    between = scores.outcome(Cutoffs(0.005, 0.995)).unsure
    return Scale.LINEAR if between > 0.9 * len(scores) else Scale.TAILS


@dataclass(frozen=True)
class Bars:
    """All that does not change while a cutoff is dragged."""

    scores: Distribution
    scale: Scale

    @cached_property
    def counts(self) -> Histogram:
        return self.scores.histogram(BINS, self.scale)

    @cached_property
    def spreads(self) -> dict[Label, Spread]:
        return {label: spread for label in Label if (spread := self.scores.spread(label))}

    @cached_property
    def filled(self) -> list[int]:
        """The bars that hold any message."""
        return [int(bar) for bar in np.flatnonzero(self.counts.ham + self.counts.spam)]

    def of(self, scores: Floats) -> NDArray[np.intp]:
        """The bar that holds each score."""
        return np.searchsorted(self.counts.edges[1:-1], scores, "right")

    def describe(self, bar: int) -> str:
        edges, ham, spam = self.counts
        low, high = (decimal(rounded(edge)) for edge in edges[bar : bar + 2])
        return f"Scores from {low} to {high}: {ham[bar]:,} good, {spam[bar]:,} spam"


def rounded(score: float) -> float:
    """To two digits of its distance from the nearer end, so 0.43, 0.987 and 0.99987."""
    distance = max(min(score, 1 - score), 1e-6)
    return round(float(score), min(1 - math.floor(math.log10(distance)), 6))


@dataclass(frozen=True)
class HistogramChart:
    bars: Bars
    cutoffs: Cutoffs
    title: str = ""
    marks: bool = True
    """Whether to show the dead band, the means and the 3-sigma limits."""
    selected: int | None = None

    @property
    def description(self) -> str:
        scores, cutoffs = self.bars.scores, self.cutoffs
        return (
            f"The scores of {len(scores.ham):,} good messages and {len(scores.spam):,} spam, "
            f"with cutoffs at {decimal(cutoffs.ham)} and {decimal(cutoffs.spam)}."
        )

    def frame(self, metrics: QFontMetricsF, area: QRectF) -> Frame:
        """Beneath the legend, which takes two lines when it is long and room is short, and the zones' names."""
        counts = self.bars.counts
        tallest = max(counts.ham.max(), counts.spam.max())
        legend = 2 if self.marks and area.width() < 32 * metrics.height() else 1
        area = area.adjusted(0, (legend + 1.3) * metrics.height(), 0, 0)
        return Frame(metrics, area, score_axis(self.bars.scale), log_axis("Messages", 1, tallest))

    def paint(self, canvas: Canvas, area: QRectF) -> None:
        area = canvas.title(area, self.title)
        frame = self.frame(canvas.metrics, area)
        canvas.legend(area, self._keys(canvas))
        self._zones(canvas, frame)
        frame.paint(canvas)
        if self.marks:
            self._spreads(canvas, frame)
        self._bars(canvas, frame)
        for cutoff in (self.cutoffs.ham, self.cutoffs.spam):
            x = round(frame.x(cutoff))
            top = frame.plot.top() - 1.2 * canvas.line
            canvas.rule(QLineF(x - 1, top, x + 1, frame.plot.bottom()), 0.85)

    def _keys(self, canvas: Canvas) -> list[Key]:
        ink, scores = canvas.ink, self.bars.scores
        block, (ham, spam) = 0.6 * canvas.line, _fills(canvas)
        keys = [
            Key(f"{len(scores.ham):,} good", QPen(ham, block)),
            Key(f"{len(scores.spam):,} spam", QPen(spam, block)),
        ]
        if self.marks:
            keys += [
                Key("Mean", QPen(ink.grey(0.7), 1.5, Qt.PenStyle.DashLine)),
                Key("3 sigma", QPen(ink.grey(0.7), 1.5, Qt.PenStyle.DotLine)),
            ]
            if (boundary := scores.boundary()) and boundary.dead_band:
                keys.append(Key("Dead band", QPen(_dead_band(canvas), block)))
        return keys

    def _zones(self, canvas: Canvas, frame: Frame) -> None:
        plot, ink, line = frame.plot, canvas.ink, canvas.line
        top = plot.top() - 1.2 * line
        low, high = frame.x(self.cutoffs.ham), frame.x(self.cutoffs.spam)
        for name, left, right, colour in (
            ("Kept", plot.left(), low, ink.ham),
            ("Unsure", low, high, ink.paper),
            ("To Junk", high, plot.right(), ink.spam),
        ):
            canvas.painter.fillRect(
                QRectF(left, top, right - left, plot.bottom() - top), ink.tint(colour, 0.06)
            )
            if canvas.metrics.horizontalAdvance(name) + line < right - left:
                canvas.text(QRectF(left, top, right - left, 1.2 * line), name, Align.AlignHCenter, 0.9)
        if self.marks and (boundary := self.bars.scores.boundary()) and boundary.dead_band:
            left, right = frame.x(boundary.low), frame.x(boundary.high)
            canvas.painter.fillRect(QRectF(left, plot.top(), right - left, plot.height()), _dead_band(canvas))
        if self.selected is not None:
            width = plot.width() / BINS
            column = QRectF(plot.left() + self.selected * width, plot.top(), width, plot.height())
            canvas.painter.fillRect(column, ink.grey(0.22))

    def _bars(self, canvas: Canvas, frame: Frame) -> None:
        plot, counts, fills = frame.plot, self.bars.counts, _fills(canvas)
        edges = np.linspace(plot.left(), plot.right(), BINS + 1).round().astype(int).tolist()
        tops = [frame.ys(heights).round().astype(int).tolist() for heights in (counts.ham, counts.spam)]
        floor = round(plot.bottom())
        for bar in self.bars.filled:
            left, width = edges[bar] + 1, edges[bar + 1] - edges[bar] - 1
            # The shorter one stands in front, and is narrower, so that neither hides the other.
            order = (0, 1) if counts.ham[bar] >= counts.spam[bar] else (1, 0)
            for inset, kind in zip((0, (width + 1) // 4), order, strict=True):
                if height := floor - tops[kind][bar]:
                    canvas.painter.fillRect(
                        left + inset, floor - height, width - 2 * inset, height, fills[kind]
                    )

    def _spreads(self, canvas: Canvas, frame: Frame) -> None:
        ink, plot = canvas.ink, frame.plot
        for label, spread in self.bars.spreads.items():
            colour = ink.ham if label is Label.HAM else ink.spam
            for score, style in ((spread.mean, Qt.PenStyle.DashLine), (spread.limit, Qt.PenStyle.DotLine)):
                if 0 <= score <= 1:
                    canvas.painter.setPen(QPen(colour, 1.5, style))
                    x = frame.x(score)
                    canvas.painter.drawLine(QPointF(x, plot.top()), QPointF(x, plot.bottom()))


def histogram_chart(report: Report, title: str = "") -> HistogramChart:
    scores = report.distribution
    return HistogramChart(Bars(scores, fitting_scale(scores)), report.cutoffs, title)


def _fills(canvas: Canvas) -> tuple[QColor, QColor]:
    """Ham's is paler than spam's, so that they differ without colour too."""
    return canvas.ink.tint(canvas.ink.ham, 0.62), canvas.ink.tint(canvas.ink.spam, 0.92)


def _dead_band(canvas: Canvas) -> QColor:
    return canvas.ink.tint(QColor("#009e73"), 0.22)
