import pickle

import pytest

from spamtrainer.errors import Cancelled, Problem
from spamtrainer.evaluation.plan import Action, Plan, Schedule, Training
from spamtrainer.evaluation.replay import evaluate
from spamtrainer.mail.corpus import read_corpus
from spamtrainer.mail.message import Message
from spamtrainer.methods.learner import Learner
from spamtrainer.methods.registry import NAMES, Recipe
from spamtrainer.progress import silent
from spamtrainer.verdict import Label
from tests import samples

FISHER = Recipe.of("fisher")
MAIL = [(Message(raw), label) for raw, label in samples.labelled(40)]


def run(mail=MAIL, recipe=FISHER, **plan):
    return evaluate(mail, [recipe], Plan(**plan))[0]


@pytest.mark.parametrize("training", Training)
@pytest.mark.parametrize(
    ("initial", "step", "limit"), [(0, 1, None), (2, 1, 30), (21, 7, None), (2, 500, 999)]
)
def test_the_sequential_test_is_bublitzs_loop(initial, step, limit, training):
    learner, expected = Learner(FISHER), []
    features = learner.method.features([message for message, _ in MAIL])
    lessons = list(zip(features, (label for _, label in MAIL), strict=True))
    for item, label in lessons[:initial]:
        learner.teach(item, label)
    tested = lessons[initial:][:limit]
    for start in range(0, len(tested), step):
        block = tested[start : start + step]
        judgements = learner.judge([item for item, _ in block])
        expected += judgements
        for (item, label), judgement in zip(block, judgements, strict=True):
            if training is Training.EVERYTHING or judgement.verdict != label:
                learner.teach(item, label)
    report = run(initial=initial, step=step, limit=limit, training=training)
    assert report.strengths.tolist() == [judgement.strength for judgement in expected]
    assert report.verdicts.tolist() == [judgement.verdict for judgement in expected]
    assert report.learnt == learner.counts


@pytest.mark.parametrize("folds", [None, 4])
def test_training_on_mistakes_learns_less(folds):
    assert sum(run(folds=folds, training=Training.MISTAKES).learnt) < sum(run(folds=folds).learnt)


def test_a_repeat_is_tested_again_but_learnt_once():
    report = run(MAIL + MAIL[:6])
    assert (len(report.scores), report.learnt) == (86, (40, 40))


def test_balance_is_seeded_and_even_from_the_start():
    mail = MAIL + [(Message(samples.ham(number)), Label.HAM) for number in range(100, 160)]
    one, same, other = (run(mail, balance=True, initial=2, seed=seed) for seed in (1, 1, 2))
    assert one.spam.tolist() == [False, True] * 39
    assert one.strengths.tolist() == same.strengths.tolist() != other.strengths.tolist()


def test_folds_test_each_message_once_and_never_after_its_repeat():
    mail, tested = MAIL + MAIL[:30], []
    for steps in map(list, Schedule(Plan(folds=5), mail, silent).rounds()):
        held = [position for position, action in steps if action is Action.TEST]
        learnt = {mail[position][0].identity for position, action in steps if action is Action.TRAIN}
        assert len(steps) == len(mail)
        assert not learnt & {mail[position][0].identity for position in held}
        tested += held
    assert sorted(tested) == list(range(len(mail)))
    assert run(mail, folds=5).spam.tolist() == [label is Label.SPAM for _, label in mail]


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ({"initial": 80}, "nothing to test"),
        ({"initial": -1}, "from 0 up"),
        ({"step": 0}, "from 1 up"),
        ({"limit": 0}, "from 1 up"),
        ({"folds": 1}, "from 2 up"),
        ({"folds": 81}, "fewer folds"),
        ({"folds": 2, "step": 5}, "Cross-validation"),
        ({"warm_up": 80}, "below 80"),
    ],
)
def test_an_impossible_plan_is_refused(plan, cause):
    with pytest.raises(Problem, match=cause):
        run(**plan)


def test_the_cost_leaves_out_the_warm_up():
    assert (run(warm_up=0).outcome.unsure, run(warm_up=20).outcome.unsure) == (20, 0)
    assert [Plan(initial=initial).left_out(5000) for initial in (0, 200, 4000)] == [1000, 800, 0]


def test_the_ratio_over_time():
    ham, spam = b"Subject: %d\n\naa bb cc", b"Subject: %d\n\ndd"
    mail = [
        (Message(raw % n), label) for n in range(20) for raw, label in ((ham, Label.HAM), (spam, Label.SPAM))
    ]
    assert run(mail, Recipe.of("multinomial")).ratios == [(learnt, 1, 0.5) for learnt in range(2, 41, 2)]


def test_the_learning_curve_ends_at_the_overall_result():
    report = run()
    curve = report.learning_curve(4)
    assert [(stage.tested, stage.outcome.unsure) for stage in curve] == [(20, 20), (40, 0), (60, 0), (80, 0)]
    assert curve[-1].roca == report.ranking.roca


def test_reports_of_every_method_can_cross_processes():
    reports = pickle.loads(
        pickle.dumps(evaluate(MAIL, [Recipe.of(name) for name in NAMES], Plan(initial=20)))
    )
    assert [report.name for report in reports] == list(NAMES)
    assert all(report.ranking.roca < 1 and report.vocabulary and report.seconds for report in reports)


def test_progress_ends_complete_and_can_cancel():
    calls = []
    evaluate(MAIL, [FISHER], Plan(step=9), lambda *call: calls.append(call))
    assert [done for _, done, _ in calls] == [0, 100, 160]
    assert calls[-1] == ("Testing fisher", 160, 160)

    def cancel(*_):
        raise Cancelled

    with pytest.raises(Cancelled):
        evaluate(MAIL, [FISHER], progress=cancel)


@pytest.mark.parametrize(
    ("corpus", "spambayes"),
    [("spamassassin", 0.2846), ("enron1", 0.68), ("enron2", 0.1769), ("enron3", 0.6585)],
)
def test_fisher_ranks_no_worse_than_spambayes(corpora, corpus, spambayes):
    assert run(read_corpus(corpora / corpus)).ranking.roca <= spambayes
