import sys
from dataclasses import replace

import pytest

from spamtrainer import autostart
from spamtrainer.store.accounts import Accounts
from spamtrainer.store.store import Store
from spamtrainer.thunderbird import install
from tests import samples
from tests.gui.driving import at_step, click, holds, question, scored, settle, shown_text, until


def test_the_spam_and_unsure_folders_can_be_chosen(box, window):
    box.create("Caught")
    click(window.go("settings"), "Folders")
    dialog = question(window)
    dialog.spam.setCurrentText("Caught")
    dialog.unsure.setCurrentText("Caught")
    click(dialog, "Save")
    until(dialog.problem.isVisible)
    dialog.unsure.setCurrentText("A new folder named Unsure")
    click(dialog, "Save")
    until(lambda: window.session.snapshot.accounts[0].spam_folder == "Caught")
    assert "Unsure" in box
    settle(window.session)
    box.deliver(samples.spam(300))
    until(lambda: holds(box, "Caught", samples.spam(300)))


@pytest.mark.parametrize(("answer", "left"), [("Remove, keep", 120), ("Remove and forget", 0)])
def test_removing_an_account_leaves_its_mail(box, window, answer, left):
    click(window.go("settings"), "Remove…")
    click(question(window), answer)
    until(lambda: not window.session.snapshot.accounts)
    assert sum(window.session.snapshot.counts) == left
    assert (box.count(), box.count("Junk")) == (4, 60)
    window.go("mail")
    until(lambda: "No account yet" in shown_text(window))
    assert window.errors.isHidden()


@pytest.fixture
def signed_out(box, home):
    with Store(home) as store:
        Accounts(store.db).save(replace(box.account, password_command=""))
    return box


def test_removing_an_account_says_if_its_password_may_be_left(signed_out, window):
    click(window.go("settings"), "Remove…")
    click(question(window), "Remove")
    until(lambda: "keyring is missing or locked" in shown_text(window))


def test_with_no_keyring_the_password_is_asked_for_at_the_start(signed_out, window):
    click(window.notices, "Sign in")
    step = at_step(window, "SignIn")
    step.password.setText(signed_out.password)
    click(step, "Sign in")
    until(lambda: window.setup is None and window.status.state.text() == "Sorting new mail")
    until(lambda: scored(window.go("mail").browser))


@pytest.mark.skipif(sys.platform == "win32", reason="it would write to the registry")
def test_start_at_login_and_the_add_on_can_be_turned_on_and_off(trained, window, home):
    page = window.go("settings")
    for wanted in (True, False):
        page.at_login.click()
        settle(window.session)
        assert autostart.enabled() is page.at_login.isChecked() is wanted

    click(page, "Set up the add-on")
    until(lambda: ".xpi" in shown_text(window))
    click(window, "Cancel")
    click(page, "Remove")
    assert "Thunderbird" in question(window).text()
    assert not install.installed(home)


def test_a_setting_is_stored_when_its_field_is_left(trained, window):
    page = window.go("settings")
    settle(window.session)
    page.poll.setFocus()
    page.poll.setValue(300)
    page.at_login.setFocus()
    until(lambda: trained.store.settings.get("poll-seconds") == 300)
