import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAccessible
from PySide6.QtTest import QTest

from spamtrainer.evaluation.distribution import Distribution, Scale
from spamtrainer.gui.charts.histogram import Bars
from spamtrainer.gui.charts.picker import CutoffPicker
from spamtrainer.verdict import Cutoffs, Label
from tests.gui.charting import LEFT, drag


@pytest.fixture
def picker(qtbot):
    shown = CutoffPicker()
    qtbot.addWidget(shown)
    shown.resize(900, 400)
    shown.show_bars(Bars(Distribution([0, 0, 1, 1], [0, 0.001, 0.9, 1]), Scale.TAILS))
    shown.set_cutoffs(Cutoffs(0.2, 0.9))
    with qtbot.waitActive(shown):
        shown.show()
    shown.bars_opened = []
    shown.opened.connect(shown.bars_opened.append)
    return shown


def test_dragging_reaches_into_both_tails(picker):
    drag(picker, Label.SPAM, 0.9995)
    drag(picker, Label.HAM, 0.0002)
    assert picker.cutoffs.spam == pytest.approx(0.9995, abs=2e-5)
    assert picker.cutoffs.ham == pytest.approx(0.0002, abs=1e-5)
    assert not picker.bars_opened


def test_cutoffs_push_each_other_and_equal_ones_come_apart(picker):
    drag(picker, Label.HAM, 0.99)
    assert picker.cutoffs == Cutoffs(0.99, 0.99)
    drag(picker, Label.SPAM, 1)
    assert picker.cutoffs == Cutoffs(0.99, 1)
    drag(picker, Label.SPAM, 0)
    assert picker.cutoffs == Cutoffs(0, 0)


def test_arrow_keys_take_a_cutoff_from_one_end_to_the_other(picker):
    handle, seen = picker.handles[Label.SPAM], []
    QTest.keyClick(handle, Qt.Key.Key_Home)
    for _ in range(100):
        seen.append(picker.cutoffs.spam)
        QTest.keyClick(handle, Qt.Key.Key_Right)
    assert (seen[0], picker.cutoffs.spam) == (0, 1)
    assert seen == sorted(seen)
    assert len(set(seen)) > 90


def test_a_click_opens_a_bar_even_under_a_cutoff_but_not_an_empty_one(picker):
    frame = picker.frame()
    for score in (0.9, 0.5):
        QTest.mouseClick(picker, LEFT, pos=QPoint(round(frame.x(score)) - 2, round(frame.plot.bottom()) - 5))
    assert picker.bars_opened == picker.chart.bars.of([0.9]).tolist()
    assert picker.cutoffs == Cutoffs(0.2, 0.9)


def test_bars_open_by_keyboard_and_are_described(picker):
    picker.setFocus()
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Return):
        QTest.keyClick(picker, key)
    assert picker.bars_opened == picker.chart.bars.of([0.001]).tolist()
    assert picker.accessibleDescription().endswith("1 good, 0 spam")


def test_a_screen_reader_finds_each_cutoff_as_a_slider(picker):
    seen = QAccessible.queryAccessibleInterface(picker.handles[Label.SPAM])
    assert seen.role() is QAccessible.Role.Slider
    assert seen.text(QAccessible.Text.Name) == "Cutoff for spam"
    assert seen.text(QAccessible.Text.Description) == "0.9"
