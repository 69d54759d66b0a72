import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from spamtrainer.demo import session
from spamtrainer.demo.mail import ADDRESS, generate
from spamtrainer.imap import secrets
from spamtrainer.imap.signin import connect
from spamtrainer.mail.message import Message
from spamtrainer.store.accounts import Accounts
from spamtrainer.store.store import Store
from tests import samples
from tests.imap.standins import SmallKeyring
from tests.servers import wait_until


def test_the_demo_is_trained_gets_mail_sorts_it_and_leaves_nothing(cli, home, monkeypatch):
    vault = SmallKeyring()
    monkeypatch.setattr("keyring.get_keyring", lambda: vault)
    with session.demo(interval=0.01) as demo_home, Store(demo_home) as store:
        assert sum(store.examples.counts()) == session.FILED
        account = Accounts(store.db).get(ADDRESS)
        assert not secrets.save(account, secrets.get(account))
        with connect(account) as connection:
            junk = connection.status("Junk").exists
            wait_until(lambda: connection.status("INBOX").exists >= session.WAITING + 20)
            result = cli("sort")
            assert result.exit_code == 0, result.output
            assert connection.status("Junk").exists > junk
    assert not demo_home.parent.exists()
    assert (home.exists(), os.environ["SPAMTRAINER_HOME"], vault.entries) == (False, str(home), {})
    assert secrets.have_keyring()


def test_a_corpus_is_shared_between_training_the_inbox_and_new_mail(tmp_path):
    for number, sample in enumerate(generate(40)):
        folder = tmp_path / "corpus" / ("spam" if sample.spam else "ham")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.eml").write_bytes(sample.raw)
    with (
        session.demo(tmp_path / "corpus", interval=0.01) as home,
        Store(home) as store,
        connect(Accounts(store.db).get(ADDRESS)) as connection,
    ):
        learnt = store.examples.counts()
        assert min(learnt) > 5
        assert wait_until(lambda: connection.status("INBOX").exists == 40 - sum(learnt) >= 20)


def test_a_corpus_is_sampled_throughout(tmp_path):
    for label, make in (("ham", samples.ham), ("spam", samples.spam)):
        samples.folder(tmp_path / "corpus" / label, map(make, range(40)))
    last = [
        Message(make(number)).identity for make in (samples.ham, samples.spam) for number in range(30, 40)
    ]
    with session.demo(tmp_path / "corpus") as home, Store(home) as store:
        assert len(store.examples.find(last)) >= 5


def test_a_missing_corpus(cli, tmp_path):
    result = cli("demo", "--corpus", tmp_path / "none")
    assert result.exit_code == 1
    assert "There is no folder" in result.stderr


def test_the_command_opens_the_window_on_the_demo(cli, monkeypatch):
    opened = []
    monkeypatch.setattr(session, "FILED", 20)
    monkeypatch.setattr("spamtrainer.gui.app.run", lambda home, demo: opened.append((home.is_dir(), demo)))
    assert cli("demo").exit_code == 0
    assert opened == [(True, True)]


WAITS = """
from spamtrainer.demo import session
session.FILED = 20
with session.demo() as home:
    print(home.parent, flush=True)
    input()
"""


def running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize("end", ["kill", "terminate"])
def test_nothing_outlives_a_killed_demo(end):
    with subprocess.Popen(
        [sys.executable, "-c", WAITS], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as demo:
        folder = Path(os.fsdecode(demo.stdout.readline().strip()))
        children = psutil.Process(demo.pid).children(recursive=True)
        assert children
        assert (folder / "home").is_dir()
        getattr(demo, end)()
        demo.wait()
    wait_until(lambda: not any(map(running, children)))
    assert not folder.exists()
