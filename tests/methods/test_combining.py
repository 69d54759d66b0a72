import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit
from scipy.stats import chi2

from spamtrainer.methods.combiners import chi_squared, geometric, product
from tests.methods.classic import score, text, trained

HAM = ["cheap agenda the", *["agenda the"] * 3]
SPAM = ["cheap pills the"] * 3
probabilities = st.lists(st.floats(1e-6, 1 - 1e-6), min_size=1, max_size=300).map(np.array)


def probability(method, word):
    (clue,) = [clue for clue in method.explain(text(word)).clues if clue.text == word]
    return expit(clue.weight)


@pytest.mark.parametrize(
    ("name", "words", "expected"),
    [
        ("fisher", "cheap pills the unseen", 0.9391299617),
        ("fisher", "cheap pills agenda", 0.5764835280),
        ("robinson", "cheap pills the unseen", 0.8525237835),
        ("robinson", "cheap pills agenda", 0.5311441257),
    ],
)
def test_reference_scores(name, words, expected):
    assert score(trained(name, HAM, SPAM), words) == pytest.approx(expected, abs=1e-10)


def test_the_worked_example_of_a_plan_for_spam():
    clues = [0.99] * 3 + [0.047225013] * 2 + [0.09019077] * 2
    clues += [0.07347802, 0.08221981, 0.9075001, 0.8921298, 0.12454646, 0.8568143, 0.14758544, 0.82347786]
    assert expit(product(logit(clues))) == pytest.approx(0.902774, abs=1e-6)


@given(probabilities)
def test_chi_squared_agrees_with_scipy(p):
    s, h = (chi2.cdf(-2 * np.log(side).sum(), 2 * len(p)) for side in (1 - p, p))
    assert expit(chi_squared(logit(p))) == pytest.approx((1 + s - h) / 2, abs=1e-9)


@given(probabilities)
def test_geometric_agrees_with_the_formula(p):
    spammy, hammy = (1 - np.exp(np.log(side).mean()) for side in (1 - p, p))
    assert expit(geometric(logit(p))) == pytest.approx(spammy / (spammy + hammy), abs=1e-9)


def test_chi_squared_keeps_apart_scores_that_round_to_one():
    strengths = [chi_squared(np.full(clues, 8.0)) for clues in (50, 150, 10_000)]
    assert 40 < strengths[0] < strengths[1] < strengths[2] < math.inf


def test_graham_counts_every_occurrence_doubles_ham_and_clamps():
    ham = ["offer rare lunch lunch lunch", *["filler"] * 9]
    method = trained("graham", ham, ["offer offer offer rare rare", "pills " * 5, "filler", "filler"])
    assert probability(method, "offer") == pytest.approx(0.75 / (0.75 + 0.2))
    assert probability(method, "rare") == probability(method, "unseen") == pytest.approx(0.4)
    assert probability(method, "pills") == pytest.approx(0.99)
    assert probability(method, "lunch") == pytest.approx(0.01)


def test_graham_caps_a_rate_at_one():
    assert probability(trained("graham", ["go", "x", "x", "x"], ["go " * 9]), "go") == pytest.approx(1 / 1.5)


def test_graham_uses_the_fifteen_tokens_farthest_from_a_half():
    spammy = " ".join(f"s{number}" for number in range(15))
    method = trained("graham", ["lunch"], [spammy] * 5)
    assert [clue.text for clue in method.explain(text(f"new {spammy} words")).clues] == spammy.split()


def test_bublitz_divides_by_token_totals_and_keeps_case():
    method = trained("bublitz", ["FREE a b c d e f g"], ["FREE FREE FREE free"])
    assert probability(method, "FREE") == pytest.approx(1 / (1 + (4 / 8) * 2 * 1 / 3))
    assert probability(method, "free") == pytest.approx(0.99)
    assert method.word("FREE") == (1, 3, 0.75)


def test_bublitz_without_his_four_changes_is_graham():
    undone = {"threshold": 5, "case_sensitive": False, "combining": "graham", "totals": "messages"}
    words = "Cheap pills agenda unseen"
    assert score(trained("bublitz", HAM, SPAM, **undone), words) == score(trained("graham", HAM, SPAM), words)


@pytest.mark.parametrize(
    ("options", "p", "n", "s"),
    [
        ({}, 1 / (1 + 1 / 2), 2, 0.45),
        ({"s": 0.05}, 1 / (1 + 1 / 2), 2, 0.05),
        ({"ham_bias": 2}, 1 / (1 + 1), 2, 0.45),
        ({"count": "every"}, 3 / (3 + 1 / 2), 4, 0.45),
        ({"totals": "tokens"}, 1 / (1 + 1 / 4), 2, 0.45),
    ],
)
def test_bublitz_trials_on_robinson(options, p, n, s):
    method = trained("robinson", ["win aa", "bb cc"], ["win win win"], min_distance=0, **options)
    assert probability(method, "win") == pytest.approx((s * 0.5 + n * p) / (s + n))


def test_clues_show_their_counts_and_weak_tokens_are_no_clues():
    clues = trained("fisher", HAM, SPAM).explain(text("the cheap agenda unseen")).clues
    assert [clue[:4] for clue in clues] == [("text", "agenda", 4, 0), ("text", "cheap", 1, 3)]
