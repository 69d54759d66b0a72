import re
from email import message_from_bytes, policy

import pytest

from spamtrainer.demo.mail import generate
from spamtrainer.mail.message import Message
from spamtrainer.verdict import Label


@pytest.fixture(scope="module")
def samples():
    return generate(400)


def test_the_seed_decides(samples):
    assert generate(20) == samples[:20] != generate(20, seed=1)


def test_mail_is_varied_and_well_formed_and_names_only_reserved_domains(samples):
    assert len({Message(sample.raw).identity for sample in samples}) == len(samples)
    subjects = set()
    for sample in samples:
        message = message_from_bytes(sample.raw, policy=policy.strict)
        text = "\n".join([*message.values(), message.get_body(["plain"]).get_content()])
        assert not re.search(r"[{}|#$]", text)
        for host in re.findall(r"(?:@|https://|from mail\.)([\w.-]+\w)", text):
            assert re.search(r"(\.example|^example\.(com|net|org))$", host)
        subjects.add(message["Subject"])
    assert len(subjects) > 120


def test_most_is_easy_and_some_is_hard(samples, spam_filter):
    spam_filter.train((sample.raw, Label.SPAM if sample.spam else Label.HAM) for sample in samples)
    scores = spam_filter.held_out()[0].scores
    assert 3 <= ((scores > 0.1) & (scores < 0.9)).sum() <= len(scores) / 4
