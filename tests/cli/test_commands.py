import json
import subprocess
import sys

import pytest

from spamtrainer.account import Account
from spamtrainer.store.accounts import Accounts
from tests import samples


@pytest.fixture
def mail(tmp_path):
    samples.folder(tmp_path / "ham", map(samples.ham, range(40)))
    (tmp_path / "spam").write_bytes(samples.mbox(map(samples.spam, range(40))))
    return "--ham", tmp_path / "ham", "--spam", tmp_path / "spam"


def test_train_reports_what_changed(cli, mail):
    assert cli("train", *mail).stdout.startswith("80 new, 0 repeated, 0 relabelled.")
    assert cli("train", *mail[:2]).stdout.startswith("0 new, 40 repeated, 0 relabelled.")
    assert cli("train", "--spam", "-", input=samples.ham(0)).stdout.startswith(
        "0 new, 0 repeated, 1 relabelled."
    )
    status = json.loads(cli("status", "--json").stdout)
    assert (status["ham"], status["spam"]) == (39, 41)


def test_forget_restores_the_scores(cli, mail):
    def score():
        return json.loads(cli("score", "--json", "-", input=samples.ham(77)).stdout)

    cli("train", *mail)
    before = score()
    cli("train", "--spam", "-", input=samples.ham(77))
    assert score()["score"] > before["score"]
    assert cli("forget", "-", input=samples.ham(77)).stdout.startswith("1 forgotten")
    assert score() == before


def test_score_keeps_the_order_across_cores(trained, tmp_path):
    box = tmp_path / "box"
    box.write_bytes(samples.mbox(raw for raw, _ in samples.labelled(400, start=100)))
    output = subprocess.check_output([sys.executable, "-m", "spamtrainer", "score", box], text=True)
    rows = [line.split("\t") for line in output.splitlines()]
    assert [name for _, _, name in rows] == [f"{box}:{number}" for number in range(1, 801)]
    assert [float(score) > 0.5 for _, score, _ in rows] == [False, True] * 400


def test_a_file_name_cannot_steer_the_terminal(trained, cli, tmp_path):
    (tmp_path / "a\x1b[2J\nb.eml").write_bytes(samples.ham(500))
    [line] = cli("score", tmp_path / "a\x1b[2J\nb.eml").stdout.splitlines()
    assert line.endswith(r"a\x1b[2J\nb.eml")


def test_config_switches_method_and_keeps_cutoffs_for_each(trained, cli):
    cli("config", "method=fisher", "cutoffs=0,0")
    assert cli("score", "-", input=samples.ham(500)).stdout.startswith("spam\t")
    cli("config", "method", "robinson")
    assert cli("score", "-", input=samples.ham(500)).stdout.startswith("ham\t")
    assert cli("config", "fisher.cutoffs").stdout == "0,0\n"
    cli("config", "--reset", "fisher.cutoffs")
    assert cli("config", "fisher.cutoffs").stdout == "0.2,0.9\n"
    assert "method = robinson" in cli("config").stdout


def test_senders_are_listed_and_removed(trained, cli):
    cli("senders", "block", "friends.example")
    assert cli("senders", "list").stdout == "blocked\tfriends.example\n"
    assert cli("score", "-", input=samples.ham(500)).stdout.startswith("spam\t")
    cli("senders", "remove", "friends.example")
    assert cli("score", "-", input=samples.ham(500)).stdout.startswith("ham\t")


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ("train", "give --ham"),
        ("train --ham nowhere", "check the path"),
        ("train --ham -", "is empty"),
        ("train --account nobody@example.org --ham INBOX", "account"),
        ("score --method magic -", "fisher"),
        ("config method magic", "fisher"),
        ("config colour blue", "poll-seconds"),
        ("config fisher.s=-1", "a number from"),
        ("config bernoulli.alpha=5", "beta"),
        ("config cutoffs 0.9,0.2", "no higher"),
        ("config cutoffs 0,2 0,9", "0.2,0.9"),
        ("senders trust everyone", "example.org"),
        ("import nowhere", "check the path"),
        ("export nowhere/file", "choose a folder"),
    ],
)
def test_bad_input_gets_one_sentence(cli, spam_filter, arguments, remedy):
    result = cli(*arguments.split())
    [sentence] = result.stderr.splitlines()
    assert result.exit_code == 1
    assert remedy in sentence
    assert spam_filter.store.settings.stored() == {}


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("--help", "numpy rich PySide6"),
        ("status", "numpy rich PySide6"),
        ("score -", "rich imapclient PySide6"),
    ],
)
def test_commands_import_only_what_they_need(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "spamtrainer", *arguments.split()]
    trace = subprocess.run(command, input=samples.ham(0), capture_output=True, check=True).stderr.decode()
    assert {line.split()[-1] for line in trace.splitlines()}.isdisjoint(unwanted.split())


def test_erase_leaves_no_mail_on_disk(trained, cli, home):
    def traces():
        stored = b"".join(
            path.read_bytes() for path in home.rglob("*") if path.is_file() and path.suffix != ".sqlite-shm"
        )
        return b"deals.example" in stored, b"\x28\xb5\x2f\xfd" in stored, any(home.glob("models/*"))

    trained.learner()
    assert traces() == (True, True, True)
    assert cli("erase", input="n\n").exit_code == 1
    assert cli("erase", "--yes").exit_code == 0
    assert traces() == (False, False, False)
    assert trained.learner().counts == (0, 0)


def test_erase_says_if_a_password_may_be_left(spam_filter, cli):
    Accounts(spam_filter.store.db).save(Account("ann@example.org", "127.0.0.1", 993, "ann"))
    result = cli("erase", "--yes")
    assert "keyring is missing or locked" in result.stderr
    assert result.stdout == "Everything else is erased.\n"


def test_the_shell_completes_commands_and_options(monkeypatch):
    def complete(line):
        monkeypatch.setenv("_SPAMTRAINER_COMPLETE", "bash_complete")
        monkeypatch.setenv("COMP_WORDS", line)
        monkeypatch.setenv("COMP_CWORD", str(line.count(" ")))
        return subprocess.check_output([sys.executable, "-m", "spamtrainer"], text=True).split()

    assert complete("spamtrainer sc") == ["plain,score"]
    assert complete("spamtrainer train --h") == ["plain,--ham", "plain,--help"]
    assert complete("spamtrainer train --ham ") == ["file,"]
