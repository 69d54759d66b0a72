"""An evaluation as one picture, PNG or SVG. It needs no display."""

import math
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QBuffer, QRect, QRectF, QSize
from PySide6.QtGui import QColor, QFont, QImage, QImageWriter, QPaintDevice, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from spamtrainer.errors import Problem
from spamtrainer.evaluation.report import Report
from spamtrainer.evaluation.text import procedure
from spamtrainer.gui.charts.canvas import Align, Canvas, Ink, Key
from spamtrainer.gui.charts.curves import learning_chart, report_names, roc_chart
from spamtrainer.gui.charts.histogram import histogram_chart

_PRINT = Ink(QColor("white"), QColor("#1a1a1a"), QColor("#0072b2"), QColor("#d55e00"))
_WIDTH, _MARGIN = 1280, 24
_HEADING, _CURVES, _HISTOGRAM = 64, 400, 300
_PNG_SCALE = 2


def save_plot(reports: Sequence[Report], path: Path) -> None:
    """The ROC and learning curves of all reports, then a histogram for each."""
    render = {".png": _png, ".svg": _svg}.get(path.suffix.lower())
    if render is None:
        raise Problem(f"Cannot tell what kind of picture {path.name} is: end its name with .png or .svg.")
    if QApplication.instance() is None:
        # Windows always has a display, and its off-screen platform has no fonts.
        QApplication(["spamtrainer"] + ([] if sys.platform == "win32" else ["-platform", "offscreen"]))
    rows = math.ceil(len(reports) / 2)
    size = QSize(_WIDTH, _HEADING + _CURVES + rows * (_HISTOGRAM + _MARGIN) + 2 * _MARGIN)
    picture = QBuffer()
    picture.open(QBuffer.OpenModeFlag.WriteOnly)
    render(reports, size, picture)
    try:
        path.write_bytes(picture.data().data())
    except OSError as error:
        raise Problem(f"Cannot write {path} ({error.strerror}): choose another place.") from error


def _png(reports: Sequence[Report], size: QSize, picture: QBuffer) -> None:
    image = QImage(size * _PNG_SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_PNG_SCALE)
    _paint(reports, size, image)
    QImageWriter(picture, b"png").write(image)


def _svg(reports: Sequence[Report], size: QSize, picture: QBuffer) -> None:
    svg = QSvgGenerator()
    svg.setOutputDevice(picture)
    svg.setResolution(96)
    svg.setSize(size)
    svg.setViewBox(QRect(0, 0, size.width(), size.height()))
    svg.setTitle("spamtrainer evaluation")
    svg.setDescription(_caption(reports))
    _paint(reports, size, svg)


def _caption(reports: Sequence[Report]) -> str:
    return " ".join(dict.fromkeys(map(procedure, reports)))


def _paint(reports: Sequence[Report], size: QSize, device: QPaintDevice) -> None:
    font = QFont("sans-serif")  # a name that any SVG viewer knows
    font.setStyleHint(QFont.StyleHint.SansSerif)
    font.setPixelSize(13)
    with QPainter(device) as painter:
        canvas = Canvas(painter, _PRINT, font)
        page = QRectF(0, 0, size.width(), size.height())
        painter.fillRect(page, _PRINT.paper)
        area = page.adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        canvas.text(
            QRectF(area.x(), area.y(), area.width(), canvas.line), _caption(reports), Align.AlignLeft, 1
        )
        titles = report_names(reports)
        keys = [Key(title, _PRINT.line(index)) for index, title in enumerate(titles)]
        beneath = canvas.legend(area.adjusted(0, 1.5 * canvas.line, 0, 0), keys).top() + _MARGIN / 2
        top = area.top() + _HEADING + _CURVES
        half = (area.width() - _MARGIN) / 2
        lefts = (area.left(), area.right() - half)
        for left, chart in zip(lefts, (roc_chart(reports), learning_chart(reports)), strict=True):
            replace(chart, legend=False).paint(canvas, QRectF(left, beneath, half, top - beneath))
        for index, report in enumerate(reports):
            row, column = divmod(index, 2)
            y = top + _MARGIN + row * (_HISTOGRAM + _MARGIN)
            box = QRectF(lefts[column], y, half if len(reports) > 1 else area.width(), _HISTOGRAM)
            histogram_chart(report, titles[index]).paint(canvas, box)
