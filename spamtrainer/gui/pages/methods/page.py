"""Choosing a method: compare them on real mail, edit their options, and switch."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QLineF, QRectF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QComboBox, QMenu, QPushButton, QSizePolicy

from spamtrainer.evaluation.plan import Plan
from spamtrainer.evaluation.report import Report
from spamtrainer.evaluation.text import procedure
from spamtrainer.gui import words
from spamtrainer.gui.charts.canvas import Ink
from spamtrainer.gui.charts.names import names
from spamtrainer.gui.charts.view import window_ink
from spamtrainer.gui.jobs import Job
from spamtrainer.gui.pages.base import Page
from spamtrainer.gui.pages.methods.dialogs import OptionsDialog, PlanDialog
from spamtrainer.gui.pages.methods.results import FIGURES, Results, ResultTabs
from spamtrainer.gui.pages.methods.switch import caution, switch
from spamtrainer.gui.pages.methods.trials import Setup, Trial, compare, draw, setups
from spamtrainer.gui.session import Session
from spamtrainer.gui.widgets import files
from spamtrainer.gui.widgets.dialogs import confirm
from spamtrainer.gui.widgets.empty import OrEmpty
from spamtrainer.gui.widgets.figures import Cell, FigureTable, Heading, save_csv
from spamtrainer.gui.widgets.plain import button, label, named, panel, row, tooltip
from spamtrainer.methods.registry import NAMES, Recipe, method_class
from spamtrainer.store.store import Store

_METHOD = Heading("Method")
_MOST_ROWS = 8


class MethodsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.in_use: Recipe | None = None
        self.trials: list[Trial] = []
        self.plan = Plan()
        self.corpus: Path | None = None
        self.results: Results | None = None
        self._setups: list[Setup] = []
        self._added: list[Trial] = []
        self._job: Job[Any] | None = None
        """The comparison under way."""
        self.experiment = named(QComboBox(maxVisibleItems=20), "What to compare")
        self.experiment.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.experiment.currentIndexChanged.connect(self._choose_experiment)
        self.mail = named(QComboBox(), "Mail to test on")
        self.mail.addItems(["my examples", "a corpus…"])
        self.mail.activated.connect(self._choose_mail)
        self.table = FigureTable("Methods")
        self.table.setIconSize(QSize(24, 14))
        self.table.currentItemChanged.connect(self._show_choice)
        self.table.itemActivated.connect(self._edit_options)
        self.about = label(muted=True)
        self.about.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._options = button("Options…", self._edit_options)
        self._use = button("Use this method", lambda: self.use(self._chosen()))
        self._export = QPushButton("Export")
        menu = QMenu(self._export)
        menu.addAction("Table…", self._export_table)
        menu.addAction("Picture…", self._export_picture)
        self._export.setMenu(menu)
        self.tabs = ResultTabs()
        self.charts = OrEmpty(self.tabs)
        tools = row(
            *(self.experiment, label("on", wrap=False), self.mail, button("Test settings…", self._edit_plan)),
            *(button("Compare", self.compare), None, self._export),
        )
        choice = row(self.about, self._options, self._use)
        choice.setStretchFactor(self.about, 1)
        self._controls = panel(tools), panel(choice)
        self.lay_out("Methods", "", self._controls[0], self.table, self._controls[1], self.charts)
        self.setFocusProxy(self.table)
        for controls in self._controls:
            controls.setEnabled(False)  # until the settings have been read
        session.theme_changed.connect(self._show_table)

    # What is listed

    def refresh(self) -> None:
        def read(store: Store) -> tuple[list[Setup], Recipe]:
            in_use = store.settings.recipe()
            return setups([store.settings.recipe(name) for name in NAMES], in_use), in_use

        self.session.read(read).then(lambda found: self._show_setups(*found))

    def _show_setups(self, found: list[Setup], in_use: Recipe) -> None:
        if (found, in_use) == (self._setups, self.in_use):
            return
        self._setups, self.in_use = found, in_use
        for controls in self._controls:
            controls.setEnabled(True)
        if not self.experiment.count():
            self.experiment.addItems([setup.title for setup in found])
        elif self.results or self._job:
            self._show_table()  # switching method keeps the comparison that led to it
        else:
            self._start_over()

    def _choose_experiment(self) -> None:
        self._added = []
        self.plan = self._setups[self.experiment.currentIndex()].plan
        self._start_over()

    def _choose_mail(self, index: int) -> None:
        if index == self.mail.count() - 1:
            self.mail.setCurrentIndex(1 if self.corpus else 0)
            files.choose_folder(
                self, "Choose a folder with an index file, or with ham and spam folders", self.set_corpus
            )
        elif (corpus := self.mail.itemData(index)) != self.corpus:
            self.set_corpus(corpus)

    def set_corpus(self, corpus: Path | None) -> None:
        self.corpus = corpus
        if corpus:
            if self.mail.count() == 2:
                self.mail.insertItem(1, "")
            self.mail.setItemText(1, words.visible(corpus.name))
            self.mail.setItemData(1, corpus)
        self.mail.setCurrentIndex(1 if corpus else 0)
        self._start_over()

    def _edit_plan(self) -> None:
        PlanDialog(self, self.plan, self.set_plan).open()

    def set_plan(self, plan: Plan) -> None:
        if plan != self.plan:
            self.plan = plan
            self._start_over()

    def _edit_options(self) -> None:
        if self._options.isEnabled():
            OptionsDialog(self, self._chosen(), self.use, self._add).open()

    def _add(self, recipe: Recipe) -> None:
        if Trial(recipe) not in self.trials:
            self._added.append(Trial(recipe))
            self._start_over()
        self.table.setCurrentItem(self.table.lines[self.trials.index(Trial(recipe))])

    def _start_over(self) -> None:
        """Figures never stay beside settings that they were not measured with."""
        if self._job:
            self._job.cancel()
            self._job = None
        setup = self._setups[self.experiment.currentIndex()]
        self.trials = [*setup.trials, *(trial for trial in self._added if trial not in setup.trials)]
        self.results = None
        self._show_table()
        self.charts.say(
            "See which does best" + ("" if self.corpus else " on your mail"),
            "Each method learns the messages one after another, and is tested on those it has not seen yet. "
            "Comparing does not change your filter.",
            ("Compare now", self.compare),
        )

    def _chosen(self) -> Recipe:
        return self.trials[self.table.current() or 0].recipe

    # Showing

    def _show_table(self) -> None:
        table, results = self.table, self.results
        recipes = [trial.recipe for trial in self.trials]
        if not recipes or self.in_use is None:
            return
        current = table.current()
        if current is None or len(table.lines) != len(recipes):
            current = recipes.index(self.in_use) if self.in_use in recipes else 0
        titles = names([trial.run(self.plan) for trial in self.trials])
        with QSignalBlocker(table):
            table.allow_sorting(results is not None)
            table.set_headings(
                (_METHOD, *FIGURES) if results else (_METHOD, Heading("What it is")), 0 if results else 1
            )
            rest: Sequence[Sequence[Cell]] = (
                results.figures if results else [[method_class(recipe.name).summary] for recipe in recipes]
            )
            table.set_rows([title, *cells] for title, cells in zip(titles, rest, strict=True))
            for index, (line, recipe) in enumerate(zip(table.lines, recipes, strict=True)):
                line.setToolTip(0, tooltip(f"{titles[index]}\n{method_class(recipe.name).summary}"))
                if results:
                    line.setIcon(0, _swatch(window_ink(self), index))
                if recipe == self.in_use:
                    table.stress(line, " (in use)")
            table.setCurrentItem(table.lines[current])
        table.fit_rows(_MOST_ROWS)
        self._export.setEnabled(results is not None)
        note = self._setups[self.experiment.currentIndex()].note
        lead = note or f"A method is a way of scoring mail. You are using {self.in_use.label}."
        self.summary.setText(f"{lead} {results.conclusion()}" if results else lead)
        self._show_choice()

    def _show_choice(self) -> None:
        if (index := self.table.current()) is None:
            return
        recipe = self._chosen()
        self._options.setEnabled(bool(recipe.settings))
        self._use.setEnabled(recipe != self.in_use)
        self.about.setText("Switching keeps all that you have taught.")
        if self.results:
            report = self.results.reports[index]
            left_out = f" Mistakes and cost leave out the first {report.warm_up:,}." if report.warm_up else ""
            self.about.setText(procedure(report) + left_out)
            self.tabs.show_results(self.results, index)

    # Comparing

    def compare(self) -> None:
        self._start_over()
        runs = [trial.run(self.plan) for trial in self.trials]
        self.charts.say("Comparing", "Starting", ("Stop", self._start_over), busy=True)
        job = self.session.jobs.in_process("Comparing methods", compare, self.session.home, self.corpus, runs)
        self._follow(job.watch(self.charts.empty.progress).then(self._prepare))

    def _follow(self, job: Job[Any]) -> None:
        self._job = job.failed(self._show_failure).always(partial(self._ended, job))

    def _ended(self, job: Job[Any]) -> None:
        if job is self._job:
            self._job = None
            if job.cancelled:  # from the status bar
                self._start_over()

    def _prepare(self, reports: Sequence[Report]) -> None:
        self._follow(self.session.jobs.in_thread("", lambda _: Results.of(reports)).then(self._show_results))

    def _show_results(self, results: Results) -> None:
        self.results = results
        self._show_table()
        self.charts.show_content()

    def _show_failure(self, error: Exception) -> None:
        self.charts.say("Could not compare", words.error(error), ("Test settings…", self._edit_plan))

    def _export_table(self) -> None:
        rows = self.table.contents()

        def save(path: Path) -> None:
            self._saved(self.session.jobs.in_thread("", lambda _: save_csv(rows, path)), path)

        files.choose_target(self, "Export the table", "methods.csv", ["CSV table (*.csv)"], save)

    def _export_picture(self) -> None:
        assert self.results
        reports = self.results.reports

        def save(path: Path) -> None:
            self._saved(self.session.jobs.in_process("Drawing", draw, reports, path), path)

        files.choose_target(
            self, "Export the picture", "methods.png", ["PNG picture (*.png)", "SVG drawing (*.svg)"], save
        )

    def _saved(self, job: Job[None], path: Path) -> None:
        job.then(lambda _: self.session.say(f"Saved {path.name}."))

    def use(self, recipe: Recipe) -> None:
        """New mail is sorted by a method as soon as it is chosen, so a risky one is questioned first."""
        assert self.in_use
        if risk := caution(recipe, self.in_use, self.results.reports if self.results else ()):
            confirm(
                self,
                f"Sort your mail with {recipe.label}?",
                risk,
                "Use it anyway",
                lambda: self._switch(recipe),
            )
        else:
            self._switch(recipe)

    def _switch(self, recipe: Recipe) -> None:
        self._use.setEnabled(False)
        switch(self.session, recipe).always(self._show_choice)


def _swatch(ink: Ink, index: int) -> QIcon:
    """A piece of a method's curve, on paper so that it shows in a selected row too."""
    pixmap, pen = QPixmap(72, 42), ink.line(index)
    pixmap.fill(Qt.GlobalColor.transparent)
    pen.setWidthF(9)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(ink.paper)
        painter.drawRoundedRect(QRectF(pixmap.rect()), 9, 9)
        painter.setPen(pen)
        painter.drawLine(QLineF(15, 21, 57, 21))
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon
