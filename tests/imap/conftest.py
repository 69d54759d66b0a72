import pytest

from spamtrainer.imap import secrets
from tests.imap.standins import AUTHORITY, SmallKeyring


@pytest.fixture(autouse=True)
def _nothing_held(monkeypatch):
    monkeypatch.setattr(secrets, "_held", {})


@pytest.fixture
def vault(monkeypatch):
    backend = SmallKeyring()
    monkeypatch.setattr("keyring.get_keyring", lambda: backend)
    return backend


@pytest.fixture
def system_trusts_standins(monkeypatch):
    from spamtrainer.imap import tls

    def system(real=tls.system):
        context = real()
        context.load_verify_locations(cadata=AUTHORITY.cert_pem.bytes().decode())
        return context

    monkeypatch.setattr(tls, "system", system)
