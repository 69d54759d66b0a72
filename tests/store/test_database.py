import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from spamtrainer.errors import Problem
from spamtrainer.mail.message import Message
from spamtrainer.store import database
from spamtrainer.store.store import DATABASE, Store
from spamtrainer.verdict import Label
from tests import samples


def connect(path):
    return closing(sqlite3.connect(path, isolation_level=None))


@pytest.fixture
def next_format(trained, tmp_path, monkeypatch):
    """The SQL file of a format that follows the one which `trained` has."""
    formats = shutil.copytree(database.FORMATS, tmp_path / "formats")
    folder = formats / str(trained.store.db.value("PRAGMA user_version") + 1)
    folder.mkdir()
    monkeypatch.setattr(database, "FORMATS", formats)
    return folder / "change.sql"


def test_a_migration_is_preceded_by_a_backup(next_format, home):
    next_format.write_text("ALTER TABLE labels ADD COLUMN note TEXT;")
    with Store(home) as store:
        assert store.db.value("SELECT count(*) FROM labels WHERE note IS NULL") == 200
    [backup] = home.glob("*.backup")
    with connect(backup) as old:
        assert old.execute("SELECT count(*) FROM labels").fetchall() == [(200,)]
        assert "note" not in [column[1] for column in old.execute("PRAGMA table_info(labels)")]


def test_a_migration_that_fails_changes_nothing(next_format, trained, home):
    next_format.write_text("DELETE FROM labels; SELECT * FROM nowhere;")
    with pytest.raises(RuntimeError):
        Store(home)
    assert trained.store.examples.counts() == (100, 100)


def test_a_newer_database_is_refused_untouched(home):
    home.mkdir()
    with connect(home / DATABASE) as newer:
        newer.execute("PRAGMA user_version = 999")
    before = (home / DATABASE).read_bytes()
    with pytest.raises(Problem, match="newer spamtrainer"):
        Store(home)
    assert (home / DATABASE).read_bytes() == before


def test_a_damaged_database_is_named_and_kept(home):
    home.mkdir()
    (home / DATABASE).write_bytes(b"rubbish " * 999)
    with pytest.raises(Problem, match="is damaged"):
        Store(home)
    assert (home / DATABASE).read_bytes() == b"rubbish " * 999


def test_a_locked_database_can_be_read_but_says_why_it_cannot_be_written(trained, home):
    trained.store.db.rows("PRAGMA busy_timeout = 10")
    with connect(home / DATABASE) as other:
        other.execute("BEGIN IMMEDIATE")
        assert trained.judge([Message(samples.spam(500))])[0].verdict == "spam"
        with pytest.raises(Problem, match="locked"):
            trained.mark(Message(samples.spam(500)), Label.SPAM)


def test_a_full_disk_loses_nothing(trained):
    trained.store.db.rows("PRAGMA max_page_count = 1")
    with pytest.raises(Problem, match="is full"):
        trained.train(samples.labelled(200, start=100))
    assert trained.learner().counts == (100, 100)


MARKER = """
import sys, pathlib
from spamtrainer.filter import Filter
from spamtrainer.mail.message import Message
from tests import samples
spam_filter = Filter(pathlib.Path(sys.argv[1]))
for raw, label in samples.labelled(200, int(sys.argv[2])):
    spam_filter.mark(Message(raw), label)
    print(Message(raw).identity.hex(), flush=True)
    spam_filter.learner()
"""


def test_a_kill_loses_no_confirmed_mark(spam_filter, home, request):
    confirmed = []
    for run, marks in enumerate((1, 16, 17, 30)):  # the seventeenth mark writes a checkpoint
        command = [sys.executable, "-c", MARKER, home, str(1000 * run)]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, cwd=request.config.rootpath
        ) as marker:
            confirmed += [bytes.fromhex(marker.stdout.readline()) for _ in range(marks)]
            marker.kill()
    assert len(spam_filter.store.examples.find(confirmed)) == 64
    assert spam_filter.store.db.value("PRAGMA integrity_check") == "ok"
    assert spam_filter.learner().counts == spam_filter.store.examples.counts()
