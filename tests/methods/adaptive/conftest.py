import pytest

from spamtrainer.mail.corpus import read_corpus
from spamtrainer.verdict import Label
from tests import samples
from tests.methods.adaptive import post
from tests.methods.adaptive.pupil import Pupil


@pytest.fixture
def pupil():
    """Knows the samples, and five each of a bank's notices, a shop's receipts and a list's posts."""
    good = [
        (kind(number), Label.HAM)
        for number in range(5)
        for kind in (post.notice, post.receipt, post.list_post)
    ]
    return Pupil().train(good + samples.labelled(100))


@pytest.fixture(scope="session")
def schooled(corpora):
    """Has marked 2,000 messages of real mail. Tests that mark more take a `copy()`."""
    pupil = Pupil()
    for message, label in read_corpus(corpora / "spamassassin")[::3]:
        pupil.mark(message.raw, label)
    return pupil
