"""Training from mail files, whether chosen or dropped on the window."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QGroupBox, QListWidget, QWidget

from spamtrainer.gui.jobs import Job
from spamtrainer.gui.learning import train_from_files
from spamtrainer.gui.session import Session
from spamtrainer.gui.setup.step import Step
from spamtrainer.gui.widgets.dialogs import choose
from spamtrainer.gui.widgets.files import accept_files, choose_files, choose_folder
from spamtrainer.gui.widgets.plain import button, column, named, row
from spamtrainer.verdict import Label

if TYPE_CHECKING:
    from spamtrainer.gui.setup.flow import Setup


def train(session: Session, ham: Sequence[str], spam: Sequence[str]) -> Job[tuple[str, str]]:
    def report(outcome: tuple[str, str]) -> None:
        learnt, left_out = outcome
        session.say(learnt)
        if left_out:  # the status bar would let it go, and is hidden during a set-up
            session.show_error(left_out)

    job = session.jobs.in_process("Reading", train_from_files, session.home, ham, spam)
    return session.servers.hold(job).then(report).always(session.look)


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
            button("Add files…", lambda: choose_files(self, title, self._add_one)),
            button("Add a folder…", lambda: choose_folder(self, title, self._add_one)),
            None,
            button("Clear", self.list.clear),
        )
        self.setLayout(column(self.list, buttons, margin=8))
        self.setAcceptDrops(True)

    def paths(self) -> list[str]:
        return [self.list.item(number).text() for number in range(self.list.count())]

    def add(self, paths: Sequence[str]) -> None:
        self.list.addItems(
            [path for path in paths if not self.list.findItems(path, Qt.MatchFlag.MatchExactly)]
        )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        accept_files(event)

    def dropEvent(self, event: QDropEvent) -> None:
        self.add(accept_files(event))

    def _add_one(self, path: Path) -> None:
        self.add([str(path)])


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
