"""The menu bar and its shortcuts."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QLineEdit, QMenu, QPlainTextEdit, QTableView

from spamtrainer.gui.pages import PAGES
from spamtrainer.gui.widgets.dialogs import inform
from spamtrainer.gui.widgets.plain import action

if TYPE_CHECKING:
    from spamtrainer.gui.window import MainWindow

Key = QKeySequence.StandardKey


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self._session = session = window.session
        new = partial(action, window)
        self.sort = new("Sort &now", session.sort_now, "F5")
        self.pause = new("&Pause sorting", lambda: session.servers.set_paused(not session.servers.paused))
        self.pause.setCheckable(True)
        self.quit = new("&Quit", window.quit, "Ctrl+Q")
        self.quit.setMenuRole(QAction.MenuRole.QuitRole)
        resort = new("Sort what is in the &inbox…", session.offer_resort)
        folders = new(
            "Train from f&olders…",
            partial(session.guide, lambda setup: setup.choose_folders(window.address())),
        )
        add = new("&Add account…", partial(session.guide, lambda setup: setup.add_account()))
        add.setEnabled(not session.demo)
        self._need_account = (self.sort, self.pause, resort, folders)
        self._add(
            "&File",
            [
                add,
                folders,
                new("Train from &files…", partial(session.guide, lambda setup: setup.use_files()), Key.Open),
            ],
            [self.sort, resort, self.pause],
            [new("&Close window", window.close, Key.Close), self.quit],
        )
        undo, redo = session.undo_stack.createUndoAction(window), session.undo_stack.createRedoAction(window)
        undo.setShortcuts(Key.Undo)
        redo.setShortcuts(Key.Redo)
        settings = new("&Settings", partial(window.go, "settings"), "Ctrl+,")
        settings.setMenuRole(QAction.MenuRole.PreferencesRole)
        self._add(
            "&Edit",
            [undo, redo],
            [new("Select &all", self._select_all, Key.SelectAll), new("&Find", self._find, Key.Find)],
            [settings],
        )
        self.message = self._add("&Message")
        self.message.aboutToShow.connect(self._fill_message)
        self._nothing = new("Select a message first", lambda: None)
        self._nothing.setEnabled(False)
        self.message.addAction(self._nothing)
        pages = [
            new(name.title(), partial(self._show, name), f"Ctrl+{number}")
            for number, name in enumerate(PAGES, 1)
        ]
        for page in pages:
            page.setMenuRole(QAction.MenuRole.NoRole)  # or macOS would take "Settings" for the one above
        self.order = QMenu("&Order by", window)
        self.view = self._add("&View", pages, [self.order.menuAction()])
        self.view.aboutToShow.connect(self._fill_order)
        about = new("&About spamtrainer", self._about)
        about.setMenuRole(QAction.MenuRole.AboutRole)
        self._add(
            "&Help",
            [new("&Keys", self._keys, Key.HelpContents), new("Try the &demo", window.open_demo)],
            [about],
        )
        session.status_changed.connect(self._follow)

    def _add(self, title: str, *groups: list[QAction]) -> QMenu:
        menu = QMenu(title, self._window)
        for group in groups:
            menu.addSeparator()
            menu.addActions(group)
        self._window.menuBar().addMenu(menu)
        return menu

    def _follow(self) -> None:
        self.pause.setChecked(self._session.servers.paused)
        for each in self._need_account:
            each.setEnabled(bool(self._session.snapshot.accounts))

    def _show(self, name: str) -> None:
        self._window.go(name).setFocus()

    def _fill_message(self) -> None:
        self.message.clear()
        browser = self._window.browser()
        self.message.addActions(browser.commands() if browser else [self._nothing])

    def _fill_order(self) -> None:
        """The keyboard cannot reach a list's headings."""
        self.order.clear()
        browser = self._window.browser()
        self.order.setEnabled(browser is not None)
        if browser:
            table = browser.table
            for number, column in enumerate(table.source.columns):
                entry = action(self.order, column.title, partial(table.sort_by, number))
                entry.setCheckable(True)
                entry.setChecked(number == table.horizontalHeader().sortIndicatorSection())
                self.order.addAction(entry)

    def _select_all(self) -> None:
        if isinstance(focused := self._window.focusWidget(), QLineEdit | QPlainTextEdit | QTableView):
            focused.selectAll()
        elif browser := self._window.browser():
            browser.table.selectAll()
            browser.setFocus()

    def _find(self) -> None:
        def fields() -> list[QLineEdit]:
            lines = self._window.findChildren(QLineEdit)
            return [line for line in lines if line.isVisible() and line.isClearButtonEnabled()]

        if not fields():
            self._window.go("mail")
        for line in fields()[:1]:
            line.setFocus()
            line.selectAll()

    def _keys(self) -> None:
        def native(keys: str) -> str:
            return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)

        keys = {
            "G or H": "mark as good, and go to the next",
            "S": "mark as spam, and go to the next",
            "W": "why this score?",
            "K": "skip, in Review",
            native("Ctrl+Z"): "undo",
            native("Ctrl+F"): "search",
            "F5": "sort now",
            f"{native('Ctrl+1')} to {len(PAGES)}": "go to a page",
        }
        inform(self._window, "\n".join(f"{key}\t{meaning}" for key, meaning in keys.items()))

    def _about(self) -> None:
        from importlib.metadata import version

        inform(
            self._window,
            f"spamtrainer {version('spamtrainer')}\n\nA personal spam filter that you train by marking mail. "
            f"Free software under the MIT licence.\n\nYour training is kept in {self._session.home}.",
        )
