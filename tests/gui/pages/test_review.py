import time

import pytest

from spamtrainer.store.store import Store
from spamtrainer.verdict import Cutoffs, Label
from tests import samples
from tests.gui.driving import click, find_button, holds, label_of, press, select, shown_text, subjects, until


@pytest.fixture
def unsure(box, home):
    """Three messages arrive while the cutoffs leave everything unsure."""
    with Store(home) as store:
        store.settings.set_cutoffs(Cutoffs(0, 1))
    messages = [samples.ham(300), samples.ham(301), samples.ham(302)]
    for raw in messages:
        box.deliver(raw)
    return messages


def test_unsure_mail_waits_until_it_is_answered_or_skipped(unsure, box, window, home):
    until(lambda: window.session.snapshot.waiting == 3)
    page = window.go("review")
    select(page.browser, unsure[0])
    press(window, "S")
    assert len(subjects(page.browser)) == 2
    until(lambda: holds(box, "Junk", unsure[0]))
    select(page.browser, unsure[1])
    press(window, "K", "G")
    until(lambda: window.session.snapshot.waiting == 0 and "Nothing needs a look" in shown_text(page))
    assert [label_of(home, raw) for raw in unsure] == [Label.SPAM, None, Label.HAM]

    window.session.undo_stack.undo()
    until(lambda: len(subjects(page.browser)) == 1)


def test_good_mail_in_junk_is_offered_for_rescue(box, window):
    good = samples.ham(300)
    box.deliver(good, "Junk")
    window.session.servers.sort_now()
    page = window.go("review")
    select(page.browser, good)
    assert page.browser.selected()[0].note == "In Junk, but looks good"
    click(page, "Good")
    until(lambda: holds(box, "INBOX", good))


def test_kept_mail_is_confirmed_in_one_click(box, window, home):
    kept = [samples.ham(number) for number in range(300, 330)]
    box.seed(kept)
    window.session.servers.sort_now()
    page = window.go("review")
    until(lambda: find_button(page, "They are all good"))
    offered = len(page.browser.table.rows)
    click(page, "They are all good")
    until(lambda: sum(label_of(home, raw) is Label.HAM for raw in kept) == offered)


def test_a_reminder_comes_once_a_week(unsure, window):
    until(lambda: window.session.snapshot.waiting == 3)
    assert window.notices.tip.isHidden()
    window.session.memory.setValue("reminded", time.time() - 8 * 86400)
    window.session.status_changed.emit()
    assert "3 messages in Review" in shown_text(window)
    click(window.notices, "Review")
    window.session.status_changed.emit()
    assert window.notices.tip.isHidden()


def test_a_doubtful_example_says_what_it_was_taught_as(trained, window):
    trained.train([(samples.spam(500), Label.HAM)])
    browser = window.go("review").browser
    select(browser, samples.spam(500))
    assert browser.selected()[0].note == "Taught as good: rightly?"
