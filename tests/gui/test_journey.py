"""From the first start to a sorted inbox, against Dovecot, as a user does it."""

from spamtrainer.mail.message import Message
from spamtrainer.verdict import Label
from tests import samples
from tests.gui.charting import drag
from tests.gui.driving import (
    at_step,
    click,
    enter_account,
    file_examples,
    holds,
    label_of,
    press,
    select,
    shown_text,
    subjects,
    until,
)
from tests.servers import crlf


def test_add_an_account_mark_drag_a_cutoff_and_have_new_mail_sorted(dovecot_mailbox, window, home):
    box = dovecot_mailbox
    file_examples(box)
    old_spam, old_ham = samples.spam(100), samples.ham(100)
    box.seed([old_ham, old_spam])

    enter_account(window, box.account, box.password)
    folders = at_step(window, "Folders")
    until(folders.picker.labels)
    assert {folder: label for (_, folder), label in folders.picker.labels().items()} == {
        "INBOX": Label.HAM,
        box.name("Archive"): Label.HAM,
        box.name("Junk"): Label.SPAM,
    }
    click(window, "Learn")

    doubts = at_step(window, "Doubts")
    assert subjects(doubts.browser) == [Message(old_spam).subject]
    press(window, "S")
    until(lambda: holds(box, "Junk", old_spam))
    click(window, "Continue")
    until(lambda: "No good message tested would go to Junk." in shown_text(window))
    click(window, "Finish")

    mail = window.go("mail")
    select(mail.browser, old_ham)
    press(window, "G")
    until(lambda: "Marked as good. Score" in shown_text(window))
    assert (label_of(home, old_ham), label_of(home, old_spam)) == (Label.HAM, Label.SPAM)

    cutoffs = window.go("cutoffs")
    until(cutoffs.picker.isVisible)
    drag(cutoffs.picker, Label.SPAM, 0.8)
    chosen = cutoffs.picker.cutoffs
    click(cutoffs, "Apply")
    until(lambda: "would move" in window.status.news.text())
    stored = []
    window.session.read(lambda store: store.settings.cutoffs()).then(stored.append)
    assert until(lambda: stored) == [chosen]
    assert 0.7 < chosen.spam < 0.9

    new_spam, new_ham = samples.spam(200), samples.ham(200)
    box.deliver(new_ham)
    box.deliver(new_spam)
    if box.server.limited:  # it announces nothing, and the next look is a minute away
        press(window, "F5")
    until(lambda: holds(box, "Junk", new_spam) and not holds(box, "INBOX", new_spam))

    [moved] = [stored for stored in box.messages("Junk") if stored.raw == crlf(new_spam)]
    assert r"\Seen" not in moved.flags
    assert box.contents("INBOX") == [crlf(old_ham), crlf(new_ham)]
    assert not any(r"\Seen" in stored.flags for stored in box.messages("INBOX"))
    assert window.errors.isHidden()
