from spamtrainer.verdict import Label
from tests import samples
from tests.gui.driving import click, holds, label_of, question, select, shown_text, subjects, until


def test_a_move_is_listed_with_its_reason_and_can_be_taken_back(box, window, home):
    page = window.go("activity")
    until(lambda: "Nothing has been moved yet" in shown_text(page))
    undone, corrected, good = samples.spam(300), samples.spam(301), samples.ham(300)
    for raw in (undone, corrected, good):
        box.deliver(raw)
    until(lambda: page.figures["spam caught"].text() == "2")
    select(page.browser, undone)
    assert page.browser.selected()[0].note == "Moved to Junk"
    until(lambda: "cutoff" in page.browser.preview.reason.text())

    click(page, "Move back")
    until(lambda: holds(box, "INBOX", undone))
    assert label_of(home, undone) is None

    select(page.browser, corrected)
    click(page, "Good")
    until(lambda: holds(box, "INBOX", corrected))
    assert label_of(home, corrected) is Label.HAM
    until(lambda: page.figures["good mail you rescued"].text() != "0")

    page.everything.click()
    select(page.browser, good)


def test_old_mail_moves_only_after_a_yes_and_undo_brings_it_back(box, window):
    page = window.go("activity")
    click(page, "Sort the inbox")
    dialog = question(window)
    assert len(subjects(dialog.list)) == 2
    click(dialog, "Cancel")
    assert box.count() == 4

    click(page, "Sort the inbox")
    click(question(window), "Move 2 messages")
    until(lambda: box.count() == 2)
    window.session.undo_stack.undo()
    until(lambda: box.count() == 4 and box.count("Junk") == 60)


def test_a_surge_is_held_until_the_user_answers(box, window):
    session = window.session
    page = window.go("activity")
    box.seed(map(samples.ham, range(1000, 1300)))
    session.servers.sort_now()
    until(lambda: page.figures["messages sorted"].text() == "300")
    session.servers.set_paused(True)
    until(lambda: "paused" in {activity.name.lower() for activity in session.servers.activity.values()})
    box.seed(map(samples.spam, range(1000, 1080)))
    session.servers.sort_now()
    until(lambda: "far more than usual" in shown_text(window))
    assert box.count("Junk") == 60
    click(window, "Move them")
    until(lambda: box.count("Junk") > 130)
