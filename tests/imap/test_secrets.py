import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from keyring.backends import null

from spamtrainer.account import Account
from spamtrainer.imap import secrets
from spamtrainer.imap.problems import PasswordMissing

ACCOUNT = Account("ann@example.org", "imap.example.org", 993, "ann")


def printing(tmp_path, code):
    (tmp_path / "print.py").write_text(f"import sys\n{code}")
    return replace(ACCOUNT, password_command=f'"{sys.executable}" "{tmp_path / "print.py"}"')


def test_secrets_of_any_length_replace_each_other_and_are_erased(vault):
    for length in (3500, 2000, 5, 1000, 1001):
        secret = os.urandom(length).hex()[:length]
        assert secrets.save(ACCOUNT, secret)
        assert secrets.get(ACCOUNT) == secret == "".join(vault.entries.values())
    assert secrets.erase(ACCOUNT)
    assert vault.entries == {}
    with pytest.raises(PasswordMissing, match="No password is saved"):
        secrets.get(ACCOUNT)


def test_a_secret_is_not_offered_to_another_server(vault):
    secrets.save(ACCOUNT, "secret")
    with pytest.raises(PasswordMissing):
        secrets.get(replace(ACCOUNT, host="imap.example.net"))


def test_without_a_keyring_a_secret_lasts_as_long_as_the_process():
    assert not secrets.have_keyring()
    with pytest.raises(PasswordMissing, match=r"no unlocked keyring.*password command"):
        secrets.get(ACCOUNT)
    assert not secrets.save(ACCOUNT, "secret")
    assert secrets.get(ACCOUNT) == "secret"
    secrets.erase(ACCOUNT)
    with pytest.raises(PasswordMissing):
        secrets.get(ACCOUNT)


def test_a_backend_that_is_not_recommended_counts_as_none(vault, monkeypatch):
    vault.priority = 0.5  # that of keyrings.alt's plain text file
    assert not secrets.save(ACCOUNT, "secret")
    assert vault.entries == {}
    monkeypatch.setattr("keyring.get_keyring", null.Keyring)
    assert not secrets.have_keyring()


def test_a_command_gives_its_first_line(tmp_path):
    account = printing(tmp_path, r"sys.stdout.buffer.write(b' p\xc3\xa4ss \r\nuser: ann\n')")
    assert secrets.get(account) == " päss "


@pytest.mark.parametrize(
    "code", ["print('hunter2'); sys.exit('hunter2')", "", r"sys.stdout.buffer.write(b'hunter2\xff')"]
)
def test_a_failing_command_does_not_leak_what_it_printed(tmp_path, code):
    with pytest.raises(PasswordMissing, match="password command") as caught:
        secrets.get(printing(tmp_path, code))
    assert "hunter2" not in str(caught.value)


def test_a_command_that_hangs(tmp_path, monkeypatch):
    monkeypatch.setattr(secrets, "COMMAND_TIMEOUT", 0.1)
    with pytest.raises(PasswordMissing, match="did not finish"):
        secrets.get(printing(tmp_path, "import time; time.sleep(1)"))


IN_A_SESSION = """
import subprocess, time
from jeepney import message_bus
from jeepney.io.blocking import Proxy, open_dbus_connection
from spamtrainer.account import Account
from spamtrainer.imap import secrets

command = ["gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"]
daemon = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
try:
    daemon.stdin.write(b"login")
    daemon.stdin.close()
    bus = Proxy(message_bus, open_dbus_connection())
    while not bus.NameHasOwner("org.freedesktop.secrets")[0] and daemon.poll() is None:
        time.sleep(0.02)
    account = Account("ann@example.org", "imap.example.org", 993, "ann")
    print(secrets.save(account, "\\xe4" * 2500), secrets.get(account) == "\\xe4" * 2500, secrets.erase(account))
    print(list(secrets._pieces(secrets._key(account))))
finally:
    daemon.kill()
"""


def test_a_real_secret_service(tmp_path):
    if not all(map(shutil.which, ["dbus-run-session", "gnome-keyring-daemon"])):
        pytest.skip("dbus-run-session and gnome-keyring-daemon are not installed")
    own = {name: str(tmp_path) for name in ("HOME", "XDG_RUNTIME_DIR")}
    done = subprocess.run(
        ["dbus-run-session", sys.executable, "-c", IN_A_SESSION],
        env={"PATH": os.environ["PATH"], **own},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert done.stdout.splitlines() == ["True True True", "['']"], done.stderr
