import socket

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, QRect, QSize, Qt, QUrl
from PySide6.QtGui import QDropEvent, QFont, QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QMenu

from spamtrainer.gui import listing, words
from spamtrainer.gui.rows import Row
from spamtrainer.gui.widgets.columns import SUBJECT
from spamtrainer.gui.widgets.preview import LINKS, SOURCE, WHY
from spamtrainer.gui.widgets.table import MessageTable
from spamtrainer.mail.message import Message
from spamtrainer.verdict import Label, Verdict
from tests import samples
from tests.gui.driving import (
    add_and_train,
    click,
    file_examples,
    holds,
    label_of,
    press,
    question,
    scored,
    select,
    settle,
    shown_text,
    subjects,
    until,
)
from tests.servers import Proxy

HAM, SPAM = samples.ham(101), samples.spam(101)


def test_the_list_gives_the_newest_first_with_verdicts_and_sorts_by_any_column(box, inbox):
    table = inbox.browser.table
    assert [row.verdict for row in table.rows] == [Verdict.SPAM, Verdict.HAM] * 2
    assert table.rows[0].subject == Message(SPAM).subject
    assert "4 messages" in shown_text(inbox)
    select(inbox.browser, HAM)
    table.sortByColumn(3, Qt.SortOrder.AscendingOrder)
    assert [row.verdict for row in table.rows] == [Verdict.HAM] * 2 + [Verdict.SPAM] * 2
    assert [row.subject for row in table.selected()] == [Message(HAM).subject]


def test_the_menu_orders_the_list_as_its_headings_do(box, inbox, window):
    def order_by_score():
        window.menus.view.aboutToShow.emit()
        next(each for each in window.menus.order.actions() if each.text() == "Score").trigger()
        return [row.verdict is Verdict.SPAM for row in inbox.browser.table.rows]

    assert order_by_score() == [False, False, True, True]
    assert order_by_score() == [True, True, False, False]
    assert order_by_score() == [True, False, True, False]


def test_sort_now_answers_and_offers_to_move_old_spam_that_is_in_view(box, inbox, window):
    click(inbox, "Sort now")
    until(lambda: window.status.news.text() == "No new spam.")
    assert box.count() == 4
    click(question(window), "Move 2 messages")
    until(lambda: box.count() == 2)


@pytest.mark.parametrize(
    ("value", "shown"),
    [(0, "<0.001"), (0.001, "0.001"), (0.29, "0.290"), (0.9947, "0.994"), (0.999, "0.999"), (1, ">0.999")],
)
def test_a_score_is_never_shown_as_more_than_it_is(value, shown):
    assert words.score(value) == shown


def test_select_all_follows_the_focus(box, inbox, window):
    text = inbox.browser.preview.text
    until(text.toPlainText)
    text.setFocus()
    press(window, "Ctrl+A")
    assert text.textCursor().hasSelection()
    assert len(inbox.browser.selected()) == 1
    inbox.setFocus()
    press(window, "Ctrl+A")
    assert len(inbox.browser.selected()) == 4


@pytest.mark.parametrize("size", [9, 10, 11, 12])
def test_an_emoji_leaves_its_line_level_with_the_others(qtbot, size):
    table = MessageTable([SUBJECT])
    qtbot.addWidget(table)
    table.setFont(QFont("Noto Sans", size))  # its fallbacks are taller, where they are installed
    table.setAlternatingRowColors(False)
    table.set_rows(Row("", "", f"Level text{end}", 0, end.encode()) for end in ("", " 💰", " ཀྵྐ"))
    boxes = (table.visualRect(table.source.index(number, 0)) for number in range(3))
    plain, *others = (
        table.viewport().grab(QRect(box.topLeft(), QSize(40, box.height()))).toImage() for box in boxes
    )
    assert others == [plain, plain]


def test_a_key_marks_moves_advances_and_can_be_undone(box, inbox, window, home):
    press(window, "S")
    assert [row.subject for row in inbox.browser.selected()] == [Message(HAM).subject]
    until(lambda: "→" in inbox.browser.receipt.text())
    until(lambda: Message(SPAM).subject not in subjects(inbox.browser))
    assert holds(box, "Junk", SPAM)
    assert label_of(home, SPAM) is Label.SPAM

    press(window, "Ctrl+Z")
    until(lambda: Message(SPAM).subject in subjects(inbox.browser))
    assert holds(box, "INBOX", SPAM)
    assert not holds(box, "Junk", SPAM)
    assert label_of(home, SPAM) is None

    window.session.undo_stack.redo()
    until(lambda: holds(box, "Junk", SPAM))
    assert window.errors.isHidden()


def test_good_mail_in_junk_is_rescued_several_at_a_time(box, inbox, home):
    until(lambda: inbox.folders.count() > 2)
    inbox.folders.go_to("Junk")
    rescued = samples.spam(58), samples.spam(59)
    select(inbox.browser, *rescued)
    click(inbox, "Good")
    assert "Marked 2 messages as good" in shown_text(inbox)
    until(lambda: all(holds(box, "INBOX", raw) for raw in rescued))
    assert {label_of(home, raw) for raw in rescued} == {Label.HAM}


def test_search_asks_the_server_and_typing_marks_nothing(box, inbox, window, home):
    press(window, "Ctrl+F")
    QTest.keyClicks(window.focusWidget(), "deals")
    until(lambda: "2 messages found" in shown_text(inbox))
    assert {row.address.partition("@")[2] for row in inbox.browser.table.rows} == {"deals.example"}
    assert inbox.search.hasFocus()
    QTest.keyClicks(inbox.search, " sg")
    until(lambda: "Nothing found" in shown_text(inbox))
    assert label_of(home, SPAM) is None


def test_older_rows_come_on_scrolling(box, inbox, monkeypatch):
    monkeypatch.setattr(listing, "AHEAD", 45)
    until(lambda: inbox.folders.count() > 2)
    inbox.folders.go_to("Archive")
    until(lambda: "the newest 45 of 60" in shown_text(inbox))
    inbox.browser.table.scrollToBottom()
    until(lambda: len(inbox.browser.table.rows) == 60 and scored(inbox.browser))
    assert {row.taught for row in inbox.browser.table.rows} == {Label.HAM}


def test_rows_are_fetched_again_when_the_server_renumbers(proxy, mailbox, inbox, window):
    settle(window.session)
    mailbox.delete(mailbox.uids()[:1])
    mailbox.change_uidvalidity()  # SPAM now has the UID that HAM had
    proxy.cut()  # Dovecot shows the change only to new connections
    window.session.servers.sort_now()
    until(lambda: {row.location.uidvalidity for row in inbox.browser.table.rows} == {mailbox.uidvalidity()})
    assert subjects(inbox.browser) == [Message(SPAM).subject]


def test_the_context_menu_blocks_a_sender_and_forgets(box, inbox, window, home):
    def choose(text):
        inbox.browser.table.customContextMenuRequested.emit(QPoint(5, 5))
        menu = next(menu for menu in inbox.findChildren(QMenu) if menu.isVisible())
        next(each for each in menu.actions() if text in each.text()).trigger()
        menu.hide()

    select(inbox.browser, HAM)
    choose("Block")
    until(lambda: inbox.browser.selected()[0].verdict is Verdict.SPAM)
    assert "You have blocked" in shown_text(inbox)
    window.session.undo_stack.undo()
    until(lambda: inbox.browser.selected()[0].verdict is Verdict.HAM)

    choose("good")
    until(lambda: label_of(home, HAM))
    select(inbox.browser, HAM)
    choose("Forget")
    until(lambda: inbox.browser.selected()[0].taught is None)
    window.session.undo_stack.undo()
    until(lambda: label_of(home, HAM) is Label.HAM)


@pytest.fixture
def proxy(mailbox, home):
    file_examples(mailbox)
    mailbox.seed([HAM, SPAM])
    with Proxy(mailbox.account) as between:
        add_and_train(home, between.account)
        yield between


def test_a_mark_made_offline_is_kept_and_its_move_is_made_later(proxy, mailbox, inbox, window, home):
    proxy.refusing = True
    proxy.cut()
    select(inbox.browser, SPAM)
    press(window, "S")
    until(lambda: "1 move will be made" in shown_text(window))
    assert window.status.state.text() == "Offline"
    assert label_of(home, SPAM) is Label.SPAM
    assert holds(mailbox, "INBOX", SPAM)
    assert len(inbox.browser.table.rows) == 2

    proxy.refusing = False
    click(window, "Try again")
    until(lambda: holds(mailbox, "Junk", SPAM))
    until(window.notices.account.isHidden)


def test_a_folder_that_has_gone_is_explained(box, inbox, window):
    settle(window.session)
    box.remove_folder("Archive")
    inbox.folders.go_to("Archive")
    until(lambda: "“Archive” is no longer on the server" in shown_text(window))
    until(lambda: Message(HAM).subject in subjects(inbox.browser))


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    actions = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
    event = QDropEvent(
        QPointF(400, 300), actions, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
    )
    window.dropEvent(event)
    assert event.dropAction() is Qt.DropAction.CopyAction


def test_dropped_files_train_and_an_empty_one_is_explained(trained, window, home, tmp_path):
    (tmp_path / "one.eml").write_bytes(samples.spam(500))
    drop(window, tmp_path / "one.eml")
    click(question(window), "Spam")
    until(lambda: "1 new" in window.status.news.text())
    assert label_of(home, samples.spam(500)) is Label.SPAM

    samples.folder(tmp_path / "mixed", [samples.spam(501)])
    (tmp_path / "mixed" / "old.pst").write_bytes(b"!BDN" + bytes(600))
    drop(window, tmp_path / "mixed")
    click(question(window), "Spam")
    until(lambda: "old.pst" in shown_text(window.errors))
    window.errors.hide()

    (tmp_path / "empty.eml").touch()
    drop(window, tmp_path / "empty.eml")
    click(question(window), "Good")
    until(window.errors.isVisible)
    assert "empty.eml" in window.errors.text.text()


def test_markup_stays_text_and_showing_a_message_opens_no_connection(box, inbox, window):
    with socket.create_server(("127.0.0.1", 0)) as trap:
        trap.setblocking(False)
        url = f"http://127.0.0.1:{trap.getsockname()[1]}"
        markup = f"<img src='{url}/a'><b>bold</b>"
        raw = (
            f'From: "{markup} bank@bank.example" <thief@evil.example>\nSubject: {markup}\n'
            'Content-Type: multipart/mixed; boundary="x"\n\n--x\nContent-Type: text/html\n\n'
            f'<link rel=stylesheet href="{url}/s"><img src="{url}/i"><a href="{url}/login">bank.example</a>\n'
            '--x\nContent-Type: application/zip\nContent-Disposition: attachment; filename="<i>bill.zip"\n\nPK\n--x--\n'
        ).encode()
        box.create("<h1>Big")
        box.deliver(raw, flags=[r"\Seen"])
        window.session.servers.sort_now()
        select(inbox.browser, raw)
        preview = inbox.browser.preview
        until(lambda: preview.subject.text() == markup)
        assert preview.sender_line.text().startswith("thief@evil.example")
        assert "<i>bill.zip" in preview.attachments.text()
        assert preview.text.toPlainText() == "bank.example"
        preview.tabs.setCurrentIndex(LINKS)
        assert "“bank.example” goes to 127.0.0.1" in preview.text.toPlainText()
        preview.tabs.setCurrentIndex(SOURCE)
        assert "<link rel=stylesheet" in preview.text.toPlainText()
        preview.tabs.setCurrentIndex(WHY)
        item = until(lambda: inbox.folders.findItems("<h1>Big", Qt.MatchFlag.MatchExactly))[0]
        cell = inbox.browser.table.source.index(subjects(inbox.browser).index(markup), 1)
        tips = (item.toolTip(), cell.data(Qt.ItemDataRole.ToolTipRole), preview.subject.toolTip())
        assert [QTextDocumentFragment.fromHtml(tip).toPlainText() for tip in tips] == [
            "<h1>Big",
            markup,
            markup,
        ]
        click(inbox, "Good")
        until(lambda: markup in inbox.browser.receipt.text())
        inbox.folders.go_to("<h1>Big")
        for page in ("activity", "review", "training"):
            window.go(page)
            settle(window.session)
            window.grab()

        marked_up = [label for label in window.findChildren(QLabel) if "<" in label.text()]
        assert {label.textFormat() for label in marked_up} == {Qt.TextFormat.PlainText}
        with pytest.raises(BlockingIOError):
            trap.accept()
