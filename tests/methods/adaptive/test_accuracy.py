"""The quick check that the default method has not got worse. tests/benchmarks/accuracy.py is the full one.

Each limit is a little above the present figure: lower it when the method improves.
"""

import pytest

from tests.benchmarks import habits


@pytest.fixture(scope="module")
def players(corpora):
    return {name: habits.Player(habits.load(corpora / name)) for name in ("spamassassin", "enron1")}


@pytest.mark.parametrize(("corpus", "roca", "cost"), [("spamassassin", 0.057, 50), ("enron1", 0.105, 83)])
def test_ranking_cost_and_calibration(players, corpus, roca, cost):
    result = players[corpus].play()
    assert result.roca <= roca
    assert result.outcome.cost <= cost
    assert result.outcome.false_positives <= 2
    doubtful = (result.scores > 0.05) & (result.scores < 0.95)
    doubtful[: result.warm_up] = False
    assert result.scores[doubtful].mean() == pytest.approx(result.spam[doubtful].mean(), abs=0.1)


def test_correcting_only_mistakes(players):
    assert players["spamassassin"].play(habits.mistakes).outcome.cost <= 68


@pytest.mark.parametrize(("corpus", "cost"), [("spamassassin", 95), ("enron1", 130)])
def test_making_slips(players, corpus, cost):
    result = players[corpus].play(slips=0.02)
    assert result.roca <= 0.2
    assert result.outcome.cost <= cost


@pytest.mark.parametrize(("share", "roca", "cost"), [(0.85, 0.19, 180), (0.03, 0.33, 21)])
def test_mail_that_is_mostly_of_one_kind(players, share, roca, cost):
    result = habits.Player(habits.thinned(players["spamassassin"].mail, share)[:2500], 200).play()
    assert result.roca <= roca
    assert result.outcome.cost <= cost


def test_folders_of_very_different_sizes(players):
    [much_spam], [much_ham] = (
        habits.train_and_score(*habits.first_day(players["enron1"].mail, 3000, ham, spam, coming=1000))
        for ham, spam in ((100, 500), (1000, 80))
    )
    assert much_spam.outcome.false_positives <= 1
    assert much_ham.outcome.false_negatives <= 10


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
    assert result.roca <= 0.38
    assert result.outcome.cost <= 50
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
