"""Trusted and blocked senders."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QWidget

from spamtrainer.errors import Problem
from spamtrainer.gui import words
from spamtrainer.gui.rows import Row
from spamtrainer.gui.session import Session
from spamtrainer.gui.teaching import SenderRules
from spamtrainer.gui.widgets.banner import Banner
from spamtrainer.gui.widgets.columns import Column
from spamtrainer.gui.widgets.empty import OrEmpty
from spamtrainer.gui.widgets.plain import button, column, field, label, row
from spamtrainer.gui.widgets.table import MessageTable
from spamtrainer.mail.senders import Standing, pattern
from spamtrainer.store.senders import Sender
from spamtrainer.store.store import Store
from spamtrainer.verdict import Label

_RULES = {Standing.TRUSTED: "Trusted", Standing.BLOCKED: "Blocked", Standing.WRITTEN_TO: "Trusted"}
_COLUMNS = (
    Column("Address or domain", 0, lambda row: row.address),
    Column("Rule", 14, lambda row: row.subject, kind=lambda row: row.taught),
    Column("Why", 0, lambda row: row.note),
)


class SendersTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.entry = field("Address or domain", placeholder="ann@example.org or example.org")
        self.entry.textChanged.connect(self._enable)
        self._setters = [
            button("Trust", partial(self._set, Standing.TRUSTED), "ham"),
            button("Block", partial(self._set, Standing.BLOCKED), "spam"),
        ]
        self._remove = button("Remove", self._remove_selected, "trash")
        self.problem = Banner(warning=True, closable=False)
        self.table = MessageTable(_COLUMNS, "Trusted and blocked senders")
        self.table.chosen.connect(self._enable)
        QShortcut(
            QKeySequence.StandardKey.Delete,
            self.table,
            self._remove.click,
            context=Qt.ShortcutContext.WidgetShortcut,
        )
        self.list = OrEmpty(self.table)
        self.written_to = QCheckBox("Show people you have written to")
        self.written_to.toggled.connect(self.refresh)
        note = label(
            "A rule overrules the score. Trust does not extend to mail that your server found forged.",
            muted=True,
        )
        foot = row(note, self.written_to)
        foot.setStretchFactor(note, 1)
        layout = column(row(self.entry, *self._setters, 12, self._remove), self.problem, self.list, foot)
        layout.setStretchFactor(self.list, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.entry)
        self._enable()

    def refresh(self) -> None:
        written_to = self.written_to.isChecked()

        def read(store: Store) -> list[Row]:
            shown = {Standing.TRUSTED, Standing.BLOCKED, *([Standing.WRITTEN_TO] if written_to else [])}
            return [_row(sender) for sender in store.senders.all() if sender.standing in shown]

        self._session.read(read).then(self._show)

    def _show(self, rows: list[Row]) -> None:
        self.table.set_rows(rows)
        if rows:
            self.list.show_content()
        else:
            self.list.say(
                "No trusted or blocked senders",
                "Type an address or a domain above, then choose Trust or Block.",
            )
        self._enable()

    def _enable(self) -> None:
        selected = bool(self.table.positions())
        for each in self._setters:
            each.setEnabled(bool(self.entry.text().strip()) or selected)
        self._remove.setEnabled(selected)

    def _set(self, standing: Standing) -> None:
        """For what is typed, or else for the selected rows."""
        try:
            typed = [pattern(self.entry.text())] if self.entry.text().strip() else []
        except Problem as problem:
            self.problem.say(str(problem))
            return
        self.entry.clear()
        (self.entry if typed else self.table).setFocus()  # the button may be about to be disabled
        verb = "Trust" if standing is Standing.TRUSTED else "Block"
        self._change(verb, typed or self._selected(), standing)

    def _remove_selected(self) -> None:
        self._change("Remove", self._selected(), None)

    def _selected(self) -> list[str]:
        return [each.address for each in self.table.selected()]

    def _change(self, verb: str, names: list[str], standing: Standing | None) -> None:
        self.problem.hide()
        self._session.perform(
            f"{verb} {words.count(len(set(names)), 'sender')}", SenderRules(names, standing)
        )


def _row(sender: Sender) -> Row:
    name, standing, account = sender
    return Row(
        *("", name, _RULES[standing], 0, repr(sender).encode(errors="replace")),
        taught=Label.SPAM if standing is Standing.BLOCKED else Label.HAM,
        note=f"You wrote to them from {account}" if standing is Standing.WRITTEN_TO else "Your rule",
    )
