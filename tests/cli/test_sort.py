import json
import signal
from dataclasses import replace

import pytest

from spamtrainer.sorting import recovery
from tests.benchmarks.soak import start
from tests.servers import PASSWORD, Proxy, wait_until
from tests.sorting.desk import SEEN, Desk, ham, spam


@pytest.fixture
def desk(home, mailbox, monkeypatch):
    monkeypatch.setattr(recovery, "GRACE", 0)
    with Desk(home, mailbox) as opened:
        yield opened


def entries(cli, *options):
    return [json.loads(line) for line in cli("log", "--json", *options).stdout.splitlines()]


def test_add_train_and_sort_with_default_settings(cli, mailbox):
    box, account = mailbox, mailbox.account
    box.seed(map(ham, range(30)), "Archive")
    box.seed(map(spam, range(30)), "Junk")
    box.deliver(spam(30))
    server = "--host", account.host, "--port", account.port, "--ca-file", account.ca_file
    cli("account", "add", account.address, *server, "--password-command", account.password_command)
    box.deliver(spam(31))
    assert "60 new" in cli("train", "--account", account.address, "--ham", "Archive", "--spam", "Junk").stdout
    box.seed([spam(32), ham(30)])
    assert "3 judged, 2 would move" in cli("sort", "--dry-run").stdout
    assert (box.count(), entries(cli)) == (4, [])
    assert "3 judged, 2 moved to Junk" in cli("sort").stdout
    assert "nothing to do" in cli("sort").stdout
    assert box.contents() == [spam(30), ham(30)]
    assert cli("status").exit_code == 0
    assert "2 judged, 1 moved to Junk" in cli("sort", "--all").stdout


def test_undo_takes_an_entry_a_run_or_the_last_run(cli, desk):
    box = desk.add().box
    for numbers in ([1], [2, 3], [4, 5]):
        box.seed(map(spam, numbers))
        cli("sort")
    log = entries(cli, "--moves")
    assert all(entry["score"] > 0.5 and "cutoff" in entry["reason"] for entry in log)
    assert "2 moved back" in cli("undo").stdout
    cli("undo", log[0]["id"])
    assert box.contents("Junk") == [spam(2), spam(3)]
    cli("undo", "--run", log[1]["run"])
    cli("sort", "--all")
    assert (box.count(), desk.taught) == (5, 0)
    for words in ([], [log[0]["id"]], [999], ["--run", 999]):
        result = cli("undo", *words)
        assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)


def test_an_undo_while_offline_is_made_later(cli, desk):
    with Proxy(desk.box.account) as proxy:
        desk.add(proxy.account).box.deliver(spam(1))
        cli("sort")
        proxy.refusing = True
        result = cli("undo")
        assert (result.exit_code, "next pass" in result.stdout) == (1, True)
        proxy.refusing = False
        assert "1 moved back" in cli("sort").stdout


def test_review_lists_good_mail_in_junk_and_rescues_it(cli, desk):
    assert "Nothing waits" in cli("review").stdout
    desk.add().box.deliver(ham(1), "Junk")
    cli("sort")
    entry, kind, *_ = cli("review").stdout.split("\t")
    assert (kind, cli("review", "--ham", entry).exit_code) == ("rescue", 0)
    assert (desk.box.contents(), desk.label(ham(1))) == ([ham(1)], "ham")


def test_review_finds_good_mail_that_was_trained_with_junk(cli, desk):
    box = desk.box
    box.seed([*map(spam, range(60)), ham(99)], "Junk")
    box.seed(map(ham, range(60)), "Archive")
    desk.add()
    cli("train", "--account", desk.address, "--ham", "Archive", "--spam", "Junk")
    entry, kind, *_ = cli("review").stdout.split("\t")
    assert (kind, cli("review", "--ham", "x1").exit_code) == ("doubtful", 1)
    cli("review", "--ham", entry)
    assert (box.contents(), desk.label(ham(99))) == ([ham(99)], "ham")


def test_held_moves_fail_sort_and_status_until_yes(cli, desk):
    box = desk.add().box
    box.seed(map(ham, range(200)))
    cli("sort")
    box.seed(map(spam, range(25)))
    for words in (["sort"], ["sort", "--all"], ["status"]):
        result = cli(*words)
        assert (result.exit_code, "25 moves are held" in result.output) == (1, True)
    assert (cli("sort", "--yes").exit_code, box.count("Junk"), cli("status").exit_code) == (0, 25, 0)


def test_a_rejected_password_is_not_sent_again_until_it_changes(cli, desk, dovecot, home, tmp_path):
    file = tmp_path / "password"
    file.write_text(PASSWORD, "utf-8")
    with Proxy(desk.box.account) as proxy, Desk(home, dovecot.mailbox()) as other:
        desk.add(replace(proxy.account, password_command=f"cat {file}"))
        other.add(train=False).accounts.prove(other.address)
        other.box.deliver(spam(1))
        file.write_text("wrong")
        for _ in range(3):
            result = cli("sort")
            assert (result.exit_code, "rejected" in result.stderr, len(result.stderr.splitlines())) == (
                1,
                True,
                1,
            )
        assert (proxy.connections, other.box.count("Junk"), cli("status").exit_code) == (2, 1, 1)
        file.write_text(PASSWORD, "utf-8")
        assert cli("sort").exit_code == 0


def test_text_from_mail_cannot_steer_the_terminal(cli, desk):
    raw = spam(1).replace(b"Subject:", b"Subject: =?utf-8?q?=1B[2J=09=0Ax?=")
    desk.add().box.seed([raw, raw + b"read"], flags=[SEEN])
    cli("sort")
    for words in (["sort", "--all", "--dry-run"], ["log"], ["review"]):
        output = cli(*words).stdout
        assert ("[2J" in output, "\x1b" in output) == (True, False)


def test_with_no_account_the_remedy_is_named(cli):
    for word in ("sort", "watch"):
        assert "account add" in cli(word).stderr


def test_watch_files_new_mail_and_ends_cleanly(desk, home):
    box = desk.add().box
    with start(home, ["watch"]) as process:
        try:
            assert "Watching" in process.stdout.readline()
            box.deliver(spam(1))
            wait_until(lambda: box.count("Junk"))
            assert "1 moved to Junk" in process.stdout.readline()
        finally:
            process.send_signal(signal.SIGTERM)
        assert (process.communicate(timeout=10)[1], process.returncode) == ("", 0)


def test_sort_says_why_spam_stays_and_what_to_check(cli, desk):
    desk.box.deliver(spam(1))
    box = desk.add().box
    for words in (["--dry-run"], []):
        assert "only by `spamtrainer sort --all`" in cli("sort", *words).stdout
    box.deliver(spam(2), flags=[SEEN])
    box.deliver(ham(1), "Junk")
    output = cli("sort").stdout
    assert "1 left for `sort --all`" in output
    assert "1 to check with `review`" in output
    assert cli("sort").stdout == f"{desk.address}: nothing to do.\n"


def test_undo_drops_held_moves_and_leaves_earlier_runs(cli, desk):
    box = desk.add().box
    box.seed([*map(ham, range(200)), spam(99)])
    cli("sort")
    box.seed(map(spam, range(25)))
    assert "would ask first" in cli("sort", "--dry-run").stdout
    assert "undo --run 2" in cli("sort").stderr
    assert "25 undone" in cli("undo").stdout
    assert (cli("sort", "--yes").exit_code, box.contents("Junk")) == (0, [spam(99)])


def test_status_follows_a_change_of_mode_before_the_next_pass(cli, desk):
    desk.add().box.deliver(spam(1))
    cli("account", "set", desk.address, "--trial")
    assert "trial mode" in cli("status").stdout
    cli("account", "set", desk.address, "--no-trial")
    assert "trial mode" not in cli("status").stdout
    cli("account", "set", desk.address, "--mark-only")
    for words in (["status"], ["sort", "--dry-run"], ["sort"]):
        output = cli(*words).stdout
        assert (output.count("only marks"), "would move" in output) == (1, False)


def test_two_entries_of_one_message_cannot_get_both_labels(cli, desk):
    desk.add().box.seed([ham(1), ham(1)])
    cli("sort")
    assert "both ham and spam" in cli("review", "--ham", 1, "--spam", 2).stderr
    assert desk.taught == 0
