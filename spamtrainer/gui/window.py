"""The main window: a sidebar of pages, each made when it is first shown, or else a guided set-up."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QProcess, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from spamtrainer import launch
from spamtrainer.gui import habits, reminder, theme, tray, words
from spamtrainer.gui.menus import Menus
from spamtrainer.gui.notices import Notices
from spamtrainer.gui.pages import PAGES
from spamtrainer.gui.pages.base import Page
from spamtrainer.gui.session import Session
from spamtrainer.gui.sidebar import Sidebar
from spamtrainer.gui.status import StatusBar
from spamtrainer.gui.widgets.banner import Banner
from spamtrainer.gui.widgets.browser import MessageBrowser
from spamtrainer.gui.widgets.files import accept_files
from spamtrainer.gui.widgets.folders import FolderList
from spamtrainer.gui.widgets.plain import column, panel, row

if TYPE_CHECKING:
    from spamtrainer.gui.setup.flow import Setup
    from spamtrainer.sorting.sorter import Outcome


class MainWindow(QMainWindow):
    finished = Signal()
    """The user has quit."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.setup: Setup | None = None
        self.setWindowTitle("spamtrainer demo" if session.demo else "spamtrainer")
        self.setAcceptDrops(True)
        self.sidebar = Sidebar()
        self.errors = Banner(warning=True)
        self.notices = Notices(session)
        self.status = StatusBar(session)
        self.setStatusBar(self.status)
        self.menus = Menus(self)
        self.tray = tray.Tray(self)
        self._pages: dict[str, Page] = {}
        self._stack = QStackedWidget()
        content = column(self.notices, self._stack, spacing=0)
        content.setStretchFactor(self._stack, 1)
        self._main = panel(row(self.sidebar, content, spacing=0))
        self._root = column(self.errors, spacing=0)
        self._root.addWidget(self._main, 1)
        self.setCentralWidget(panel(self._root))

        self.sidebar.chosen.connect(self.go)
        session.failed.connect(self.errors.say)
        session.page_wanted.connect(self.go)
        session.setup_wanted.connect(self.guide)
        session.resort_wanted.connect(self._offer_moves)
        session.status_changed.connect(self._follow_status)
        session.sort_wanted.connect(self._await_report)
        session.servers.sorted.connect(self._report)
        if not self.restoreGeometry(habits.saved_layout(session.memory, "geometry")):
            self.resize(QSize(1240, 780).boundedTo(self.screen().availableSize() * 0.94))
        self._greeted = self._report_awaited = False
        self.go("mail").setFocus()

    def go(self, name: str) -> Page:
        if self.setup:
            self.setup.finish()
        if name not in self._pages:
            self._pages[name] = resolve_name(f"spamtrainer.gui.pages.{PAGES[name].page}")(self.session)
            self._stack.addWidget(self._pages[name])
        page = self._pages[name]
        self._stack.setCurrentWidget(page)
        self.sidebar.show_page(name, page.aside)
        if not (self.sidebar.pages.hasFocus() and self.sidebar.pages.by_keyboard):
            page.setFocus()
        return page

    def guide(self, start: Callable[["Setup"], object]) -> None:
        from spamtrainer.gui.setup.flow import Setup

        if self.setup:
            self.setup.finish()
        self.setup = Setup(self.session)
        self.setup.finished.connect(self._end_guide)
        self.setup.demo_wanted.connect(self.open_demo)
        self._main.hide()
        self.status.hide()
        self._root.addWidget(self.setup, 1)
        start(self.setup)

    def browser(self) -> MessageBrowser | None:
        """The list of messages in view."""
        return next((browser for browser in self.findChildren(MessageBrowser) if browser.isVisible()), None)

    def address(self) -> str:
        """The account whose mail was last in view."""
        [folders] = self.findChildren(FolderList)
        place = folders.current()
        return place.address if place else ""

    def bring_up(self, page: str = "") -> None:
        if page:
            self.go(page)
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()

    def open_demo(self) -> None:
        program, *arguments = launch.command()
        QProcess.startDetached(program, [*arguments, "demo"])
        self.session.say("The demo will open in a window of its own in a few seconds.")

    def quit(self) -> None:
        self._put_away()
        self.finished.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        session = self.session
        if session.demo or not (
            tray.available() and habits.STAY.on(session.memory) and session.snapshot.accounts
        ):
            self.quit()
            return
        self._put_away()
        if not session.memory.contains("told-of-tray"):
            session.memory.setValue("told-of-tray", True)
            self.tray.notify("Still sorting your mail. To stop, choose Quit from the tray icon.")

    def _put_away(self) -> None:
        if self.isVisible():
            self.session.memory.setValue("geometry", self.saveGeometry())
            self.hide()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.PaletteChange:
            theme.retint(self)
            self.session.theme_changed.emit()
        super().changeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        accept_files(event)

    def dropEvent(self, event: QDropEvent) -> None:
        from spamtrainer.gui.setup.files import ask_what_they_are

        if paths := accept_files(event):
            ask_what_they_are(self, self.session, paths)

    def _end_guide(self) -> None:
        if self.setup:
            self.setup.hide()
            self.setup.deleteLater()
        self.setup = None
        self._main.show()
        self.status.show()
        if page := self._stack.currentWidget():
            page.setFocus()

    def _follow_status(self) -> None:
        waiting = self.session.snapshot.waiting
        self.sidebar.set_badge("review", waiting)
        if reminder.due(self.session.memory) and waiting:
            self._remind(f"{words.count(waiting)} in Review could use a look.")
        if self.session.loaded and not self._greeted:
            self._greeted = True
            if self.session.snapshot.new_user and self._stack.currentWidget() is self._pages["mail"]:
                self.guide(lambda setup: setup.welcome())

    def _remind(self, text: str) -> None:
        def review() -> None:
            self.notices.tip.hide()
            self.go("review")

        reminder.postpone(self.session.memory)
        self.tray.notify(text, "review")
        self.notices.tip.say(text, ("Review", review))

    def _offer_moves(self) -> None:
        from spamtrainer.gui.moves import offer_moves

        offer_moves(self, self.session)

    def _await_report(self) -> None:
        self._report_awaited = True
        self.session.say("Looking for new mail…")

    def _report(self, outcome: "Outcome") -> None:
        news = (
            outcome.junked and f"Moved {words.count(outcome.junked)} to Junk.",
            outcome.unsure and f"Unsure of {words.count(outcome.unsure)}: see Review.",
            outcome.learnt and f"Learnt from {words.count(outcome.learnt)} that you moved or answered.",
            *outcome.notes,
        )
        if (text := " ".join(part for part in news if part)) or self._report_awaited:
            self.session.say(text or "No new spam.")
        self._report_awaited = False
