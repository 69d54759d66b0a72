"""The order of the guided set-up: an account, its folders, a check of the examples, and what to expect."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from spamtrainer.gui.session import Session
from spamtrainer.gui.setup.step import Step
from spamtrainer.gui.setup.welcome import Welcome
from spamtrainer.gui.widgets.plain import column

if TYPE_CHECKING:
    from spamtrainer.imap.discovery import Found


class Setup(QWidget):
    """Each step is imported when it is reached, so that the welcome shows at once."""

    finished = Signal()
    demo_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.step: Step | None = None
        self.address = ""
        """The account that is being set up, if any."""
        self.doubted: set[bytes] = set()
        """The examples that have been shown as looking wrong."""
        self._welcomed = False
        self._layout = column()
        self.setLayout(self._layout)

    def show_step(self, step: Step) -> None:
        self._drop_step()
        self.step = step
        self._layout.addWidget(step)
        step.show()
        step.setFocus()

    def cancel(self) -> None:
        """A newcomer who has got nowhere yet goes back to the welcome."""
        if self._welcomed and self.session.snapshot.new_user and not isinstance(self.step, Welcome):
            self.welcome()
        else:
            self.finish()

    def finish(self) -> None:
        self._drop_step()
        self.session.look(written=True)
        self.session.servers.wake()
        self.finished.emit()

    def _drop_step(self) -> None:
        if self.step:
            self.step.leave()
            self.step.hide()
            self.step.deleteLater()
            self.step = None

    # Where it can start

    def welcome(self) -> None:
        self._welcomed = True
        self.show_step(Welcome(self, first=True))

    def add_account(self) -> None:
        self.show_step(Welcome(self, first=False))

    def sign_in_again(self, address: str) -> None:
        from spamtrainer.gui.setup.signin import SignIn
        from spamtrainer.imap.discovery import described

        if account := self.session.account(address):
            self.show_step(SignIn(self, described(account, "your settings"), lambda _: self.finish()))
        else:
            self.finish()

    def use_thunderbird(self) -> None:
        from spamtrainer.gui.setup.thunderbird import InstallAddOn

        self.show_step(InstallAddOn(self))

    def use_files(self) -> None:
        from spamtrainer.gui.setup.files import Files

        self.show_step(Files(self))

    # What follows

    def sign_in(self, found: "Found") -> None:
        from spamtrainer.gui.setup.signin import SignIn

        self.show_step(SignIn(self, found, lambda account: self.choose_folders(account.address)))

    def choose_folders(self, address: str) -> None:
        from spamtrainer.gui.setup.folders import Folders

        self.address = address
        self.show_step(Folders(self))

    def trained(self) -> None:
        from spamtrainer.gui.setup.checks import Learning

        self.show_step(Learning(self))
