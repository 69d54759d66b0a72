"""The tray icon and its notifications. These hold counts only: a lock screen may show them."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from spamtrainer.gui import habits, theme, words
from spamtrainer.gui.status import sorting_state
from spamtrainer.gui.widgets.plain import action
from spamtrainer.store.accounts import Trouble

if TYPE_CHECKING:
    from spamtrainer.gui.window import MainWindow
    from spamtrainer.sorting.sorter import Outcome


def available() -> bool:
    return QSystemTrayIcon.isSystemTrayAvailable()


class Tray(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self._session = session = window.session
        self._page = ""
        self._needed = False
        self.menu = QMenu(window)
        self.state = self.menu.addAction("")
        self.state.setEnabled(False)
        self.review = action(window, "Review", lambda: window.bring_up("review"))
        self.menu.addActions([action(window, "Open spamtrainer", window.bring_up), self.review])
        self.menu.addActions([window.menus.sort, window.menus.pause])
        self.menu.addSeparator()
        self.menu.addAction(window.menus.quit)
        self.icon = QSystemTrayIcon(self)
        self.icon.setContextMenu(self.menu)
        self.icon.activated.connect(self._clicked)
        self.icon.messageClicked.connect(lambda: window.bring_up(self._page))
        session.status_changed.connect(self._follow)
        session.servers.sorted.connect(self._report)
        self._working: bool | None = None

    def notify(self, text: str, page: str = "") -> None:
        if available() and not (self._window.isVisible() and self._window.isActiveWindow()):
            self._page = page
            self.icon.showMessage("spamtrainer", text, theme.app_icon())

    def _clicked(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason is QSystemTrayIcon.ActivationReason.Trigger:
            self._window.bring_up()

    def _follow(self) -> None:
        snapshot, state = self._session.snapshot, sorting_state(self._session) or "No account yet"
        self.state.setText(state)
        self.review.setText(f"Review ({snapshot.waiting:,})" if snapshot.waiting else "Review")
        self.icon.setToolTip(f"spamtrainer: {state}")
        servers = self._session.servers
        working = not (servers.paused or any(health.trouble for health in servers.health))
        if working != self._working:
            self._working = working
            self.icon.setIcon(
                theme.app_icon() if working else QIcon(theme.app_icon().pixmap(64, QIcon.Mode.Disabled))
            )
        self.icon.setVisible(available() and not self._session.demo)
        needed = any(
            health.held or health.trouble not in (None, Trouble.OFFLINE) for health in servers.health
        )
        if needed and not self._needed:
            self.notify("Sorting has stopped until you take a look.")
        self._needed = needed

    def _report(self, outcome: "Outcome") -> None:
        if outcome.junked and habits.NOTIFY.on(self._session.memory):
            self.notify(f"Moved {words.count(outcome.junked)} to Junk.", "activity")
