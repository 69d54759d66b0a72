"""Every account's folders, for the sidebar."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Signal

from spamtrainer.gui import theme, words
from spamtrainer.gui.session import Session
from spamtrainer.gui.widgets.plain import tooltip
from spamtrainer.gui.widgets.sources import SourceList
from spamtrainer.imap.folders import Folder, Role


class Place(NamedTuple):
    address: str
    folder: str
    title: str


def titled(folders: Sequence[Folder]) -> list[tuple[Folder, str]]:
    """In the order to show, each with its name as a person knows it: no "INBOX." in front."""

    def title(folder: Folder) -> str:
        if folder.role is Role.INBOX:
            return "Inbox"
        return words.visible(" / ".join(folder.path[folder.path[0] in ("INBOX", "[Gmail]") :]))

    first = {Role.INBOX: 0, Role.JUNK: 1}
    pairs = ((folder, title(folder)) for folder in folders)
    return sorted(pairs, key=lambda pair: (first.get(pair[0].role, 2), pair[1].casefold()))


class FolderList(SourceList):
    """The inbox is there at once, and the rest follow when the server has listed them."""

    chosen = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__("Folders", strong=False)
        self._session = session
        self._folders: dict[str, list[Folder]] = {}
        self._asking: set[str] = set()
        self._places: list[Place | None] = []
        self.currentRowChanged.connect(self.chosen)
        session.accounts_changed.connect(self._fill)
        self._fill()

    def current(self) -> Place | None:
        return self._places[self.currentRow()] if self.currentRow() >= 0 else None

    def go_to(self, title: str) -> None:
        self.setCurrentRow(
            next(number for number, place in enumerate(self._places) if place and place.title == title)
        )

    def refresh(self) -> None:
        for account in self._session.snapshot.accounts:
            if (address := account.address) not in self._asking:
                self._asking.add(address)
                job = self._session.servers.browse(address, lambda browser, _: browser.folders())
                job.then(partial(self._listed, address)).always(partial(self._asking.discard, address))
                job.failed(lambda _: None)  # the list of messages says what is wrong

    def _listed(self, address: str, folders: list[Folder]) -> None:
        if folders != self._folders.get(address):
            place = self.current()
            if place and place.address == address and place.folder not in {folder.name for folder in folders}:
                self._session.show_error(
                    f"The folder “{place.title}” is no longer on the server: choose another."
                )
            self._folders[address] = folders
            self._fill()

    def _fill(self) -> None:
        before = self.current()
        self.blockSignals(True)
        self.clear()
        self._places = []
        for account in self._session.snapshot.accounts:
            self.add(account.address).setToolTip(tooltip(account.address))
            self._places.append(None)
            for folder, title in titled(self._folders.get(account.address) or [Folder("INBOX", Role.INBOX)]):
                self.add(title, theme.FOLDER_ICONS.get(folder.role, "folder")).setToolTip(tooltip(title))
                self._places.append(Place(account.address, folder.name, title))
        self.setCurrentRow(self._places.index(before) if before and before in self._places else 1)
        self.blockSignals(False)
        if self.current() != before:
            self.chosen.emit()
