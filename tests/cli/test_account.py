from dataclasses import replace

import pytest

from spamtrainer.account import Security
from spamtrainer.imap import discovery, problems, secrets
from spamtrainer.imap.connection import Connection
from spamtrainer.store.accounts import Accounts, Trouble
from spamtrainer.store.store import Store
from tests.imap.standins import SmallKeyring, resolve, scripted_imap
from tests.servers import PASSWORD, Proxy


@pytest.fixture(autouse=True)
def vault(monkeypatch):
    backend = SmallKeyring()
    monkeypatch.setattr("keyring.get_keyring", lambda: backend)
    monkeypatch.setattr(secrets, "_held", {})
    return backend


@pytest.fixture
def accounts(home):
    with Store(home) as store:
        yield Accounts(store.db)


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr("spamtrainer.cli.signin.interactive", lambda: True)


@pytest.fixture
def add(cli):
    def run(account, *options, input=f"{PASSWORD}\n"):
        where = ["--host", account.host, "--port", account.port]
        where += ["--ca-file", account.ca_file] if account.ca_file else []
        return cli("account", "add", account.address, *where, *options, input=input)

    return run


def sentence(result):
    assert result.exit_code == 1, result.output
    (line,) = result.stderr.splitlines()
    return line


def test_add_list_and_remove_unattended(cli, add, any_mailbox, accounts, vault):
    account = any_mailbox.account
    result = add(account, "--password-command", account.password_command, input="")
    assert (result.exit_code, result.stderr) == (0, "")
    assert f"Server: 127.0.0.1, port {account.port}, TLS" in result.stdout
    assert (accounts.all(), vault.entries) == ([account], {})
    assert account.address in cli("account", "list").stdout
    assert cli("account", "remove", account.address.upper()).exit_code == 0
    assert cli("account", "list").stdout == ""
    assert "no account" in sentence(cli("account", "remove", account.address))


def test_a_password_goes_to_the_keyring_and_nowhere_else(cli, add, mailbox, vault, home):
    result = add(mailbox.starttls_account, "--security", "starttls")
    assert result.exit_code == 0
    assert list(vault.entries.values()) == [PASSWORD]
    assert PASSWORD not in result.output
    assert not any(PASSWORD.encode() in file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert cli("account", "folders", mailbox.account.address).stdout.startswith("inbox\t0\tINBOX\n")
    cli("account", "remove", mailbox.account.address)
    assert vault.entries == {}


def test_without_a_keyring_it_says_so_and_asks_on_each_start(cli, add, mailbox, vault, monkeypatch):
    vault.priority, address = 0, mailbox.account.address
    result = add(mailbox.account)
    assert result.exit_code == 0
    assert "--password-command" in result.stderr
    secrets._held.clear()
    assert "keyring" in sentence(cli("account", "folders", address))
    monkeypatch.setattr("spamtrainer.cli.signin.interactive", lambda: True)
    assert "INBOX" in cli("account", "folders", address, input=f"{PASSWORD}\n").stdout


def test_removal_says_when_a_locked_keyring_may_still_hold_the_password(cli, add, mailbox, vault):
    add(mailbox.account)
    vault.priority = 0
    assert "keyring" in cli("account", "remove", mailbox.account.address).stderr


def test_bad_input_gives_one_sentence_and_saves_nothing(add, mailbox, accounts, vault, monkeypatch):
    good = mailbox.account
    resolve(monkeypatch, {})
    assert "rejected the password" in sentence(add(good, input="wrong\n"))
    assert "No password" in sentence(add(good, input=""))
    assert "not found" in sentence(add(replace(good, host="imap.nowhere.example")))
    assert "not trusted" in sentence(add(replace(good, ca_file=""), "--yes"))
    assert "PEM" in sentence(add(replace(good, ca_file="missing.pem")))
    assert "not an email address" in sentence(add(replace(good, address="ann")))
    assert "status 3" in sentence(add(good, "--password-command", "exit 3"))
    assert "fingerprint" in sentence(add(replace(good, ca_file=""), "--fingerprint", "12"))
    assert "use a password" in sentence(add(good, "--oauth", "google"))
    with Proxy(good) as proxy:
        proxy.cut_after(9)
        assert "network" in sentence(add(proxy.account))
    assert (accounts.all(), vault.entries) == ([], {})


@pytest.mark.parametrize("answer", ["n", "y"])
def test_a_server_that_was_looked_up_is_shown_first(cli, tmp_path, monkeypatch, terminal, answer):
    with scripted_imap(tmp_path, {"LOGIN": "TAG NO wrong"}) as (account, heard):
        monkeypatch.setattr(discovery, "discover", lambda _: discovery.Found(account, "example.org"))
        result = cli("account", "add", account.address, input=f"{answer}\nsecret\n")
    assert result.output.startswith(f"Server: 127.0.0.1, port {account.port}, TLS, as a (from example.org).")
    assert bool(heard) == ('LOGIN "a" "secret"' in heard) == (answer == "y")


def test_unattended_a_looked_up_server_needs_yes(cli, monkeypatch):
    asked = resolve(monkeypatch, {})
    result = cli("account", "add", "ann@gmail.com", input="secret\n")
    assert "--yes" in sentence(result)
    assert "imap.gmail.com" in result.stdout
    assert "app password" in result.stdout
    assert asked == []


def test_no_server_found(cli, monkeypatch):
    monkeypatch.setattr(discovery, "discover", lambda _: None)
    assert "--host" in sentence(cli("account", "add", "ann@example.org"))


def test_microsoft_says_how_to_get_a_client_id(cli, monkeypatch):
    resolve(monkeypatch, {})
    assert "microsoft-client-id" in sentence(cli("account", "add", "ann@outlook.com", "--yes"))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], "port 993, TLS"),
        (["--port", 143], "port 143, STARTTLS"),
        (["--security", "starttls"], "port 143, STARTTLS"),
        (["--security", "starttls", "--port", 1143], "port 1143, STARTTLS"),
    ],
)
def test_port_and_security_imply_each_other(cli, monkeypatch, options, expected):
    resolve(monkeypatch, {})
    assert expected in cli("account", "add", "ann@example.org", "--host", "imap.example.org", *options).stdout


def test_a_certificate_is_pinned_only_after_its_fingerprint_was_confirmed(
    cli, add, mailbox, accounts, terminal
):
    account = replace(mailbox.account, ca_file="")
    with pytest.raises(problems.UntrustedCertificate) as caught:
        Connection(account)
    assert add(account, "--yes", input="n\n").exit_code == 1
    assert accounts.all() == []
    assert str(caught.value) in add(account, input=f"y\n{PASSWORD}\n").stderr
    assert accounts.get(account.address).fingerprint == caught.value.fingerprint

    accounts.save(replace(accounts.get(account.address), fingerprint="0" * 64))
    assert cli("account", "trust", account.address, "--fingerprint", caught.value.fingerprint).exit_code == 0
    assert cli("account", "folders", account.address).exit_code == 0
    cli("account", "trust", account.address, "--ca-file", mailbox.account.ca_file)
    assert accounts.get(account.address) == replace(mailbox.account, password_command="")


def test_a_new_password_is_checked_and_lifts_the_hold(cli, add, mailbox, accounts, vault):
    address = mailbox.account.address
    add(mailbox.account)
    secrets.save(accounts.get(address), "old")
    accounts.reject(address, b"check")
    accounts.failed(address, "Rejected.", Trouble.PASSWORD_REJECTED)
    assert "rejected" in sentence(cli("account", "password", address, input="wrong\n"))
    assert (list(vault.entries.values()), accounts.rejected(address)) == (["old"], b"check")
    assert cli("account", "password", address, input=f"{PASSWORD}\n").exit_code == 0
    assert (list(vault.entries.values()), accounts.rejected(address)) == ([PASSWORD], None)
    assert cli("status").exit_code == 0
    cli("account", "password", address, "--password-command", mailbox.account.password_command)
    assert (accounts.get(address), vault.entries) == (mailbox.account, {})


def test_set_finds_and_creates_folders_and_adding_again_keeps_them(
    cli, add, dovecot_mailbox, accounts, vault
):
    box, address = dovecot_mailbox, dovecot_mailbox.account.address
    box.create("Lists")
    add(box.account)
    options = ["--watch", "inbox", "--watch", "Lists", "--unsure-folder", "Zweifelhaft ü", "--trial"]
    assert cli("account", "set", address, *options, "--auto-rescue", "--mark-only").exit_code == 0
    assert "trial, automatic rescue" in cli("account", "set", address, "--no-mark-only").stdout
    assert "Updated" in add(box.starttls_account, "--security", "starttls").stdout
    saved = accounts.get(address)
    assert (saved.watched, saved.unsure_folder) == (("INBOX", box.name("Lists")), box.name("Zweifelhaft ü"))
    assert (saved.trial, saved.mark_only, saved.security) == (True, False, Security.STARTTLS)
    assert "Zweifelhaft ü" in box
    assert len(vault.entries) == 1
    cli("account", "set", address, "--unsure-folder", "")
    assert accounts.get(address).unsure_folder == ""


@pytest.mark.parametrize(
    "options",
    [
        ["--watch", "Missing"],
        ["--watch", "Junk"],
        ["--watch", "Sent"],
        ["--unsure-folder", "Junk"],
        ["--unsure-folder", "Trash"],
        ["--spam-folder", "Trash"],
        ["--spam-folder", "inbox"],
        ["--spam-folder", "New", "--unsure-folder", "New"],
    ],
)
def test_set_refuses_folders_that_would_harm_mail(cli, add, dovecot_mailbox, accounts, options):
    box = dovecot_mailbox
    box.create("Junk", "Sent", "Trash")
    add(box.account)
    before = accounts.all(), box.folders()
    assert "another" in sentence(cli("account", "set", box.account.address, *options))
    assert (accounts.all(), box.folders()) == before
