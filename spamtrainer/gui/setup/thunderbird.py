"""Setting up the Thunderbird add-on, and training from Thunderbird's folders."""

from collections import defaultdict
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication

from spamtrainer.gui.jobs import Latest
from spamtrainer.gui.setup.picker import FolderPicker, Pick
from spamtrainer.gui.setup.step import Step
from spamtrainer.gui.widgets.banner import Banner
from spamtrainer.gui.widgets.plain import button, label, panel, row
from spamtrainer.store.store import Store
from spamtrainer.thunderbird.accounts import MailAccount
from spamtrainer.thunderbird.install import Installation, install
from spamtrainer.thunderbird.link import Link, Training
from spamtrainer.verdict import Label

if TYPE_CHECKING:
    from spamtrainer.gui.setup.flow import Setup


class _Waiting(Step):
    """The add-on reports through the store, so these steps look there every so often."""

    def __init__(self, setup: "Setup", title: str, text: str) -> None:
        super().__init__(setup, title, text)
        self.warnings = Banner(warning=True, closable=False)
        self.looking = Latest()
        self.timer = QTimer(self, interval=500)
        self.timer.timeout.connect(self.look)

    def look(self) -> None:
        raise NotImplementedError

    def leave(self) -> None:
        self.timer.stop()
        self.looking.cancel()
        super().leave()


class InstallAddOn(_Waiting):
    def __init__(self, setup: "Setup") -> None:
        super().__init__(
            setup,
            "Add spamtrainer to Thunderbird",
            "The add-on sorts every account that Thunderbird has, with no second sign-in. One step is left for you:",
        )
        self.step = label(selectable=True)
        self._file = row()
        self.lay_out(
            self.step, panel(self._file), self.warnings, buttons=row(button("Cancel", setup.cancel), None)
        )
        self.work(
            self.session.jobs.in_thread("Preparing the add-on", lambda _: install(self.session.home))
        ).then(self._show)

    def _show(self, installation: Installation) -> None:
        self.step.setText(installation.step)
        self.warnings.say("\n\n".join(installation.warnings))
        folder = QUrl.fromLocalFile(installation.xpi.parent)
        self._file.addWidget(
            button("Copy path", lambda: QGuiApplication.clipboard().setText(str(installation.xpi)))
        )
        self._file.addWidget(button("Show file", lambda: QDesktopServices.openUrl(folder)))
        self._file.addStretch()
        self.timer.start()

    def look(self) -> None:
        def accounts(store: Store) -> list[MailAccount]:
            return Link(store).accounts() if Link(store).connected() else []

        self.show_progress("Waiting for Thunderbird", 0, None)
        self.looking(self.session.read(accounts)).then(self._connected)

    def _connected(self, accounts: list[MailAccount]) -> None:
        if accounts:
            self.setup.show_step(ThunderbirdFolders(self.setup, accounts))


class ThunderbirdFolders(_Waiting):
    def __init__(self, setup: "Setup", accounts: list[MailAccount]) -> None:
        super().__init__(
            setup,
            "Thunderbird is connected",
            "Which folders hold good mail, and which hold spam? spamtrainer learns from recent messages in each.",
        )
        self._asked = False
        self.picker = FolderPicker()
        self.picker.fill(
            Pick(
                (account.key, folder.id),
                f"{account.name}: {folder.path.lstrip('/')}",
                folder.role,
                folder.suggested,
            )
            for account in accounts
            for folder in account.folders
        )
        self.lay_out(self.picker, self.warnings, buttons=self.buttons("Learn", self._learn))
        self.warnings.say("\n\n".join(warning for account in accounts for warning in account.warnings))

    def _learn(self) -> None:
        wanted: dict[str, dict[str, Label]] = defaultdict(dict)
        for (account, folder), kind in self.picker.labels().items():
            wanted[account][folder] = kind
        if not wanted:
            self.fail("Tick at least one folder to learn from.")
            return
        self._asked = True
        self.problem.hide()
        self.picker.setEnabled(False)
        self.forward.setEnabled(False)
        self.show_progress("Waiting for Thunderbird", 0, None)
        self.session.read(lambda store: Link(store).request_training(wanted))
        self.timer.start()

    def look(self) -> None:
        self.looking(self.session.read(lambda store: Link(store).training())).then(self._report)

    def _report(self, training: Training | None) -> None:
        if training and training.finished:
            self._asked = False
            self.session.say(training.summary)
            self.setup.trained()
        elif training and training.total:
            self.show_progress("Reading", training.done, training.total)

    def leave(self) -> None:
        if self._asked:
            self.session.read(lambda store: Link(store).cancel_training())
        super().leave()
