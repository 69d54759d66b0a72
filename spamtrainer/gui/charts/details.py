"""What Bublitz reported of a set of scores: the dead band, each kind's spread, and his cutoff table."""

from PySide6.QtWidgets import QBoxLayout, QTreeWidget, QWidget

from spamtrainer.evaluation.distribution import Distribution
from spamtrainer.gui import words
from spamtrainer.gui.charts.axes import decimal
from spamtrainer.gui.charts.histogram import rounded
from spamtrainer.gui.widgets.figures import FigureTable, Heading
from spamtrainer.gui.widgets.plain import column, label
from spamtrainer.verdict import Label

_SPREAD = (
    Heading(""),
    Heading("Mean", "{:.3f}"),
    Heading("Std dev", "{:.3f}", "The standard deviation of the scores."),
    Heading("3 sigma", "{:.3f}", "Three standard deviations from the mean, towards the other kind."),
    Heading("Beyond", "{:,}", "How many messages lie beyond the 3-sigma limit."),
)
_TABLE = (
    Heading("Cutoff", "{:.2f}", "A single cutoff, with no unsure mail."),
    Heading("Spam missed", "{:,}", "False negatives: spam that scores below the cutoff."),
    Heading("%", "{:.2f}", "Of all spam."),
    Heading("Good in Junk", "{:,}", "False positives: good mail that scores at or above the cutoff."),
    Heading("%", "{:.2f}", "Of all good mail."),
    Heading(""),
)


class ScoreDetails(QWidget):
    def __init__(self, direction: QBoxLayout.Direction) -> None:
        super().__init__()
        self.boundary = label()
        self.spreads = FigureTable("Mean and spread of the scores", _SPREAD)
        self.table = FigureTable("Mistakes at each cutoff", _TABLE, wide=len(_TABLE) - 1)
        upright = direction is QBoxLayout.Direction.TopToBottom
        layout = column(column(self.boundary, self.spreads, 0 if upright else None), self.table)
        layout.setDirection(direction)
        layout.setStretch(0, 0 if upright else 4)
        layout.setStretch(1, 5)
        self.setLayout(layout)

    def show_scores(self, scores: Distribution) -> None:
        self.boundary.setText(_boundary(scores))
        spreads = ((kind, scores.spread(kind)) for kind in Label)
        self.spreads.set_rows((words.KIND[kind], *(spread or [None] * 4)) for kind, spread in spreads)
        self.spreads.fit_rows(len(Label))
        both = scores.boundary() is not None
        self.table.set_rows(
            (
                *(cutoff, outcome.false_negatives, outcome.false_negative_percent),
                *(outcome.false_positives, outcome.false_positive_percent),
                "dead band" if both and not outcome.cost else "",
            )
            for cutoff, outcome in scores.table()
        )

    def point_at(self, cutoff: float) -> None:
        """Bring the row at or just below a cutoff into view."""
        if self.table.lines:
            line = self.table.lines[int(round(cutoff * 100, 6))]
            self.table.setCurrentItem(line)
            self.table.scrollToItem(line, QTreeWidget.ScrollHint.PositionAtCenter)


def _boundary(scores: Distribution) -> str:
    if (boundary := scores.boundary()) is None:
        return "A dead band needs scores of both kinds."
    if boundary.dead_band:
        span = f"{decimal(boundary.low)} and {decimal(boundary.high)}"
        return f"Dead band: any cutoff between {span} makes no mistake on these messages."
    span = f"{decimal(rounded(boundary.low))} and {decimal(rounded(boundary.high))}"
    return f"No dead band: {boundary.ham:,} good and {boundary.spam:,} spam overlap between {span}."
