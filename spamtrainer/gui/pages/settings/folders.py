"""The dialog for how an account's mail is sorted."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from spamtrainer.account import Account
from spamtrainer.gui import words
from spamtrainer.gui.jobs import Latest
from spamtrainer.gui.session import Session
from spamtrainer.gui.widgets.banner import Banner
from spamtrainer.gui.widgets.dialogs import Dialog
from spamtrainer.gui.widgets.folders import titled
from spamtrainer.gui.widgets.plain import form, named
from spamtrainer.imap.folders import Folder, Role
from spamtrainer.progress import Progress
from spamtrainer.store.accounts import Accounts
from spamtrainer.store.store import Store

_NAME = Qt.ItemDataRole.UserRole


class SortingOptions(Dialog):
    def __init__(self, parent: QWidget, session: Session, account: Account, folders: list[Folder]) -> None:
        super().__init__(parent, f"Folders of {account.address}")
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
        save = self.add_button("Save", self._save)
        fields = form(
            *((part.accessibleName(), part) for part in (self.watched, self.spam, self.unsure)),
            *(("", box) for box in (self.rescue, self.trial, self.mark_only)),
        )
        self.lay_out(fields, self.problem, self.buttons)
        save.setDefault(True)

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
