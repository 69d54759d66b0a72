"""A strip that says one thing and offers what to do about it."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QToolButton, QWidget

from spamtrainer.gui import theme
from spamtrainer.gui.widgets.empty import Choice, Choices
from spamtrainer.gui.widgets.plain import label, named, row
from spamtrainer.verdict import Verdict


class Banner(QWidget):
    """Hidden until it has something to say."""

    dismissed = Signal()

    def __init__(self, *, warning: bool = False, closable: bool = True) -> None:
        super().__init__()
        self._tone = Verdict.SPAM if warning else Verdict.HAM
        self.text = label(selectable=True)
        self._buttons = Choices()
        layout = row(self.text, self._buttons)
        layout.setContentsMargins(14, 7, 8, 7)
        layout.setStretchFactor(self.text, 1)
        if closable:
            close = named(QToolButton(autoRaise=True), "Dismiss")
            theme.set_icon(close, "close")
            close.clicked.connect(self.hide)
            close.clicked.connect(self.dismissed)
            layout.addWidget(close)
        self.setLayout(layout)
        self.hide()

    def say(self, text: str, *choices: Choice) -> None:
        self.text.setText(text)
        self.setAccessibleName(text)
        self._buttons.offer(choices, after=self.text)
        self.setVisible(bool(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            tone = theme.colour(self._tone)
            painter.fillRect(self.rect(), theme.blend(tone, self.palette().base().color(), 0.12))
            painter.fillRect(0, 0, 3, self.height(), tone)
