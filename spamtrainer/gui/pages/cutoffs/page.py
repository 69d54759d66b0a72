"""Choosing the two cutoffs from the histogram of held-out scores."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QStackedWidget,
    QWidget,
)

from spamtrainer.evaluation.distribution import Scale
from spamtrainer.gui import words
from spamtrainer.gui.charts.axes import decimal
from spamtrainer.gui.charts.consequences import consequences, risk_to_good_mail
from spamtrainer.gui.charts.details import ScoreDetails
from spamtrainer.gui.charts.histogram import Bars, fitting_scale
from spamtrainer.gui.charts.picker import CutoffPicker
from spamtrainer.gui.jobs import Latest
from spamtrainer.gui.pages.base import Page
from spamtrainer.gui.pages.cutoffs.controls import CutoffBox, Tile
from spamtrainer.gui.pages.cutoffs.messages import BarMessages
from spamtrainer.gui.pages.cutoffs.scores import NewCutoffs, Scores
from spamtrainer.gui.session import Session
from spamtrainer.gui.widgets.dialogs import confirm
from spamtrainer.gui.widgets.empty import OrEmpty
from spamtrainer.gui.widgets.plain import button, column, label, panel, row, tooltip
from spamtrainer.verdict import Cutoffs

_SMALL_SAMPLE = 300
"""With fewer good messages, even a test with no mistake cannot rule out 1 in 100."""


class CutoffsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scores: Scores | None = None
        self._reading = Latest()
        self.picker = CutoffPicker()
        self.picker.moved.connect(self._show_draft)
        self.picker.opened.connect(self._open_bar)
        self.details = ScoreDetails(QBoxLayout.Direction.TopToBottom)
        self.details.setFixedWidth(60 * self.fontMetrics().horizontalAdvance("n"))
        self.details.hide()
        self.tiles = [Tile(), Tile(), Tile()]
        self.boxes = {kind: CutoffBox(handle) for kind, handle in self.picker.handles.items()}
        for kind, box in self.boxes.items():
            box.valueChanged.connect(partial(self.picker.move_cutoff, kind))
        self.stretch = QCheckBox("Stretch the ends")
        self.stretch.setToolTip(tooltip("Gives room to scores near 0 and 1, where most mail lies."))
        self.stretch.toggled.connect(self._show_bars)
        self.more = QCheckBox("Statistics")
        self.more.setToolTip(tooltip("The dead band, means, 3-sigma limits and a table of cutoffs."))
        self.more.toggled.connect(self._show_statistics)
        self.advice = label(muted=True)
        self._recommend = button("Try recommended", self._try_recommended)
        self._default = button("Use the default", lambda: self._store(None))
        self._default.setToolTip(tooltip("Drops your own cutoffs, and leaves them to the method."))
        self._revert = button("Revert", self._try_in_force)
        self._apply = button("Apply", self._ask_to_apply)
        self.messages = BarMessages(session, self._close_bar)
        QShortcut(
            Qt.Key.Key_Escape,
            self.messages,
            self._close_bar,
            context=Qt.ShortcutContext.WidgetWithChildrenShortcut,
        )
        self._views = QStackedWidget()
        self._views.addWidget(self._chart_view())
        self._views.addWidget(self.messages)
        self.body = OrEmpty(self._views)
        self.setFocusProxy(self.picker)
        self.body.say("Reading the scores", busy=True)
        self.lay_out(
            "Cutoffs",
            "How your examples scored before spamtrainer had learnt them. "
            "Drag a line to see what would change, or click a bar to see its messages.",
            self.body,
        )

    def _chart_view(self) -> QWidget:
        numbers = row()
        for text, box in zip(("&Keep below", "Send to &Junk from"), self.boxes.values(), strict=True):
            caption = label(text, wrap=False)
            caption.setBuddy(box)
            numbers.addLayout(row(caption, box, 8))
        actions = row(self.advice, self._default, self._recommend, self._revert, self._apply)
        actions.setStretchFactor(self.advice, 1)
        layout = column(
            row(self.picker, self.details),
            row(numbers, None, self.stretch, self.more),
            4,
            row(*self.tiles, spacing=20),
            actions,
        )
        layout.setStretch(0, 1)
        return panel(layout)

    # Showing

    def refresh(self) -> None:
        job = self._reading(self.session.ask(Scores.read))
        job.then(self.show_scores).failed(self._show_failure)
        if self.scores is None:
            job.watch(self.body.empty.progress)

    def _show_failure(self, error: Exception) -> None:
        self.body.say("The scores cannot be shown", words.error(error), ("Try again", self.refresh))

    def show_scores(self, scores: Scores) -> None:
        before, self.scores = self.scores, scores
        if scores.shortfall:
            self.scores = None
            self.body.say(
                "Too few examples for a chart",
                scores.shortfall,
                ("Go to Mail", lambda: self.session.go("mail")),
            )
            return
        if before is None or before.method != scores.method:
            with QSignalBlocker(self.stretch):
                self.stretch.setChecked(fitting_scale(scores.distribution) is Scale.TAILS)
            self._views.setCurrentIndex(0)
        # What a person is trying out outlives new examples, but not a change of the settings.
        if (
            before is None
            or self.picker.cutoffs == before.in_force
            or (before.method, before.chosen) != (scores.method, scores.chosen)
        ):
            self.picker.set_cutoffs(scores.in_force)
        self._show_bars()
        self._show_statistics()
        self.body.show_content()

    def _show_bars(self) -> None:
        if self.scores:
            scale = Scale.TAILS if self.stretch.isChecked() else Scale.LINEAR
            self.picker.show_bars(Bars(self.scores.distribution, scale))

    def _show_statistics(self) -> None:
        wanted = self.more.isChecked()
        self.picker.show_marks(wanted)
        self.details.setVisible(wanted)
        if wanted and self.scores:
            self.details.show_scores(self.scores.distribution)
        self._show_draft()

    def _show_draft(self) -> None:
        if (scores := self.scores) is None:
            return
        draft = self.picker.cutoffs
        for kind, box in self.boxes.items():
            if box.value() != (score := getattr(draft, kind)):
                with QSignalBlocker(box):
                    box.setValue(score)
        for tile, consequence in zip(
            self.tiles, consequences(scores.distribution.outcome(draft)), strict=True
        ):
            tile.say(consequence)
        if self.more.isChecked():
            self.details.point_at(draft.spam)
        advice = f"The recommended cutoffs are {_both(scores.recommended)}."
        if draft == scores.recommended:
            following = ", which adjust as you teach" if scores.automatic and not scores.chosen else ""
            advice = f"These are the recommended cutoffs{following}."
        if len(scores.distribution.ham) < _SMALL_SAMPLE:
            advice += " This is a small sample, so leave a wide margin."
        self.advice.setText(advice)
        self._recommend.setEnabled(draft != scores.recommended)
        self._default.setVisible(scores.chosen is not None and not scores.automatic)
        for each in (self._revert, self._apply):
            each.setEnabled(draft != scores.in_force)

    def _open_bar(self, bar: int) -> None:
        assert self.scores
        bars, scores = self.picker.chart.bars, self.scores.held_out.scores
        (inside,) = np.nonzero(bars.of(scores) == bar)
        lessons = [self.scores.lessons[position] for position in inside.tolist()]
        self.messages.show_lessons(bars.describe(bar), lessons, scores[inside].tolist())
        self._views.setCurrentWidget(self.messages)

    def _close_bar(self) -> None:
        self._views.setCurrentIndex(0)
        self.picker.setFocus()

    # Changing

    def _try_recommended(self) -> None:
        assert self.scores
        self.picker.set_cutoffs(self.scores.recommended)
        self._show_draft()

    def _try_in_force(self) -> None:
        assert self.scores
        self.picker.set_cutoffs(self.scores.in_force)
        self._show_draft()

    def _ask_to_apply(self) -> None:
        """New mail is sorted by the cutoffs as soon as they are stored, so a risky one is questioned first."""
        assert self.scores
        draft = self.picker.cutoffs
        wanted = None if self.scores.automatic and draft == self.scores.recommended else draft
        now, then = map(self.scores.distribution.outcome, (self.scores.in_force, draft))
        if risk := risk_to_good_mail(then, now):
            confirm(self, "Send more good mail to Junk?", risk, "Apply anyway", lambda: self._store(wanted))
        else:
            self._store(wanted)

    def _store(self, cutoffs: Cutoffs | None) -> None:
        assert self.scores
        session, change = self.session, NewCutoffs(self.scores.method, self.scores.chosen, cutoffs)

        def stored(_: None) -> None:
            which = f"cutoffs {_both(cutoffs)}" if cutoffs else "default cutoffs"
            session.say(f"New mail is now sorted with the {which}.")
            session.offer_resort()

        self._apply.setEnabled(False)
        session.perform("Change cutoffs", change).then(stored).always(self.invalidate)


def _both(cutoffs: Cutoffs) -> str:
    return f"{decimal(cutoffs.ham)} and {decimal(cutoffs.spam)}"
