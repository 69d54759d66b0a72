"""Choosing which folders hold good mail and which hold spam."""

from collections.abc import Iterable
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from spamtrainer.gui import theme, words
from spamtrainer.imap.folders import Role
from spamtrainer.verdict import Label

_COLUMNS = {1: Label.HAM, 2: Label.SPAM}


class Pick(NamedTuple):
    key: tuple[str, str]
    """The account and the folder."""
    title: str
    role: Role
    label: Label | None


class FolderPicker(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Folders to learn from")
        self.setHeaderLabels(["Folder", "Holds good mail", "Holds spam"])
        self.setRootIsDecorated(False)
        self.setAlternatingRowColors(True)
        self.setUniformRowHeights(True)
        self.setSelectionBehavior(QTreeWidget.SelectionBehavior.SelectItems)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.setMinimumHeight(self.fontMetrics().height() * 15)
        self.itemChanged.connect(self._one_label)
        self._items: dict[tuple[str, str], QTreeWidgetItem] = {}

    def fill(self, picks: Iterable[Pick]) -> None:
        self.clear()
        self._items = {}
        for pick in picks:
            item = self._items[pick.key] = QTreeWidgetItem([words.visible(pick.title)])
            item.setIcon(0, theme.icon(theme.FOLDER_ICONS.get(pick.role, "folder")))
            item.setSizeHint(0, QSize(0, self.fontMetrics().height() + 10))
            for number, label in _COLUMNS.items():
                item.setCheckState(
                    number, Qt.CheckState.Checked if label is pick.label else Qt.CheckState.Unchecked
                )
                item.setData(number, Qt.ItemDataRole.AccessibleTextRole, f"{pick.title}: {words.KIND[label]}")
            self.addTopLevelItem(item)

    def labels(self) -> dict[tuple[str, str], Label]:
        return {
            key: label
            for key, item in self._items.items()
            for number, label in _COLUMNS.items()
            if item.checkState(number) is Qt.CheckState.Checked
        }

    def _one_label(self, item: QTreeWidgetItem, number: int) -> None:
        if number in _COLUMNS and item.checkState(number) is Qt.CheckState.Checked:
            item.setCheckState(3 - number, Qt.CheckState.Unchecked)
