"""A list of messages over a preview, with the buttons, keys and menu that mark them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QAction, QHideEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QSplitter, QWidget
from shiboken6 import isValid

from spamtrainer.gui import habits, theme, words
from spamtrainer.gui.jobs import Latest
from spamtrainer.gui.rows import Row
from spamtrainer.gui.session import Session
from spamtrainer.gui.teaching import SenderRules, sender_of
from spamtrainer.gui.widgets.columns import COLUMNS, Column
from spamtrainer.gui.widgets.empty import OrEmpty
from spamtrainer.gui.widgets.plain import Line, action, button, column, row
from spamtrainer.gui.widgets.preview import WHY, Preview, decoded
from spamtrainer.gui.widgets.table import MessageTable
from spamtrainer.mail.senders import Standing
from spamtrainer.store.examples import Example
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
            label: button(words.KIND[label], partial(self.mark, label), label.value) for label in Label
        }
        self.buttons[Label.HAM].setToolTip("Teach that this is good mail, and take it out of Junk (G)")
        self.buttons[Label.SPAM].setToolTip("Teach that this is spam, and move it to Junk (S)")
        self.undo = button("Undo", self._undo, "undo")
        self.receipt = Line()
        self.tools = row(*self.buttons.values(), self.undo, 2, self.receipt)
        self.tools.setStretchFactor(self.receipt, 1)
        self.splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.splitter.addWidget(self.list)
        self.splitter.addWidget(self.preview)
        self.splitter.setSizes([1100, 900])
        layout = column(self.tools, self.splitter)
        layout.setStretchFactor(self.splitter, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.list)
        self._add_actions()
        self._name = name
        for part, key in self._remembered():
            part.restoreState(habits.saved_layout(session.memory, key))
        self._loading, self._scoring, self._labelling = Latest(self), Latest(self), Latest(self)
        self._shown: object = None
        self.list.currentChanged.connect(self._follow_list)
        self.table.chosen.connect(self._show_selection)
        self.table.source.dataChanged.connect(self._show_selection)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._open_menu)
        session.undo_stack.indexChanged.connect(self._clear_receipt)
        self._clear_receipt()
        self._follow_list()
        self._show_selection()

    def set_rows(self, rows: Iterable[Row]) -> None:
        self.table.set_rows(rows)
        self.list.show_content()
        self._follow_list()
        self._show_selection()

    def select_first(self) -> None:
        """Unless something is selected already."""
        if not self.table.positions():
            self.table.go_to(0)

    def selected(self) -> list[Row]:
        return self.table.selected()

    def mark(self, label: Label) -> None:
        """Mark the selection, and go on to the next message."""
        if rows := self.selected():
            self.advance()
            self.mark_rows(rows, label)

    def advance(self) -> None:
        self.table.go_to(self.table.positions()[-1] + 1)
        self.table.setFocus()

    def add_action(self, added: QAction) -> None:
        """To the context menu and the Message menu. Its key works while the list or the preview has the focus."""
        added.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self.splitter.addAction(
            added
        )  # not to the tools: a letter typed in a drop-down list must mark nothing

    def add_tool(self, tool: QWidget) -> None:
        """Beside Good and Spam."""
        self.tools.insertWidget(len(self.buttons), tool)
        QWidget.setTabOrder(self.buttons[Label.SPAM], tool)

    def commands(self) -> list[QAction]:
        return self.splitter.actions()

    def mark_rows(self, rows: Sequence[Row], label: Label) -> None:
        job = self.session.mark(rows, label).failed(self._not_marked)
        self._labelling.cancel()
        keys = {each.key for each in rows}
        self.table.source.change(lambda each: replace(each, taught=label) if each.key in keys else each)
        kind = words.KIND[label].lower()
        self.undo.show()
        theme.set_muted(self.receipt, False)
        if len(rows) == 1:
            self.receipt.setText(f"Marked as {kind}.")
            job.then(partial(self._score_again, rows[0], kind, self.session.undo_stack.index()))
        else:
            self.receipt.setText(f"Marked {words.count(len(rows))} as {kind}.")
        self.marked.emit(rows, label)

    def read_labels(self) -> None:
        """Bring what each row was taught as up to date."""

        def show(examples: dict[bytes, Example]) -> None:
            def relabel(each: Row) -> Row:
                label = examples[each.identity].label if each.identity in examples else None
                return (
                    each
                    if label is each.taught or each.identity not in asked
                    else replace(each, taught=label)
                )

            self.table.source.change(relabel)

        if asked := {each.identity for each in self.table.rows}:
            self._labelling(self.session.read(lambda store: store.examples.find(asked))).then(show)

    def hideEvent(self, event: QHideEvent) -> None:
        for part, key in self._remembered():
            self.session.memory.setValue(key, part.saveState())

    def _remembered(self) -> list[tuple[QSplitter | QHeaderView, str]]:
        return [
            (self.splitter, f"{self._name}/split"),
            (self.table.horizontalHeader(), f"{self._name}/columns"),
        ]

    def _add_actions(self) -> None:
        self._marking = [
            action(self, "Mark as &good", partial(self.mark, Label.HAM), "G", "H"),
            action(self, "Mark as &spam", partial(self.mark, Label.SPAM), "S"),
        ]
        for each, label in zip(self._marking, Label, strict=True):
            theme.set_icon(each, label.value)
            each.setAutoRepeat(False)  # a key held down would mark mail unseen
        self._forget = action(self, "&Forget what it taught", lambda: self.session.forget(self._taught()))
        self._single = [
            action(self, "&Why this score?", self._toggle_why, "W"),
            action(self, "&Trust the sender", partial(self._rule, Standing.TRUSTED)),
            action(self, "&Block the sender", partial(self._rule, Standing.BLOCKED)),
        ]
        line = action(self, "", lambda: None)
        line.setSeparator(True)
        for each in (*self._marking, self._forget, line, *self._single):
            self.add_action(each)

    def _undo(self) -> None:
        self.setFocus()  # the button is about to vanish
        self.session.undo_stack.undo()

    def _taught(self) -> list[Row]:
        return [each for each in self.selected() if each.taught]

    def _toggle_why(self) -> None:
        self.preview.tabs.setCurrentIndex(0 if self.preview.tabs.currentIndex() == WHY else WHY)

    def _rule(self, standing: Standing) -> None:
        session = self.session
        verb, kind = ("Trust", "good") if standing is Standing.TRUSTED else ("Block", "spam")

        def make(address: str) -> None:
            job = session.perform(f"{verb} sender", SenderRules([address], standing))
            job.then(lambda _: session.say(f"New mail from {address} now counts as {kind}."))

        session.read(partial(sender_of, self.selected()[0])).then(make)

    def _score_again(self, marked: Row, kind: str, step: int, _: None) -> None:
        def show(after: float) -> None:
            change = words.score(after) if marked.score is None else words.score_change(marked.score, after)
            self.receipt.setText(f"Marked as {kind}. Score {change} for “{words.visible(marked.subject)}”")

        if isValid(self) and step == self.session.undo_stack.index():
            job = self.session.ask(
                lambda spam_filter: spam_filter.judge([marked.message(spam_filter.store)])[0].score
            )
            self._scoring(job).then(show).failed(lambda _: None)

    def _not_marked(self, error: Exception) -> None:
        if isValid(self):
            self._clear_receipt()
        self.session.show_error(error)

    def _follow_list(self) -> None:
        """An empty state has the whole height, and leaves nothing hidden to mark."""
        listing = self.list.currentWidget() is self.table
        self.preview.setVisible(listing)
        if self.undo.isHidden():
            self._clear_receipt()
        if not listing:
            self.table.clearSelection()

    def _clear_receipt(self) -> None:
        self._scoring.cancel()
        self.receipt.setText("Press G or S to mark a message and go to the next." if self.table.rows else "")
        theme.set_muted(self.receipt)
        self.undo.hide()

    def _open_menu(self, point: QPoint) -> None:
        menu = QMenu(self)
        menu.addActions(self.commands())
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(self.table.viewport().mapToGlobal(point))

    def _show_selection(self) -> None:
        rows = self.selected()
        for control in self.buttons.values():
            control.setEnabled(bool(rows))
        for each in self._marking:
            each.setEnabled(bool(rows))
        for each in self._single:
            each.setEnabled(len(rows) == 1)
        self._forget.setEnabled(any(each.taught for each in rows))
        shown = rows[0].key if len(rows) == 1 else None
        if shown is None:
            self._loading.cancel()
            if rows:
                self.preview.clear(
                    f"{words.count(len(rows))} selected", "Press G to mark them as good, or S as spam."
                )
            else:
                self.preview.clear(text="Select a message to read it here." if self.table.rows else "")
        elif shown != self._shown:
            job = self._loading(self.session.read(lambda store: decoded(rows[0].message(store))))
            job.then(self.preview.show_message).failed(
                lambda error: self.preview.clear(text=words.error(error))
            )
        self.preview.show_reason(rows[0].reason if shown else "")
        self._shown = shown
