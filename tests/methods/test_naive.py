import math
import random
from itertools import product
from string import ascii_lowercase

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import BernoulliNB, MultinomialNB

from spamtrainer.mail.corpus import read_corpus
from spamtrainer.methods import tokenizers
from spamtrainer.methods.registry import NAMES, Recipe
from tests.methods.classic import score, text, trained


@pytest.mark.parametrize("corpus", ["enron1", "spamassassin"])
@pytest.mark.parametrize(
    ("name", "options", "oracle", "vectorizer"),
    [
        ("bernoulli", {}, BernoulliNB(), {}),
        ("bernoulli", {"alpha": 0.05, "beta": 0.1}, BernoulliNB(alpha=0.05), {}),
        ("bernoulli", {"min_messages": 3}, BernoulliNB(), {"min_df": 3}),
        ("multinomial", {}, MultinomialNB(), {"binary": True}),
        ("multinomial", {"count": "every", "alpha": 0.5}, MultinomialNB(alpha=0.5), {}),
    ],
)
def test_log_odds_match_scikit_learn(corpora, corpus, name, options, oracle, vectorizer):
    messages, labels = zip(*read_corpus(corpora / corpus)[::10], strict=True)
    known, unseen = messages[:400], messages[400:]
    method = Recipe.of(name, options).build()
    for features, label in zip(method.features(known), labels, strict=False):
        method.learn(features, label)
    words = CountVectorizer(analyzer=tokenizers.plain, **vectorizer)
    oracle.fit(words.fit_transform(known), [label.value for label in labels[:400]])
    ham, spam = oracle.predict_joint_log_proba(words.transform(unseen)).T
    assert np.abs(method.strengths(method.features(unseen)) - (spam - ham)).max() < 1e-9
    assert method.vocabulary() == len(words.vocabulary_)


def toy_corpus(count, seed):
    """Two-letter tokens: mostly the even ones in ham, and mostly the odd ones in spam."""
    tokens = ["".join(pair) for pair in product(ascii_lowercase[:10], repeat=2)]
    chance = random.Random(seed)
    return [
        [" ".join(chance.sample(tokens[odd::2], 18) + chance.sample(tokens, 3)) for _ in range(count)]
        for odd in (0, 1)
    ]


@pytest.mark.parametrize("name", [name for name in NAMES if name != "adaptive"])
def test_the_toy_corpus_of_two_letter_tokens(name):
    method = trained(name, *toy_corpus(40, seed=1))
    ham, spam = toy_corpus(20, seed=2)
    assert max(score(method, words) for words in ham) < 0.5 < min(score(method, words) for words in spam)


@pytest.mark.parametrize("theta", ["class", "word"])
@pytest.mark.parametrize(("alpha", "beta", "least"), [(1, 2, 1), (0.01, 0.15, 1), (1, 7, 20)])
def test_bernoulli_is_the_product_over_the_whole_vocabulary(theta, alpha, beta, least):
    ham, spam = toy_corpus(70, seed=3)
    classes = [[set(words.split()) for words in texts] for texts in (ham, spam[:30])]
    method = trained("bernoulli", ham, spam[:30], theta=theta, alpha=alpha, beta=beta, min_messages=least)
    logs = [math.log(len(messages)) for messages in classes]
    for word in set().union(*classes[0], *classes[1]):
        counts = [sum(word in message for message in messages) for messages in classes]
        for row in (0, 1) if sum(counts) >= least else ():
            chance = (counts[row] + alpha) / ((len(classes[row]) if theta == "class" else sum(counts)) + beta)
            logs[row] += math.log(chance if word in spam[-1].split() else 1 - chance)
    assert method.strengths(method.features([text(spam[-1])])) == pytest.approx([logs[1] - logs[0]], abs=1e-9)


@pytest.mark.parametrize("name", ["bernoulli", "multinomial"])
def test_the_evidence_adds_up_to_the_log_odds(name):
    method, message = trained(name, ["aa bb", "aa cc", "dd"], ["bb ee"]), text("aa bb ee zz")
    evidence = method.explain(message)
    total = evidence.baseline + sum(clue.weight for clue in evidence.clues)
    assert method.strengths(method.features([message])) == pytest.approx([total])


def test_the_single_word_filter_is_bayes_rule():
    method = trained("bernoulli", ["meeting meeting"] * 3 + ["other"] * 4, ["Meeting", "other", "other"])
    in_spam, in_ham = 1 / 3 * 0.3, 3 / 7 * 0.7
    assert method.word("MEETING") == pytest.approx((3, 1, in_spam / (in_spam + in_ham)))
