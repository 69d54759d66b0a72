import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamtrainer.gui.why import WhyView
from spamtrainer.gui.why.passages import passages
from spamtrainer.mail.message import Message
from spamtrainer.mail.senders import Standing
from spamtrainer.methods.base import Clue
from spamtrainer.methods.registry import NAMES, Recipe
from spamtrainer.verdict import Label
from tests import samples

MIXED = Message(
    "From: prize@deals.example\nSubject: <b>casino</b> \U0001f3b0\nContent-Type: text/plain; charset=utf-8\n\n"
    "\U0001f3b0\U0001f3b0 casino jackpot <img src=x> and the garden agenda\n".encode()
)


@pytest.fixture
def view(qtbot, session):
    shown = WhyView(session)
    qtbot.addWidget(shown)
    shown.show()
    return shown


def highlighted(view):
    """Each coloured piece of the text, and whether it is marked as speaking for spam."""
    found, block = {}, view.text.document().begin()
    while block.isValid():
        text = block.text().encode("utf-16-le")
        for piece in block.textFormats():
            if piece.format.background().style().value:
                found[text[2 * piece.start : 2 * (piece.start + piece.length)].decode("utf-16-le")] = (
                    piece.format.fontUnderline()
                )
        block = block.next()
    return found


def marked(raw, *clues, **options):
    found = passages(Message(raw), [Clue(origin, text, 0, 0, 1) for origin, text in clues], **options)
    return [(part.origin, part.text[mark.start : mark.stop]) for part in found for mark in part.marks]


@pytest.mark.parametrize("method", NAMES)
def test_every_method_s_evidence_is_ranked_and_marked_in_the_message(trained, view, settle, method):
    trained.store.settings.set_recipe(Recipe.of(method))
    evidence = trained.explain(MIXED).evidence
    view.show_message(MIXED)
    settle()
    rows = view.clues.contents()[1:]
    assert [row[0] for row in rows[: len(evidence.clues)]] == [clue.text for clue in evidence.clues]
    assert sum(row[2] for row in rows) == pytest.approx(
        sum(c.weight for c in evidence.clues) + evidence.baseline
    )
    pieces = highlighted(view)
    assert (pieces["jackpot"], pieces["garden"]) == (True, False)
    assert "<b>casino</b>" in view.text.toPlainText()
    assert "<img src=x>" in view.text.toPlainText()
    view.clues.setCurrentItem(next(line for line in view.clues.lines if line.text(0) == "jackpot"))
    assert [selection.cursor.selectedText() for selection in view.text.extraSelections()] == ["jackpot"]


def test_it_follows_marks_and_rules(trained, view, session, settle):
    trained.learner()
    message = Message(samples.ham(500))
    view.show_message(message)
    settle()
    assert view.summary.text().startswith("Good, with a score of")
    trained.mark(message, Label.SPAM)
    trained.store.senders.set("friends.example", Standing.BLOCKED)
    session.model_changed.emit()
    settle()
    assert "You have blocked friends.example. You taught it as spam" in view.summary.text()


def test_an_untrained_filter_says_what_it_needs(view, settle):
    view.show_message(Message(b""))
    settle()
    assert "until you mark 10 more good and 10 more spam" in view.summary.text()


def test_a_clue_is_marked_as_a_whole_word_and_only_where_it_came_from():
    raw = b"Subject: free\nTo: free@home.example\nX-Mailer: free\n\nFREE carefree, act  now"
    assert marked(raw, ("text", "free")) == [("subject", "free"), ("text", "FREE")]
    assert marked(raw, ("to", "free"), ("sign", "free")) == [("to", "free")]
    assert marked(raw, ("message", "x-mailer")) == [("x-mailer", "free")]
    assert marked(raw, ("message", "FREE"), match_case=True) == [("text", "FREE")]
    assert marked(raw, ("text", "act now"), ("text", "caref")) == [("text", "act  now"), ("text", "caref")]


def test_clues_that_a_reader_cannot_see_are_brought_into_view():
    raw = (
        b"Content-Type: text/html\n\n<font color=ff0000>Hello</font> <a href='http://evil.example/x'>bank</a>"
        b"<p style='display:none'>poetry</p>"
    )
    clues = ("hidden text", "poetry"), ("link", "evil.example"), ("message", "ff0000")
    assert marked(raw, *clues) == [("hidden text", "poetry"), ("link", "evil.example"), ("markup", "ff0000")]
    assert marked(raw, ("markup", "the HTML tags"))[0] == ("markup", "<font color=ff0000>")


@given(st.text(), st.text(max_size=4), st.sampled_from(["text", "message", "subject", "link"]))
def test_any_clue_in_any_text_gives_marks_inside_the_text(body, text, origin):
    message = Message(f"Content-Type: text/plain; charset=utf-8\n\n{body}{text}".encode())
    for part in passages(message, [Clue(origin, text, 0, 0, 1)]):
        assert all(0 <= mark.start < mark.stop <= len(part.text) for mark in part.marks)
