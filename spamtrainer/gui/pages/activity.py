"""What was moved and why, with undo, and how well the filter has done."""

import time
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QComboBox

from spamtrainer.gui import words
from spamtrainer.gui.jobs import Latest
from spamtrainer.gui.pages.base import Page
from spamtrainer.gui.rows import Row
from spamtrainer.gui.session import Session
from spamtrainer.gui.widgets.browser import MessageBrowser
from spamtrainer.gui.widgets.columns import DATE, SCORE, SENDER, SUBJECT, note_column
from spamtrainer.gui.widgets.plain import action, button, column, heading, label, named, row
from spamtrainer.sorting.marks import undo
from spamtrainer.store.decisions import Decision, Decisions, Tally
from spamtrainer.store.store import Store

_PERIODS = {"Last 30 days": 30, "Last 7 days": 7, "All time": 0}
_STEP = 500


def _read(days: int, moves_only: bool, limit: int, store: Store) -> tuple[Tally, list[Row]]:
    decisions = Decisions(store.db)
    log = decisions.log(limit=limit, moves_only=moves_only)
    examples = store.examples.find(decision.identity for decision in log)
    return decisions.tally(since=time.time() - days * 86400 if days else 0), [
        Row(
            *(entry.sender, "", entry.subject, entry.at, entry.identity, entry.score, entry.verdict),
            taught=examples[entry.identity].label if entry.identity in examples else None,
            note=entry.summary,
            reason=entry.reason,
            item=entry,
            tag=entry.id,
        )
        for entry in log
    ]


class ActivityPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        names = (
            "messages sorted",
            "spam caught",
            "left as unsure",
            "good mail you rescued",
            "spam that slipped by",
        )
        self.figures = {name: heading("0", 1.6, wrap=False) for name in names}
        tiles = [
            column(figure, label(name, muted=True, wrap=False), spacing=0)
            for name, figure in self.figures.items()
        ]
        self.period = named(QComboBox(), "Period of the counts")
        self.period.addItems(list(_PERIODS))
        self.everything = QCheckBox("Show every decision")
        columns = (replace(DATE, title="When"), note_column("What happened", 23), SENDER, SUBJECT, SCORE)
        self.browser = MessageBrowser(session, columns, "Activity")
        self.move_back = button("Move back", self._move_back)
        self.move_back.setToolTip("Return it to where it was, and teach nothing")
        self._move_back_action = action(self.browser, "&Move back", self._move_back)
        self.browser.add_action(self._move_back_action)
        self.browser.add_tool(self.move_back)
        self.browser.tools.addWidget(self.everything)
        summary = "What spamtrainer moved, and why. Mark a mistake to correct it and to teach the filter."
        self.lay_out("Activity", summary, row(*tiles, None, self.period, spacing=28), self.browser)
        self.setFocusProxy(self.browser)
        self._limit = _STEP
        self._reading = Latest()
        self.period.currentIndexChanged.connect(self.refresh)
        self.everything.toggled.connect(self.refresh)
        self.browser.table.chosen.connect(self._follow_selection)
        self.browser.table.verticalScrollBar().valueChanged.connect(self._scrolled)
        session.mail_changed.connect(self.invalidate)
        self._follow_selection()

    def refresh(self) -> None:
        read = partial(
            _read, _PERIODS[self.period.currentText()], not self.everything.isChecked(), self._limit
        )
        self._reading(self.session.read(read)).then(self._show)

    def _show(self, found: tuple[Tally, list[Row]]) -> None:
        tally, rows = found
        numbers = (tally.sorted, tally.caught, tally.unsure, tally.false_positives, tally.false_negatives)
        for figure, number in zip(self.figures.values(), numbers, strict=True):
            figure.setText(f"{number:,}")
        self.browser.set_rows(rows)
        if not rows:
            text = "Each move will be listed here with its reason, and can be taken back."
            offers = (
                [("Sort the inbox…", self.session.offer_resort)] if self.session.snapshot.accounts else []
            )
            self.browser.list.say("Nothing has been moved yet", text, *offers)
        self.browser.select_first()
        self._follow_selection()

    def _scrolled(self, position: int) -> None:
        table = self.browser.table
        if position == table.verticalScrollBar().maximum() and len(table.rows) == self._limit:
            self._limit += _STEP
            self.refresh()

    def _undoable(self) -> list[Decision]:
        entries = (each.item for each in self.browser.selected())
        return [entry for entry in entries if isinstance(entry, Decision) and entry.undoable]

    def _follow_selection(self) -> None:
        for control in (self.move_back, self._move_back_action):
            control.setEnabled(bool(self._undoable()))
        lesson = any(not entry.moves for entry in self._undoable())
        self.move_back.setText("Take back" if lesson else "Move back")

    def _move_back(self) -> None:
        entries = self._undoable()

        def move_back(store: Store) -> None:
            with store.db.transaction():
                for entry in entries:
                    undo(store, entry.id)

        job = self.session.write(move_back).then(lambda _: self.session.servers.wake())
        job.then(lambda _: self.session.say(f"Took back what was done with {words.count(len(entries))}."))
