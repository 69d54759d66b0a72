"""One message, as text alone: nothing in it is rendered, loaded or clickable."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QStackedWidget, QTabBar, QWidget

from spamtrainer.gui import words
from spamtrainer.gui.session import Session
from spamtrainer.gui.widgets.empty import OrEmpty
from spamtrainer.gui.widgets.plain import Line, column, enlarge, named, panel, row

if TYPE_CHECKING:
    from spamtrainer.gui.why import WhyView
    from spamtrainer.mail.message import Message

MESSAGE, WHY, LINKS, SOURCE = range(4)


def decoded(message: "Message") -> "Message":
    """Do the slow part of showing a message now, on a worker thread."""
    _ = message.content, message.date
    return message


class Preview(OrEmpty):
    def __init__(self, session: Session) -> None:
        super().__init__(QWidget())
        self._session = session
        self.message: Message | None = None
        self.subject = enlarge(Line(), 1.15)
        self.sender_line = Line(muted=True)
        self.attachments = Line(muted=True)
        self.reason = Line()
        self.tabs = named(QTabBar(drawBase=False, expanding=False), "View of the message")
        self.tabs.setUsesScrollButtons(False)
        for title in ("Message", "Why", "Links", "Source"):
            self.tabs.addTab(title)
        self.tabs.currentChanged.connect(self._fill)
        self.text = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Text of the message")
        self.text.setFrameShape(QFrame.Shape.StyledPanel)
        self.text.document().setDocumentMargin(10)
        self.why: WhyView | None = None
        self._views = QStackedWidget()
        self._views.addWidget(self.text)
        lines = panel(column(self.subject, self.sender_line, self.attachments, self.reason, 6, spacing=2))
        top = row(lines, column(None, self.tabs))
        top.setStretchFactor(lines, 1)
        layout = column(4, top, self._views, spacing=0)
        layout.setStretchFactor(self._views, 1)
        self.content.setLayout(layout)
        self.clear()

    def clear(self, title: str = "", text: str = "Select a message to read it here.") -> None:
        self.message = None
        self.say(title, text)

    def show_reason(self, reason: str) -> None:
        self.reason.setText(reason)
        self.reason.setVisible(bool(reason))

    def show_message(self, message: "Message") -> None:
        self.message = message
        name, address = message.sender
        # The address comes first, so that a long or misleading name cannot push it out of sight.
        parts = (address or "No sender address", name, words.full_date(message.date))
        for line, text in (
            (self.subject, message.subject or "(no subject)"),
            (self.sender_line, "  ·  ".join(filter(None, parts))),
            (self.attachments, f"Attached: {', '.join(message.attachments)}"),
        ):
            line.setText(words.visible(text))
        self.attachments.setVisible(bool(message.attachments))
        links = len({link.target for link in message.content.links})
        self.tabs.setTabText(LINKS, f"Links ({links})" if links else "Links")
        self._fill()
        self.show_content()

    def _fill(self) -> None:
        if (message := self.message) is None:
            return
        view = self.tabs.currentIndex()
        if view == WHY:
            if self.why is None:
                from spamtrainer.gui.why import WhyView

                self.why = WhyView(self._session)
                self._views.addWidget(self.why)
            self.why.show_message(message)
            self._views.setCurrentWidget(self.why)
            return
        fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        self.text.setFont(fixed if view == SOURCE else self.font())
        if view == SOURCE:
            self.text.setPlainText(message.raw.decode(errors="replace"))
        else:
            self.text.setPlainText(_links(message) if view == LINKS else message.text.strip())
        self.text.setPlaceholderText(
            "This message has no links." if view == LINKS else "This message has no text."
        )
        self._views.setCurrentWidget(self.text)


def _links(message: "Message") -> str:
    from spamtrainer.mail.message import host

    entries = []
    for link in dict.fromkeys(message.content.links):
        shown = f"“{link.text.strip()}” goes" if link.text.strip() else "Goes"
        entries.append(
            f"{words.visible(shown)} to {words.visible(host(link.target) or link.target)}\n{words.visible(link.target)}"
        )
    return "\n\n".join(entries)
