"""What stands in for content that is missing, on its way or out of reach."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QStackedWidget, QWidget

from spamtrainer.gui.widgets.plain import button, column, heading, label, panel, row

Choice = tuple[str, Callable[[], object]]
"""A button's text, and what it does."""


def show_progress(bar: QProgressBar, done: int, total: int | None) -> None:
    bar.setRange(0, 1000 if total else 0)
    bar.setValue(1000 * done // total if total else 0)


class EmptyState(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title = heading(scale=1.2)
        self.text = label(muted=True)
        for line in (self.title, self.text):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.bar = QProgressBar(textVisible=False, maximumHeight=8, accessibleName="Progress")
        self._buttons = row()
        middle = panel(column(None, self.title, self.text, self.bar, 4, row(None, self._buttons, None), None))
        middle.setMaximumWidth(460)
        layout = row(None, middle, None, margin=16)
        layout.setStretchFactor(middle, 100)
        self.setLayout(layout)
        self.bar.hide()

    def say(self, title: str, text: str = "", *choices: Choice, busy: bool = False) -> None:
        self.title.setText(title)
        self.text.setText(text)
        show_progress(self.bar, 0, None)
        self.bar.setVisible(busy)
        while item := self._buttons.takeAt(0):
            if old := item.widget():
                old.hide()
                old.deleteLater()
        for choice in choices:
            self._buttons.addWidget(button(*choice))

    def progress(self, activity: str, done: int, total: int | None) -> None:
        """Fits `Job.watch`."""
        self.text.setText(f"{activity}: {done:,} of {total:,}" if total else activity)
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
        self.empty.say(title, text, *choices, busy=busy)
        self.setCurrentWidget(self.empty)

    def show_content(self) -> None:
        self.setCurrentWidget(self.content)
