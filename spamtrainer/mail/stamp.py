"""Putting the verdict header on a message, and changing nothing else."""

import re

from spamtrainer.mail.clip import VERDICT_HEADER
from spamtrainer.verdict import Judgement

# The header goes below an mbox envelope, and below any line that would read as its continuation.
_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?(?:>*From (?![ \t]*:).*\n|[ \t].*\n)*")
_FORGED = re.compile(rb"^" + VERDICT_HEADER + rb"[ \t]*:.*\n?(?:[ \t].*\n?)*", re.IGNORECASE | re.MULTILINE)


def stamp(raw: bytes, judgement: Judgement | None) -> bytes:
    """Replace any verdict header with ours; with no judgement, only remove it."""
    preamble = _PREAMBLE.match(raw)
    start = preamble.end() if preamble else 0
    newline = b"\r\n" if raw[start : raw.find(b"\n", start) + 1].endswith(b"\r\n") else b"\n"
    # In an LF message a line of just CR does not end the header for procmail, so it does not for us.
    gap = re.compile(rb"^(?:%b|\n)" % newline, re.MULTILINE).search(raw[start:])
    end = start + gap.start() if gap else len(raw)
    header = b""
    if judgement:
        header = VERDICT_HEADER + f": {judgement.verdict}; score={judgement.score:.6f}".encode() + newline
    return raw[:start] + header + _FORGED.sub(b"", raw[start:end]) + raw[end:]
