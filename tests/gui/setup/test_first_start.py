import socket
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from spamtrainer.imap import discovery, tls
from spamtrainer.imap.folders import Role
from spamtrainer.thunderbird import install
from spamtrainer.thunderbird.accounts import Folder, MailAccount
from spamtrainer.thunderbird.link import Link
from spamtrainer.verdict import Label
from tests import samples
from tests.gui.driving import (
    at_step,
    click,
    enter_account,
    file_examples,
    find_button,
    holds,
    press,
    question,
    select,
    settle,
    shown_text,
    until,
)
from tests.servers import Proxy, free_port


def test_a_server_that_is_found_is_named_before_the_password_is_asked(mailbox, window, monkeypatch):
    found = discovery.Found(replace(mailbox.account, password_command=""), "a stand-in")
    monkeypatch.setattr(discovery, "discover", lambda address: found)
    QTest.keyClicks(at_step(window, "Welcome").address, mailbox.account.address)
    press(window, "Return")
    step = at_step(window, "SignIn")
    assert f"{mailbox.account.host}, going by a stand-in" in shown_text(step)
    until(lambda: "no keyring" in shown_text(step))
    window.focusWidget().setText(mailbox.password)
    press(window, "Return")
    at_step(window, "Folders")
    assert [account.address for account in window.session.snapshot.accounts] == [mailbox.account.address]


def test_the_end_shows_what_would_move_and_moves_only_that(mailbox, window):
    file_examples(mailbox)
    spared, moved, good = samples.spam(100), samples.spam(101), samples.ham(100)
    mailbox.seed([spared, moved, good])
    enter_account(window, mailbox.account, mailbox.password)
    picker = at_step(window, "Folders").picker
    until(picker.labels)
    picker.topLevelItem(0).setCheckState(1, Qt.CheckState.Unchecked)
    click(window, "Learn")
    ready = at_step(window, "Ready")
    until(lambda: find_button(ready, "Move 2 messages and finish"))
    assert "60 good and 60 spam" in shown_text(ready)
    assert mailbox.count() == 3
    select(ready.moves, spared)
    click(ready, "Leave in the inbox")
    click(ready, "Move 1 message and finish")
    until(lambda: holds(mailbox, "Junk", moved) and mailbox.count() == 2)
    assert holds(mailbox, "INBOX", spared)
    assert window.setup is None


def test_with_no_spam_filed_the_user_is_guided_to_mark_the_first(mailbox, window):
    spam = [samples.spam(number) for number in range(10)]
    mailbox.seed([*map(samples.ham, range(20)), *spam])
    enter_account(window, mailbox.account, mailbox.password)
    until(at_step(window, "Folders").picker.labels)
    click(window, "Learn")
    step = at_step(window, "FirstSpam")
    assert "10 more to go" in shown_text(step)
    select(step.browser, *spam)
    press(window, "S")
    until(lambda: "That is enough" in shown_text(step))
    until(lambda: "Junk" in mailbox and mailbox.count("Junk") == 10)
    click(window, "Continue")
    until(lambda: "spamtrainer is ready" in shown_text(window))


@pytest.mark.parametrize("address", ["", "nobody", "two words@example.org"])
def test_a_bad_address_is_explained(window, address):
    step = at_step(window, "Welcome")
    step.address.setText(address)
    click(step, "Continue")
    assert "email address" in step.problem.text.text()
    assert window.setup.step is step


def test_a_wrong_password_is_explained_and_can_be_corrected(mailbox, window):
    step = enter_account(window, mailbox.account, "wrong")
    until(step.problem.isVisible)
    assert "password" in step.problem.text.text()
    assert not window.session.snapshot.accounts
    step.password.setText(mailbox.password)
    click(step, "Sign in")
    at_step(window, "Folders")


def test_a_closed_port_is_explained(mailbox, window):
    step = enter_account(window, replace(mailbox.account, port=free_port()), "secret")
    until(step.problem.isVisible)
    assert mailbox.account.host in step.problem.text.text()


def test_an_unknown_host_is_explained(mailbox, window, monkeypatch):
    def unknown(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    step = enter_account(window, replace(mailbox.account, host="imap.example.invalid"), "secret")
    until(step.problem.isVisible)
    assert "imap.example.invalid" in step.problem.text.text()


def test_an_untrusted_certificate_is_pinned_only_once_its_fingerprint_is_confirmed(mailbox, window):
    step = enter_account(window, replace(mailbox.account, ca_file=""), mailbox.password)
    click(step, "See certificate")
    box = question(window)
    shown = box.text().replace("\n", "")
    assert not window.session.snapshot.accounts
    click(box, "Trust and sign in")
    at_step(window, "Folders")
    assert tls.readable(window.session.snapshot.accounts[0].fingerprint) in shown


def test_cancelling_a_sign_in_that_hangs_goes_back_at_once(mailbox, window):
    with Proxy(mailbox.account, delay=0.3) as proxy:
        step = enter_account(window, proxy.account, mailbox.password)
        click(step, "Cancel")
        at_step(window, "Welcome")
        settle(window.session)
    window.session.look()
    settle(window.session)
    assert not window.session.snapshot.accounts


def test_local_files_train_without_an_account(window, tmp_path):
    click(window, "Train from mail files")
    step = at_step(window, "Files")
    step.lists[Label.HAM].add([str(tmp_path / "missing")])
    click(step, "Learn")
    until(lambda: "There is no file or folder" in shown_text(step))
    step.lists[Label.HAM].list.clear()
    for label in Label:
        (tmp_path / label).write_bytes(samples.mbox(samples.message(label, number) for number in range(40)))
        step.lists[label].add([str(tmp_path / label)])
    click(step, "Learn")
    until(lambda: "40 good and 40 spam" in shown_text(window))
    click(window, "Adjust the cutoffs")
    assert window.setup is None
    until(lambda: "Cutoffs" in shown_text(window))


def test_a_microsoft_address_is_pointed_to_thunderbird(window):
    step = at_step(window, "Welcome")
    QTest.keyClicks(step.address, "ann@outlook.com")
    until(lambda: find_button(step, "Use Thunderbird"))
    QTest.keyClicks(step.address, ".example")
    until(step.advice.isHidden)


def test_thunderbird_users_reach_the_cutoffs_with_no_account(window, home, spam_filter):
    click(window, "I use Thunderbird")
    until(lambda: ".xpi" in shown_text(window))
    assert install.installed(home)

    link = Link(spam_filter.store)  # from here on, what the add-on's host does
    folders = [Folder("in", "/Inbox", Role.INBOX), Folder("junk", "/Junk", Role.JUNK)]
    link.announce("profile", [MailAccount("a1", "Work", "me@home.example", folders)])
    at_step(window, "ThunderbirdFolders")
    click(window, "Learn")
    errand = until(link.errand)
    assert errand.lessons == {"a1": {"in": Label.HAM, "junk": Label.SPAM}}
    link.report(errand.id, 30, 80)
    until(lambda: "30 of 80" in shown_text(window))
    spam_filter.train(samples.labelled(40))
    link.report(errand.id, 80, 80, "80 new.")

    click(window, "Adjust the cutoffs")
    until(window.go("cutoffs").picker.isVisible)
    window.go("mail")
    until(lambda: "Your mail is in Thunderbird" in shown_text(window))


def test_tab_reaches_what_a_failure_offers_before_cancel(mailbox, window):
    step = enter_account(window, replace(mailbox.account, ca_file=""), mailbox.password)
    offer = until(lambda: find_button(step, "See certificate"))
    step.command.setFocus()
    press(window, "Tab")
    assert offer.hasFocus()
