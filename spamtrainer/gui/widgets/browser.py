"""A list of messages over a preview, with the buttons, keys and menu that mark them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QSplitter, QWidget

from spamtrainer.gui.jobs import Latest
from spamtrainer.gui.rows import Row
from spamtrainer.gui.session import Session
from spamtrainer.gui.widgets.empty import OrEmpty
from spamtrainer.gui.widgets.plain import button, column, row
from spamtrainer.gui.widgets.preview import Preview
from spamtrainer.gui.widgets.table import COLUMNS, Column, MessageTable
from spamtrainer.verdict import Label


class MessageBrowser(QWidget):
    marked = Signal(object, object)
    """The rows and their new label, at the moment of the click."""

    def __init__(self, session: Session, columns: Sequence[Column] = COLUMNS, name: str = "Messages") -> None:
        super().__init__()
        self.session = session
        self.table = MessageTable(columns, name)
        self.list = OrEmpty(self.table)
        self.preview = Preview(session)
        self.buttons = {
            Label.HAM: button("Good", lambda: self.mark(Label.HAM), "ham"),
            Label.SPAM: button("Spam", lambda: self.mark(Label.SPAM), "spam"),
        }
        self.tools = row(*self.buttons.values())
        self.splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, objectName=name)
        self.splitter.addWidget(self.list)
        self.splitter.addWidget(self.preview)
        self.splitter.setSizes([1100, 900])
        layout = column(row(self.tools), self.splitter)
        layout.setStretchFactor(self.splitter, 1)
        self.setLayout(layout)
        self.tools.addStretch(1)
        self._loading = Latest()
        self._shown: object = None
        self.table.chosen.connect(self._show_selection)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._open_menu)
        self.setFocusProxy(self.table)
        self._show_selection()

    def set_rows(self, rows: Iterable[Row]) -> None:
        self.table.set_rows(rows)
        self.list.show_content()

    def selected(self) -> list[Row]:
        return self.table.selected()

    def mark(self, label: Label) -> None:
        if rows := self.selected():
            self.session.mark(rows, label)
            keys = {row.key for row in rows}
            self.table.source.change(lambda row: replace(row, taught=label) if row.key in keys else row)
            self.table.go_to(self.table.positions()[-1] + 1)
            self.marked.emit(rows, label)

    def _open_menu(self, point: QPoint) -> None:
        pass

    def _show_selection(self) -> None:
        rows = self.selected()
        for each in self.buttons.values():
            each.setEnabled(bool(rows))
        shown = rows[0].key if len(rows) == 1 else None
        if shown is None:
            self._loading.cancel()
            self.preview.clear()
        elif shown != self._shown:
            self._loading(self.session.fetch(rows[0])).then(self.preview.show_message)
        self._shown = shown
