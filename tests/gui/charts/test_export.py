import os
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtGui import QImage

from spamtrainer.errors import Problem
from spamtrainer.evaluation.plan import Plan
from spamtrainer.evaluation.replay import evaluate
from spamtrainer.gui.charts.curves import learning_chart, ratio_chart, report_names, roc_chart
from spamtrainer.gui.charts.export import save_plot
from spamtrainer.mail.message import Message
from spamtrainer.methods.registry import NAMES, Recipe
from tests import samples

MAIL = [(Message(raw), label) for raw, label in samples.labelled(40)]
FISHER = Recipe.of("fisher")


@pytest.fixture(scope="module")
def reports():
    return evaluate(MAIL, [*map(Recipe.of, NAMES), Recipe.of("robinson", {"s": 0.05})])


def texts(path):
    return [node.text for node in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_an_svg_has_both_curves_and_a_histogram_for_each_method(qapp, reports, tmp_path):
    save_plot(reports, tmp_path / "plot.SVG")
    found = texts(tmp_path / "plot.SVG")
    assert {"Spam missed", "1-ROCA so far"} <= set(found)
    assert found.count("40 good") == found.count("40 spam") == len(reports)
    assert found.count("robinson:s=0.05") == 2  # in the legend, and over its histogram


def test_a_png_is_drawn_with_no_display(tmp_path):
    samples.folder(tmp_path / "mail" / "ham", map(samples.ham, range(20)))
    samples.folder(tmp_path / "mail" / "spam", map(samples.spam, range(20)))
    environment = {key: value for key, value in os.environ.items() if "DISPLAY" not in key}
    command = ["evaluate", tmp_path / "mail", "--method", "fisher", "--plot", tmp_path / "plot.png"]
    done = subprocess.run(
        [sys.executable, "-m", "spamtrainer", *command],
        env=environment | {"QT_QPA_PLATFORM": "xcb"},
        capture_output=True,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    image = QImage(str(tmp_path / "plot.png")).convertToFormat(QImage.Format.Format_RGBX8888)
    red, _, blue, _ = np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4).astype(int).T
    assert (red - blue > 100).sum() > 1000
    assert (blue - red > 80).sum() > 1000


@pytest.mark.parametrize("plan", [Plan(initial=79), Plan(limit=2), Plan(folds=3)])
def test_the_smallest_tests_and_cross_validation_can_be_drawn(qapp, plan, tmp_path):
    save_plot(evaluate(MAIL, [FISHER], plan), tmp_path / "plot.svg")
    assert ("This needs both good mail and spam." in texts(tmp_path / "plot.svg")) == (plan.initial == 79)


@pytest.mark.parametrize(
    ("name", "remedy"), [("plot.pdf", ".png or .svg"), ("none/plot.png", "another place")]
)
def test_a_bad_path_gives_the_remedy(qapp, reports, tmp_path, name, remedy):
    with pytest.raises(Problem, match=remedy):
        save_plot(reports[:1], tmp_path / name)
    assert not (tmp_path / name).exists()


def test_curves_are_the_evaluation_s_own_numbers(reports):
    report = reports[1]
    assert roc_chart(reports).curves[1].y == report.roc().false_negative_percent.tolist()
    assert learning_chart(reports).curves[1].y[-1] == report.ranking.roca
    assert ratio_chart(report).curves[1].y == [ratio.tokens for ratio in report.ratios]


def test_runs_of_one_method_are_named_by_what_differs():
    runs = [evaluate(MAIL, [FISHER], Plan(initial=initial, step=5))[0] for initial in (2, 20)]
    assert report_names(runs) == ["fisher, T = 2", "fisher, T = 20"]
