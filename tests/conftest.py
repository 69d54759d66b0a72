import os
from pathlib import Path

import keyring
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings
from keyring.backends import fail

from spamtrainer.cli.main import spamtrainer
from spamtrainer.filter import Filter
from tests import samples

pytest_plugins = ["tests.servers"]

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# No test, and no process that a test starts, may reach the developer's keyring.
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
keyring.set_keyring(fail.Keyring())

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"CI allows no skip: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("SPAMTRAINER_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def spam_filter(home):
    with Filter(home) as opened:
        yield opened


@pytest.fixture
def trained(spam_filter):
    """A filter that has learnt samples 0 to 99 of each kind."""
    spam_filter.train(samples.labelled(100))
    return spam_filter


@pytest.fixture
def cli():
    """Run a command in this process. A traceback fails the test."""

    def run(*arguments, input=None):
        return CliRunner().invoke(
            spamtrainer, [str(word) for word in arguments], input, catch_exceptions=False
        )

    return run


@pytest.fixture(scope="session")
def corpora():
    if "SPAMTRAINER_CORPORA" not in os.environ:
        pytest.skip("SPAMTRAINER_CORPORA does not name a folder of unpacked corpora")
    return Path(os.environ["SPAMTRAINER_CORPORA"])
