"""Small widgets in which text stays text. Qt would otherwise read markup in labels, tooltips and boxes."""

import html
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QFont, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMessageBox,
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
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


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


def literal(text: str) -> str:
    """For a button, a tab or a menu entry, where & would mark a shortcut."""
    return text.replace("&", "&&")


def button(text: str, action: Callable[[], object], icon: str = "") -> QPushButton:
    result = QPushButton(text)
    result.setAutoDefault(False)
    result.clicked.connect(lambda: action())
    if icon:
        theme.set_icon(result, icon)
        result.setText(f" {text}")  # the styles leave almost no gap
    return result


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


def confirm(
    parent: QWidget, question: str, detail: str, yes: str, action: Callable[[], object]
) -> QMessageBox:
    return choose(parent, f"{question}\n\n{detail}".strip(), (yes, action))


def choose(parent: QWidget, question: str, *choices: tuple[str, Callable[[], object]]) -> QMessageBox:
    """Ask without blocking the event loop. Cancel is the default."""
    box = _box(parent, QMessageBox.Icon.Question, question)
    for text, run in choices:
        box.addButton(text, QMessageBox.ButtonRole.AcceptRole).clicked.connect(lambda _, run=run: run())
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.open()
    return box


def inform(parent: QWidget, text: str) -> QMessageBox:
    box = _box(parent, QMessageBox.Icon.Information, text)
    box.open()
    return box


def _box(parent: QWidget, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle("spamtrainer")
    box.setIcon(icon)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)  # the informative text would ignore the format on some platforms
    return box
