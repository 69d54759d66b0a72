"""Dialogs and questions. None blocks the event loop, and text in them stays text."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QAbstractButton, QDialog, QDialogButtonBox, QMessageBox, QPushButton, QWidget

from spamtrainer.gui.widgets.plain import Item, button, column

Role = QDialogButtonBox.ButtonRole


class Dialog(QDialog):
    """It has a Cancel button, and is deleted when it closes."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.buttons.rejected.connect(self.reject)
        _drop_icons(self.buttons.buttons())

    def add_button(self, text: str, run: Callable[[], object], role: Role = Role.AcceptRole) -> QPushButton:
        added = button(text, run)
        self.buttons.addButton(added, role)
        return added

    def lay_out(self, *parts: Item) -> None:
        self.setLayout(column(*parts, margin=16, spacing=12))


def confirm(parent: QWidget, question: str, detail: str, yes: str, run: Callable[[], object]) -> None:
    choose(parent, f"{question}\n\n{detail}", (yes, run))


def choose(parent: QWidget, question: str, *choices: tuple[str, Callable[[], object]]) -> None:
    """Cancel is the default."""
    box = _box(parent, QMessageBox.Icon.Question, question)
    for text, run in choices:
        box.addButton(text, QMessageBox.ButtonRole.AcceptRole).clicked.connect(lambda _, run=run: run())
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    _open(box)


def inform(parent: QWidget, text: str) -> None:
    box = _box(parent, QMessageBox.Icon.Information, text)
    box.addButton(QMessageBox.StandardButton.Ok)
    _open(box)


def _box(parent: QWidget, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle("spamtrainer")
    box.setIcon(icon)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)  # the informative text would ignore the format on some platforms
    return box


def _open(box: QMessageBox) -> None:
    _drop_icons(box.buttons())
    box.open()


def _drop_icons(buttons: list[QAbstractButton]) -> None:
    """Qt gives its standard buttons pictures that match nothing else here."""
    for each in buttons:
        each.setIcon(QIcon())
