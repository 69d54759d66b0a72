"""The checks that every name in the registry must pass."""

import math
import pickle
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spamtrainer.errors import Problem
from spamtrainer.mail.message import Message
from spamtrainer.methods.learner import Learner
from spamtrainer.methods.registry import NAMES, Recipe, method_class
from spamtrainer.verdict import Label, Verdict
from tests import samples

pytestmark = pytest.mark.parametrize("name", NAMES)

UNSEEN = [Message(raw) for raw, _ in samples.labelled(10, start=500)]
PIECES = [
    *(b"Subject: ", b"From: ", b"To: ", b"Received: ", b"\n", b"\n\n", b" ", b":", b"casino", b"agenda"),
    *(b"Content-Type: text/html\n", b"Content-Transfer-Encoding: base64\n", b"=?utf-8?b?", b"<!--"),
    *(b"<a href='http://", b"&#xD800;", "免费".encode(), b"\xed\xa0\x80", b"a@b.example"),
]
any_mail = st.lists(st.sampled_from(PIECES) | st.binary(max_size=20), max_size=30).map(b"".join)


def teach(learner, mail):
    features = learner.method.features([Message(raw) for raw, _ in mail])
    return [learner.teach(item, label) for item, (_, label) in zip(features, mail, strict=True)]


def judge(learner, messages):
    return learner.judge(learner.method.features(messages))


def taught(recipe, mail):
    learner = Learner(recipe)
    teach(learner, mail)
    return learner


@cache
def learners(name):
    """From one that knows nothing to one that is well trained."""
    lessons = [], [(samples.ham(0), Label.HAM)], [(samples.spam(0), Label.SPAM)], samples.labelled(60)
    return [taught(Recipe.of(name), mail) for mail in lessons]


def assert_valid(learner, message):
    (judgement,) = judge(learner, [message])
    assert 0 <= judgement.score <= 1
    assert math.isfinite(judgement.strength)
    evidence = learner.explain(message)
    assert math.isfinite(evidence.baseline + sum(clue.weight for clue in evidence.clues))


@settings(max_examples=50)
@given(raw=any_mail)
def test_any_message_gets_a_valid_score(name, raw):
    for learner in learners(name):
        assert_valid(learner, Message(raw))


def test_empty_and_enormous_messages_can_be_learnt(name):
    many_words = b"Subject: x\n\n" + b" ".join(b"w%x" % number for number in range(9000))
    odd = [b"", b"\n\n", b"x" * 60_000, b"<!--" * 12_000, many_words]
    for label in Label:
        learner = taught(Recipe.of(name), [*samples.labelled(2), *((raw, label) for raw in odd)])
        for raw in odd:
            assert_valid(learner, Message(raw))


def test_every_sample_of_odd_mail_gets_a_valid_score(name, corpora):
    files = [
        file for folder in ("mime", "recent-spam") for file in (corpora / folder).rglob("*") if file.is_file()
    ]
    assert len(files) > 300
    for judgement in judge(learners(name)[-1], [Message(file.read_bytes()) for file in files]):
        assert 0 <= judgement.score <= 1


def test_the_extremes_of_every_option_give_valid_scores(name):
    for option in method_class(name).options:
        values = option.choices or ((True, False) if isinstance(option.default, bool) else ())
        for value in values or filter(math.isfinite, (option.low, option.high)):
            try:
                recipe = Recipe.of(name, {option.name: value})
            except Problem:
                assert name == "bernoulli"  # its alpha must stay below its beta
                continue
            assert_valid(taught(recipe, samples.labelled(5)), UNSEEN[0])


def test_it_tells_unseen_ham_from_spam_at_its_own_cutoffs(name):
    verdicts = [judgement.verdict for judgement in judge(learners(name)[-1], UNSEEN)]
    assert verdicts == [Verdict.HAM, Verdict.SPAM] * 10


def test_a_message_with_nothing_known_in_it_is_not_spam(name):
    (judgement,) = judge(learners(name)[-1], [Message(b"zebra quartz")])
    assert judgement.verdict is not Verdict.SPAM


def test_a_score_does_not_depend_on_its_batch(name):
    learner, messages = learners(name)[-1], [Message(b""), *UNSEEN]
    assert judge(learner, messages) == [judge(learner, [message])[0] for message in messages]


def test_teaching_returns_the_judgement_from_just_before(name):
    learner = Learner(Recipe.of(name))
    for raw, label in samples.labelled(15):
        assert judge(learner, [Message(raw)]) == teach(learner, [(raw, label)])


def test_features_can_cross_processes(name):
    learner = learners(name)[-1]
    features = pickle.loads(pickle.dumps(Recipe.of(name).build().features))(UNSEEN)
    assert learner.judge(pickle.loads(pickle.dumps(features))) == judge(learner, UNSEEN)


def test_a_saved_state_goes_on_exactly_as_the_original(name, tmp_path):
    original = taught(Recipe.of(name), samples.labelled(30))
    for key, array in original.state().items():
        np.save(tmp_path / f"{key}.npy", array, allow_pickle=False)
    restored = Learner(original.recipe, {file.stem: np.load(file, "c") for file in tmp_path.glob("*.npy")})
    more = samples.labelled(200, start=30)
    assert teach(restored, more) == teach(original, more)
    assert restored.method.vocabulary() == original.method.vocabulary() > 0


def test_learning_then_forgetting_restores_every_score(name, spam_filter):
    spam_filter.store.settings.change({"method": name})
    spam_filter.train(samples.labelled(30))
    before = spam_filter.judge(UNSEEN)
    spam_filter.mark(UNSEEN[0], Label.SPAM)
    spam_filter.train([(UNSEEN[1].raw, Label.HAM), (UNSEEN[2].raw, Label.HAM)])
    assert spam_filter.judge(UNSEEN) != before
    spam_filter.forget(message.identity for message in UNSEEN[:3])
    assert spam_filter.judge(UNSEEN) == before


def test_the_evidence_leans_the_way_of_the_score(name):
    for message, sign in zip(UNSEEN[:2], (-1, 1), strict=True):
        weights = [clue.weight for clue in learners(name)[-1].explain(message).clues]
        assert sign * sum(weights) > 0
        assert list(map(abs, weights)) == sorted(map(abs, weights), reverse=True)


def test_a_word_has_counts_once_it_was_seen(name):
    method = learners(name)[-1].method
    assert method.word("casino").probability == 1
    assert method.word("agenda").probability == 0
    assert method.word("zebra") == method.word("\udcff") == (0, 0, None)
