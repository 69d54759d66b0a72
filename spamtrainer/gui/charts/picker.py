"""The histogram with two cutoffs that can be dragged, and bars that can be opened."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import (
    QFontMetricsF,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractSlider, QApplication, QToolTip, QWidget

from spamtrainer.evaluation.distribution import Distribution, Scale
from spamtrainer.gui.charts.axes import decimal
from spamtrainer.gui.charts.canvas import Frame
from spamtrainer.gui.charts.histogram import BINS, Bars, HistogramChart, rounded
from spamtrainer.gui.charts.view import ChartView
from spamtrainer.verdict import Cutoffs, Label

_STEPS = 100
_REACH = 6
"""How many pixels from a cutoff's line it can be taken hold of."""


class Handle(QAbstractSlider):
    """A cutoff's grip. Being a slider gives it the usual keys, and a role for screen readers."""

    def __init__(self, parent: QWidget, name: str) -> None:
        super().__init__(parent)
        self.setAccessibleName(name)
        self.setOrientation(Qt.Orientation.Horizontal)
        self.setRange(0, _STEPS)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(16, 34)

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, box = self.palette(), QRectF(self.rect()).adjusted(1, 1, -1, -1)
        fill, ink = (
            (palette.highlight(), palette.highlightedText())
            if self.hasFocus()
            else (palette.base(), palette.text())
        )
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(palette.text().color(), 1.4))
            painter.setBrush(fill)
            painter.drawRoundedRect(box, 5, 5)
            painter.setPen(QPen(ink.color(), 1))
            for x in (box.center().x() - 1.5, box.center().x() + 1.5):
                painter.drawLine(QLineF(x, box.top() + 10, x, box.bottom() - 10))


class CutoffPicker(ChartView):
    moved = Signal()
    """A person has changed `cutoffs`."""
    opened = Signal(int)
    """A bar was clicked."""
    chart: HistogramChart

    def __init__(self) -> None:
        super().__init__("Histogram of scores. Left and Right choose a bar, and Enter lists its messages.")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.handles = {
            Label.HAM: Handle(self, "Cutoff for good mail"),
            Label.SPAM: Handle(self, "Cutoff for spam"),
        }
        for label, handle in self.handles.items():
            handle.valueChanged.connect(partial(self._stepped, label))
        self._held: Label | None = None
        self._pressed = QPointF()
        self._dragged = False
        self.chart = HistogramChart(Bars(Distribution([], []), Scale.TAILS), Cutoffs(0, 1), marks=False)

    @property
    def cutoffs(self) -> Cutoffs:
        return self.chart.cutoffs

    def show_bars(self, bars: Bars) -> None:
        self._show(replace(self.chart, bars=bars))

    def show_marks(self, marks: bool) -> None:
        self._show(replace(self.chart, marks=marks))

    def set_cutoffs(self, cutoffs: Cutoffs) -> None:
        self._show(replace(self.chart, cutoffs=cutoffs))

    def move_cutoff(self, label: Label, score: float) -> None:
        """It pushes the other one along if they meet."""
        ham, spam = self.cutoffs.ham, self.cutoffs.spam
        self.set_cutoffs(
            Cutoffs(score, max(score, spam)) if label is Label.HAM else Cutoffs(min(ham, score), score)
        )
        self.moved.emit()

    def frame(self) -> Frame:
        return self.chart.frame(QFontMetricsF(self.font()), self.area())

    def _show(self, chart: HistogramChart) -> None:
        self.show_chart(chart)
        frame = self.frame()
        # At different heights, so that both can be seen and grasped when the cutoffs are equal.
        for row, (label, handle) in enumerate(self.handles.items()):
            score = getattr(chart.cutoffs, label)
            top = frame.plot.top() + 4 + row * (handle.height() + 2)
            handle.move(round(frame.x(score)) - handle.width() // 2, round(top))
            handle.setAccessibleDescription(decimal(score))
            with QSignalBlocker(handle):
                handle.setValue(round(float(chart.bars.scale.position(score)) * _STEPS))

    def _stepped(self, label: Label, step: int) -> None:
        self.move_cutoff(label, rounded(float(self.chart.bars.scale.score(step / _STEPS))))
        with QSignalBlocker(handle := self.handles[label]):
            handle.setValue(step)  # rounding must not undo a small step

    def _select(self, bar: int | None) -> None:
        if bar != self.chart.selected:
            self.show_chart(replace(self.chart, selected=bar))

    # The mouse

    def _position(self, point: QPointF) -> float:
        plot = self.frame().plot
        return (point.x() - plot.left()) / plot.width()

    def _grip_at(self, point: QPointF) -> Label | None:
        for label, handle in self.handles.items():
            if handle.geometry().contains(point.toPoint()):
                return label
        return None

    def _cutoff_near(self, point: QPointF) -> Label | None:
        frame = self.frame()
        ham, spam = frame.x(self.cutoffs.ham), frame.x(self.cutoffs.spam)
        label, x = (Label.HAM, ham) if point.x() < (ham + spam) / 2 else (Label.SPAM, spam)
        return self._grip_at(point) or (label if abs(point.x() - x) <= _REACH else None)

    def _bar_at(self, point: QPointF) -> int | None:
        if not self.frame().plot.contains(point) or self._grip_at(point):
            return None
        bar = min(int(self._position(point) * BINS), BINS - 1)
        return bar if bar in self.chart.bars.filled else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton:
            self._pressed, self._dragged = event.position(), False
            self._held = self._cutoff_near(event.position())
            if self._held:
                self.handles[self._held].setFocus()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._dragged |= abs(point.x() - self._pressed.x()) >= min(QApplication.startDragDistance(), 3)
            if self._held and self._dragged:
                self._select(None)
                self.move_cutoff(
                    self._held, rounded(float(self.chart.bars.scale.score(self._position(point))))
                )
            return
        self._select(bar := self._bar_at(point))
        self.setToolTip("" if bar is None else self.chart.bars.describe(bar))
        shape = Qt.CursorShape.ArrowCursor if bar is None else Qt.CursorShape.PointingHandCursor
        self.setCursor(Qt.CursorShape.SizeHorCursor if self._cutoff_near(point) else shape)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton:
            self._held = None
            if not self._dragged and (bar := self._bar_at(event.position())) is not None:
                self.opened.emit(bar)

    def leaveEvent(self, event: QEvent) -> None:
        self._select(None)

    # The keyboard

    def keyPressEvent(self, event: QKeyEvent) -> None:
        bars, current = self.chart.bars, self.chart.selected
        if (
            event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
            and self.hasFocus()
            and current is not None
        ):
            self.opened.emit(current)
        elif event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right) and bars.filled:
            ahead = bars.filled if event.key() == Qt.Key.Key_Right else bars.filled[::-1]
            bar = ahead[min(ahead.index(current) + 1, len(ahead) - 1)] if current in ahead else ahead[0]
            self._select(bar)
            self.setAccessibleDescription(bars.describe(bar))
            frame = self.frame()
            foot = QPointF(frame.x(bars.counts.edges[bar]), frame.plot.bottom())
            QToolTip.showText(self.mapToGlobal(foot.toPoint()), bars.describe(bar), self)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show(self.chart)
