"""The list of pages, and under it whatever the current page adds, such as folders."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QWidget,
)

from spamtrainer.gui import theme
from spamtrainer.gui.pages import PAGES
from spamtrainer.gui.widgets.plain import column
from spamtrainer.gui.widgets.sources import BADGE, ICON, SourceList


class Sidebar(QWidget):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.pages = SourceList("Pages", strong=True)
        self._items = {name: self.pages.add(name.title(), name) for name in PAGES}
        for name, item in self._items.items():
            item.setToolTip(PAGES[name].tip)
        self.pages.setFixedHeight(self.pages.sizeHintForRow(0) * len(PAGES) + 2)
        self.pages.itemSelectionChanged.connect(self._announce)
        self._layout = column(self.pages, margin=8)
        self._layout.addStretch(0)
        self.setLayout(self._layout)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("n") * 24)
        self._aside: QWidget | None = None

    def show_page(self, name: str, aside: QWidget | None) -> None:
        self.blockSignals(True)
        self.pages.setCurrentItem(self._items[name])
        self.blockSignals(False)
        if self._aside:
            self._aside.hide()
        if aside:
            self._layout.insertWidget(1, aside, 1)
            aside.show()
            QWidget.setTabOrder(self.pages, aside)
        self._aside = aside

    def set_badge(self, name: str, number: int) -> None:
        item = self._items[name]
        item.setData(BADGE, f"{number:,}" if number else "")
        item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, f"{number} waiting" if number else "")

    def paintEvent(self, event: QPaintEvent) -> None:
        text, window = self.palette().text().color(), self.palette().window().color()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.blend(text, window, 0.04))
            painter.fillRect(self.width() - 1, 0, 1, self.height(), theme.blend(text, window, 0.14))

    def _announce(self) -> None:
        for item in self.pages.selectedItems():
            self.chosen.emit(item.data(ICON))
