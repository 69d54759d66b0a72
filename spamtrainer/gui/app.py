"""Starting and ending the window's process."""

import signal
import sys
from contextlib import suppress
from pathlib import Path

from PySide6.QtWidgets import QApplication

from spamtrainer.autostart import APPLICATION_ID
from spamtrainer.gui import theme
from spamtrainer.gui.instance import Instance
from spamtrainer.gui.tuning import tune


def run(home: Path, demo: bool, hidden: bool = False) -> None:
    """Returns once the user has quit. `hidden` starts in the tray, or minimised where there is none."""
    app = application()
    with suppress(OSError):  # the store says what is wrong, in the window
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    instance = Instance(home)
    if not instance.claim():
        if not hidden:
            instance.call_other()
        return
    from spamtrainer.gui import tray
    from spamtrainer.gui.session import Session
    from spamtrainer.gui.window import MainWindow

    session = Session(home, demo)
    try:
        window = MainWindow(session)
        instance.called.connect(window.bring_up)
        window.finished.connect(lambda: app.exit())
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: window.quit())  # the session's timer lets Python see it
        sys.excepthook = lambda _, error, __: (
            session.show_error(error) if isinstance(error, Exception) else None
        )
        if not hidden:
            window.show()
        elif not tray.available():
            window.showMinimized()
        app.exec()
    finally:
        sys.excepthook = sys.__excepthook__
        session.close()
        instance.release()


def application() -> QApplication:
    app = QApplication.instance()
    if not isinstance(app, QApplication):
        app = QApplication(["spamtrainer"])
    app.setDesktopFileName(APPLICATION_ID)
    app.setWindowIcon(theme.app_icon())
    app.setQuitOnLastWindowClosed(False)
    tune(app)
    return app
