"""What every chart has: colours, a title, a legend, a grid and labelled axes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Protocol

from numpy.typing import ArrayLike
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from spamtrainer.evaluation.distribution import Floats
from spamtrainer.gui.charts.axes import Axis
from spamtrainer.gui.theme import blend

Align = Qt.AlignmentFlag

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
_ON_LIGHT = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444")
_ON_DARK = ("#56b4e9", "#f0803c", "#1fbf8f", "#e090bb", "#f0e442", "#4a86d8", "#d8d8d8")
_DASHES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine)


@dataclass(frozen=True)
class Ink:
    paper: QColor
    text: QColor
    ham: QColor
    spam: QColor

    def grey(self, strength: float) -> QColor:
        return self.tint(self.text, strength)

    def tint(self, colour: QColor, strength: float) -> QColor:
        """An opaque colour between the paper's, at 0, and this one, at 1."""
        return blend(colour, self.paper, strength)

    def line(self, index: int) -> QPen:
        """The pen for one of several curves. Dashes set in when the colours run out."""
        colours = _ON_DARK if self.paper.lightnessF() < 0.5 else _ON_LIGHT
        turn, place = divmod(index, len(colours))
        pen = QPen(QColor(colours[place]), 1.8, _DASHES[turn % len(_DASHES)])
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        return pen


class Chart(Protocol):
    @property
    def description(self) -> str:
        """What it shows, for someone who cannot see it."""

    def paint(self, canvas: "Canvas", area: QRectF) -> None: ...


class Key(NamedTuple):
    """An entry of a legend."""

    name: str
    pen: QPen


class Canvas:
    def __init__(self, painter: QPainter, ink: Ink, font: QFont) -> None:
        self.painter = painter
        self.ink = ink
        self.font = font
        self.metrics = QFontMetricsF(font)
        self.line = self.metrics.height()
        """The height of a line of text, which all spacing follows."""
        painter.setFont(font)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def text(self, box: QRectF, text: str, align: Align = Align.AlignCenter, strength: float = 0.72) -> None:
        self.painter.setPen(self.ink.grey(strength))
        self.painter.drawText(box, align | Align.AlignVCenter, text)

    def rule(self, line: QLineF, strength: float) -> None:
        """A level or upright line, on whole pixels."""
        box = QRectF(line.p1(), line.p2()).normalized()
        self.painter.fillRect(
            round(box.x()),
            round(box.y()),
            max(round(box.width()), 1),
            max(round(box.height()), 1),
            self.ink.grey(strength),
        )

    def title(self, area: QRectF, text: str) -> QRectF:
        """Write a heading, if there is one, and return the area left beneath it."""
        if not text:
            return area
        bold = QFont(self.font)
        bold.setBold(True)
        self.painter.setFont(bold)
        text = QFontMetricsF(bold).elidedText(text, Qt.TextElideMode.ElideRight, area.width())
        self.text(QRectF(area.x(), area.y(), area.width(), self.line), text, Align.AlignLeft, 1)
        self.painter.setFont(self.font)
        return area.adjusted(0, 1.3 * self.line, 0, 0)

    def legend(self, area: QRectF, keys: Sequence[Key]) -> QRectF:
        """Write keys along the top, wrapping as needed, and return the area left beneath them."""
        x, y = area.left(), area.top()
        for name, pen in keys:
            sample = self.line * (0.6 if pen.widthF() > 4 else 1.2)
            width = sample + self.metrics.horizontalAdvance(name) + 1.5 * self.line
            if x > area.left() and x + width - self.line > area.right():
                x, y = area.left(), y + self.line
            flat = QPen(pen)
            flat.setCapStyle(Qt.PenCapStyle.FlatCap)
            self.painter.setPen(flat)
            self.painter.drawLine(QLineF(x, y + self.line / 2, x + sample, y + self.line / 2))
            self.text(QRectF(x + sample + 0.35 * self.line, y, width, self.line), name, Align.AlignLeft, 0.9)
            x += width
        return area.adjusted(0, y - area.top() + 1.3 * self.line, 0, 0) if keys else area


class Frame:
    """Two axes laid out in an area."""

    def __init__(self, metrics: QFontMetricsF, area: QRectF, x: Axis, y: Axis) -> None:
        self._area, self._x, self._y = area, x, y
        line = metrics.height()
        left = 1.8 * line + max(metrics.horizontalAdvance(y.label(tick)) for tick in y.ticks)
        right = max(metrics.horizontalAdvance(x.label(x.ticks[-1])) / 2, line / 2)
        self.plot = QRectF(area.adjusted(left, line / 2, -right, -2.4 * line).toRect())

    def x(self, value: float) -> float:
        return self.plot.left() + float(self._x.position(value)) * self.plot.width()

    def y(self, value: float) -> float:
        return float(self.ys(value))

    def ys(self, values: ArrayLike) -> Floats:
        return self.plot.bottom() - self._y.position(values) * self.plot.height()

    def points(self, xs: Sequence[float], ys: Sequence[float]) -> list[QPointF]:
        """One for each pixel that they fall on."""
        across = (self.plot.left() + self._x.position(xs) * self.plot.width()).tolist()
        down = self.ys(ys).tolist()
        pixels = {(round(x), round(y)): (x, y) for x, y in zip(across, down, strict=True)}
        return [QPointF(*point) for point in pixels.values()]

    def paint(self, canvas: Canvas) -> None:
        plot, line = self.plot, canvas.line
        for tick in self._y.ticks:
            y = self.y(tick)
            canvas.rule(QLineF(plot.left(), y, plot.right(), y), 0.12 if tick else 0.45)
        for tick in _roomy(self._y.ticks, [-self.y(tick) for tick in self._y.ticks], 0.85 * line):
            box = QRectF(
                self._area.left(), self.y(tick) - line, plot.left() - self._area.left() - line / 3, 2 * line
            )
            canvas.text(box, self._y.label(tick), Align.AlignRight)
        for tick in self._x.ticks:
            canvas.rule(QLineF(self.x(tick), plot.bottom(), self.x(tick), plot.bottom() + 4), 0.45)
        widest = max(canvas.metrics.horizontalAdvance(self._x.label(tick)) for tick in self._x.ticks)
        for tick in _roomy(self._x.ticks, [self.x(tick) for tick in self._x.ticks], widest + line / 2):
            canvas.text(
                QRectF(self.x(tick) - widest, plot.bottom() + 4, 2 * widest, line), self._x.label(tick)
            )
        canvas.text(
            QRectF(
                self._area.left(),
                self._area.bottom() - line,
                plot.left() + plot.right() - 2 * self._area.left(),
                line,
            ),
            self._x.title,
        )
        canvas.painter.save()
        canvas.painter.translate(self._area.left(), plot.center().y())
        canvas.painter.rotate(-90)
        canvas.text(QRectF(-self._area.height(), 0, 2 * self._area.height(), line), self._y.title)
        canvas.painter.restore()


def _roomy(ticks: Sequence[float], places: Sequence[float], room: float) -> Sequence[float]:
    """Every tick, or every second or third, so that labels do not touch."""
    for stride in range(1, len(ticks)):
        kept = places[::stride]
        if all(after - before >= room for before, after in pairwise(kept)):
            return ticks[::stride]
    return ticks[:1]
