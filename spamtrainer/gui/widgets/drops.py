"""Files dragged onto a widget."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QDropEvent


def accept_files(event: QDropEvent) -> list[str]:
    """Accept a drag that holds local files, and give their paths."""
    paths = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
    if paths:
        event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the source would delete them
        event.accept()
    return paths
