import ssl
from dataclasses import replace
from hashlib import sha256

import pytest

from spamtrainer.account import Security
from spamtrainer.errors import Problem
from spamtrainer.imap import failures, problems, providers, tls
from spamtrainer.imap.signin import connect
from tests.imap.standins import resolve, scripted_imap
from tests.servers import free_port


def fails(problem, account, secret=None):
    with pytest.raises(problem) as caught:
        connect(account, secret)
    text = str(caught.value)
    assert text.isprintable()
    assert ": " in text
    assert text.endswith(".")
    return caught.value


def test_a_wrong_password(any_mailbox):
    text = str(fails(problems.PasswordRejected, any_mailbox.account, "wrong guess"))
    assert any_mailbox.account.user in text
    assert "guess" not in text
    assert "b'" not in text


def test_a_password_that_the_server_quotes_is_not_shown(tmp_path):
    with scripted_imap(tmp_path, {"LOGIN": lambda command: f"TAG BAD what is {command}"}) as (account, _):
        assert "hunter2" not in str(fails(problems.PasswordRejected, account, "hunter2"))


def test_a_rejection_by_gmail_points_to_app_passwords():
    account = providers.for_domain("gmail.com").account("ann@gmail.com")
    assert "app password" in str(failures.login_refused(account, "[AUTHENTICATIONFAILED] no", "secret"))


@pytest.mark.parametrize("host", ["imap.nowhere.example", "a..example"])
def test_an_unknown_host(mailbox, monkeypatch, host):
    resolve(monkeypatch, {})
    assert "not found" in str(fails(problems.Unreachable, replace(mailbox.account, host=host)))


def test_a_closed_port(mailbox):
    fails(problems.Unreachable, replace(mailbox.account, port=free_port()))


def test_starttls(mailbox):
    with connect(mailbox.starttls_account) as connection:
        assert connection.can_move


def test_tls_on_a_starttls_port(mailbox):
    assert "STARTTLS" in str(
        fails(problems.NoEncryption, replace(mailbox.starttls_account, security=Security.TLS))
    )


@pytest.mark.parametrize(
    ("capabilities", "greeting"),
    [("", "* OK hello"), ("STARTTLS", "* OK hello"), ("STARTTLS", "* PREAUTH hi")],
)
def test_no_password_goes_out_unless_starttls_works(tmp_path, capabilities, greeting):
    with scripted_imap(tmp_path, {"STARTTLS": "TAG NO never"}, capabilities, False, greeting) as (
        account,
        heard,
    ):
        fails(Problem, replace(account, security=Security.STARTTLS), "secret")
    assert set(heard) <= {"CAPABILITY", "STARTTLS"}


@pytest.mark.parametrize("kind", ["account", "starttls_account"])
def test_an_untrusted_certificate_can_be_pinned(mailbox, kind):
    account = replace(getattr(mailbox, kind), ca_file="")
    problem = fails(problems.UntrustedCertificate, account)
    pem = ssl.get_server_certificate((account.host, mailbox.account.port))
    assert problem.fingerprint == sha256(ssl.PEM_cert_to_DER_cert(pem)).hexdigest()
    assert tls.readable(problem.fingerprint) in str(problem)
    with connect(replace(account, fingerprint=problem.fingerprint)) as connection:
        assert connection.folders()


@pytest.mark.parametrize("change", [{"ca_file": ""}, {"fingerprint": "0" * 64}, {"host": "other.example"}])
def test_no_password_goes_to_an_untrusted_server(tmp_path, monkeypatch, change):
    with scripted_imap(tmp_path, {}) as (account, heard):
        resolve(monkeypatch, {("other.example", account.port): account.port})
        fails(problems.UntrustedCertificate, replace(account, **change), "secret")
    assert set(heard) == {"CAPABILITY"}


def test_the_systems_authorities_are_trusted_for_the_right_name(
    tmp_path, monkeypatch, system_trusts_standins
):
    with scripted_imap(tmp_path, {}) as (account, heard):
        connect(replace(account, ca_file=""), "secret").close()
        resolve(monkeypatch, {("other.example", account.port): account.port})
        fails(problems.UntrustedCertificate, replace(account, ca_file="", host="other.example"), "secret")
    assert heard.count('LOGIN "a" "secret"') == 1


@pytest.mark.parametrize("content", [None, "", "not a certificate"])
def test_a_bad_ca_file(mailbox, tmp_path, content):
    if content is not None:
        (tmp_path / "ca.pem").write_text(content)
    assert "PEM" in str(fails(Problem, replace(mailbox.account, ca_file=str(tmp_path / "ca.pem"))))


@pytest.mark.parametrize("greeting", ["220 smtp.example.org ESMTP", "* BYE Too many connections"])
def test_a_server_that_will_not_talk_imap(tmp_path, greeting):
    with scripted_imap(tmp_path, {}, greeting=greeting) as (account, _):
        fails(problems.ConnectionLost, account, "secret")


def test_fingerprints_are_read_as_shown():
    assert tls.parse_fingerprint(tls.readable("ab" * 32)) == "ab" * 32
    for wrong in ("ab", "g" * 64, "a" * 31 + "x" + "a" * 32):
        with pytest.raises(Problem):
            tls.parse_fingerprint(wrong)
