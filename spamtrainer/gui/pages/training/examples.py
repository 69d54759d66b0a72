"""Browsing, searching, relabelling and removing examples."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QWidget

from spamtrainer.gui.jobs import Latest
from spamtrainer.gui.rows import Row
from spamtrainer.gui.session import Session
from spamtrainer.gui.widgets.browser import MessageBrowser
from spamtrainer.gui.widgets.columns import DATE, SENDER, SUBJECT, TAUGHT, note_column
from spamtrainer.gui.widgets.plain import button, column, named, search_field, tooltip
from spamtrainer.store.examples import Source
from spamtrainer.store.store import Store
from spamtrainer.verdict import Label

PAGE = 3000

_KINDS = {"All examples": None, "Good": Label.HAM, "Spam": Label.SPAM}
_SOURCES = {
    Source.CLICK: "Your mark",
    Source.COMMAND: "A command",
    Source.MOVE: "Your move",
    Source.ANSWER: "Your reply",
    Source.FILES: "Mail files",
    Source.FOLDER: "A folder",
}


class ExamplesTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._reading = Latest()
        self._limit = PAGE
        columns = (SENDER, SUBJECT, DATE, TAUGHT, note_column("Taught by", 13))
        self.browser = MessageBrowser(session, columns, "Examples")
        self._remove = button("Remove", lambda: session.forget(self.browser.selected()), "trash")
        self._remove.setToolTip(tooltip("Forget these examples. The mail itself stays where it is."))
        self._remove.setEnabled(False)
        self.browser.table.chosen.connect(
            lambda: self._remove.setEnabled(bool(self.browser.table.positions()))
        )
        self.kind = named(QComboBox(), "Kind of example")
        self.kind.addItems(list(_KINDS))
        self.search = search_field("Search examples")
        self.more = button("Show older", self._show_more)
        self.more.setToolTip(
            tooltip("The list holds the examples taught most recently. Searching looks through all.")
        )
        self.more.hide()
        for widget in (self._remove, self.more, self.kind, self.search):
            self.browser.tools.addWidget(widget)
        self._typing = QTimer(self, singleShot=True, interval=150)
        self._typing.timeout.connect(self._search_anew)
        self.search.textChanged.connect(lambda: self._typing.start())
        self.kind.currentIndexChanged.connect(self._search_anew)
        self.search.returnPressed.connect(self.browser.setFocus)
        self.setLayout(column(self.browser))
        self.setFocusProxy(self.browser)

    def _search_anew(self) -> None:
        self._limit = PAGE
        self.refresh()

    def _show_more(self) -> None:
        self._limit *= 4
        self.refresh()

    def refresh(self) -> None:
        text, kind, limit = self.search.text().strip(), _KINDS[self.kind.currentText()], self._limit

        def read(store: Store) -> tuple[list[Row], bool]:
            found = store.examples.search(text, kind, limit + 1)
            # By date, so that a row stays in its place when it is relabelled.
            shown = sorted(found[:limit], key=lambda example: (example.date, example.identity), reverse=True)
            return [Row.of_example(each, note=_SOURCES[each.source]) for each in shown], len(found) > limit

        self._reading(self._session.read(read)).then(lambda found: self._show(*found, bool(text or kind)))

    def _show(self, rows: list[Row], more: bool, searching: bool) -> None:
        self.browser.set_rows(rows)
        self.browser.select_first()
        self.more.setVisible(more)
        if searching and not rows:
            self.browser.list.say("No example matches", "Try other words, or another kind.")
        elif not rows:
            advice = "Mark messages as good or spam, drop mail files on the window, or import an export."
            self.browser.list.say(
                "Nothing taught yet", advice, ("Go to Mail", lambda: self._session.go("mail"))
            )
