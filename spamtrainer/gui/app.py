"""Starting the window."""

from pathlib import Path

from PySide6.QtWidgets import QApplication

from spamtrainer.gui.session import Session
from spamtrainer.gui.window import MainWindow


def run(home: Path, demo: bool, hidden: bool = False) -> None:
    app = QApplication(["spamtrainer"])
    session = Session(home, demo)
    window = MainWindow(session)
    window.show()
    app.exec()
    session.close()
