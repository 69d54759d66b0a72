"""One account in the settings, and the dialog for how its mail is sorted."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from spamtrainer.account import Account
from spamtrainer.gui import words
from spamtrainer.gui.jobs import Latest
from spamtrainer.gui.session import Session
from spamtrainer.gui.widgets.banner import Banner
from spamtrainer.gui.widgets.card import Card
from spamtrainer.gui.widgets.folders import titled
from spamtrainer.gui.widgets.plain import Line, button, choose, column, enlarge, form, label, named, row
from spamtrainer.imap.folders import Folder, Role
from spamtrainer.progress import Progress
from spamtrainer.store.accounts import Accounts
from spamtrainer.store.store import Store

_NAME = Qt.ItemDataRole.UserRole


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
        snapshot = self._session.snapshot
        for account, health in zip(snapshot.accounts, snapshot.health, strict=True):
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

        def remove(_: Progress) -> None:  # on a thread of its own, since the keyring may prompt
            from spamtrainer.sorting.accounts import remove_account

            with Store(session.home) as store:
                remove_account(store, address, keep_examples=keep)

        session.undo_stack.clear()  # undoing would bring back what the user wants gone
        session.jobs.in_thread("", remove).then(lambda _: session.say(f"Removed {address}.")).always(
            session.look
        )


class SortingOptions(QDialog):
    def __init__(self, parent: QWidget, session: Session, account: Account, folders: list[Folder]) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"Folders of {account.address}")
        self._session = session
        self._account = account
        self._saving = Latest(self)
        usable = [(folder, title) for folder, title in titled(folders) if folder.role is not Role.ALL]
        self.watched = named(QListWidget(), "Sort new mail in")
        self.watched.setMaximumHeight(self.fontMetrics().height() * 8)
        for folder, title in usable:
            if folder.role in (Role.INBOX, Role.ORDINARY, Role.ARCHIVE):
                item = QListWidgetItem(title, self.watched)
                item.setData(_NAME, folder.name)
                item.setCheckState(
                    Qt.CheckState.Checked if folder.name in account.watched else Qt.CheckState.Unchecked
                )
        self.spam = _folder_box(
            "Move spam to", "The server's Junk folder", account.spam_folder, usable, Role.JUNK
        )
        self.unsure = _folder_box("Unsure mail", "Stays where it is", account.unsure_folder, usable)
        if self.unsure.findText("Unsure") < 0:
            self.unsure.addItem("A new folder named Unsure", "Unsure")
        self.rescue = QCheckBox("Take good mail out of Junk without asking")
        self.trial = QCheckBox("Trial: only show what would move")
        self.mark_only = QCheckBox("Only mark: another computer sorts this account")
        self.rescue.setChecked(account.auto_rescue)
        self.trial.setChecked(account.trial)
        self.mark_only.setChecked(account.mark_only)
        self.problem = Banner(warning=True, closable=False)
        self.buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel
        )
        self.buttons.accepted.connect(self._save)
        self.buttons.rejected.connect(self.reject)
        fields = form(
            *((part.accessibleName(), part) for part in (self.watched, self.spam, self.unsure)),
            *(("", box) for box in (self.rescue, self.trial, self.mark_only)),
        )
        self.setLayout(column(fields, self.problem, self.buttons, margin=16, spacing=14))

    def _save(self) -> None:
        items = map(self.watched.item, range(self.watched.count()))
        account = replace(
            self._account,
            watched=tuple(item.data(_NAME) for item in items if item.checkState() is Qt.CheckState.Checked),
            spam_folder=self.spam.currentData(),
            unsure_folder=self.unsure.currentData(),
            auto_rescue=self.rescue.isChecked(),
            trial=self.trial.isChecked(),
            mark_only=self.mark_only.isChecked(),
        )
        home = self._session.home

        def save(_: Progress) -> None:
            from spamtrainer.imap.choices import with_real_folders
            from spamtrainer.imap.signin import connect

            with connect(account) as connection, Store(home) as store:
                Accounts(store.db).save(with_real_folders(account, connection))

        job = self._saving(self._session.jobs.in_thread("", save)).always(self._session.look)
        job.then(lambda _: self.accept()).failed(lambda error: self.problem.say(words.error(error)))


def _folder_box(
    name: str, default: str, chosen: str, folders: list[tuple[Folder, str]], *also: Role
) -> QComboBox:
    box = named(QComboBox(), name)
    box.addItem(default, "")
    for folder, title in folders:
        if folder.role in (Role.ORDINARY, *also):
            box.addItem(title, folder.name)
    if box.findData(chosen) < 0:  # it has yet to be made, or has gone
        box.addItem(chosen, chosen)
    box.setCurrentIndex(box.findData(chosen))
    return box
