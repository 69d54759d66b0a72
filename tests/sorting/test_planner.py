from hypothesis import given
from hypothesis import strategies as st

from spamtrainer.sorting.planner import Facts, plan, screen, surge
from spamtrainer.sorting.training import share
from spamtrainer.store.decisions import Action, History
from spamtrainer.store.places import Origin
from spamtrainer.verdict import Judgement, Label, Verdict

judgements = st.builds(Judgement, st.sampled_from(Verdict), st.floats(0, 1), st.just(0.0), st.just(""))
facts = st.builds(
    Facts, judgements, st.sampled_from(Origin), st.none() | st.sampled_from(Label), st.booleans()
)


@given(facts, st.booleans(), st.booleans())
def test_the_rules_of_mail_hold_for_any_facts(facts, asked, unsure_folder):
    step = plan(facts, asked=asked, unsure_folder=unsure_folder)
    free = facts.origin is not Origin.RETURNED and (
        asked or (facts.origin is Origin.DELIVERED and not facts.touched)
    )
    verdict = facts.label or facts.judgement.verdict
    assert (step.action is Action.JUNK) == (free and verdict == "spam")
    assert (step.action is Action.SET_ASIDE) == (free and unsure_folder and verdict == "unsure")
    assert step.reason.endswith(".")


@given(facts)
def test_nothing_leaves_junk_unless_the_user_chose_so(facts):
    assert screen(facts).action is Action.SCREEN
    if screen(facts, rescue=True).action is Action.RESCUE:
        assert (facts.label or facts.judgement.verdict, facts.origin) == ("ham", Origin.DELIVERED)


def test_a_surge_needs_a_history_many_moves_and_several_times_the_usual_share():
    assert surge(History(200, 20), 40, 30)
    assert not surge(History(10, 1), 40, 30)
    assert not surge(History(200, 20), 5, 5)
    assert not surge(History(200, 20), 500, 70)


@given(st.dictionaries(st.text(max_size=2), st.integers(0, 500)), st.integers(0, 1000))
def test_a_sample_is_used_up_and_no_folder_gives_more_than_it_has(sizes, sample):
    shares = share(sizes, sample)
    assert sum(shares.values()) == min(sample, sum(sizes.values()))
    assert all(shares[name] <= sizes[name] for name in sizes)
    assert share(sizes, None) == sizes
