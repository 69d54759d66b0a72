import json

import pytest

from spamtrainer.methods.registry import NAMES
from tests import samples


@pytest.fixture
def corpus(tmp_path):
    samples.folder(tmp_path / "corpus" / "ham", map(samples.ham, range(30)))
    samples.folder(tmp_path / "corpus" / "spam", map(samples.spam, range(30)))
    return tmp_path / "corpus"


def methods(result):
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)["methods"]


def test_one_method_gets_bublitzs_tables_and_the_home_is_left_alone(cli, corpus, home):
    lines = cli("evaluate", corpus, "--method", "fisher", "--initial", 20, "--step", 10).stdout.splitlines()
    rows = [line.split() for line in lines]
    assert ["0.00", "0", "0.00", "20", "100.00"] in rows
    assert ["0.50", "0", "0.00", "0", "0.00", "dead", "band"] in rows
    for start in ("Dead band:", "ham ", "spam ", "learnt  S/H", "Sequential test (T = 20, t = 10) of 20 ham"):
        assert any(line.startswith(start) for line in lines)
    assert not home.exists()


def test_an_overlap_is_marked(cli, corpus):
    (corpus / "ham" / "mislabelled.eml").write_bytes(samples.spam(99))
    assert "No dead band" in cli("evaluate", corpus, "--method", "fisher").stdout


def test_methods_side_by_side(cli, corpus):
    lines = cli("evaluate", corpus, "--method", "all", "--folds", 3).stdout.splitlines()
    assert lines[0].startswith("Random 3-fold")
    assert [line.split()[0] for line in lines[3 : 3 + len(NAMES)]] == list(NAMES)


def test_options_go_to_the_methods_that_have_them(cli, corpus):
    chosen = ["--method", "fisher", "--method", "fisher:s=1,x=0.4", "--method", "graham"]
    found = methods(cli("evaluate", corpus, *chosen, "--set", "s=0.05", "--json"))
    assert [method["options"].get("s") for method in found] == [0.05, 1, None]


def test_the_scores_file_bears_out_the_json(cli, corpus, tmp_path):
    file = tmp_path / "scores.tsv"
    (found,) = methods(
        cli("evaluate", corpus, "--method", "bublitz", "--scores", file, "--json", "--warm-up", 5)
    )
    rows = [line.split("\t") for line in file.read_text().splitlines()]
    ham, spam = ([float(score) for label, score, _ in rows if label == kind] for kind in ("ham", "spam"))
    swapped = sum((good > bad) + (good == bad) / 2 for good in ham for bad in spam)
    assert found["ranking"]["roca"] == pytest.approx(100 * swapped / 30 / 30)
    assert found["outcome"]["unsure"] == sum(verdict == "unsure" for _, _, verdict in rows[5:])
    assert len(found["cutoff_table"]) == 101


def test_a_single_test_has_no_ranking(cli, corpus):
    assert "all of one kind" in cli("evaluate", corpus, "--initial", 59).stdout
    assert methods(cli("evaluate", corpus, "--initial", 59, "--json"))[0]["ranking"] is None


@pytest.mark.parametrize(("name", "mark"), [("plot.png", b"\x89PNG"), ("plot.svg", b"<svg")])
def test_plot(cli, corpus, tmp_path, qapp, name, mark):
    cli("evaluate", corpus, "--method", "fisher", "--method", "graham", "--plot", tmp_path / name)
    assert mark in (tmp_path / name).read_bytes()[:400]


def test_without_a_corpus_it_tests_the_users_own_examples_and_method(cli, trained):
    trained.store.settings.change({"method": "robinson", "robinson.s": 0.2})
    (found,) = methods(cli("evaluate", "--json"))
    assert (found["method"], found["options"]["s"]) == ("robinson", 0.2)
    assert found["tested"] == {"ham": 100, "spam": 100}


def test_without_a_corpus_or_examples_it_says_what_to_do(cli):
    assert "no ham and no spam" in cli("evaluate").stderr


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ("--method bayes", "choose one of adaptive, fisher"),
        ("--method fisher --set q=1", "choose one of s, x"),
        ("--method fisher --method graham --set q=1", "threshold"),
        ("--method fisher --set s=-1", "from 0.001"),
        ("--method fisher:s", "KEY=VALUE"),
        ("--initial 60", "nothing to test"),
        ("--method all --scores s.tsv", "one --method"),
        ("--scores nowhere/s.tsv", "no folder nowhere"),
        ("--plot plot.gif", ".png or .svg"),
    ],
)
def test_bad_input_gets_one_sentence(cli, corpus, arguments, remedy):
    result = cli("evaluate", corpus, *arguments.split())
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert remedy in result.stderr
