"""Real IMAP servers on loopback, as plain classes for benchmarks and as fixtures for tests."""

import pytest

from spamtrainer.demo.server import HOST
from tests.servers.daemons import DOVECOT, Dovecot, Pymap, free_port, wait_until
from tests.servers.mailbox import PASSWORD, crlf
from tests.servers.proxy import Proxy

__all__ = [
    "DOVECOT",
    "HOST",
    "PASSWORD",
    "Dovecot",
    "Proxy",
    "Pymap",
    "crlf",
    "free_port",
    "need_dovecot",
    "wait_until",
]


def need_dovecot():
    if not DOVECOT:
        pytest.skip("Dovecot is not installed (on Debian and Ubuntu: apt install dovecot-imapd)")


@pytest.fixture(scope="session")
def dovecot():
    need_dovecot()
    with Dovecot() as server:
        yield server


@pytest.fixture(scope="session")
def limited_dovecot():
    need_dovecot()
    with Dovecot(limited=True) as server:
        yield server


@pytest.fixture(scope="session")
def pymap():
    with Pymap() as server:
        yield server


def _fresh_mailbox(request, server):
    mailbox = request.getfixturevalue(server).mailbox()
    request.addfinalizer(mailbox.close)
    return mailbox


@pytest.fixture
def mailbox(request):
    """A fresh mailbox on Dovecot."""
    return _fresh_mailbox(request, "dovecot")


@pytest.fixture(params=["dovecot", "limited_dovecot"])
def dovecot_mailbox(request):
    """A fresh mailbox on each kind of Dovecot in turn."""
    return _fresh_mailbox(request, request.param)


@pytest.fixture(params=["dovecot", "limited_dovecot", "pymap"])
def any_mailbox(request):
    """A fresh mailbox on each of the three servers in turn."""
    return _fresh_mailbox(request, request.param)
