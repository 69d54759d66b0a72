import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamtrainer.errors import Problem
from spamtrainer.evaluation.distribution import Distribution, Outcome, Scale
from spamtrainer.gui.charts.axes import linear_axis, log_axis
from spamtrainer.gui.charts.consequences import consequences
from spamtrainer.gui.charts.histogram import BINS, Bars, fitting_scale, rounded
from spamtrainer.gui.widgets.figures import save_csv


@pytest.mark.parametrize(
    ("count", "total", "sentence", "basis"),
    [
        (
            3,
            6000,
            "About 1 good message in 2,000 would go to Junk.",
            "3 of 6,000. On new mail it could be up to 1 in 680.",
        ),
        (
            0,
            40,
            "No good message tested would go to Junk.",
            "0 of 40. On new mail it could be up to 1 in 11.",
        ),
        (0, 8, "No good message tested would go to Junk.", "0 of 8. On new mail it could be up to 32%."),
        (
            60,
            100,
            "About 60% of good messages would go to Junk.",
            "60 of 100. On new mail it could be up to 69%.",
        ),
        (9, 9, "Every good message tested would go to Junk.", "9 of 9."),
        (0, 0, "No good message has been tested yet.", ""),
    ],
)
def test_consequences_claim_no_more_than_the_sample_shows(count, total, sentence, basis):
    assert consequences(Outcome(total, 10, count, 0, 0, 0))[0] == (sentence, basis)


@given(st.lists(st.floats(0, 1)), st.sampled_from(Scale))
def test_a_bar_lists_exactly_the_scores_that_it_counts(scores, scale):
    bars = Bars(Distribution([False] * len(scores), scores), scale)
    assert np.bincount(bars.of(np.array(scores)), minlength=BINS).tolist() == bars.counts.ham.tolist()


@given(st.floats(0, 1))
def test_rounding_moves_a_cutoff_little_even_in_the_tails(score):
    assert abs(Scale.TAILS.position(rounded(score)) - Scale.TAILS.position(score)) < 0.02


@given(st.floats(1e-5, 1e6), st.floats(1, 1e4))
def test_axes_hold_their_values_and_zero(low, factor):
    for axis in (log_axis("", low, low * factor), linear_axis("", low * factor)):
        zero, first, last = axis.position([0, low, low * factor])
        assert zero == pytest.approx(0, abs=1e-9)
        assert zero < first <= last <= 1 + 1e-9


def test_the_ends_are_stretched_only_for_scores_that_pile_up_there():
    assert fitting_scale(Distribution([0, 1], [1e-5, 0.9999])) is Scale.TAILS
    assert fitting_scale(Distribution([0, 1], [0.01, 0.99])) is Scale.LINEAR


def test_csv_holds_no_formula_and_keeps_numbers(tmp_path):
    risky = ["=1+1", "+1", "-1", "@SUM(A1)", "\t1", "\r1", "  =1"]
    save_csv([risky, ['a,=1\n"é"', -0.125, None]], tmp_path / "table.csv")
    with open(tmp_path / "table.csv", encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [[f"'{text}" for text in risky], ['a,=1\n"é"', "-0.125", ""]]
    with pytest.raises(Problem, match="another place"):
        save_csv([], tmp_path)
