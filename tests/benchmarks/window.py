"""How quick the window feels, against a real Dovecot: `python -m tests.benchmarks.window [--quick]`.

It draws off screen unless QT_QPA_PLATFORM says otherwise. Training, sorting and comparing use the
`spamassassin` corpus if SPAMTRAINER_CORPORA is set, and generated mail if not.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from multiprocessing import get_context
from pathlib import Path

import psutil
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from spamtrainer.demo.mail import generate
from spamtrainer.gui.app import application
from spamtrainer.gui.session import Session
from spamtrainer.gui.window import MainWindow
from spamtrainer.mail.corpus import read_corpus
from spamtrainer.verdict import Label
from tests import samples
from tests.gui import driving
from tests.gui.charting import comparing_stall, drag_frames
from tests.gui.driving import at_step, click, pause, press, scored, settle, until
from tests.servers import Dovecot

# The real entry point, told to speak up and quit at its first paint.
_FIRST_PAINT = """
import sys
from PySide6.QtCore import QTimer
from spamtrainer.gui.pages.mail import MailPage
from spamtrainer.__main__ import main

def painted(page, event):
    print(flush=True)
    QTimer.singleShot(0, page.window().quit)

MailPage.paintEvent = painted
sys.argv[1:] = []
main()
"""


def first_paint(home):
    started = time.perf_counter()
    environment = os.environ | {"SPAMTRAINER_HOME": str(home)}
    with subprocess.Popen(
        [sys.executable, "-c", _FIRST_PAINT], stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment
    ) as child:
        assert child.stdout.readline(), f"the window never painted: {child.stderr.read().decode()}"
        seconds = time.perf_counter() - started
        child.communicate()
    return seconds


class Pulse:
    """Notes the event loop's longest stall, and the most memory seen."""

    def __init__(self):
        self.stall = self.own = 0.0
        self._last = self._weighed = time.perf_counter()
        self._timer = QTimer(timerType=Qt.TimerType.PreciseTimer, interval=5)
        self._timer.timeout.connect(self._beat)
        self._timer.start()

    def _beat(self):
        now = time.perf_counter()
        self.stall, self._last = max(self.stall, now - self._last), now
        if now - self._weighed > 0.25:
            self.own = max(self.own, psutil.Process().memory_info().rss / 2**20)
            self._weighed = now

    def restart(self):
        self.stall, self._last = 0.0, time.perf_counter()


@contextmanager
def opened(home):
    with closing(Session(home)) as session:
        window = MainWindow(session)
        window.resize(1280, 720)
        window.show()
        window.activateWindow()
        until(lambda: scored(window.go("mail").browser))
        settle(session)
        yield window
        window.close()


def mail(count):
    if corpora := os.environ.get("SPAMTRAINER_CORPORA"):
        corpus = read_corpus(Path(corpora) / "spamassassin")
        spaced = (corpus[position] for position in range(0, len(corpus), len(corpus) // count))
        return ((message.raw + b"\n", label) for message, label in spaced)
    return ((sample.raw, Label.SPAM if sample.spam else Label.HAM) for sample in generate(count))


def start_training(window, address):
    window.guide(lambda setup: setup.choose_folders(address))
    picker = at_step(window, "Folders").picker
    until(picker.labels)
    for item in map(picker.topLevelItem, range(picker.topLevelItemCount())):
        if item.text(0) in ("Inbox", "Huge"):
            item.setCheckState(1, Qt.CheckState.Unchecked)
    click(window, "Learn")


def measure(home, address, sizes, deliver):
    """Yields a figure's name, its value, its target and their unit."""
    filed, arriving, huge = sizes
    with opened(home) as window:
        start_training(window, address)
        until(lambda: "Reading" in driving.shown_text(window))
        started = time.perf_counter()
        window.session.close()
        yield "Closing in the middle of training", 1000 * (time.perf_counter() - started), 1000, "ms"

    with opened(home) as window:
        session, page, pulse = window.session, window.go("mail"), Pulse()
        start_training(window, address)
        until(lambda: type(window.setup.step).__name__ in ("Doubts", "Ready"))
        window.go("mail")
        settle(session)
        yield f"Longest stall, training on {filed:,}", 1000 * pulse.stall, 100, "ms"

        judged = []
        session.servers.sorted.connect(lambda outcome: judged.append(outcome.judged))
        deliver()
        pulse.restart()
        session.servers.sort_now()
        until(lambda: sum(judged) >= 0.9 * arriving)
        settle(session)
        yield f"Longest stall, sorting {arriving:,}", 1000 * pulse.stall, 100, "ms"

        started = time.perf_counter()
        page.folders.go_to("Huge")
        until(lambda: page.browser.table.rows)
        QApplication.processEvents()
        yield f"First rows of a folder of {huge:,}", 1000 * (time.perf_counter() - started), 1000, "ms"

        settle(session)
        page.setFocus()
        marks = []
        for _ in range(40):
            started = time.perf_counter()
            press(window, "G")
            QApplication.processEvents()
            assert "Marked as good" in page.browser.receipt.text()
            marks.append(time.perf_counter() - started)
            pause(0.15)
        yield "A mark shown, slowest of 40", 1000 * max(marks), 50, "ms"

        settle(session)
        yield "Longest stall, comparing every method", 1000 * comparing_stall(window), 100, "ms"
        frames = drag_frames(window, frames=300)
        yield (
            "Drag over 100,000 scores, 95% of frames",
            1000 * statistics.quantiles(frames, n=20)[-1],
            1000 / 60,
            "ms",
        )
        pause(0.3)
        yield "Memory of the window's process, at most", pulse.own, 350, "MB"


def report(name, value, target, unit):
    verdict = "met" if value <= target else "MISSED"
    print(f"{name:<42}{value:>8.1f} {unit}   target {target:>6.1f}   {verdict}", flush=True)


def use_the_window(home, address, sizes, parent):
    """In a process of its own, so that the memory is the window's and not the mail's."""
    driving.TIMEOUT = 900
    driving.silence_platform()
    application()
    for figure in measure(home, address, sizes, lambda: (parent.send("deliver"), parent.recv())):
        report(*figure)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="use small sizes")
    huge, count = (2000, 600) if parser.parse_args().quick else (100_000, 6000)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    filed, arriving = [], []
    for number, pair in enumerate(mail(count)):
        (filed if number % 3 else arriving).append(pair)
    with Dovecot() as server, tempfile.TemporaryDirectory() as folder, closing(server.mailbox()) as box:
        home = Path(folder) / "home"
        box.seed(map(samples.ham, range(1000, 1300)))
        box.seed(map(samples.ham, range(2000, 2000 + huge)), "Huge")
        box.count("Huge")  # Dovecot indexes a folder when it is first opened, as any real server already has
        driving.file_examples(box)
        driving.add_and_train(home, box.account)
        report(
            "First paint, from launch",
            1000 * statistics.median(first_paint(home) for _ in range(5)),
            1000,
            "ms",
        )
        for label, name in ((Label.HAM, "Archive"), (Label.SPAM, "Junk")):
            box.seed((raw for raw, each in filed if each is label), name)

        context = get_context("spawn")
        child, parent = context.Pipe()
        sizes = len(filed), len(arriving), huge
        process = context.Process(target=use_the_window, args=(home, box.account.address, sizes, parent))
        process.start()
        parent.close()
        child.recv()
        box.seed(raw for raw, _ in arriving)
        child.send("delivered")
        process.join()
    sys.exit(process.exitcode)


if __name__ == "__main__":
    main()
