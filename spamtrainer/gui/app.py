"""Starting and ending the window's process."""

import builtins
import gc
import signal
import sys
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from spamtrainer.autostart import APPLICATION_ID
from spamtrainer.gui import theme
from spamtrainer.gui.instance import Instance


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
    # PySide reads the source of every module imported, for a feature that we do not use: a third of start-up.
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
    # A busy worker thread then yields to the GUI thread within a millisecond, not five.
    sys.setswitchinterval(0.001)
    _spare_modules_from_collection(app)
    return app


def _spare_modules_from_collection(app: QApplication) -> None:
    """A full garbage collection stops every thread for 50 ms, nearly all of it spent on what imports made."""
    known = 0

    def look() -> None:
        nonlocal known
        if known != (known := len(sys.modules)):
            gc.freeze()

    timer = QTimer(app, interval=500)
    timer.timeout.connect(look)
    timer.start()
