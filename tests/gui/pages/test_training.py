import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QMessageBox, QWidget

from spamtrainer.gui.pages.training import examples as training_examples
from spamtrainer.mail.message import Message
from spamtrainer.mail.senders import Standing
from spamtrainer.verdict import Label, Verdict
from tests import samples
from tests.gui.charting import choose_path
from tests.gui.driving import click, find_button, press, shown_text


@pytest.fixture
def page(trained, window, settle):
    trained.learner()
    shown = window.go("training")
    settle()
    return shown


def test_with_no_examples_it_says_how_to_begin(window, settle):
    page = window.go("training")
    settle()
    assert "Nothing taught yet" in shown_text(page)


def test_examples_are_found_relabelled_and_removed(page, trained, session, settle):
    table, examples = page.examples.browser.table, trained.store.examples
    assert "100 good messages and 100 spam" in shown_text(page)
    QTest.keyClicks(page.examples.search, Message(samples.spam(42)).subject)
    settle()
    assert [row.identity for row in table.rows] == [Message(samples.spam(42)).identity]
    table.go_to(0)
    click(page, "Good")
    settle()
    assert examples.counts() == (101, 99)
    assert (table.rows[0].taught, table.rows[0].note) == (Label.HAM, "Your mark")
    click(page, "Remove")
    settle()
    assert examples.counts() == (100, 99)
    assert "No example matches" in shown_text(page)
    session.undo_stack.undo()
    settle()
    assert examples.counts() == (101, 99)
    page.examples.search.clear()
    page.examples.kind.setCurrentText("Spam")
    settle()
    assert [row.taught for row in table.rows] == [Label.SPAM] * 99


def test_choosing_a_kind_by_its_letter_marks_nothing(page, window, trained, settle):
    page.examples.browser.table.selectAll()
    page.examples.kind.setFocus()
    press(window, "S")
    settle()
    assert trained.store.examples.counts() == (100, 100)
    assert page.examples.kind.currentText() == "Spam"


def test_a_long_list_comes_in_parts(trained, window, settle, monkeypatch):
    monkeypatch.setattr(training_examples, "PAGE", 60)
    page = window.go("training")
    settle()
    assert len(page.examples.browser.table.rows) == 60
    click(page, "Show older")
    settle()
    assert len(page.examples.browser.table.rows) == 200
    assert not find_button(page, "Show older")


def test_words_are_looked_up_as_they_are_typed(page, trained, settle):
    page.tabs.setCurrentIndex(1)
    QTest.keyClicks(page.words.entry, "casino zzyzx")
    settle()
    casino, unseen = page.words.table.contents()[1:]
    assert casino[:4] == ("casino", *trained.word("casino"))
    assert casino[3] == 1
    assert unseen == ("zzyzx", 0, 0, None, "Never seen")


def test_senders_are_blocked_trusted_removed_and_restored(page, trained, session, settle):
    def verdict():
        settle()
        return trained.judge([Message(samples.ham(500))])[0]

    tab = page.senders
    page.tabs.setCurrentIndex(2)
    tab.entry.setText("<b>nobody")
    click(tab, "Block")
    assert "'<b>nobody' is no address or domain" in shown_text(page)
    tab.entry.setText("@Friends.example")
    click(tab, "Block")
    assert verdict().verdict is Verdict.SPAM
    tab.table.go_to(0)
    click(tab, "Trust")
    assert verdict().rule == "You trust friends.example."
    tab.table.go_to(0)
    click(tab, "Remove")
    assert verdict().rule == ""
    session.undo_stack.undo()
    session.undo_stack.undo()
    assert verdict().rule == "You have blocked friends.example."


def test_correspondents_show_on_request_and_return_after_undo(page, trained, session, settle):
    senders = trained.store.senders
    senders.note(["ann@friends.example"], Standing.WRITTEN_TO, "me@home.example")
    before = senders.all()
    page.tabs.setCurrentIndex(2)
    settle()
    assert "No trusted or blocked senders" in shown_text(page)
    page.senders.written_to.click()
    settle()
    page.senders.table.go_to(0)
    click(page.senders, "Block")
    settle()
    assert [sender.standing for sender in senders.all()] == [Standing.BLOCKED]
    session.undo_stack.undo()
    settle()
    assert senders.all() == before


def test_an_export_brings_everything_back_and_a_bad_one_changes_nothing(
    page, trained, session, settle, tmp_path
):
    def import_(path):
        click(page, "Import")
        choose_path(page, path)
        click(page.findChild(QMessageBox), "Import")
        settle()

    said, examples = [], trained.store.examples
    session.said.connect(said.append)
    session.failed.connect(said.append)
    click(page, "Export")
    choose_path(page, tmp_path / "all")
    settle()
    examples.forget(example.identity for example in examples.search(label=Label.SPAM))
    (tmp_path / "cut.zip").write_bytes((tmp_path / "all.zip").read_bytes()[:5000])
    import_(tmp_path / "cut.zip")
    assert "not a whole spamtrainer export" in said[-1]
    assert examples.counts() == (100, 0)
    import_(tmp_path / "all.zip")
    assert said[-1].startswith("Imported 100 new examples")
    assert "100 good messages and 100 spam" in shown_text(page)


@pytest.mark.parametrize("name", ["cutoffs", "methods", "training"])
def test_every_control_has_a_name_and_the_page_fits_a_small_screen(page, window, settle, name):
    shown = window.go(name)
    settle()
    for widget in shown.findChildren(QWidget):
        if widget.isVisible() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy():
            assert widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text()), widget
    assert shown.minimumSizeHint().width() <= 800
    assert shown.minimumSizeHint().height() <= 600
