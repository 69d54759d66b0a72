"""Small widgets in which text stays text. Qt would otherwise read markup in labels, tooltips and boxes."""

import html
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QPalette
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from spamtrainer.gui import theme

Item = QWidget | QLayout | int | None
"""In a row or a column, a number is a gap and None is a stretch."""


def label(text: str = "", *, muted: bool = False, wrap: bool = True, selectable: bool = False) -> QLabel:
    result = QLabel()
    result.setTextFormat(Qt.TextFormat.PlainText)
    result.setText(text)
    result.setWordWrap(wrap)
    if muted:
        result.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    if selectable:
        result.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return result


def heading(text: str = "", scale: float = 1.4, *, wrap: bool = True) -> QLabel:
    result = label(text, wrap=wrap)
    font = result.font()
    font.setPointSizeF(font.pointSizeF() * scale)
    font.setWeight(QFont.Weight.DemiBold)
    result.setFont(font)
    return result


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
    return result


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
    """Ask without blocking the event loop. Cancel is the default."""
    box = _box(parent, QMessageBox.Icon.Question, f"{question}\n\n{detail}".strip())
    box.addButton(yes, QMessageBox.ButtonRole.AcceptRole).clicked.connect(lambda: action())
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
