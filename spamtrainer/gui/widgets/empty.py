"""What stands in for content that is missing, on its way or out of reach."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QStackedWidget, QWidget

from spamtrainer.gui import words
from spamtrainer.gui.widgets.card import Card
from spamtrainer.gui.widgets.plain import button, column, heading, label, named, panel, row

Choice = tuple[str, Callable[[], object]]
"""A button's text, and what it does."""


def progress_bar() -> QProgressBar:
    bar = named(QProgressBar(textVisible=False), "Progress")
    bar.setFixedHeight(10)
    return bar


class Choices(QHBoxLayout):
    """A row of buttons. Offering the same again leaves them in place, so that none vanishes under a click."""

    def __init__(self) -> None:
        super().__init__()
        self._actions: dict[str, Callable[[], object]] = {}

    def offer(self, choices: Iterable[Choice], after: QWidget | None = None) -> None:
        """Tab reaches them `after` that widget. Being new, they would otherwise come last in the window."""
        before, self._actions = list(self._actions), dict(choices)
        if list(self._actions) != before:
            while item := self.takeAt(0):
                if old := item.widget():
                    old.hide()
                    old.deleteLater()
            for text in self._actions:
                self.addWidget(added := button(text, partial(self._run, text)))
                if after:
                    QWidget.setTabOrder(after, added)
                    after = added

    def _run(self, text: str) -> None:
        self._actions[text]()


def show_progress(bar: QProgressBar, done: int, total: int | None) -> None:
    bar.setRange(0, 1000 if total else 0)
    bar.setValue(1000 * done // total if total else 0)


class EmptyState(Card):
    def __init__(self) -> None:
        layout = row()
        super().__init__(layout)
        self.title = heading(scale=1.2)
        self.text = label(muted=True)
        for line in (self.title, self.text):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.bar = progress_bar()
        self._buttons = Choices()
        middle = panel(column(None, self.title, self.text, self.bar, 4, row(None, self._buttons, None), None))
        middle.setMaximumWidth(460)
        layout.addStretch(1)
        layout.addWidget(middle, 100)
        layout.addStretch(1)
        self.bar.hide()

    def say(self, title: str, text: str = "", *choices: Choice, busy: bool = False) -> None:
        self.title.setText(title)
        self.text.setText(text)
        show_progress(self.bar, 0, None)
        self.bar.setVisible(busy)
        self._buttons.offer(choices)

    def progress(self, activity: str, done: int, total: int | None) -> None:
        """Fits `Job.watch`."""
        self.text.setText(words.progress(activity, done, total))
        show_progress(self.bar, done, total)


class OrEmpty(QStackedWidget):
    """Shows either its content or an empty state."""

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self.content = content
        self.empty = EmptyState()
        self.addWidget(self.empty)
        self.addWidget(content)

    def say(self, title: str, text: str = "", *choices: Choice, busy: bool = False) -> None:
        focused = self.window().focusWidget() is self.content
        self.empty.say(title, text, *choices, busy=busy)
        self.setCurrentWidget(self.empty)
        if focused:  # hold it for the content's return
            self.setFocus()

    def show_content(self) -> None:
        self.setCurrentWidget(self.content)
        if self.window().focusWidget() in (self, self.empty):
            self.content.setFocus()

    def focusInEvent(self, event: QFocusEvent) -> None:
        if self.currentWidget() is self.content:
            self.content.setFocus()
