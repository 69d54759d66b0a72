import pytest

from spamtrainer.sorting import recovery
from tests.sorting.desk import Desk


@pytest.fixture(autouse=True)
def short_grace(monkeypatch):
    """The test proxy cuts a connection only after the server has answered, so there is nothing to wait for."""
    monkeypatch.setattr(recovery, "GRACE", 0)


@pytest.fixture
def desk(home, mailbox):
    with Desk(home, mailbox) as opened:
        yield opened


@pytest.fixture
def dovecot_desk(home, dovecot_mailbox):
    with Desk(home, dovecot_mailbox) as opened:
        yield opened


@pytest.fixture
def any_desk(home, any_mailbox):
    with Desk(home, any_mailbox) as opened:
        yield opened
