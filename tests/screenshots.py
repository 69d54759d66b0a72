"""The pictures in the docs, taken of the demo: `python -m tests.screenshots`.

The options show the same pages on real mail, in the dark or on a display, for a look before a release.
The docs' pictures use Noto Sans and Noto Color Emoji, if these are installed.
"""

import argparse
import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont

from spamtrainer.demo.session import demo
from spamtrainer.gui.app import application
from spamtrainer.gui.session import Session
from spamtrainer.gui.widgets.preview import MESSAGE, WHY
from spamtrainer.gui.window import MainWindow
from spamtrainer.imap import secrets
from spamtrainer.store.accounts import Accounts
from spamtrainer.store.store import Store
from spamtrainer.verdict import Label
from tests.gui import driving
from tests.gui.driving import (
    at_step,
    click,
    enter_account,
    find_button,
    pause,
    scored,
    set_dark,
    settle,
    until,
)


@contextmanager
def opened(home):
    session = Session(home)
    window = MainWindow(session)
    window.resize(1280, 720)
    window.show()
    window.activateWindow()
    try:
        yield window
    finally:
        window.close()
        session.close()


def first_start(window, account, save, *, inbox):
    """Learning from the inbox gives labels to doubt. Leaving it out gives mail to move."""
    at_step(window, "Welcome")
    save(window, "welcome")
    enter_account(window, account, secrets.get(account))
    picker = at_step(window, "Folders").picker
    until(picker.labels)
    save(window, "folders")
    if not inbox:
        picker.topLevelItem(0).setCheckState(1, Qt.CheckState.Unchecked)
    click(window, "Learn")
    until(lambda: type(window.setup.step).__name__ in ("Doubts", "Ready"))
    if not inbox and find_button(window, "Continue"):
        click(window, "Continue")
    save(window, "doubts" if inbox else "ready")


def pages(window, save):
    mail = window.go("mail").browser
    until(lambda: scored(mail))
    mail.table.sortByColumn(3, Qt.SortOrder.DescendingOrder)  # by score, to have every verdict in view
    mail.table.go_to(sum(row.score > 0.5 for row in mail.table.rows) - 1)
    mail.mark(Label.SPAM)
    mail.table.go_to(0)
    save(window, "mail")
    mail.preview.tabs.setCurrentIndex(WHY)
    save(window, "why")
    mail.preview.tabs.setCurrentIndex(MESSAGE)

    activity = window.go("activity").browser
    until(lambda: len(activity.table.rows) >= 6)
    activity.table.go_to(0)
    save(window, "activity")

    click(window.go("methods"), "Compare")
    for name in ("methods", "review", "cutoffs", "training", "settings"):
        window.go(name)
        save(window, name)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--into", type=Path, default=Path(__file__).parent.parent / "docs" / "images")
    parser.add_argument("--corpus", type=Path)
    parser.add_argument("--dark", action="store_true")
    options = parser.parse_args()
    options.into.mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    driving.TIMEOUT = 600
    driving.silence_platform()
    app = application()
    app.setFont(QFont(["Noto Sans", app.font().family()], 10))
    set_dark(options.dark)

    def save(window, name):
        settle(window.session)
        pause(0.3)
        window.grab().save(str(options.into / f"{name}.png"), quality=0)

    with demo(options.corpus, interval=1.5) as home, tempfile.TemporaryDirectory() as fresh:
        with Store(home) as store:
            [account] = Accounts(store.db).all()
        with opened(home) as window:
            pages(window, save)
            if not options.dark:
                set_dark(True)
                window.go("mail")
                save(window, "dark")
                set_dark(False)
        for inbox in (True, False):
            with opened(Path(fresh) / str(inbox)) as window:
                first_start(window, account, save, inbox=inbox)


if __name__ == "__main__":
    main()
