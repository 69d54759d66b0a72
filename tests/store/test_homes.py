"""What a release stored must open, whole, in every later one. The files in homes/ never change."""

import shutil
from pathlib import Path

import pytest

from spamtrainer.filter import Filter
from spamtrainer.mail.message import Message
from spamtrainer.mail.senders import Standing
from spamtrainer.store.accounts import Accounts
from spamtrainer.store.archive import import_archive
from spamtrainer.store.database import FORMATS
from spamtrainer.store.decisions import Decisions, State
from spamtrainer.store.store import Store
from spamtrainer.verdict import Label, Verdict
from tests import samples

HOMES = Path(__file__).with_name("homes")
VERSIONS = sorted(folder.name for folder in FORMATS.iterdir())


@pytest.fixture(params=VERSIONS)
def opened(request, home):
    shutil.unpack_archive(HOMES / f"format-{request.param}.zip", home)
    with Filter(home) as spam_filter:
        yield spam_filter


def check_training(spam_filter):
    store = spam_filter.store
    labels = {
        Message(raw).identity: label for raw, label in [*samples.labelled(40), (samples.ham(300), Label.HAM)]
    }
    assert {example.identity: example.label for example in store.examples.search()} == labels
    assert store.messages.get(Message(samples.ham(300)).identity).raw == Message(samples.ham(300)).raw
    assert store.settings.stored() == {"adaptive.cutoffs": "0.3,0.99", "fisher.s": 0.05, "poll-seconds": 120}
    standings = store.senders.rules().standings
    assert (standings["ann@example.org"], standings["pushy.example"]) == (Standing.TRUSTED, Standing.BLOCKED)
    judgements = spam_filter.judge([Message(samples.ham(900)), Message(samples.spam(900))])
    assert [judgement.verdict for judgement in judgements] == [Verdict.HAM, Verdict.SPAM]


def test_a_stored_home_opens_whole(opened):
    check_training(opened)
    [account] = Accounts(opened.store.db).all()
    assert (account.host, account.password_command, account.auto_rescue) == (
        "imap.example.org",
        "pass show mail",
        True,
    )
    moves = Decisions(opened.store.db).log(-1, moves_only=True)
    assert {(move.identity, move.state) for move in moves} == {
        (Message(samples.spam(number)).identity, State.DONE) for number in (1001, 1002)
    }


def test_it_ends_with_the_same_tables_as_a_new_one(opened, tmp_path):
    """This fails if a released format is edited, instead of being followed by a new one."""
    schema = "SELECT name, sql FROM sqlite_schema ORDER BY name"
    with Store(tmp_path / "new") as new:
        assert opened.store.db.rows(schema) == new.db.rows(schema)


def test_a_stored_export_is_imported_whole(spam_filter):
    import_archive(spam_filter.store, HOMES / "export-1.zip")
    check_training(spam_filter)
