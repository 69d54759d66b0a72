"""Using the charts as a person does. Shared by the tests and the benchmark."""

import time
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from spamtrainer.evaluation.distribution import Distribution
from spamtrainer.verdict import Label
from tests.gui.driving import click, pause, until

LEFT = Qt.MouseButton.LeftButton


def drag(picker, label, score):
    """Take a cutoff by its grip and let it go at a score, to the nearest pixel."""
    start = picker.handles[label].geometry().center()
    end = QPoint(round(picker.frame().x(score)), start.y())
    QTest.mousePress(picker, LEFT, pos=start)
    for point in (start + QPoint(10, 0), end):
        QTest.mouseMove(picker, point)
    QTest.mouseRelease(picker, LEFT, pos=end)


def choose_path(parent, path):
    """Type a path into the file dialog that has been opened, and accept it."""
    dialog = until(
        lambda: next((each for each in parent.findChildren(QFileDialog) if each.isVisible()), None)
    )
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()


def drag_frames(window, count=100_000, frames=300):
    """The seconds that each frame of a drag takes, from the mouse event to the painted page.

    The window needs a trained filter. Its scores are replaced by `count` generated ones.
    """
    page = window.go("cutoffs")
    until(lambda: page.scores and not window.session.jobs.running)
    random = np.random.default_rng(0)
    spam = random.random(count) < 0.4
    scores = 1 / (1 + np.exp(-random.normal(np.where(spam, 7, -7), 3)))
    page.show_scores(replace(page.scores, distribution=Distribution(spam, scores)))
    page.stretch.setChecked(True)
    page.more.setChecked(True)  # the most that a drag can redraw
    pause(0.2)
    picker, seconds = page.picker, []
    point, plot = picker.handles[Label.SPAM].geometry().center(), picker.frame().plot
    QTest.mousePress(picker, LEFT, pos=point)
    for x in np.linspace(plot.left() + 0.1 * plot.width(), plot.right() - 0.1 * plot.width(), frames):
        started = time.perf_counter()
        QTest.mouseMove(picker, QPoint(round(x), point.y()))
        QApplication.processEvents()
        seconds.append(time.perf_counter() - started)
    QTest.mouseRelease(picker, LEFT, pos=point)
    assert picker.cutoffs.spam > 0.999, "the drag did not move the cutoff"
    return seconds


def comparing_stall(window, corpus=None):
    """The event loop's longest stall in seconds, from the click on Compare until the charts are drawn."""
    page = window.go("methods")
    until(lambda: page.trials)
    page.set_corpus(corpus)
    pause(0.2)
    ticks = [time.perf_counter()]
    timer = QTimer(timerType=Qt.TimerType.PreciseTimer, interval=5)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    click(page, "Compare")
    until(lambda: not window.session.jobs.running, timeout=1800)
    pause(0.2)
    timer.stop()
    assert page.results, "the comparison failed"
    return float(np.diff(ticks).max())
