"""The main window: a sidebar of pages, each made when it is first shown."""

from importlib import import_module

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QListWidget, QMainWindow, QStackedWidget

from spamtrainer.gui.pages.base import Page
from spamtrainer.gui.session import Session
from spamtrainer.gui.widgets.banner import Banner
from spamtrainer.gui.widgets.plain import column, panel, row

PAGES = ("mail", "review", "activity", "cutoffs", "methods", "training", "settings")


class MainWindow(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.sidebar = QListWidget()
        self.sidebar.setFixedWidth(190)
        self.sidebar.addItems([name.title() for name in PAGES])
        self.errors = Banner(warning=True)
        self._stack = QStackedWidget()
        self._pages: dict[str, Page] = {}
        self.setCentralWidget(
            panel(row(self.sidebar, column(self.errors, self._stack, spacing=0), spacing=0))
        )
        session.failed.connect(self.errors.say)
        session.said.connect(self.statusBar().showMessage)
        session.page_wanted.connect(self.go)
        self.resize(1200, 680)

    def go(self, name: str) -> Page:
        if name not in self._pages:
            module = import_module(f"spamtrainer.gui.pages.{name}")
            self._pages[name] = getattr(module, f"{name.title()}Page")(self.session)
            self._stack.addWidget(self._pages[name])
        self._stack.setCurrentWidget(self._pages[name])
        return self._pages[name]

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.PaletteChange:
            self.session.theme_changed.emit()
        super().changeEvent(event)
