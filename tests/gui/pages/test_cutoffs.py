import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from spamtrainer.mail.message import Message
from spamtrainer.methods.registry import Recipe
from spamtrainer.verdict import Cutoffs, Label
from tests import samples
from tests.gui.charting import drag, drag_frames
from tests.gui.driving import click, find_button, shown_text, until


@pytest.fixture
def page(trained, window, settle):
    trained.learner()
    shown = window.go("cutoffs")
    settle()
    return shown


def type_number(box, text):
    box.selectAll()
    QTest.keyClicks(box, text)
    QTest.keyClick(box, Qt.Key.Key_Return)


def test_the_chart_appears_with_the_first_training(spam_filter, window, session, settle):
    page = window.go("cutoffs")
    settle()
    assert "mark 10 more good and 10 more spam" in shown_text(page)
    spam_filter.train(samples.labelled(30))
    session.model_changed.emit()
    until(page.picker.isVisible)
    held_out, _ = spam_filter.held_out()
    assert page.picker.chart.bars.scores.spam.tolist() == sorted(held_out.scores[held_out.spam])
    assert "small sample" in shown_text(page)


def test_dragging_shows_consequences_and_changes_nothing_until_applied(page, trained, session, settle):
    before = shown_text(page)
    drag(page.picker, Label.HAM, 0)
    drag(page.picker, Label.SPAM, 1)
    assert "No good message tested would go to Junk." in shown_text(page)
    assert page.tiles[2].sentence.text() not in before
    assert [box.text() for box in page.boxes.values()] == ["0", "1"]
    assert trained.store.settings.cutoffs() is None
    offers = []
    session.offer_resort = lambda: offers.append(trained.store.settings.cutoffs())
    click(page, "Apply")
    settle()
    assert offers == [Cutoffs(0, 1)]
    assert not find_button(page, "Apply")
    session.undo_stack.undo()
    settle()
    assert trained.store.settings.cutoffs() is None
    assert page.picker.cutoffs == trained.learner().cutoffs


def test_cutoffs_can_be_typed_stepped_and_put_back(page, trained, settle):
    type_number(page.boxes[Label.SPAM], "0.99987")
    type_number(page.boxes[Label.HAM], "0.01")
    assert page.picker.cutoffs == Cutoffs(0.01, 0.99987)
    page.stretch.setChecked(True)
    QTest.keyClick(page.boxes[Label.SPAM], Qt.Key.Key_Down)
    assert 0.9997 < page.picker.cutoffs.spam < 0.99987
    click(page, "Apply")
    settle()
    click(page, "Try recommended")
    assert page.picker.cutoffs == trained.learner().recommended()
    click(page, "Revert")
    assert page.picker.cutoffs == trained.store.settings.cutoffs()


def test_a_classic_method_goes_back_to_its_own_cutoffs(trained, window, settle):
    trained.store.settings.change({"method": "fisher", "fisher.cutoffs": "0,1"})
    default = trained.learner().method.cutoffs
    page = window.go("cutoffs")
    click(page, "Use the default")
    settle()
    assert trained.store.settings.cutoffs() is None
    assert page.picker.cutoffs == default


def test_applying_the_recommendation_lets_it_go_on_adjusting(page, trained, session, settle):
    trained.store.settings.set_cutoffs(Cutoffs(0, 1))
    session.model_changed.emit()
    settle()
    click(page, "Try recommended")
    click(page, "Apply")
    settle()
    assert trained.store.settings.cutoffs() is None
    assert "adjust as you teach" in shown_text(page)


def test_a_cutoff_that_junks_good_mail_is_questioned_first(page, trained, settle):
    drag(page.picker, Label.SPAM, 0)
    click(page, "Apply")
    box = page.findChild(QMessageBox)
    assert "Every good message tested would go to Junk." in box.text()
    click(box, "Cancel")
    settle()
    assert trained.store.settings.cutoffs() is None
    click(page, "Apply")
    click(page.findChild(QMessageBox), "Apply anyway")
    settle()
    assert trained.store.settings.cutoffs() == Cutoffs(0, 0)


def test_a_trial_outlives_a_new_example_but_not_a_new_method(page, trained, session, settle):
    drag(page.picker, Label.SPAM, 1)
    trained.mark(Message(samples.spam(500)), Label.SPAM)
    session.model_changed.emit()
    settle()
    assert page.picker.cutoffs.spam == 1
    trained.store.settings.set_recipe(Recipe.of("robinson"))
    expected = trained.learner().cutoffs
    session.model_changed.emit()
    settle()
    assert page.picker.cutoffs == expected


def test_statistics_give_the_dead_band_and_bublitz_s_table(page):
    page.more.click()
    scores = page.scores.distribution
    assert "Dead band: any cutoff between" in shown_text(page)
    rows = page.details.table.contents()[1:]
    assert [(row[0], row[1], row[3]) for row in rows] == [
        (cutoff, outcome.false_negatives, outcome.false_positives) for cutoff, outcome in scores.table()
    ]
    assert "dead band" in [row[-1] for row in rows]
    assert page.details.spreads.contents()[2] == ("Spam", *scores.spread(Label.SPAM))


def test_a_bar_leads_to_a_wrong_label_which_can_be_put_right(page, trained, session, settle):
    wrong = Message(samples.spam(500))
    trained.mark(wrong, Label.HAM)
    session.model_changed.emit()
    settle()
    bars = page.picker.chart.bars
    (bar,) = bars.of(bars.scores.ham[-1:]).tolist()
    page.picker.opened.emit(bar)
    settle()
    rows = page.messages.browser.table.rows
    assert len(rows) == bars.counts.ham[bar] + bars.counts.spam[bar]
    assert rows[0].identity == wrong.identity
    click(page, "Spam")
    settle()
    assert trained.store.examples.find([wrong.identity])[wrong.identity].label is Label.SPAM
    QTest.keyClick(page.messages.browser.table, Qt.Key.Key_Escape)
    assert page.picker.isVisible()
    assert len(page.picker.chart.bars.scores.ham) == len(bars.scores.ham) - 1


@pytest.mark.parametrize("width", [1280, 900])
def test_consequences_are_not_cut_off(page, window, settle, width):
    window.resize(width, 700)
    settle()
    for tile in page.tiles:
        for line in (tile.sentence, tile.basis):
            assert line.height() >= line.heightForWidth(line.width())


def test_the_benchmark_drags_over_its_own_scores(page, window):
    drag_frames(window, frames=5)
    assert len(page.picker.chart.bars.scores) == 100_000
