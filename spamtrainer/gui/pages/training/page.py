"""All that the filter has been taught: examples, words and senders, with export and import."""

from collections import Counter
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QStackedWidget, QTabBar

from spamtrainer.gui import words
from spamtrainer.gui.pages.base import Page
from spamtrainer.gui.pages.training.archive import export_to, import_from
from spamtrainer.gui.pages.training.examples import ExamplesTab
from spamtrainer.gui.pages.training.senders import SendersTab
from spamtrainer.gui.pages.training.words import WordsTab
from spamtrainer.gui.session import Session
from spamtrainer.gui.widgets import files
from spamtrainer.gui.widgets.dialogs import confirm
from spamtrainer.gui.widgets.plain import button, named, row
from spamtrainer.store.examples import Change
from spamtrainer.verdict import Counts

_ARCHIVES = ["spamtrainer export (*.zip)"]


class TrainingPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.examples, self.words, self.senders = ExamplesTab(session), WordsTab(session), SendersTab(session)
        self.tabs = named(QTabBar(drawBase=False, expanding=False), "What has been taught")
        self._parts = (self.examples, self.words, self.senders)
        self._stack = QStackedWidget()
        for part, title in zip(self._parts, ("Examples", "Words", "Senders"), strict=True):
            self.tabs.addTab(title)
            self._stack.addWidget(part)
        self.tabs.currentChanged.connect(self._show_part)
        self.setFocusProxy(self.examples)
        transfer = (button("Export…", self._choose_export), button("Import…", self._choose_import))
        self.lay_out("Training", "", row(self.tabs, None, *transfer), self._stack)

    def _show_part(self, index: int) -> None:
        self._stack.setCurrentIndex(index)
        self.setFocusProxy(self._parts[index])
        if not self.tabs.hasFocus():  # after a click; the arrow keys stay with the tabs
            self.setFocus()
        self.refresh()

    def refresh(self) -> None:
        self.session.read(lambda store: store.examples.counts()).then(self._show_counts)
        self._parts[self.tabs.currentIndex()].refresh()

    def _show_counts(self, counts: Counts) -> None:
        taught = f"You have taught it {words.count(counts.ham, 'good message')} and {counts.spam:,} spam."
        self.summary.setText(f"{taught} {counts.shortfall()}".strip())

    def _choose_export(self) -> None:
        name = f"spamtrainer-{date.today()}.zip"
        files.choose_target(self, "Export examples, senders and settings", name, _ARCHIVES, self.export)

    def export(self, path: Path) -> None:
        def done(count: int) -> None:
            self.session.say(
                f"Exported {words.count(count, 'example')} to {path.name}. It holds your mail: keep it private."
            )

        # A thread, not a process: one that was killed would leave half an archive of mail behind.
        self.session.jobs.in_thread("Exporting", partial(export_to, self.session.home, path)).then(done)

    def _choose_import(self) -> None:
        def ask(path: Path) -> None:
            detail = (
                "Its examples and senders are added to yours, and its settings replace yours. "
                "Where the two disagree on a message, the later label stands."
            )
            confirm(self, f"Import {words.visible(path.name)}?", detail, "Import", lambda: self.import_(path))

        files.choose_file(self, "Import examples, senders and settings", _ARCHIVES, ask)

    def import_(self, path: Path) -> None:
        def done(changes: Counter[Change]) -> None:
            known = changes[Change.REPEATED] + changes[Change.OVERRULED]
            self.session.say(
                f"Imported {words.count(changes[Change.NEW], 'new example')}; "
                f"{changes[Change.RELABELLED]:,} relabelled, {known:,} left as they were."
            )

        job = self.session.jobs.in_process("Importing", import_from, self.session.home, path)
        self.session.servers.hold(job).then(done).always(self.session.look)
