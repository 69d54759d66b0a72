"""From an account to a connection that is signed in."""

from spamtrainer.account import Account
from spamtrainer.imap import secrets
from spamtrainer.imap.connection import READ_TIMEOUT, Connection


def connect(account: Account, secret: str | None = None, *, timeout: float = READ_TIMEOUT) -> Connection:
    """Connect and sign in, with the account's saved secret unless one is given to try."""
    secret = secrets.get(account) if secret is None else secret
    connection = Connection(account, timeout)
    try:
        connection.login(secret)
    except BaseException:
        connection.close()
        raise
    return connection
