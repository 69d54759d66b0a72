import csv
import multiprocessing
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPushButton

from spamtrainer.evaluation.plan import Plan, Training
from spamtrainer.evaluation.replay import evaluate
from spamtrainer.gui.charts.names import names
from spamtrainer.gui.pages.methods.switch import caution
from spamtrainer.gui.pages.methods.trials import compare, setups
from spamtrainer.methods.registry import DEFAULT, NAMES, Recipe
from spamtrainer.progress import silent
from spamtrainer.verdict import Cutoffs
from tests import samples
from tests.gui.charting import choose_path, comparing_stall
from tests.gui.driving import click, find_button, question, shown_text, until

FISHER = Recipe.of("fisher")


@pytest.fixture
def page(trained, window, settle):
    shown = window.go("methods")
    settle()
    return shown


def select(page, name):
    page.table.setCurrentItem(page.table.lines[NAMES.index(name)])


def open_dialog(page, text):
    click(page, text)
    return next(each for each in page.findChildren(QDialog) if each.isVisible())


def export(page, entry, path):
    (menu,) = [each.menu() for each in page.findChildren(QPushButton) if each.menu()]
    menu.actions()[entry].trigger()
    choose_path(page, path)


def test_all_methods_are_compared_with_the_chosen_test_and_exported(page, window, trained, settle, tmp_path):
    dialog = open_dialog(page, "Test settings")
    for box, value in ((dialog.initial, 20), (dialog.step, 10), (dialog.limit, 100)):
        box.setValue(value)
    click(dialog, "OK")
    comparing_stall(window)
    (expected,) = evaluate(trained.store.examples.by_arrival(), [FISHER], Plan(20, 10, 100))
    assert page.results.reports[1].scores.tolist() == expected.scores.tolist()
    assert "T = 20, t = 10" in shown_text(page)

    assert page.table.topLevelItem(0).text(0) == f"{DEFAULT} (in use)"
    page.table.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    page.table.setCurrentItem(page.table.topLevelItem(0))
    assert page.tabs.roc.chart.stressed == NAMES.index("robinson")
    for tab in range(page.tabs.count()):
        page.tabs.setCurrentIndex(tab)
        page.repaint()

    export(page, 0, tmp_path / "table")
    export(page, 1, tmp_path / "picture.svg")
    settle()
    with open(tmp_path / "table.csv", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["Method"] for row in rows] == list(NAMES)
    assert float(rows[1]["Cost"]) == expected.outcome.cost
    assert int(rows[1]["Vocabulary"]) == expected.vocabulary
    assert "multinomial" in (tmp_path / "picture.svg").read_text()

    click(page, "Use this method")
    settle()
    assert page.results, "switching keeps the comparison"
    assert page.table.currentItem().text(0) == "robinson (in use)"
    page.set_plan(Plan())
    assert page.results is None


def test_switching_takes_one_click_rebuilds_and_can_be_undone(page, trained, session, settle):
    select(page, "fisher")
    click(page, "Use this method")
    settle()
    assert trained.recipe == FISHER
    assert not trained.behind()
    assert "You are using fisher." in shown_text(page)
    session.undo_stack.undo()
    settle()
    assert trained.recipe.name == DEFAULT


def test_a_method_that_misfiles_good_mail_is_questioned_first(page, trained, settle):
    select(page, "bernoulli")
    click(page, "Use this method")
    assert "misfiles far more good mail" in question(page).text()
    click(question(page), "Cancel")
    settle()
    assert trained.recipe.name == DEFAULT


def test_a_comparison_gives_grounds_for_caution(trained):
    graham = Recipe.of("graham")
    good, bad = evaluate(trained.store.examples.by_arrival(), [FISHER, graham], Plan())
    bad = SimpleNamespace(recipe=graham, outcome=bad.distribution.outcome(Cutoffs(0, 0)))
    assert "Every good message tested would go to Junk." in caution(graham, FISHER, [good, bad])
    assert not caution(FISHER, graham, [good, bad])
    assert not caution(graham, FISHER, [])


def test_options_are_checked_then_compared_or_used(page, trained, session, settle):
    select(page, "bernoulli")
    dialog = open_dialog(page, "Options")
    dialog.editors["alpha"].setText("<b>3")
    click(dialog, "Use these")
    assert "alpha cannot be '<b>3'" in shown_text(dialog)
    dialog.editors["alpha"].setText("3")
    click(dialog, "Use these")
    assert "give an alpha below beta" in shown_text(dialog)
    click(dialog, "Restore defaults")
    dialog.editors["theta"].setCurrentText("word")
    click(dialog, "Add to the comparison")
    assert page.table.currentItem().text(0) == "bernoulli:theta=word"
    assert trained.recipe.name == DEFAULT
    click(open_dialog(page, "Options"), "Use these")
    click(question(page), "Use it anyway")
    settle()
    assert trained.recipe.label == "bernoulli:theta=word"
    session.undo_stack.undo()
    settle()
    assert trained.store.settings.stored() == {"method": DEFAULT}


def test_cross_validation_drops_what_only_a_sequence_has(page):
    page.set_plan(Plan(initial=50, step=5))
    dialog = open_dialog(page, "Test settings")
    dialog.kind.setCurrentIndex(1)
    dialog.training.setCurrentIndex(1)
    click(dialog, "OK")
    assert page.plan == Plan(folds=10, training=Training.MISTAKES)


def test_a_corpus_needs_no_examples_and_bad_input_says_what_to_do(window, settle, tmp_path):
    page = window.go("methods")
    click(page, "Compare now")
    settle()
    assert "mark some good mail and some spam, or choose a corpus" in shown_text(page)
    samples.folder(tmp_path / "mail" / "ham", map(samples.ham, range(15)))
    page.mail.activated.emit(1)
    choose_path(page, tmp_path / "mail")
    click(page, "Compare")
    settle()
    assert "has no spam" in shown_text(page)
    samples.folder(tmp_path / "mail" / "spam", map(samples.spam, range(15)))
    page.experiment.setCurrentText("Token totals or message totals")
    click(page, "Compare")
    settle()
    assert page.mail.currentText() == "mail"
    assert [len(report.scores) for report in page.results.reports] == [30] * 3


@pytest.mark.parametrize("way", ["page", "status bar"])
def test_a_comparison_can_be_stopped(page, session, settle, way):
    others = set(multiprocessing.active_children())  # a server of other tests, perhaps
    click(page, "Compare")
    until(lambda: set(multiprocessing.active_children()) - others)
    if way == "page":
        click(page, "Stop")
    else:
        next(job for job in session.jobs.running if job.title).cancel()
    settle()
    assert set(multiprocessing.active_children()) <= others
    assert page.results is None
    assert find_button(page, "Compare now")


def test_every_experiment_runs_and_its_rows_differ(spam_filter, home):
    spam_filter.train(samples.labelled(110))
    for setup in setups([FISHER], FISHER):
        runs = [trial.run(replace(setup.plan, limit=20)) for trial in setup.trials]
        assert len(set(names(runs))) == len(runs), setup.title
        assert all(report.ranking for report in compare(home, None, runs, silent)), setup.title


def test_the_other_process_loads_no_qt():
    modules = "spamtrainer.gui.pages.methods.trials, spamtrainer.gui.pages.training.archive"
    code = f"import sys, {modules}; sys.exit('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
