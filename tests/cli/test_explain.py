import json

import pytest

from spamtrainer.methods.registry import NAMES
from spamtrainer.verdict import Label
from tests import samples


@pytest.mark.parametrize("name", NAMES)
def test_explain_agrees_with_score_and_lists_every_clue(cli, trained, name):
    def run(*arguments):
        return cli(*arguments, "--method", name, "-", input=samples.spam(500)).stdout

    explained, scored = json.loads(run("explain", "--json")), json.loads(run("score", "--json"))
    assert (explained["verdict"], explained["score"]) == (scored["verdict"], scored["score"])
    assert explained["clues"]
    rows = [line.split()[:3] for line in run("explain").splitlines()]
    for clue in explained["clues"]:
        assert [f"{clue['weight']:+.3f}", str(clue["ham"]), str(clue["spam"])] in rows


def test_top_sums_up_the_rest(cli, trained):
    lines = cli("explain", "--method", "graham", "--top", 2, "-", input=samples.ham(500)).stdout.splitlines()
    assert lines[0].startswith("-: ham, 0.0")
    assert len(lines) == 6
    assert lines[-1].endswith("(the other 13)")


def test_an_untrained_filter_says_what_it_needs(cli):
    output = cli("explain", "--method", "fisher", "-", input=samples.ham(0)).stdout
    assert "until you mark 10 more" in output
    assert "Nothing in this message is a clue" in output


def test_a_clue_cannot_steer_the_terminal(cli, trained):
    raw = b"From: <a\x1bc@b.example>\nSubject: hi\n\nhello"
    trained.train([(raw, Label.SPAM)])
    output = cli("explain", "--method", "fisher", "-", input=raw).stdout
    assert "\\x1b" in output
    assert "\x1b" not in output


def test_word(cli, spam_filter):
    spam_filter.train([(b"Subject: %d\n\nmeeting" % n, Label.HAM if n else Label.SPAM) for n in range(4)])
    lines = cli("word", "--method", "bernoulli", "Meeting", "zebra").stdout.splitlines()
    assert [line.split() for line in lines[1:]] == [
        ["Meeting", "3", "1", "0.2500"],
        ["zebra", "0", "0", "never", "seen"],
    ]
    found = json.loads(cli("word", "--method", "fisher", "--json", "meeting").stdout)
    assert found == {"word": "meeting", "ham": 3, "spam": 1, "probability": 0.25}
