"""What the pages of the sidebar share."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QWidget

from spamtrainer.gui.session import Session
from spamtrainer.gui.widgets.plain import column, heading, label

MARGIN = 16


class Page(QWidget):
    """`refresh` runs when the page is first shown, and after a change: soon if in view, else when next shown."""

    aside: QWidget | None = None
    """Shown in the sidebar, under the list of pages."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._stale = True
        self._soon = QTimer(self, singleShot=True, interval=150)
        self._soon.timeout.connect(self._refresh_if_stale)
        session.model_changed.connect(self.invalidate)

    def lay_out(self, title: str, summary: str, *parts: QWidget | QLayout) -> None:
        """The usual heading and margins. The last part takes the spare height."""
        self.summary = label(summary, muted=True)
        layout = column(column(heading(title), self.summary, spacing=2), *parts, margin=MARGIN, spacing=10)
        layout.setStretch(layout.count() - 1, 1)
        self.setLayout(layout)

    def refresh(self) -> None:
        raise NotImplementedError

    def invalidate(self) -> None:
        self._stale = True
        if not self._soon.isActive():
            self._soon.start()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh_if_stale()

    def _refresh_if_stale(self) -> None:
        if self._stale and self.isVisible():
            self._stale = False
            self.refresh()
