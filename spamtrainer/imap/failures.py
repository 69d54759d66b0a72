"""Turning a socket's error or a server's refusal into a sentence with a remedy."""

import re
import socket
import ssl

from spamtrainer.account import Account, Security
from spamtrainer.errors import Problem
from spamtrainer.imap import problems, tls
from spamtrainer.imap.syntax import one_line

# The response codes are those of RFC 5530. Gmail's connection limit has none, nor has Microsoft's
# "User is authenticated but not connected".
_BUSY = re.compile(
    r"\[(UNAVAILABLE|THROTTLED)]|too many (simultaneous |concurrent )?connections|but not connected"
    r"|maximum number of connections|bandwidth limits|is throttled|server unavailable",
    re.IGNORECASE,
)
_BUSY_AT_LOGIN = re.compile(r"\[(LIMIT|INUSE|SERVERBUG)]|try again later|temporary", re.IGNORECASE)
_FULL = re.compile(r"\[OVERQUOTA]|\bquota\b|mailbox (is )?full", re.IGNORECASE)
_WRAPPING = re.compile(r"^(\w+ (failed|command error): (BAD \[)?)?(b['\"])?|( \([\d. +]+ secs\))?[.'\"\]]*$")


def _words(reply: str) -> str:
    """The server's own words, without what the libraries wrap them in."""
    return one_line(_WRAPPING.sub("", reply))[:200]


def unreachable(account: Account, error: Exception) -> Problem:
    where = f"{account.host} on port {account.port}"
    if isinstance(error, socket.gaierror | UnicodeError):
        return problems.Unreachable(
            f"The server {account.host} was not found: check its name and your network connection."
        )
    if isinstance(error, ssl.SSLError) and not isinstance(error, ssl.SSLEOFError | ssl.SSLZeroReturnError):
        return no_encryption(account)
    if isinstance(error, OSError):
        return problems.Unreachable(
            f"There is no answer from {where}: check the port, the kind of security and your network."
        )
    if _BUSY.search(str(error)):
        return _busy(account, str(error))
    return problems.Unreachable(
        f"No IMAP session could be started with {where}: check the port and the kind of security."
    )


def no_encryption(account: Account) -> Problem:
    other = (
        "STARTTLS, usually on port 143" if account.security is Security.TLS else "TLS, usually on port 993"
    )
    return problems.NoEncryption(
        f"{account.host} offers no usable {account.security.upper()} on port {account.port}, "
        f"so no password was sent: try {other}."
    )


def untrusted(account: Account, reason: str, fingerprint: str) -> Problem:
    return problems.UntrustedCertificate(
        f"The certificate of {account.host} is not trusted ({reason.rstrip('.')}): name its CA file, or pin "
        f"it if you know that its SHA-256 fingerprint is {tls.readable(fingerprint)}.",
        fingerprint,
    )


def lost(account: Account) -> Problem:
    return problems.ConnectionLost(
        f"The connection to {account.host} was lost: check your network and try again."
    )


def blames_password(farewell: str) -> bool:
    """Some servers hang up on a wrong password, which must not be retried like a lost connection."""
    return bool(re.search(r"password|credentials|(login|authentication) ?fail", farewell, re.IGNORECASE))


def login_refused(account: Account, reply: str, secret: str) -> Problem:
    # A server may quote the command that it refused, and this sentence is shown and stored.
    reply = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", reply) if secret else reply
    if _BUSY.search(reply) or _BUSY_AT_LOGIN.search(reply):
        return _busy(account, reply)
    from spamtrainer.imap import providers  # slow to import, and seldom needed

    provider = providers.for_server(account.host, account.port)
    if account.oauth:
        what, remedy = "sign-in", "check that IMAP is turned on and sign in again"
    elif provider and provider.app_password:
        what, remedy = "password", "give an app password, not the one for the website"
    else:
        what, remedy = "password", "check the user name and give the password again"
    return problems.PasswordRejected(
        f"{account.host} rejected the {what} for {account.user} ({_words(reply)}): {remedy}."
    )


def refused(account: Account, action: str, reply: str) -> Problem:
    if _BUSY.search(reply):
        return _busy(account, reply)
    if _FULL.search(reply):
        return problems.OverQuota(
            f"The mailbox of {account.address} is full, so the server would not {action}: free some space."
        )
    return problems.CommandRefused(
        f"{account.host} would not {action} ({_words(reply)}): try again, or ask your mail provider."
    )


def missing(account: Account, folder: str) -> Problem:
    return problems.MissingFolder(
        f"{account.address} has no folder named {folder!r}: create it or choose another."
    )


def read_only(account: Account, folder: str) -> Problem:
    return problems.ReadOnlyFolder(
        f"The folder {folder!r} of {account.address} is read-only: get write access or choose another."
    )


def _busy(account: Account, reply: str) -> Problem:
    # Microsoft says the same when it is overloaded and when IMAP is turned off.
    also = ", and check that IMAP is turned on for the mailbox" if "not connected" in reply else ""
    return problems.ServerBusy(f"{account.host} is busy ({_words(reply)}): try again in a few minutes{also}.")
