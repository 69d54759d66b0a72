"""Small widgets in which text stays text. Qt would otherwise read markup in labels and tooltips."""

import html
import math
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QAction, QFont, QFontMetricsF, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from spamtrainer.gui import theme

W = TypeVar("W", bound=QWidget)
Item = QWidget | QLayout | int | None
"""In a row or a column, a number is a gap and None is a stretch."""


def label(text: str = "", *, muted: bool = False, wrap: bool = True, selectable: bool = False) -> QLabel:
    result = QLabel()
    result.setTextFormat(Qt.TextFormat.PlainText)
    result.setText(text)
    result.setWordWrap(wrap)
    if muted:
        theme.set_muted(result)
    if selectable:
        result.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return result


class Line(QLabel):
    """One line that takes what room there is, and is cut short with the whole of it in a tooltip."""

    def __init__(self, text: str = "", *, muted: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        if muted:
            theme.set_muted(self)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(tooltip(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_line(painter, self.rect(), self.text())


def draw_line(painter: QPainter, box: QRect, text: str) -> None:
    """Cut short to fit, on the font's own baseline. Qt would shift it for an emoji from a taller font."""
    metrics = QFontMetricsF(painter.font())
    top = box.top() + box.height() // 2 - math.ceil(metrics.height()) // 2  # as Qt centres a cell's text
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, box.width())
    painter.drawText(QPointF(box.left(), top + metrics.ascent()), text)


def enlarge(widget: W, scale: float) -> W:
    font = widget.font()
    font.setPointSizeF(font.pointSizeF() * scale)
    font.setWeight(QFont.Weight.DemiBold)
    widget.setFont(font)
    return widget


def heading(text: str = "", scale: float = 1.4, *, wrap: bool = True) -> QLabel:
    return enlarge(label(text, wrap=wrap), scale)


def tooltip(text: str) -> str:
    """What to pass to `setToolTip`."""
    return f'<qt><span style="white-space: pre-wrap">{html.escape(text[:1000])}</span></qt>' if text else ""


def button(text: str, action: Callable[[], object], icon: str = "") -> QPushButton:
    result = QPushButton(text)
    result.setAutoDefault(False)
    result.clicked.connect(lambda: action())
    if icon:
        caption(result, text, icon)
    return result


def caption(target: QAbstractButton, text: str, icon: str) -> None:
    theme.set_icon(target, icon)
    target.setText(f" {text}")  # the styles leave almost no gap


def action(
    parent: QWidget, text: str, run: Callable[[], object], *keys: str | QKeySequence.StandardKey
) -> QAction:
    result = QAction(text, parent)
    result.triggered.connect(lambda: run())
    bindings = (
        [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key) for key in keys
    )
    result.setShortcuts(list(dict.fromkeys(sequence for binding in bindings for sequence in binding)))
    return result


def named(widget: W, name: str) -> W:
    """Give the name that a screen reader says."""
    widget.setAccessibleName(name)
    return widget


def field(name: str, text: str = "", placeholder: str = "") -> QLineEdit:
    return named(QLineEdit(text, placeholderText=placeholder), name)


def search_field(name: str) -> QLineEdit:
    result = field(name, placeholder=name)
    result.setClearButtonEnabled(True)
    result.setFixedWidth(result.fontMetrics().horizontalAdvance("n") * 28)
    theme.set_icon(result.addAction(theme.icon("search"), QLineEdit.ActionPosition.LeadingPosition), "search")
    return result


def form(*rows: tuple[str, QWidget | QLayout]) -> QFormLayout:
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    layout.setHorizontalSpacing(12)
    for title, part in rows:
        layout.addRow(title, part)
    return layout


def row(*items: Item, margin: int = 0, spacing: int = 8) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, margin, spacing)


def column(*items: Item, margin: int = 0, spacing: int = 8) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, margin, spacing)


def panel(layout: QLayout) -> QWidget:
    result = QWidget()
    result.setLayout(layout)
    return result


def _filled(layout: QBoxLayout, items: tuple[Item, ...], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout
