"""Desktop habits, and faults of the environment."""

import multiprocessing
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from spamtrainer.gui import theme, tray
from spamtrainer.gui.instance import Instance
from spamtrainer.gui.pages import PAGES
from spamtrainer.gui.rows import Row
from spamtrainer.gui.session import Session
from spamtrainer.gui.window import MainWindow
from spamtrainer.store import database
from spamtrainer.store.store import DATABASE
from spamtrainer.verdict import Label, Verdict
from tests import samples
from tests.gui import chores
from tests.gui.driving import holds, pause, press, set_dark, settle, shown_text, until


def test_every_page_opens_by_key_fits_a_small_screen_and_names_its_controls(box, window):
    for number, name in enumerate(PAGES, 1):
        press(window, f"Ctrl+{number}")
        settle(window.session)
        assert name.title() in shown_text(window) or name == "mail"
        assert window.minimumSizeHint().width() <= 1280
        assert window.minimumSizeHint().height() <= 690
        for widget in window.findChildren(QWidget):
            inner = isinstance(widget.parent(), QAbstractSpinBox | QComboBox | QLineEdit) or isinstance(
                widget, QHeaderView
            )
            if widget.isVisible() and not inner and widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
                if isinstance(widget, QAbstractButton):
                    assert widget.text() or widget.accessibleName(), (name, widget)
                elif isinstance(
                    widget, QAbstractItemView | QAbstractSpinBox | QComboBox | QLineEdit | QPlainTextEdit
                ):
                    assert widget.accessibleName(), (name, widget)
    assert window.errors.isHidden()


def test_tab_reaches_the_list_the_folders_and_the_search(box, inbox, window):
    reached = set()
    for _ in range(30):
        press(window, "Tab")
        reached.add(window.focusWidget())
    assert {inbox.browser.table, inbox.folders, inbox.search, window.sidebar.pages} <= reached


@pytest.mark.parametrize("name", ["mail", "cutoffs", "methods", "training"])
def test_a_page_has_the_keys_from_its_first_showing(box, window, name):
    press(window, f"Ctrl+{list(PAGES).index(name) + 1}")
    settle(window.session)
    focused = window.focusWidget()
    assert window.go(name).isAncestorOf(focused)
    assert isinstance(focused, QAbstractItemView) or name == "cutoffs"


def test_a_damaged_layout_file_is_no_obstacle(box, home, qtbot):
    (home / "window.ini").write_text("[General]\nreminded=soon\ngeometry=large\n[Mail]\nsplit=1\ncolumns=x\n")
    with closing(Session(home)) as session:
        window = MainWindow(session)
        qtbot.addWidget(window)
        window.show()
        until(lambda: window.go("mail").browser.table.rows)
        assert window.errors.isHidden()


def test_pausing_leaves_new_mail_until_it_is_resumed(box, inbox, window):
    servers = window.session.servers
    window.status.pause.click()
    until(lambda: [activity.name for activity in servers.activity.values()] == ["PAUSED"])
    assert window.tray.state.text() == "Sorting is paused"
    box.deliver(samples.spam(300))
    pause(1)
    assert holds(box, "INBOX", samples.spam(300))
    window.menus.pause.trigger()
    until(lambda: holds(box, "Junk", samples.spam(300)))


def test_without_a_tray_closing_quits(box, inbox, window, qtbot):
    with qtbot.waitSignal(window.finished):
        window.close()


def test_with_a_tray_closing_hides_and_sorting_goes_on(box, inbox, window, qtbot, monkeypatch):
    told = []
    monkeypatch.setattr(tray, "available", lambda: True)
    monkeypatch.setattr(window.tray.icon, "setVisible", lambda shown: None)  # there is none off screen
    monkeypatch.setattr(window.tray.icon, "showMessage", lambda title, text, icon: told.append(text))
    window.session.memory.setValue("notify", True)
    with qtbot.assertNotEmitted(window.finished):
        window.close()
    box.deliver(samples.spam(300))
    until(lambda: "Moved 1 message to Junk." in told)
    with qtbot.waitSignal(window.finished):
        window.menus.quit.trigger()


def test_the_layout_is_remembered(box, inbox, window, home, qtbot):
    window.resize(780, 560)
    inbox.browser.table.setColumnWidth(0, 123)
    window.close()
    window.session.close()
    with closing(Session(home)) as session:
        again = MainWindow(session)
        qtbot.addWidget(again)
        assert again.height() == window.height()
        assert again.go("mail").browser.table.columnWidth(0) == 123


def test_a_second_start_calls_the_first_window(home, qtbot):
    home.mkdir()
    first = Instance(home)
    assert first.claim()
    with qtbot.waitSignal(first.called, timeout=60_000):
        second = subprocess.Popen([sys.executable, "-m", "spamtrainer"])
    assert second.wait(30) == 0
    first.release()


@pytest.mark.skipif(sys.platform == "win32", reason="terminating there gives a process no say")
def test_the_real_program_sorts_while_hidden_and_ends_cleanly_when_told(box):
    with subprocess.Popen(
        [sys.executable, "-m", "spamtrainer", "--hidden"], stderr=subprocess.PIPE
    ) as program:
        try:
            box.deliver(samples.spam(300))
            until(lambda: holds(box, "Junk", samples.spam(300)))
            program.terminate()
            assert b"Traceback" not in program.communicate(timeout=30)[1]
            assert program.returncode == 0
        finally:
            program.kill()


def test_a_change_made_by_another_process_shows(box, inbox, spam_filter):
    spam_filter.train([(samples.spam(101), Label.SPAM)])
    until(lambda: inbox.browser.table.rows[0].taught is Label.SPAM)


@pytest.mark.parametrize("dark", [False, True])
def test_colours_follow_the_palette_and_can_be_read(trained, window, qapp, dark):
    def luminance(colour):
        parts = [
            part / 12.92 if part < 0.04045 else ((part + 0.055) / 1.055) ** 2.4
            for part in colour.getRgbF()[:3]
        ]
        return 0.2126 * parts[0] + 0.7152 * parts[1] + 0.0722 * parts[2] + 0.05

    before, changes = qapp.palette(), []
    window.session.theme_changed.connect(lambda: changes.append(theme.is_dark()))
    try:
        set_dark(dark)
        assert until(lambda: changes)[-1] is dark
        for colour in (*map(theme.colour, Verdict), theme.muted()):
            low, high = sorted(map(luminance, (colour, qapp.palette().base().color())))
            assert high / low >= 4.5  # WCAG's level AA
    finally:
        qapp.setPalette(before)


def test_closing_keeps_every_mark_and_leaves_no_process(trained, session, home):
    rows = [Row.of_example(example) for example in trained.store.examples.search(label=Label.HAM)]
    others = set(multiprocessing.active_children())  # a server of other tests, perhaps
    session.jobs.in_process("Counting", chores.count_for_ever)
    session.ask(lambda spam_filter: spam_filter.learner())
    until(lambda: set(multiprocessing.active_children()) - others)
    for row in rows[:20]:
        session.mark([row], Label.SPAM)
    session.close()
    assert trained.store.examples.counts() == (80, 120)
    until(lambda: set(multiprocessing.active_children()) <= others)


@pytest.fixture
def damaged(home):
    home.mkdir()
    (home / DATABASE).write_bytes(b"not a database" * 1000)


def test_a_damaged_database_is_explained_and_left_as_it_is(damaged, window, home):
    until(window.errors.isVisible)
    assert "is damaged" in window.errors.text.text()
    for name in PAGES:
        window.go(name)
        settle(window.session)
    assert (home / DATABASE).read_bytes() == b"not a database" * 1000


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(database, "PATIENCE", 0.3)


def test_a_mark_that_meets_a_locked_database_is_not_shown_as_made(impatient, box, inbox, window, home):
    settle(window.session)
    with closing(sqlite3.connect(home / DATABASE)) as other:
        other.execute("BEGIN IMMEDIATE")
        press(window, "S")
        until(window.errors.isVisible)
    assert "has locked" in window.errors.text.text()
    until(lambda: inbox.browser.table.rows[0].taught is None)
    assert "Marked" not in inbox.browser.receipt.text()
    assert window.session.undo_stack.count() == 0
    assert holds(box, "INBOX", samples.spam(101))


def test_a_full_disk_is_explained_and_nothing_is_lost(trained, window):
    def fill(store):
        store.db.rows(f"PRAGMA max_page_count = {store.db.value('PRAGMA page_count')}")
        store.settings.change({"google-client-id": "x" * 1_000_000})

    window.session.write(fill)
    until(window.errors.isVisible)
    assert "is full" in window.errors.text.text()
    assert trained.store.examples.counts() == (100, 100)
