"""A chart in the window, in the window's colours."""

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from spamtrainer.gui import theme
from spamtrainer.gui.charts.canvas import Canvas, Chart, Ink
from spamtrainer.verdict import Label

_PADDING = 10


def window_ink(widget: QWidget) -> Ink:
    palette = widget.palette()
    return Ink(
        palette.base().color(), palette.text().color(), theme.colour(Label.HAM), theme.colour(Label.SPAM)
    )


class ChartView(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_chart(self, chart: Chart) -> None:
        self.chart = chart
        self.setAccessibleDescription(chart.description)
        self.update()

    def area(self) -> QRectF:
        return QRectF(self.rect()).adjusted(_PADDING, _PADDING, -_PADDING, -_PADDING)

    def minimumSizeHint(self) -> QSize:
        return QSize(16, 10) * self.fontMetrics().height()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            canvas = Canvas(painter, window_ink(self), self.font())
            painter.setPen(self.palette().highlight().color() if self.hasFocus() else canvas.ink.grey(0.2))
            painter.setBrush(canvas.ink.paper)
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 3, 3)
            if self.chart:
                self.chart.paint(canvas, self.area())
