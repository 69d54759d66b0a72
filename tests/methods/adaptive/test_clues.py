"""An explanation is in the message's own words, and adds up."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spamtrainer.mail.corpus import read_corpus
from spamtrainer.mail.message import Message
from spamtrainer.methods.adaptive import lexicon
from spamtrainer.verdict import Label
from tests import samples
from tests.methods.adaptive import post
from tests.methods.adaptive.pupil import Pupil


def assert_explained(pupil, raw):
    message = Message(raw)
    evidence, [judgement] = pupil.explain(message), pupil.judgements(raw)
    total = evidence.baseline + sum(clue.weight for clue in evidence.clues)
    assert total == pytest.approx(judgement.strength)
    assert judgement.score == pytest.approx(1 / (1 + math.exp(-total)))
    places = {
        "text": [message.text],
        "link": [link.target for link in message.content.links],
        "image": message.content.images,
        "attachment": message.attachments,
    }
    for clue in evidence.clues:
        if clue.origin != "sign":
            sources = places.get(clue.origin) or message.headers[clue.origin]
            assert any(clue.text in source for source in sources), clue
    return evidence, judgement


def test_the_parts_of_real_mail_add_up_and_can_be_found(schooled, corpora):
    for message, _ in read_corpus(corpora / "spamassassin")[1::60]:
        evidence, judgement = assert_explained(schooled, message.raw)
        if judgement.strength < 0:  # no caution, so all but the calibration's shift comes from the message
            assert abs(evidence.baseline) < 1.5


def test_any_text_is_explained():
    pupil = Pupil().train(samples.labelled(20))
    words = st.sampled_from(["casino", "ag\u200benda", "免费", "é", "İ", "|", "!", "\u200b", "\n"]) | st.text(
        max_size=5
    )

    @settings(max_examples=100)
    @given(st.lists(words), st.lists(words))
    def check(subject, text):
        subject = " ".join(" ".join(subject).split())
        assert_explained(pupil, f"Subject: {subject}\n\n{' '.join(text)}".encode())

    check()


def test_words_links_and_fields_each_get_their_share(pupil):
    html = post.page("Claim your casino jackpot before the meeting", "https://www.marlowbooks.example/", "Go")
    clues = {
        (clue.origin, clue.text): clue
        for clue in pupil.clues(post.letter("x@deals.example", "Winner", html=html))
    }
    spammy = ("text", "casino"), ("subject", "Winner"), ("from", "x@deals.example")
    assert all(clues[name].weight > 0 for name in spammy)
    assert clues["text", "meeting"].weight < 0
    assert clues["link", "https://www.marlowbooks.example/"].weight < 0


def test_counts_are_of_every_example_that_had_the_word(pupil):
    expected = sum(
        b"casino" in Message(samples.spam(number)).raw.partition(b"Subject")[2] for number in range(100)
    )
    assert pupil.method.word("Casino") == (0, expected, 1)
    [clue] = [clue for clue in pupil.clues(b"\ncasino") if clue.origin == "text"]
    assert (clue.ham, clue.spam) == (0, expected)


def test_a_correction_is_a_clue(pupil):
    pupil.mark(post.receipt(8).replace(b"order", b"odder"), Label.SPAM)
    evidence, _ = assert_explained(pupil, post.receipt(8).replace(b"order", b"odder"))
    assert evidence.clues[0][:2] == ("sign", "a near copy of a message that you marked as spam")


def test_the_rarest_words_are_forgotten_when_there_are_too_many(monkeypatch):
    monkeypatch.setattr(lexicon, "MAX_WORDS", 200)
    monkeypatch.setattr(lexicon, "_TIDY_EVERY", 100)
    pupil = Pupil().train([(b"\nzebra", Label.HAM), *samples.labelled(50)[:99]])
    assert pupil.state()["lexicon"].shape[1] <= 200
    assert pupil.method.word("zebra").probability is None
    assert pupil.method.word("casino").probability == 1
