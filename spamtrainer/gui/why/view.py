"""The verdict in a sentence, over the marked message and the ranked clues."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSplitter, QWidget

from spamtrainer.filter import Filter
from spamtrainer.gui import theme, words
from spamtrainer.gui.jobs import Latest
from spamtrainer.gui.session import Session
from spamtrainer.gui.why.passages import Passage, passages
from spamtrainer.gui.why.text import MarkedText, side
from spamtrainer.gui.widgets.empty import OrEmpty
from spamtrainer.gui.widgets.figures import Cell, FigureTable, Heading
from spamtrainer.gui.widgets.plain import column, label, tooltip
from spamtrainer.mail.message import Message
from spamtrainer.methods.base import Evidence
from spamtrainer.verdict import Judgement, Label

MOST_CLUES = 150

_HEADINGS = (
    Heading("Clue"),
    Heading("Where"),
    Heading("Weight", "{:+.2f}", "Above zero it speaks for spam, and below zero for good mail."),
    Heading("Good", "{:,}", "How often it was counted in good mail.", 1),
    Heading("Spam", "{:,}", "How often it was counted in spam.", 1),
)
_WEIGHT = 2
_WHERE = {"message": "", "sign": ""}


@dataclass(frozen=True)
class Reasons:
    judgement: Judgement
    evidence: Evidence
    passages: list[Passage]
    taught: Label | None

    @classmethod
    def read(cls, message: Message, spam_filter: Filter) -> "Reasons":
        judgement, evidence = spam_filter.explain(message)
        match_case = bool(dict(spam_filter.recipe.settings).get("case_sensitive"))
        example = spam_filter.store.examples.find([message.identity]).get(message.identity)
        marked = passages(message, evidence.clues[:MOST_CLUES], match_case=match_case)
        return cls(judgement, evidence, marked, example.label if example else None)

    def summary(self) -> str:
        verdict, score, _, rule = self.judgement
        sentences = [f"{words.KIND[verdict]}, with a score of {words.score(score)}.", rule]
        if not self.evidence.clues:
            sentences.append("Nothing in this message is a clue yet.")
        elif self.taught:
            sentences.append(
                f"You taught it as {words.KIND[self.taught].lower()}, and this score includes that."
            )
        if self.evidence.clues and not rule:
            sentences.append("Underlined orange speaks for spam, and blue for good mail.")
        return " ".join(filter(None, sentences))

    def rows(self) -> list[tuple[str, str, float, Cell, Cell]]:
        """The weights add up to all of the evidence."""
        clues, baseline = self.evidence.clues, self.evidence.baseline
        rows: list[tuple[str, str, float, Cell, Cell]] = [
            (clue.text, _WHERE.get(clue.origin, clue.origin[:16]), clue.weight, clue.ham, clue.spam)
            for clue in clues[:MOST_CLUES]
        ]
        if rest := clues[MOST_CLUES:]:
            rows.append(
                (f"({words.count(len(rest), 'weaker clue')})", "", sum(c.weight for c in rest), None, None)
            )
        if baseline:
            rows.append(("(starting point)", "", baseline, None, None))
        return rows


class WhyView(OrEmpty):
    def __init__(self, session: Session) -> None:
        super().__init__(QWidget())
        self._session = session
        self._asking = Latest(self)
        self._message: Message | None = None
        self._reasons: Reasons | None = None
        self.summary = label()
        self.text = MarkedText()
        self.clues = FigureTable("Clues, the strongest first", _HEADINGS)
        self.clues.setIconSize(QSize(14, 14))
        self.clues.currentItemChanged.connect(self._point)
        splitter = QSplitter(childrenCollapsible=False)
        splitter.addWidget(self.text)
        splitter.addWidget(self.clues)
        splitter.setSizes([5400, 4600])
        layout = column(self.summary, splitter, spacing=4)
        layout.setStretchFactor(splitter, 1)
        self.content.setLayout(layout)
        session.model_changed.connect(self._follow_model)
        session.theme_changed.connect(self._draw)

    def show_message(self, message: Message) -> None:
        if message is not self._message:
            self._reasons = None
            self.say("", "Weighing the evidence")
        self._message = message
        self._ask()

    def _follow_model(self) -> None:
        if self.isVisible():
            self._ask()

    def showEvent(self, event: QShowEvent) -> None:
        if self._reasons:  # the model may have changed while this was out of sight
            self._ask()

    def _ask(self) -> None:
        if self._message:
            job = self._asking(self._session.ask(partial(Reasons.read, self._message)))
            job.then(self._show).failed(self._show_failure).watch(self.empty.progress)

    def _show_failure(self, error: Exception) -> None:
        self._reasons = None
        self.say("", words.error(error), ("Try again", self._ask))

    def _show(self, reasons: Reasons) -> None:
        if reasons != self._reasons:
            self._reasons = reasons
            self._draw()
        self.show_content()

    def _draw(self) -> None:
        if (reasons := self._reasons) is None:
            return
        self.summary.setText(reasons.summary())
        self.text.show_passages(reasons.passages, reasons.evidence.clues[:MOST_CLUES])
        rows = reasons.rows()
        self.clues.set_rows(rows)
        colours = {kind: theme.colour(kind) for kind in Label}
        icons = {kind: theme.icon(kind) for kind in Label}
        for line, (text, _, weight, _, _) in zip(self.clues.lines, rows, strict=True):
            line.setToolTip(0, tooltip(words.visible(text)))
            line.setIcon(0, icons[side(weight)])
            line.setForeground(_WEIGHT, colours[side(weight)])

    def _point(self) -> None:
        self.text.point_at(self.clues.current())
