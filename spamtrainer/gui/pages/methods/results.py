"""A finished comparison: its figures, and its charts in tabs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from PySide6.QtWidgets import QBoxLayout, QTabWidget

from spamtrainer.evaluation.report import Report
from spamtrainer.gui.charts.curves import LineChart, learning_chart, ratio_chart, report_names, roc_chart
from spamtrainer.gui.charts.details import ScoreDetails
from spamtrainer.gui.charts.histogram import HistogramChart, histogram_chart
from spamtrainer.gui.charts.view import ChartView
from spamtrainer.gui.widgets.figures import Cell, Heading
from spamtrainer.gui.widgets.plain import panel, row

FIGURES = (
    Heading("Good in Junk", "{:,}", "False positives, at the method's own cutoffs."),
    Heading("Spam passed", "{:,}", "False negatives, at the method's own cutoffs."),
    Heading("Unsure", "{:,}", "Messages between the method's own cutoffs."),
    Heading("Cost", "{:,.1f}", "10 for a good message in Junk, 1 for a spam passed and 0.2 for an unsure."),
    Heading("1-ROCA %", "{:.3f}", "The chance that a good message scores above a spam. Lower is better."),
    Heading(
        "95% from",
        "{:.3f}",
        "The lower end of its 95% interval. Where intervals overlap, a lead may be luck.",
        3,
    ),
    Heading("95% to", "{:.3f}", "The upper end of its 95% interval.", 3),
    Heading("Missed %", "{:.1f}", "Spam missed by a cutoff that sends 1 good message in 1,000 to Junk.", 2),
    Heading("Seconds", "{:.1f}", "How long the test took.", 1),
    Heading("Vocabulary", "{:,}", "How many different features it learnt.", 1),
)


def figures(report: Report) -> list[Cell]:
    ranking, outcome = report.ranking, report.outcome
    ranked = (ranking.roca, ranking.roca_low, ranking.roca_high, ranking.missed) if ranking else (None,) * 4
    mistakes = (outcome.false_positives, outcome.false_negatives, outcome.unsure, outcome.cost)
    return [*mistakes, *ranked, report.seconds, report.vocabulary]


@dataclass(frozen=True)
class Results:
    reports: Sequence[Report]
    figures: list[list[Cell]]
    curves: tuple[LineChart, LineChart]
    histograms: list[HistogramChart]

    @classmethod
    def of(cls, reports: Sequence[Report]) -> "Results":
        """Slow for a large corpus, so not for the GUI thread."""
        curves = (roc_chart(reports), learning_chart(reports))
        return cls(reports, [*map(figures, reports)], curves, [*map(histogram_chart, reports)])

    def conclusion(self) -> str:
        """Which one ranks best, and whether that may be luck."""
        named = zip(self.reports, report_names(self.reports), strict=True)
        ranked = sorted((report.ranking, name) for report, name in named if report.ranking)
        if len(ranked) < 2:
            return ""
        (best, winner), (second, runner_up) = ranked[:2]
        if best.roca == second.roca:
            return f"This mail does not tell {winner} and {runner_up} apart."
        doubt = f", but its lead over {runner_up} may be luck" if second.roca_low <= best.roca_high else ""
        return f"Here {winner} is best at telling spam from good mail{doubt}."


class ResultTabs(QTabWidget):
    def __init__(self) -> None:
        super().__init__(documentMode=True)
        self.setAccessibleName("Charts of the comparison")
        self.tabBar().setDrawBase(False)
        self.roc, self.learning = ChartView("ROC curves"), ChartView("Learning curves")
        self.histogram, self.ratios = (
            ChartView("Histogram of scores"),
            ChartView("Ratio of spam to good mail"),
        )
        self.details = ScoreDetails(QBoxLayout.Direction.LeftToRight)
        self.addTab(panel(row(self.roc, self.learning)), "Curves")
        self.addTab(self.histogram, "Scores")
        self.addTab(self.details, "Cutoff table")
        self.addTab(self.ratios, "Spam-to-ham ratio")

    def show_results(self, results: Results, chosen: int) -> None:
        """The table's rows stand in for a legend."""
        for view, chart in zip((self.roc, self.learning), results.curves, strict=True):
            view.show_chart(replace(chart, legend=False, stressed=chosen))
        report = results.reports[chosen]
        self.histogram.show_chart(results.histograms[chosen])
        self.details.show_scores(report.distribution)
        self.details.point_at(report.cutoffs.spam)
        self.ratios.show_chart(ratio_chart(report))
