"""Which certificates an account trusts: the system's authorities, a CA file, or one pinned certificate."""

import ssl
from contextlib import suppress
from hashlib import sha256

import truststore

from spamtrainer.account import Account
from spamtrainer.errors import Problem


def context(account: Account) -> ssl.SSLContext:
    """With a pinned certificate this checks nothing, and the caller compares fingerprints."""
    if account.fingerprint:
        return unchecked()
    if not account.ca_file:
        return system()
    try:
        return ssl.create_default_context(cafile=account.ca_file)
    except OSError as error:
        raise Problem(
            f"No certificate can be read from {account.ca_file}: name a CA file in PEM format."
        ) from error


def system() -> ssl.SSLContext:
    # OpenSSL alone knows neither macOS's authorities nor, in a bundle, where Linux keeps them.
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def unchecked() -> ssl.SSLContext:
    accepting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    accepting.check_hostname = False
    accepting.verify_mode = ssl.CERT_NONE
    return accepting


def forget_errors() -> None:
    """Call this after a connection has failed.

    Recent Pythons leave the failure in OpenSSL's queue for the thread, where it breaks the next read on any other
    connection. Starting a handshake empties the queue.
    """
    with suppress(ssl.SSLWantReadError):
        unchecked().wrap_bio(ssl.MemoryBIO(), ssl.MemoryBIO()).do_handshake()


def fingerprint(socket: ssl.SSLSocket) -> str:
    return sha256(socket.getpeercert(binary_form=True) or b"").hexdigest()


def readable(fingerprint: str) -> str:
    """A fingerprint as browsers and `openssl x509 -fingerprint` show it."""
    return bytes.fromhex(fingerprint).hex(":").upper()


def parse_fingerprint(text: str) -> str:
    digits = "".join(text.replace(":", " ").lower().split())
    if len(digits) != 64 or digits.strip("0123456789abcdef"):
        raise Problem(f"{text!r} is not a SHA-256 fingerprint: give its 64 hexadecimal digits.")
    return digits
