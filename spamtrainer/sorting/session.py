"""Reaching an account: its lock, and a sign-in that never repeats a rejected password."""

import hashlib
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import TypeVar

from filelock import BaseFileLock, FileLock, Timeout

from spamtrainer.account import Account
from spamtrainer.errors import Problem
from spamtrainer.imap import problems, secrets, signin
from spamtrainer.imap.connection import Connection
from spamtrainer.progress import Progress, silent
from spamtrainer.store.accounts import Accounts, Trouble
from spamtrainer.store.store import Store

T = TypeVar("T")

_TROUBLES = {
    problems.ConnectionLost: Trouble.OFFLINE,
    problems.PasswordMissing: Trouble.PASSWORD_MISSING,
    problems.NoKeyring: Trouble.PASSWORD_MISSING,
    problems.PasswordRejected: Trouble.PASSWORD_REJECTED,
    problems.UntrustedCertificate: Trouble.CERTIFICATE,
}


def connect(store: Store, account: Account, progress: Progress = silent) -> Connection:
    """Sign in. If `progress` raises, the attempt is given up at once."""
    accounts = Accounts(store.db)
    secret = _cancellable(lambda: secrets.get(account), progress)
    if (rejected := accounts.rejected(account.address)) and rejected == _check(account, secret):
        raise problems.PasswordRejected(
            f"{account.host} rejected the {'sign-in' if account.oauth else 'password'} for {account.user}, "
            f"so it is not being tried again: give it anew with `spamtrainer account password {account.address}`, "
            "or in the window."
        )
    try:
        connection = _cancellable(
            lambda: signin.connect(account, None if account.oauth else secret), progress, Connection.close
        )
    except problems.PasswordRejected:
        # An OAuth grant may have been rotated on the way.
        accounts.reject(account.address, _check(account, secrets.get(account) if account.oauth else secret))
        raise
    if rejected:
        accounts.retry(account.address)
    return connection


def _cancellable(
    work: Callable[[], T], progress: Progress, discard: Callable[[T], object] = lambda _: None
) -> T:
    """Nothing can interrupt a name look-up or a keyring's prompt, so they get a thread that can be left behind."""
    if progress is silent:
        return work()
    future = Future[T]()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, name="connect", daemon=True).start()
    try:
        while not wait([future], 0.05).done:
            progress("Connecting", 0, None)
    except BaseException:
        future.add_done_callback(lambda done: done.exception() or discard(done.result()))
        raise
    return future.result()


def record_failure(store: Store, address: str, problem: Problem) -> None:
    trouble = next((_TROUBLES[kind] for kind in _TROUBLES if isinstance(problem, kind)), Trouble.OTHER)
    Accounts(store.db).failed(address, str(problem), trouble)


def lock(store: Store, address: str, purpose: str) -> BaseFileLock:
    """A lock among all the processes that share a home. The system frees it if its holder is killed."""
    folder = store.home / "locks"
    folder.mkdir(mode=0o700, exist_ok=True)
    name = hashlib.sha256(address.lower().encode()).hexdigest()[:16]
    return FileLock(folder / f"{name}.{purpose}", mode=0o600)


@contextmanager
def sole_sorter(store: Store, address: str, progress: Progress) -> Iterator[None]:
    """Wait for any other pass over the account to end, and keep others out."""
    held = lock(store, address, "sort")
    while not held.is_locked:
        try:
            held.acquire(timeout=0.1, poll_interval=0.02)
        except Timeout:
            progress(f"Waiting for another pass over {address}", 0, None)
    try:
        yield
    finally:
        held.release()


def _check(account: Account, secret: str) -> bytes:
    # Two bytes tell that a secret has changed, and are far too few to tell what it is.
    key = secret.encode(errors="replace")
    return hashlib.pbkdf2_hmac("sha256", key, account.address.encode(), 20_000, dklen=2)
