"""Training from mail files, whether chosen or dropped on the window."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QGroupBox, QListWidget, QWidget

from spamtrainer.gui.jobs import Job
from spamtrainer.gui.process import train_from_files
from spamtrainer.gui.session import Session
from spamtrainer.gui.setup.step import Step
from spamtrainer.gui.widgets.drops import accept_files
from spamtrainer.gui.widgets.plain import button, choose, column, named, row
from spamtrainer.verdict import Label

if TYPE_CHECKING:
    from spamtrainer.gui.setup.flow import Setup


def train(session: Session, ham: Sequence[str], spam: Sequence[str]) -> Job[str]:
    job = session.jobs.in_process("Reading", train_from_files, session.home, ham, spam)
    return session.servers.hold(job).then(session.say).always(session.look)


def ask_what_they_are(parent: QWidget, session: Session, paths: Sequence[str]) -> None:
    what = Path(paths[0]).name if len(paths) == 1 else f"these {len(paths):,} files"
    choose(
        parent,
        f"Learn from {what} as good mail, or as spam?",
        ("Good mail", lambda: train(session, paths, [])),
        ("Spam", lambda: train(session, [], paths)),
    )


class PathList(QGroupBox):
    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.list = named(QListWidget(), title)
        self.list.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setFixedHeight(self.fontMetrics().height() * 4)
        buttons = row(
            button("Add files…", lambda: self._choose(QFileDialog.FileMode.ExistingFiles)),
            button("Add a folder…", lambda: self._choose(QFileDialog.FileMode.Directory)),
            None,
            button("Clear", self.list.clear),
        )
        self.setLayout(column(self.list, buttons, margin=8))
        self.setAcceptDrops(True)

    def paths(self) -> list[str]:
        return [self.list.item(number).text() for number in range(self.list.count())]

    def add(self, paths: Sequence[str]) -> None:
        self.list.addItems([path for path in paths if path not in self.paths()])

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        accept_files(event)

    def dropEvent(self, event: QDropEvent) -> None:
        self.add(accept_files(event))

    def _choose(self, mode: QFileDialog.FileMode) -> None:
        dialog = QFileDialog(self, self.title(), str(Path.home()))
        dialog.setFileMode(mode)
        dialog.filesSelected.connect(self.add)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()


class Files(Step):
    def __init__(self, setup: "Setup") -> None:
        super().__init__(
            setup,
            "Train from mail files",
            "Add or drop .eml files, mbox files, Maildirs, or folders of these. They are only read.",
        )
        self.lists = {Label.HAM: PathList("Good mail"), Label.SPAM: PathList("Spam")}
        self.lay_out(*self.lists.values(), buttons=self.buttons("Learn", self._learn))

    def _learn(self) -> None:
        ham, spam = (self.lists[label].paths() for label in Label)
        if not (ham or spam):
            self.fail("Add at least one file or folder to learn from.")
            return
        self.work(train(self.session, ham, spam)).then(lambda _: self.setup.trained())
