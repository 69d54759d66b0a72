"""Getting paths from the user: by a dialog that does not block the event loop, or by a drop."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFileDialog, QWidget

Chosen = Callable[[Path], object]


def choose_folder(parent: QWidget, title: str, chosen: Chosen) -> None:
    dialog = _dialog(parent, title, chosen)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.open()


def choose_file(parent: QWidget, title: str, kinds: Sequence[str], chosen: Chosen) -> None:
    dialog = _dialog(parent, title, chosen)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.setNameFilters(kinds)
    dialog.open()


def choose_files(parent: QWidget, title: str, chosen: Chosen) -> None:
    """`chosen` hears of each one."""
    dialog = _dialog(parent, title, chosen)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    dialog.open()


def choose_target(parent: QWidget, title: str, name: str, kinds: Sequence[str], chosen: Chosen) -> None:
    """Each kind reads "Picture (*.png)". A name typed with no suffix gets that of the kind selected."""
    dialog = _dialog(parent, title, chosen)

    def follow(kind: str) -> None:
        dialog.setDefaultSuffix(kind.rpartition(".")[2].rstrip(")"))

    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(kinds)
    dialog.filterSelected.connect(follow)
    follow(kinds[0])
    dialog.selectFile(name)
    dialog.open()


def accept_files(event: QDropEvent) -> list[str]:
    """Accept a drag that holds local files, and give their paths."""
    paths = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
    if paths:
        event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the source would delete them
        event.accept()
    return paths


def _dialog(parent: QWidget, title: str, chosen: Chosen) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(Path.home()))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.filesSelected.connect(lambda names: [chosen(Path(name)) for name in names])
    return dialog
