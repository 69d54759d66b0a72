"""Using the window as a person does. Shared by the tests, the screenshots and the benchmark."""

import sys
import time

from PySide6.QtCore import QEventLoop, Qt, QTimer, qInstallMessageHandler
from PySide6.QtGui import QColor, QKeySequence, QPalette
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QLabel

from spamtrainer.mail.message import Message
from spamtrainer.progress import silent
from spamtrainer.store.store import Store
from tests import samples

TIMEOUT = 60
UNSUPPORTED = "This plugin does not support"


def pause(seconds):
    """Run the event loop. Unlike QTest.qWait, this lets other Python threads run."""
    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()


def until(condition, timeout=None):
    deadline = time.monotonic() + (timeout or TIMEOUT)
    while not (result := condition()):
        assert time.monotonic() < deadline, "the window did not get there in time"
        pause(0.01)
    return result


def settle(session):
    """Until no job is left, and no timer is about to start one."""

    def soon(timer):
        return timer.isActive() and timer.isSingleShot() and timer.interval() < 1000

    def quiet():
        windows = QApplication.topLevelWidgets()
        timers = (timer for window in windows for timer in window.findChildren(QTimer))
        return not session.jobs.running and not any(map(soon, timers))

    until(quiet)
    pause(0.2)  # for the watcher's threads, which are no jobs
    until(quiet)


def silence_platform():
    """Outside pytest: the off-screen platform warns of what it lacks, which says nothing about our code."""

    def show(kind, context, text):
        if not text.startswith(UNSUPPORTED):
            print(text, file=sys.stderr)

    qInstallMessageHandler(show)


def find_button(parent, text):
    for button in parent.findChildren(QAbstractButton):
        if (
            button.isVisible()
            and button.isEnabled()
            and button.text().replace("&", "").strip().startswith(text)
        ):
            return button
    return None


def click(parent, text):
    """Click the button whose text starts like this, once it can be clicked."""
    button = until(lambda: find_button(parent, text))
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)


def shown_text(parent):
    return "\n".join(label.text() for label in parent.findChildren(QLabel) if label.isVisible())


def press(window, *keys):
    """Type into whatever has the focus."""
    assert window.isActiveWindow(), "a widget with no parent has flashed up as a window"
    for key in keys:
        QTest.keySequence(window.focusWidget(), QKeySequence(key))


def question(window):
    return until(lambda: next((box for box in window.findChildren(QDialog) if box.isVisible()), None))


def scored(browser):
    return browser.table.rows and all(row.score is not None for row in browser.table.rows)


def select(browser, *raws):
    """Click these messages, once they are listed."""
    table = browser.table
    for number, raw in enumerate(raws):
        subject = Message(raw).subject
        until(lambda subject=subject: subject in subjects(browser))
        index = table.source.index(subjects(browser).index(subject), 1)
        table.scrollTo(index)
        modifier = Qt.KeyboardModifier.ControlModifier if number else Qt.KeyboardModifier.NoModifier
        QTest.mouseClick(
            table.viewport(), Qt.MouseButton.LeftButton, modifier, table.visualRect(index).center()
        )
    table.setFocus()


def subjects(browser):
    return [row.subject for row in browser.table.rows]


def holds(mailbox, folder, raw):
    return raw.replace(b"\n", b"\r\n") in mailbox.contents(folder)


def label_of(home, raw):
    with Store(home) as store:
        return next(
            (example.label for example in store.examples.find([Message(raw).identity]).values()), None
        )


def file_examples(mailbox, count=60):
    mailbox.seed(map(samples.ham, range(count)), "Archive")
    mailbox.seed(map(samples.spam, range(count)), "Junk")


def add_and_train(home, account):
    from spamtrainer.filter import Filter
    from spamtrainer.imap.signin import connect
    from spamtrainer.sorting.accounts import add_account
    from spamtrainer.sorting.training import train_account

    with Filter(home) as spam_filter:
        with connect(account) as connection:
            add_account(spam_filter.store, account, connection)
        train_account(spam_filter, account.address, ["Archive"], ["Junk"], silent)
        spam_filter.learner()


def at_step(window, name):
    """Wait for a step of the set-up, by the name of its class."""
    return until(lambda: window.setup and type(window.setup.step).__name__ == name and window.setup.step)


def enter_account(window, account, password):
    """From the welcome to the click on Sign in, giving the server by hand."""
    QTest.keyClicks(at_step(window, "Welcome").address, account.address)
    click(window, "Enter server details")
    step = at_step(window, "SignIn")
    step.host.setText(account.host)
    step.port.setValue(account.port)
    step.user.setText(account.user)
    step.ca_file.setText(account.ca_file)
    step.password.setText(password)
    click(step, "Sign in")
    return step


def set_dark(dark):
    """Stand in for the desktop, which has no colour scheme off screen."""
    window, base, alternate, text, highlight = (
        ("#2b2d31", "#1e1f22", "#25262a", "#e8e9eb", "#2f65a8")
        if dark
        else ("#f2f2f2", "#ffffff", "#f7f8f9", "#111111", "#2a72c0")
    )
    palette = QPalette(QColor(window), QColor(window))
    Role = QPalette.ColorRole
    for role, shade in {
        Role.Base: base,
        Role.AlternateBase: alternate,
        Role.Highlight: highlight,
        Role.Accent: highlight,
        Role.HighlightedText: "#ffffff",
        Role.PlaceholderText: "#a3a6ab" if dark else "#63666b",
    }.items():
        palette.setColor(role, QColor(shade))
    for role in (Role.Text, Role.WindowText, Role.ButtonText):
        palette.setColor(role, QColor(text))
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#85878b" if dark else "#a0a0a0"))
    QApplication.setPalette(palette)
