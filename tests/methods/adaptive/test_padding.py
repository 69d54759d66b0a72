"""Padding a message until its text is cut off is no way past the filter."""

import pytest

from spamtrainer.mail.message import Message
from spamtrainer.methods.adaptive.padding import is_padded
from spamtrainer.verdict import Label
from tests import samples
from tests.benchmarks import habits


def padded(raw, way):
    head, body = Message(raw).sections
    mixed = b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n"
    return {
        "fields": b"X-Pad: 0123456789\n" * 6000 + raw,
        "parts": head + b"\n" + mixed % (0, 0) + b"\nx\n--0\n" * 300 + b"\n" + body,
        "nesting": head + b"\n" + b"".join(mixed % (level, level) for level in range(2000)) + b"\n" + body,
        "comment": head + b"\nContent-Type: text/html\n\n<!--" + b"x\n" * 30_000 + b"-->" + body,
    }[way]


@pytest.mark.parametrize("way", ["fields", "parts", "nesting", "comment"])
def test_padded_mail_is_never_ham_and_is_spam_after_two_marks(pupil, way):
    assert pupil.verdicts(padded(samples.ham(500), way)) == ["unsure"]
    for number in (500, 501):
        pupil.mark(padded(samples.spam(number), "parts"), Label.SPAM)
    spam = padded(samples.spam(502).replace(b"deals.example", b"unrelated.example"), way)
    assert pupil.verdicts(spam) == pupil.copy().verdicts(spam) == ["spam"]
    assert pupil.clues(spam)[0].text == "padding that hides the text"


def test_a_padded_message_can_be_rescued_and_takes_the_suspicion_from_others(pupil):
    good, other = padded(samples.ham(500), "parts"), padded(samples.ham(501), "comment")
    for number in (500, 501):
        pupil.mark(padded(samples.spam(number), "fields"), Label.SPAM)
    pupil.mark(good, Label.HAM)
    assert pupil.verdicts(good, other) == ["ham", "unsure"]


def test_no_real_good_mail_looks_padded(corpora):
    assert not any(is_padded(Message(raw)) for raw, spam in habits.load(corpora / "spamassassin") if not spam)
