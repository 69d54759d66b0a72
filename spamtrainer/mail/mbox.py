"""Splitting an mbox of any size, as a stream."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from spamtrainer.mail.clip import READ_LIMIT

_CHUNK = 1 << 20
_OVERLAP = 1024
# Not every writer quotes "From " in a body, so a separator must also look like one: it has a time of day or,
# from Thunderbird, nothing at all, and a header field follows.
_SEPARATOR = re.compile(rb"\nFrom (?=(?:.{,300}\d:\d\d.{,80}|[- \r]{,9})\n[!-9;-~]{1,200}:)")


def split_mbox(start: bytes, rest: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Each message's offset, and its first `READ_LIMIT` bytes. `start` is what was read from `rest` already."""
    classic_mac = b"\n" not in start
    buffer, buffer_offset = start, 0
    message, message_offset = b"", 0
    while True:
        chunk = rest.read(_CHUNK)
        buffer += chunk
        if classic_mac:
            buffer = buffer.replace(b"\r", b"\n")
        position = 0
        for separator in _SEPARATOR.finditer(buffer):
            end = separator.start() + 1
            yield message_offset, (message + buffer[position:end])[:READ_LIMIT]
            message, message_offset, position = b"", buffer_offset + end, end
        end = max(position, len(buffer) - _OVERLAP) if chunk else len(buffer)
        message = (message + buffer[position:end])[:READ_LIMIT]
        buffer, buffer_offset = buffer[end:], buffer_offset + end
        if not chunk:
            yield message_offset, message
            return
