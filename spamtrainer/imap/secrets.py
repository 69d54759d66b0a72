"""An account's password or OAuth grant: from a command, this process's memory, or the system's keyring.

Any of these calls may wait on a prompt from the keyring or the command, so keep them off a GUI thread.
"""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import TYPE_CHECKING

from spamtrainer.account import Account
from spamtrainer.imap.problems import NoKeyring, PasswordMissing

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

SERVICE = "spamtrainer"
COMMAND_TIMEOUT = 120

# A Windows credential holds 2,560 bytes of UTF-16, and some refresh tokens are longer.
_PIECE = 1000

_held: dict[str, str] = {}
_keyring_allowed = True


def get(account: Account) -> str:
    if account.password_command:
        return _run(account)
    if (key := _key(account)) in _held:
        return _held[key]
    what = "sign-in" if account.oauth else "password"
    try:
        secret = "".join(_pieces(key))
    except NoKeyring as error:
        raise PasswordMissing(
            f"There is no unlocked keyring to hold the {what} for {account.address}: "
            "unlock or install one, give it on each start, or set a password command."
        ) from error
    if not secret:
        raise PasswordMissing(
            f"No {what} is saved for {account.address}: "
            f"give it in the window, or with `spamtrainer account password {account.address}`."
        )
    return secret


def hold(account: Account, secret: str) -> None:
    """Keep a secret in memory until this process ends."""
    _held[_key(account)] = secret


def save(account: Account, secret: str) -> bool:
    """Keep a secret in the keyring (True), or failing that in memory (False)."""
    key = _key(account)
    pieces = [secret[start : start + _PIECE] for start in range(0, len(secret), _PIECE)]
    try:
        with _keyring() as keyring:
            for number, piece in enumerate(pieces):
                keyring.set_password(SERVICE, _entry(key, number), piece)
        _erase_from(key, len(pieces))
    except NoKeyring:
        hold(account, secret)
        return False
    _held.pop(key, None)
    return True


def erase(account: Account) -> bool:
    """Forget a secret. False if there was no keyring to erase it from."""
    _held.pop(_key(account), None)
    try:
        _erase_from(_key(account), 0)
    except NoKeyring:
        return False
    return True


def have_keyring() -> bool:
    with suppress(NoKeyring), _keyring() as keyring:
        keyring.get_password(SERVICE, "probe")
        return True
    return False


@contextmanager
def in_memory_only() -> Iterator[None]:
    """Behave, on every thread, as if there were no keyring."""
    global _keyring_allowed
    before, _keyring_allowed = _keyring_allowed, False
    try:
        yield
    finally:
        _keyring_allowed = before


def _key(account: Account) -> str:
    # With the server in the key, a secret never goes to a server other than the one it was given for.
    server = f"{account.oauth or 'imap'}://{account.user}@{account.host}:{account.port}"
    return f"{account.address.lower()} at {server}"


def _entry(key: str, number: int) -> str:
    return f"{key}#{number}" if number else key


def _pieces(key: str) -> Iterator[str]:
    with _keyring() as keyring:
        for number in count():
            piece = keyring.get_password(SERVICE, _entry(key, number)) or ""
            yield piece
            if len(piece) < _PIECE:
                return


def _erase_from(key: str, first: int) -> None:
    with _keyring() as keyring:
        for number in count(first):
            if keyring.get_password(SERVICE, _entry(key, number)) is None:
                return
            keyring.delete_password(SERVICE, _entry(key, number))


@contextmanager
def _keyring() -> Iterator["KeyringBackend"]:
    if not _keyring_allowed:
        raise NoKeyring("The demo leaves your keyring alone: add your own account outside it.")
    import keyring  # slow to import, and a password command needs none of it

    try:
        backend = keyring.get_keyring()
        # keyring calls a backend recommended from priority 1. Below are those that drop a secret or
        # write it to a plain file.
        backend = next(iter(getattr(backend, "backends", ())), backend)
        if backend.priority < 1:
            raise LookupError(backend)
        yield backend
    except Exception as error:  # backends let D-Bus and Win32 errors through
        raise NoKeyring("The keyring is missing or locked: unlock it, or set a password command.") from error


def _run(account: Account) -> str:
    """The first line that the password command prints. Nothing that it prints reaches a message."""
    try:
        done = subprocess.run(
            account.password_command,
            shell=True,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=COMMAND_TIMEOUT,
            check=True,
        )
        if password := done.stdout.decode().partition("\n")[0].removesuffix("\r"):
            return password
        fault = "printed no password"
    except subprocess.CalledProcessError as error:
        fault = f"failed with status {error.returncode}"
    except subprocess.TimeoutExpired:
        fault = "did not finish"
    except UnicodeError:
        fault = "did not print UTF-8"
    raise PasswordMissing(f"The password command for {account.address} {fault}: run it yourself to see why.")
