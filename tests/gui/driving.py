"""Using the window as a person does. Shared by the tests, the screenshots and the benchmark."""

import time

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtGui import QColor, QPalette
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel


def pause(seconds):
    """Run the event loop. Unlike QTest.qWait, this lets other Python threads run."""
    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()


def until(condition, timeout=60):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, "the window did not get there in time"
        pause(0.01)
    return result


def settle(session):
    while True:
        until(lambda: not session.jobs.running)
        pause(0.2)
        if not session.jobs.running:
            return


def find_button(parent, text):
    for button in parent.findChildren(QAbstractButton):
        if button.isVisible() and button.isEnabled() and button.text().replace("&", "").startswith(text):
            return button
    return None


def click(parent, text):
    """Click the button whose text starts like this, once it can be clicked."""
    button = until(lambda: find_button(parent, text))
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)


def shown_text(parent):
    return "\n".join(label.text() for label in parent.findChildren(QLabel) if label.isVisible())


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
