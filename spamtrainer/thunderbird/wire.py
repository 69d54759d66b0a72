"""Native messaging: JSON messages, each after its length as four bytes in native order."""

import struct
from typing import BinaryIO

import msgspec

from spamtrainer.errors import Problem

REQUEST_LIMIT = 16 * 1024 * 1024
REPLY_LIMIT = 1024 * 1024
"""Thunderbird hangs up on a longer reply."""

_LENGTH = struct.Struct("=I")


def receive(stream: BinaryIO) -> bytes:
    """The next request. One that is too long is skipped, so that the one after it can still be read."""
    (length,) = _LENGTH.unpack(_exactly(stream, _LENGTH.size))
    if length <= REQUEST_LIMIT:
        return _exactly(stream, length)
    for start in range(0, length, REQUEST_LIMIT):
        _exactly(stream, min(REQUEST_LIMIT, length - start))
    raise Problem(f"A request of {length:,} bytes is too long: send {REQUEST_LIMIT:,} at most.")


def send(stream: BinaryIO, reply: object) -> None:
    body = msgspec.json.encode(reply)
    if len(body) > REPLY_LIMIT:
        raise Problem("The answer is too long for Thunderbird: try fewer messages at once.")
    stream.write(_LENGTH.pack(len(body)) + body)
    stream.flush()


def _exactly(stream: BinaryIO, count: int) -> bytes:
    data = stream.read(count)
    if len(data) < count:
        raise EOFError
    return data
