"""One screen of a guided set-up."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QBoxLayout, QLayout, QPushButton, QWidget

from spamtrainer.gui import words
from spamtrainer.gui.jobs import Job, Latest
from spamtrainer.gui.widgets.banner import Banner
from spamtrainer.gui.widgets.empty import Choice, progress_bar, show_progress
from spamtrainer.gui.widgets.plain import button, column, heading, label, panel, row

if TYPE_CHECKING:
    from spamtrainer.gui.setup.flow import Setup

T = TypeVar("T")


class Step(QWidget):
    """A title, a line of explanation, a body, and buttons. It does one job at a time, which leaving cancels."""

    def __init__(self, setup: "Setup", title: str, text: str) -> None:
        super().__init__()
        self.setup = setup
        self.session = setup.session
        self.title = heading(title, 1.6)
        self.text = label(text)
        self.problem = Banner(warning=True, closable=False)
        self.activity = label(muted=True)
        self.forward = QPushButton()
        self._bar = progress_bar()
        self._busy = panel(column(self._bar, self.activity, spacing=4))
        self._busy.hide()
        self._latest = Latest()
        self._job: object = None

    def lay_out(self, *parts: QWidget | QLayout, buttons: QLayout, wide: bool = False) -> None:
        """A wide step gives the spare height to its last part. A narrow one sits in the middle."""
        self.body = layout = column(
            self.title, self.text, 4, *parts, self.problem, self._busy, 4, buttons, spacing=10
        )
        middle = panel(layout)
        middle.setMaximumWidth(self.fontMetrics().horizontalAdvance("n") * (130 if wide else 70))
        centred = row(None, middle, None)
        centred.setStretchFactor(middle, 100)
        if wide:
            layout.setStretch(2 + len(parts), 1)
            self.setLayout(column(centred, margin=20))
        else:
            outer = column(None, centred, None, margin=20)
            outer.setStretch(2, 2)
            self.setLayout(outer)

    def buttons(
        self, forward: str, action: Callable[[], object], *others: QWidget, leave: str = "Cancel"
    ) -> QBoxLayout:
        self.forward = button(forward, action)
        self.forward.setDefault(True)
        left = [button(leave, self.setup.cancel)] if leave else []
        return row(*left, None, *others, self.forward)

    def work(self, job: Job[T]) -> Job[T]:
        """Show a job's progress or its failure here."""
        self._job = job
        self.problem.hide()
        self.forward.setEnabled(False)
        self.show_progress(job.title, 0, None)
        self._busy.show()
        return self._latest(job).watch(self.show_progress).failed(self.fail).always(lambda: self._idle(job))

    def show_progress(self, activity: str, done: int, total: int | None) -> None:
        self.activity.setText(words.progress(activity, done, total))
        show_progress(self._bar, done, total)
        self._busy.show()

    def fail(self, error: Exception | str, *choices: Choice) -> None:
        self.problem.say(words.error(error), *choices)

    def leave(self) -> None:
        self._job = None
        self._latest.cancel()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif isinstance(focused := self.focusWidget(), QPushButton):
            focused.click()
        elif self.forward.isVisible():
            self.forward.click()

    def _idle(self, job: object) -> None:
        if job is self._job:
            self._busy.hide()
            self.forward.setEnabled(True)
