"""The status bar: the latest news, work in progress, and how sorting is going."""

from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QStatusBar, QToolButton

from spamtrainer.gui import words
from spamtrainer.gui.jobs import Job
from spamtrainer.gui.session import Session
from spamtrainer.gui.widgets.empty import progress_bar, show_progress
from spamtrainer.gui.widgets.plain import Line, caption, label, named, panel, row
from spamtrainer.store.accounts import Trouble


def sorting_state(session: Session) -> str:
    """In a few words, for the status bar and the tray."""
    snapshot = session.snapshot
    troubles = {health.trouble for health in session.servers.health if health.trouble}
    if not snapshot.accounts:
        return "Sorting inside Thunderbird" if snapshot.thunderbird else ""
    if troubles:
        return "Offline" if troubles == {Trouble.OFFLINE} else "Sorting has stopped"
    if session.servers.paused:
        return "Sorting is paused"
    if any(health.held for health in snapshot.health):
        return "Waiting for your answer"
    if all(account.mark_only for account in snapshot.accounts):
        return "Marking only"
    if snapshot.counts.shortfall() or all(health.trial for health in snapshot.health):
        return "Not moving mail yet"
    return "Sorting new mail"


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setSizeGripEnabled(False)
        self.news = Line()
        self.activity = label(wrap=False)
        self._bar = progress_bar()
        self._bar.setFixedWidth(120)
        self.cancel = QToolButton(autoRaise=True)
        self.cancel.setText("Cancel")
        self.cancel.clicked.connect(self._cancel)
        self._work = panel(row(self.activity, self._bar, self.cancel))
        self.state = label(muted=True, wrap=False)
        self.pause = QToolButton(autoRaise=True)
        self.pause.clicked.connect(lambda: session.servers.set_paused(not session.servers.paused))
        self.pause.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        layout = row(8, self.news, self._work, 8, self.state, 4, self.pause, 4, spacing=6)
        layout.setStretchFactor(self.news, 1)
        whole = panel(layout)
        whole.setFixedHeight(self.cancel.sizeHint().height())
        self.addPermanentWidget(named(whole, "Status"), 1)
        self._work.hide()
        self._stale = QTimer(self, singleShot=True, interval=15_000)
        self._stale.timeout.connect(lambda: self.news.setText(""))
        self._soon = QTimer(self, singleShot=True, interval=150)  # quick work never flickers here
        self._soon.timeout.connect(self._show_work)
        session.said.connect(self.say)
        session.jobs.changed.connect(self._work_changed)
        session.status_changed.connect(self._show_state)
        self._show_state()

    def say(self, text: str) -> None:
        self.news.setText(text)
        self._stale.start()

    def _current(self) -> Job[Any] | None:
        jobs = [job for job in self._session.jobs.running if job.state[0] and not job.cancelled]
        return max(jobs, key=lambda job: bool(job.title), default=None)

    def _work_changed(self) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def _show_work(self) -> None:
        job = self._current()
        self._work.setVisible(job is not None)
        if job:
            self.activity.setText(words.progress(*job.state)[:90])
            show_progress(self._bar, *job.state[1:])
            self.cancel.setVisible(bool(job.title))

    def _cancel(self) -> None:
        if (job := self._current()) and job.title:
            job.cancel()
            self.say("Stopped. What was saved so far stays.")
            self._show_work()

    def _show_state(self) -> None:
        paused = self._session.servers.paused
        self.state.setText(sorting_state(self._session))
        self.pause.setVisible(bool(self._session.snapshot.accounts))
        caption(self.pause, *(("Resume", "play") if paused else ("Pause", "pause")))
