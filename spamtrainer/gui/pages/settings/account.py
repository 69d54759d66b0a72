"""One account in the settings."""

from functools import partial

from spamtrainer.gui import words
from spamtrainer.gui.pages.settings.folders import SortingOptions
from spamtrainer.gui.session import Session
from spamtrainer.gui.widgets.card import Card
from spamtrainer.gui.widgets.dialogs import choose
from spamtrainer.gui.widgets.plain import Line, button, column, enlarge, label, row
from spamtrainer.imap.folders import Folder
from spamtrainer.progress import Progress
from spamtrainer.store.store import Store


class AccountCard(Card):
    def __init__(self, session: Session, address: str) -> None:
        layout = column(spacing=2)
        super().__init__(layout)
        self._session = session
        self._address = address
        self.state = label(muted=True)
        sign_in = button("Sign in…", partial(session.guide, lambda setup: setup.sign_in_again(address)))
        remove = button("Remove…", self._ask_to_remove)
        for control in (sign_in, remove):
            control.setEnabled(not session.demo)
        train = button("Train…", partial(session.guide, lambda setup: setup.choose_folders(address)))
        top = row(enlarge(Line(address), 1), button("Folders…", self._open_options), train, sign_in, remove)
        top.setStretch(0, 1)
        layout.addLayout(top)
        layout.addWidget(self.state)
        session.status_changed.connect(self._show_state)
        self._show_state()

    def _show_state(self) -> None:
        session = self._session
        for account, health in zip(session.snapshot.accounts, session.servers.health, strict=True):
            if account.address == self._address:
                last = f"last sorted {words.date(health.last_pass)}" if health.last_pass else "not sorted yet"
                lines = (f"{account.host}, {last}", health.problem, *health.notes)
                self.state.setText("\n".join(filter(None, lines)))

    def _open_options(self) -> None:
        def show(folders: list[Folder]) -> None:
            if account := self._session.account(self._address):
                SortingOptions(window, self._session, account, folders).open()

        window = self.window()
        self._session.servers.browse(
            self._address, lambda browser, _: browser.folders(), "Listing folders"
        ).then(show)

    def _ask_to_remove(self) -> None:
        choose(
            self.window(),
            f"Remove {self._address}?\n\nIts mail stays on the server as it is, and its saved password is erased. "
            "What the filter learnt from that mail can be kept or forgotten.",
            ("Remove, keep training", partial(self._remove, keep=True)),
            ("Remove and forget", partial(self._remove, keep=False)),
        )

    def _remove(self, *, keep: bool) -> None:
        session, address = self._session, self._address

        def remove(_: Progress) -> str:  # on a thread of its own, since the keyring may prompt
            from spamtrainer.sorting.accounts import remove_account

            with Store(session.home) as store:
                return remove_account(store, address, keep_examples=keep).warning

        def removed(warning: str) -> None:
            session.say(f"Removed {address}.")
            if warning:
                session.show_error(warning)

        session.undo_stack.clear()  # undoing would bring back what the user wants gone
        session.jobs.in_thread("", remove).then(removed).always(session.look)
