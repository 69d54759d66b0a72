"""The quick check that the default method has not got worse. tests/benchmarks/accuracy.py is the full one.

Each limit is a little above the present figure: lower it when the method improves.
"""

import pytest

from tests.benchmarks import habits


@pytest.fixture(scope="module")
def players(corpora):
    return {name: habits.Player(habits.load(corpora / name)) for name in ("spamassassin", "enron1")}


@pytest.mark.parametrize(("corpus", "roca", "cost"), [("spamassassin", 0.060, 70), ("enron1", 0.115, 85)])
def test_ranking_cost_and_calibration(players, corpus, roca, cost):
    result = players[corpus].play()
    assert result.roca <= roca
    assert result.outcome.cost <= cost
    assert result.outcome.false_positives <= 2
    doubtful = (result.scores > 0.05) & (result.scores < 0.95)
    doubtful[: result.warm_up] = False
    assert result.scores[doubtful].mean() == pytest.approx(result.spam[doubtful].mean(), abs=0.1)


def test_correcting_only_mistakes_and_making_slips(players):
    assert players["spamassassin"].play(habits.mistakes).outcome.cost <= 80
    assert players["spamassassin"].play(slips=0.02).outcome.cost <= 125


def test_marking_only_missed_spam_adds_no_false_positives(players):
    before, after = (
        players["enron1"].play(habit, first=600) for habit in (habits.nothing, habits.missed_spam)
    )
    assert after.outcome.false_positives <= before.outcome.false_positives


def test_the_first_day(players):
    training, tests = habits.first_day(players["spamassassin"].mail, 4000, 500, 300)
    [result], [other_way] = (
        habits.train_and_score(training, tests),
        habits.train_and_score(training[::-1], tests[:50]),
    )
    assert result.roca <= 0.45
    assert result.outcome.cost <= 60
    assert result.outcome.false_positives <= 1
    assert other_way.strengths == result.strengths[:50]


@pytest.mark.parametrize("corpus", ["spamassassin", "enron1"])
def test_twenty_of_each_kind_send_no_good_mail_to_junk(players, corpus):
    [result] = habits.train_and_score(*habits.first_day(players[corpus].mail, 3000, 20, 20, coming=1000))
    assert result.outcome.false_positives == 0


def test_pasted_good_words_seldom_rescue_spam(players):
    mail = players["enron1"].mail
    attack = habits.good_word_attacks(mail[:2000], mail[2000:2600])["300 good words at the end"]
    [result] = habits.train_and_score(mail[:2000], attack)
    assert result.outcome.false_negative_percent < 33
