"""An encrypted session with an IMAP server: opening it, signing in, waiting on it, and naming its failures."""

import logging
import socket
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Self

from imapclient import IMAPClient, SocketTimeout
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from spamtrainer.account import Account, Security
from spamtrainer.imap import failures, syntax, tls
from spamtrainer.imap.idle import Waiter
from spamtrainer.imap.problems import CommandRefused

CONNECT_TIMEOUT = 15.0
READ_TIMEOUT = 60.0
LONGEST_WAIT = 300.0
"""Yandex drops an IDLE after six minutes, and only traffic reveals a socket that died in sleep."""

logging.getLogger("imapclient").setLevel(logging.ERROR)  # below that it logs mail


class Link:
    """For one thread at a time; only `interrupt` and `abort` may come from another."""

    def __init__(self, account: Account, timeout: float = READ_TIMEOUT) -> None:
        self.account = account
        self.selected = ""
        self._capabilities: frozenset[str] = frozenset()
        self._news = self._broken = False
        self._client = _open_trusted(account, timeout)
        self._client.folder_encode = False  # or one badly encoded name would fail the whole LIST
        self._imap = self._client._imap
        self._socket: ssl.SSLSocket = self._client.socket()
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._waiter = Waiter(self._imap)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._broken |= kind is KeyboardInterrupt
        self.close()

    def close(self) -> None:
        if not self._broken:
            with suppress(OSError, IMAPClientError):
                self._socket.settimeout(2)
                self._client.logout()
        self._broken = True
        self._waiter.close()
        _discard(self._client)

    def abort(self) -> None:
        """From any thread: make the current and every later call raise `ConnectionLost` at once."""
        self._broken = True
        with suppress(OSError):
            socket.socket.shutdown(self._socket, socket.SHUT_RDWR)  # SSLSocket's own would drop encryption
        self.interrupt()

    # Signing in

    def login(self, password: str) -> None:
        user = self.account.user
        # LOGIN can carry only printable ASCII.
        both = user + password
        if "AUTH=PLAIN" in self._imap.capabilities or not (both.isascii() and both.isprintable()):
            self._sign_in(lambda: self._client.plain_login(user, password), password)
        else:
            self._sign_in(lambda: self._client.login(syntax.string(user), password), password)

    def login_with_token(self, token: str) -> None:
        # XOAUTH2 reports a failure as a second challenge, which takes an empty answer.
        answers = iter([f"user={self.account.user}\1auth=Bearer {token}\1\1"])
        self._sign_in(lambda: self._client.sasl_login("XOAUTH2", lambda _: next(answers, "")), token)

    def _sign_in(self, authenticate: Callable[[], object], secret: str) -> None:
        with self._command("sign in"):
            try:
                authenticate()
            except IMAPClientError as error:
                # imapclient reports a dropped connection as a failed login too.
                dropped = isinstance(error.__context__, IMAPClientAbortError)
                if dropped and not failures.blames_password(str(error)):
                    raise IMAPClientAbortError from None
                raise failures.login_refused(self.account, str(error), secret) from None
            self._capabilities = frozenset(name.decode() for name in self._client.capabilities())
        if "ID" in self._capabilities:  # 163.com refuses SELECT until it has had ID
            with suppress(CommandRefused), self._command("take our name"):
                self._client.id_({"name": "spamtrainer"})

    @property
    def can_move(self) -> bool:
        return "MOVE" in self._capabilities

    @property
    def can_expunge(self) -> bool:
        """Whether single messages can be expunged, and copies report their new UIDs."""
        return "UIDPLUS" in self._capabilities

    @property
    def can_idle(self) -> bool:
        return "IDLE" in self._capabilities

    # Waiting

    def noop(self) -> None:
        with self._command("answer"):
            self._client._command_and_check("noop")

    def wait(self, timeout: float) -> bool:
        """Wait until the selected folder changes (True), or for `interrupt` or the timeout (False).

        Mail announced since `select` or the last wait counts as a change. Without IDLE this only sleeps.
        The answer is a hint: look for mail after every wait, which lasts `LONGEST_WAIT` at most.
        """
        deadline = time.monotonic() + min(timeout, LONGEST_WAIT)
        if not self._news and self.can_idle and self.selected:
            with self._command("report new mail"):
                changed = self._waiter.idle(deadline)
            self._news |= bool(changed)
            if changed is None:
                self._capabilities -= {"IDLE"}
        elif not self._news and not self._broken:
            self._waiter.sleep(deadline)
        if self._broken:
            raise failures.lost(self.account)
        news, self._news = self._news, False
        return news

    def interrupt(self) -> None:
        """From any thread: end the current `wait`, or else the next one."""
        self._waiter.ring()

    @contextmanager
    def _command(self, action: str) -> Iterator[None]:
        """Turn the failure of the command inside into a `Problem` from `problems`."""
        if self._broken:
            raise failures.lost(self.account)
        self._imap.untagged_responses.clear()  # imaplib would keep them for ever
        try:
            yield
        except (OSError, IMAPClientAbortError) as error:
            self._broken = True
            tls.forget_errors()
            raise failures.lost(self.account) from error
        except (IMAPClientError, ValueError, LookupError) as error:  # or a malformed reply
            raise failures.refused(self.account, action, str(error)) from error
        except KeyboardInterrupt:
            self._broken = True  # a reply may be half read
            raise
        finally:
            self._news |= "EXISTS" in self._imap.untagged_responses


def _open_trusted(account: Account, timeout: float) -> IMAPClient:
    try:
        try:
            client, reason = _open(account, tls.context(account), timeout), ""
        except ssl.SSLCertVerificationError as error:
            # Connect again only to learn the fingerprint, so that the user can check it.
            client, reason = _open(account, tls.unchecked(), timeout), error.verify_message
    except (OSError, IMAPClientError, UnicodeError) as error:
        raise failures.unreachable(account, error) from error
    shown = tls.fingerprint(client.socket())
    if account.fingerprint not in ("", shown):
        reason = "it is not the one that you pinned"
    if reason:
        _discard(client)
        raise failures.untrusted(account, reason, shown)
    return client


def _open(account: Account, context: ssl.SSLContext, timeout: float) -> IMAPClient:
    direct = account.security is Security.TLS
    timeouts = SocketTimeout(min(CONNECT_TIMEOUT, timeout), timeout)
    client = IMAPClient(account.host, account.port, ssl=direct, ssl_context=context, timeout=timeouts)
    client._imap.debug = 0  # imapclient's 5 costs a quarter of the time of a fetch
    if not direct:
        with ExitStack() as on_failure:
            on_failure.callback(_discard, client)
            if not client.has_capability("STARTTLS"):
                raise failures.no_encryption(account)
            client.starttls(context)
            on_failure.pop_all()
    return client


def _discard(client: IMAPClient) -> None:
    with suppress(OSError):
        client.shutdown()
    tls.forget_errors()
