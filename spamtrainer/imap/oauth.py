"""OAuth2 sign-in for Google and Microsoft: the code flow with PKCE, then refresh with rotation.

An OAuth account's secret is a `Grant`. It names its own client, since no other can refresh it.
"""

import json
import queue
import threading
import time
import webbrowser
from collections.abc import Callable
from dataclasses import astuple, dataclass, field, replace
from secrets import token_urlsafe
from typing import Self

from oauthlib.oauth2 import OAuth2Error, WebApplicationClient

from spamtrainer.account import Account
from spamtrainer.errors import Problem
from spamtrainer.imap import https, redirect, secrets
from spamtrainer.imap.problems import PasswordMissing, PasswordRejected, ServerBusy, Unreachable
from spamtrainer.imap.syntax import one_line
from spamtrainer.progress import Progress, silent

PATIENCE = 600.0
"""How many seconds the user has in the browser."""

_PASSING = {"temporarily_unavailable", "server_error", "missing_token"}


@dataclass(frozen=True)
class Service:
    name: str
    authorize_url: str
    token_url: str
    scope: tuple[str, ...]
    hosts: tuple[str, ...]
    """The only IMAP servers that may be shown its tokens."""
    registration: str
    redirect_host: str = "127.0.0.1"
    has_secret: bool = False
    extra: dict[str, str] = field(default_factory=dict)


SERVICES = {
    "google": Service(
        "Google",
        "https://accounts.google.com/o/oauth2/v2/auth",
        "https://oauth2.googleapis.com/token",
        ("https://mail.google.com/",),
        ("imap.gmail.com", "imap.googlemail.com"),
        "create a Desktop app client at https://console.cloud.google.com/auth/clients",
        has_secret=True,
        extra={"access_type": "offline", "prompt": "consent"},  # or a second sign-in gives no refresh token
    ),
    "microsoft": Service(
        "Microsoft",
        "https://login.microsoftonline.com/common/oauth2/v2.0/authorize",
        "https://login.microsoftonline.com/common/oauth2/v2.0/token",
        ("https://outlook.office.com/IMAP.AccessAsUser.All", "offline_access"),
        ("outlook.office365.com", "outlook.office.com", "imap-mail.outlook.com"),
        "register a desktop app with the redirect URI http://localhost at https://entra.microsoft.com",
        redirect_host="localhost",  # its registration form takes no http://127.0.0.1
    ),
}


@dataclass(frozen=True)
class Client:
    id: str
    secret: str = ""
    """Google gives desktop apps one, and does not count it as confidential."""

    @classmethod
    def from_settings(cls, provider: str, setting: Callable[[str], object]) -> Self:
        service = SERVICES[provider]
        names = [f"{provider}-client-id"] + [f"{provider}-client-secret"] * service.has_secret
        values = [str(setting(name) or "") for name in names]
        if not all(values):
            raise Problem(
                f"Signing in with {service.name} needs an OAuth client of your own: {service.registration}, "
                f"then set {' and '.join(names)} in the settings or with `spamtrainer config`."
            )
        return cls(*values)


@dataclass(frozen=True)
class Grant:
    client_id: str
    client_secret: str = field(repr=False)
    refresh_token: str = field(repr=False)

    @property
    def secret(self) -> str:
        return json.dumps(astuple(self))


@dataclass(frozen=True)
class _Access:
    token: str = field(repr=False)
    expires: float
    """By the wall clock, which runs on while a laptop sleeps."""


_access: dict[str, _Access] = {}
_refreshing = threading.Lock()


def authorize(
    account: Account,
    client: Client,
    show: Callable[[str], object] = webbrowser.open,
    progress: Progress = silent,
) -> str:
    """Have the user sign in at the URL given to `show`, and give the account's new secret."""
    service = service_for(account)
    flow, state = WebApplicationClient(client.id), token_urlsafe()
    verifier = flow.create_code_verifier(64)
    with redirect.listen(state) as (port, answers):
        back = f"http://{service.redirect_host}:{port}/"
        challenge = flow.create_code_challenge(verifier, "S256")
        options = {"login_hint": account.user, **service.extra}
        show(
            flow.prepare_request_uri(
                service.authorize_url, back, service.scope, state, challenge, "S256", **options
            )
        )
        answer = _await(answers, progress)
    if "code" not in answer:
        raise _refused(account, answer.get("error_description") or answer.get("error", ""))
    form = flow.prepare_request_body(
        answer["code"], back, code_verifier=verifier, client_secret=client.secret or None
    )
    grant = _redeem(account, Grant(client.id, client.secret, ""), form)
    if not grant.refresh_token:
        raise _refused(account, "it gave no lasting access")
    return grant.secret


def access_token(account: Account, secret: str | None = None, *, stale: str = "") -> str:
    """A token for IMAP, refreshed if it is old or is the `stale` one. A rotated grant is saved."""
    service = service_for(account)
    if account.password_command:
        return secrets.get(account)
    with _refreshing:  # two connections must not both spend one refresh token
        secret = secret or secrets.get(account)
        access = _access.get(secret)
        if access and access.token != stale and access.expires > time.time():
            return access.token
        grant = _read(account, secret)
        form = WebApplicationClient(grant.client_id).prepare_refresh_body(
            refresh_token=grant.refresh_token,
            scope=service.scope,
            client_id=grant.client_id,
            client_secret=grant.client_secret or None,
        )
        renewed = _redeem(account, grant, form)
        if renewed != grant:
            secrets.save(account, renewed.secret)
            _access.pop(secret, None)
        return _access[renewed.secret].token


def service_for(account: Account) -> Service:
    service = SERVICES.get(account.oauth)
    if not service or account.host.lower() not in service.hosts:
        raise Problem(f"{account.host} does not take a sign-in with {account.oauth}: use a password.")
    return service


def _read(account: Account, secret: str) -> Grant:
    try:
        return Grant(*json.loads(secret))
    except (ValueError, TypeError):
        raise PasswordMissing(f"The saved sign-in for {account.address} is damaged: sign in again.") from None


def _await(answers: redirect.Answers, progress: Progress) -> dict[str, str]:
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        progress("Waiting for you to sign in in the browser", 0, None)
        try:
            return answers.get(timeout=0.1)
        except queue.Empty:
            continue
    raise Problem("The sign-in was not finished in the browser: start it again.")


def _redeem(account: Account, grant: Grant, form: str) -> Grant:
    """Ask the token endpoint, remember the access token, and give the grant to use next time."""
    service = service_for(account)
    try:
        status, body = https.send(service.token_url, form, timeout=20)
    except OSError as error:
        raise Unreachable(f"{service.name}'s sign-in service did not answer: check your network.") from error
    try:
        # Naming no scope, since Microsoft's answer leaves offline_access out and oauthlib would object.
        token = WebApplicationClient(grant.client_id).parse_request_body_response(body.decode())
        lifetime = float(token.get("expires_in", 3600))
    except (OAuth2Error, ValueError, TypeError, AttributeError) as error:
        # RFC 6749, section 5.2: only these statuses say that the grant itself is bad.
        if status in (400, 401) and isinstance(error, OAuth2Error) and error.error not in _PASSING:
            raise _refused(account, error.description or error.error) from None
        raise ServerBusy(f"{service.name}'s sign-in service is not working: try again later.") from None
    grant = replace(grant, refresh_token=token.get("refresh_token") or grant.refresh_token)
    _access[grant.secret] = _Access(token["access_token"], time.time() + lifetime - 60)
    return grant


def _refused(account: Account, reason: str) -> Problem:
    reason = one_line(reason.partition("\r\n")[0]).rstrip(".")[:200]
    name = service_for(account).name
    return PasswordRejected(f"{name} refused the sign-in for {account.address} ({reason}): sign in again.")
