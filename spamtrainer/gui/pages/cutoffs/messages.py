"""The messages of one bar of the histogram."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from spamtrainer.gui.jobs import Job, Latest
from spamtrainer.gui.rows import Row
from spamtrainer.gui.session import Session
from spamtrainer.gui.widgets.browser import MessageBrowser
from spamtrainer.gui.widgets.columns import DATE, SCORE, SENDER, SUBJECT, TAUGHT
from spamtrainer.gui.widgets.plain import button, column, heading, row
from spamtrainer.store.examples import Lesson
from spamtrainer.store.store import Store

MOST = 2000

# The bars tell apart scores that the usual three places do not.
_SCORE = replace(SCORE, title="Score unseen", width=14, text=lambda row: f"{row.score:.6f}")


class BarMessages(QWidget):
    def __init__(self, session: Session, back: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self._reading = Latest()
        self._shown: list[tuple[Lesson, float]] = []
        self.title = heading(scale=1.05, wrap=False)
        self.browser = MessageBrowser(session, (SENDER, SUBJECT, DATE, _SCORE, TAUGHT), "Messages of a bar")
        layout = column(row(button("Back to the chart", back), 4, self.title, None), self.browser)
        layout.setStretchFactor(self.browser, 1)
        self.setLayout(layout)
        session.model_changed.connect(self._follow_labels)

    def show_lessons(self, title: str, lessons: Sequence[Lesson], scores: Sequence[float]) -> None:
        """The rarer kind comes first: those are the mistakes, or the wrong labels."""
        counts = Counter(lesson.label for lesson in lessons)
        pairs = zip(reversed(lessons), reversed(scores), strict=True)
        self._shown = sorted(pairs, key=lambda pair: counts[pair[0].label])[:MOST]
        self.title.setText(title + (f". The first {MOST:,} are listed." if len(lessons) > MOST else ""))
        self.browser.set_rows([])
        self._read().then(self._start)

    def _start(self, _: object) -> None:
        self.browser.table.go_to(0)
        self.browser.setFocus()

    def _follow_labels(self) -> None:
        if self.isVisible():
            self._read()

    def _read(self) -> Job[list[Row]]:
        shown = self._shown

        def rows(store: Store) -> list[Row]:
            return [
                Row.of_example(example, score)
                for lesson, score in shown
                for example in store.examples.of_lessons([lesson])
            ]

        return self._reading(self._session.read(rows)).then(self.browser.set_rows)
