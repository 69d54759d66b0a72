"""OAuth from the browser to the mailbox, against Dovecot and a local token server."""

import json
from base64 import urlsafe_b64encode
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from hashlib import sha256
from http.client import HTTPConnection
from secrets import token_hex
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from spamtrainer.errors import Cancelled, Problem
from spamtrainer.imap import oauth, problems, secrets
from spamtrainer.imap.signin import connect
from tests.imap.standins import resolve, web
from tests.servers import HOST, Dovecot, need_dovecot

CLIENTS = {"google": oauth.Client("our-id", "our-secret"), "microsoft": oauth.Client("our-id")}


def visit(url, **parameters):
    browser = HTTPConnection(HOST, urlsplit(url).port)
    browser.request("GET", f"/?{urlencode(parameters)}")
    with browser.getresponse() as response:
        response.read()
    browser.close()
    return response.status


class Issuer:
    """Checks PKCE. As Microsoft, it rotates long refresh tokens; as Google, it wants the client secret."""

    def reset(self, provider):
        self.provider, self.lifetime, self.outage, self.refreshes = provider, 3600, None, 0
        self.access, self.refresh = set(), set()

    def browser(self, url):
        self.request = dict(parse_qsl(urlsplit(url).query))
        assert visit(self.request["redirect_uri"], code="the-code", state=self.request["state"]) == 200

    def token(self, _host, _path, body):
        form, microsoft = dict(parse_qsl(body)), self.provider == "microsoft"
        if self.outage:
            return self.outage
        if oauth.Client(form["client_id"], form.get("client_secret", "")) != CLIENTS[self.provider]:
            return 401, '{"error": "invalid_client"}'
        if first := form["grant_type"] == "authorization_code":
            challenge = urlsafe_b64encode(sha256(form["code_verifier"].encode()).digest()).rstrip(b"=")
            expected = "the-code", self.request["code_challenge"], self.request["redirect_uri"]
            good = (form["code"], challenge.decode(), form["redirect_uri"]) == expected
        else:
            self.refreshes += 1
            good = form["refresh_token"] in self.refresh
        if not good:
            return 400, '{"error": "invalid_grant", "error_description": "Token has been revoked."}'
        scope = self.request["scope"].replace(" offline_access", "")
        answer = {
            "access_token": token_hex(),
            "token_type": "Bearer",
            "expires_in": self.lifetime,
            "scope": scope,
        }
        self.access.add(answer["access_token"])
        if first or microsoft:
            answer["refresh_token"] = token_hex(900 if microsoft else 50)
            self.refresh = {answer["refresh_token"]}
        return 200, json.dumps(answer)

    def introspect(self, _host, _path, body):
        active = dict(parse_qsl(body))["token"] in self.access
        answer = {"active": active, "email": self.request["login_hint"]}
        return 200, json.dumps(answer), ("Content-Type", "application/json")


@pytest.fixture(scope="module")
def issuer():
    need_dovecot()
    issuer = Issuer()
    with (
        web(issuer.token, "oauth2.googleapis.com", "login.microsoftonline.com") as issuer.port,
        web(issuer.introspect) as port,
        Dovecot(introspection=f"http://{HOST}:{port}/") as issuer.dovecot,
    ):
        yield issuer


@pytest.fixture(params=list(CLIENTS))
def account(request, issuer, monkeypatch, vault, system_trusts_standins):
    service = oauth.SERVICES[request.param]
    issuer.reset(request.param)
    resolve(monkeypatch, {(urlsplit(service.token_url).hostname, 443): issuer.port})
    monkeypatch.setitem(oauth.SERVICES, request.param, replace(service, hosts=(HOST,)))
    return replace(issuer.dovecot.mailbox().account, oauth=request.param, password_command="")


def sign_in(account, issuer):
    secret = oauth.authorize(account, CLIENTS[account.oauth], issuer.browser)
    assert secrets.save(account, secret)
    return secret


def reads_mail(account, secret=None):
    with connect(account, secret) as connection:
        return connection.select("INBOX").exists == 0


def test_signing_in(account, issuer):
    assert reads_mail(account, sign_in(account, issuer))
    assert reads_mail(account)
    assert issuer.refreshes == 0
    assert issuer.request["code_challenge_method"] == "S256"
    assert issuer.request["scope"].split() == list(oauth.SERVICES[account.oauth].scope)
    with pytest.raises(ConnectionRefusedError):
        visit(issuer.request["redirect_uri"])


def test_each_start_refreshes_and_keeps_a_rotated_token(account, issuer):
    sign_in(account, issuer)
    for _ in range(3):
        oauth._access.clear()
        assert reads_mail(account)
    assert issuer.refreshes == 3


def test_an_expired_token_is_not_used(account, issuer):
    issuer.lifetime = 30
    sign_in(account, issuer)
    assert reads_mail(account)
    assert issuer.refreshes == 1


def test_a_withdrawn_token_is_replaced(account, issuer):
    sign_in(account, issuer)
    issuer.access.clear()
    assert reads_mail(account)


def test_two_connections_refresh_once(account, issuer):
    sign_in(account, issuer)
    oauth._access.clear()
    with ThreadPoolExecutor() as pool:
        assert all(pool.map(reads_mail, [account] * 2))
    assert issuer.refreshes == 1


def test_a_revoked_grant_asks_for_a_new_sign_in(account, issuer):
    sign_in(account, issuer)
    issuer.access.clear()
    issuer.refresh.clear()
    with pytest.raises(problems.PasswordRejected, match=r"revoked.*sign in again"):
        connect(account)


@pytest.mark.parametrize(
    "outage",
    [(503, "<h1>Down</h1>"), (400, '{"error": "temporarily_unavailable"}'), (200, "[]"), (429, "{}")],
)
def test_an_outage_is_not_a_rejection(account, issuer, outage):
    sign_in(account, issuer)
    oauth._access.clear()
    issuer.outage = outage
    with pytest.raises(problems.ServerBusy):
        connect(account)
    issuer.outage = None
    assert reads_mail(account)


def test_no_network(account, issuer, monkeypatch):
    sign_in(account, issuer)
    oauth._access.clear()
    resolve(monkeypatch, {})
    with pytest.raises(problems.Unreachable):
        connect(account)


def test_a_stray_request_to_the_listener_is_ignored(account, issuer):
    def browser(url):
        assert visit(dict(parse_qsl(urlsplit(url).query))["redirect_uri"], code="old", state="other") == 404
        issuer.browser(url)

    assert reads_mail(account, oauth.authorize(account, CLIENTS[account.oauth], browser))


def test_the_user_declines_cancels_or_walks_away(account, monkeypatch):
    def decline(url):
        request = dict(parse_qsl(urlsplit(url).query))
        visit(request["redirect_uri"], error="access_denied", state=request["state"])

    def cancel(*_):
        raise Cancelled

    client = CLIENTS[account.oauth]
    with pytest.raises(Problem, match="access_denied"):
        oauth.authorize(account, client, decline)
    with pytest.raises(Cancelled):
        oauth.authorize(account, client, str, cancel)
    monkeypatch.setattr(oauth, "PATIENCE", 0.01)
    with pytest.raises(Problem, match="not finished"):
        oauth.authorize(account, client, str)


def test_a_token_goes_only_to_its_providers_servers(account, issuer):
    secret = sign_in(account, issuer)
    with pytest.raises(Problem, match="use a password"):
        connect(replace(account, host="imap.example.net"), secret)


def test_a_command_may_supply_the_token(account, issuer):
    sign_in(account, issuer)
    assert reads_mail(replace(account, password_command=f"echo {next(iter(issuer.access))}"))


def test_a_damaged_grant(account):
    secrets.save(account, "[1,")
    with pytest.raises(problems.PasswordMissing, match="sign in again"):
        connect(account)


def test_without_a_client_id_it_says_how_to_get_one():
    with pytest.raises(Problem, match=r"console.cloud.google.com.*google-client-id and google-client-secret"):
        oauth.Client.from_settings("google", {"google-client-id": "x"}.get)
    assert oauth.Client.from_settings("microsoft", {"microsoft-client-id": "x"}.get) == oauth.Client("x")
