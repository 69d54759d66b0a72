"""From an account to a connection that is signed in."""

from collections.abc import Callable
from contextlib import ExitStack

from spamtrainer.account import Account
from spamtrainer.imap import secrets
from spamtrainer.imap.connection import Connection
from spamtrainer.imap.link import READ_TIMEOUT
from spamtrainer.imap.problems import PasswordRejected


def connect(account: Account, secret: str | None = None, *, timeout: float = READ_TIMEOUT) -> Connection:
    """Connect and sign in, with the account's saved secret unless one is given to try."""

    def attempt(login: Callable[[Connection, str], None], credential: str) -> Connection:
        with ExitStack() as on_failure:
            connection = on_failure.enter_context(Connection(account, timeout))
            login(connection, credential)
            on_failure.pop_all()
        return connection

    if not account.oauth:
        return attempt(Connection.login, secrets.get(account) if secret is None else secret)

    from spamtrainer.imap import oauth  # slow to import

    token = oauth.access_token(account, secret)
    try:
        return attempt(Connection.login_with_token, token)
    except PasswordRejected:
        if secret or account.password_command:
            raise
    # A token can be withdrawn before its time while the grant behind it is still good.
    return attempt(Connection.login_with_token, oauth.access_token(account, stale=token))
