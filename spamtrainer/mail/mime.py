"""MIME structure, transfer encodings and charsets, for well-formed and broken mail alike."""

import re
from typing import NamedTuple

from fast_mail_parser import ParseError, PyLazyMail, parse_email

MAX_ENCLOSURE_DEPTH = 4
"""How many levels of messages attached to messages are read."""

_FIELDS = re.compile(rb"(?:[!-9;-~]+:.*(?:\n[ \t].*)*(?:\n|\Z))*")
_FIELD = re.compile(rb"^[!-9;-~]+:.*(?:\n[ \t].*)*", re.MULTILINE)
_TELLING_FIELD = re.compile(rb"^(?:content-type|from|date):", re.IGNORECASE | re.MULTILINE)
_CONTENT_FIELD = re.compile(rb"^content-.*(?:\n[ \t].*)*\n?", re.IGNORECASE | re.MULTILINE)


class Parts(NamedTuple):
    envelope: PyLazyMail
    plain: list[str]
    html: list[str]
    attachments: list[str]
    has_alternatives: bool


def split(raw: bytes) -> tuple[bytes, bytes]:
    """The header block and the body, even when no blank line parts them."""
    fields = _FIELDS.match(raw)
    end = fields.end() if fields else 0
    if raw[end : end + 1] != b"\n":
        block, gap, body = raw.partition(b"\n\n")
        if gap and _TELLING_FIELD.search(block, end):  # a stray line among the fields, not the body's start
            return b"\n".join(_FIELD.findall(block)), body
    return raw[:end].rstrip(b"\n"), raw[end:].removeprefix(b"\n")


def decode(head: bytes, body: bytes, depth: int = 0) -> Parts:
    try:
        return _decode(head, body, depth)
    except ParseError:
        pass
    try:
        return _decode(*_repair(head, body), depth)
    except (ParseError, RecursionError, ValueError):
        return _decode(_CONTENT_FIELD.sub(b"", head).rstrip(), body, depth)  # read the body as bare text


def _decode(head: bytes, body: bytes, depth: int) -> Parts:
    raw = (head or b"Subject:") + b"\n\n" + body
    mail = parse_email(raw, mode="lazy")
    plain, html, attachments = list(mail.text_plain), list(mail.text_html), []
    for attachment in mail.attachments:
        attachments.append(attachment.filename or attachment.mimetype)
        if attachment.mimetype == "message/rfc822" and depth < MAX_ENCLOSURE_DEPTH:
            inner = decode(*split(attachment.content.replace(b"\r", b"")), depth + 1)
            plain += inner.plain
            html += inner.html
            attachments += inner.attachments
    return Parts(mail, plain, html, attachments, bool(plain and html) and b"/alternative" in raw.lower())


def _repair(head: bytes, body: bytes) -> tuple[bytes, bytes]:
    """Rewrite as a flat list of sound parts. The standard parser is slow, but forgives what clients do."""
    from base64 import encodebytes
    from email import message_from_bytes

    pieces = []
    for part in message_from_bytes(head + b"\n\n" + body).walk():
        if isinstance(payload := part.get_payload(decode=True), bytes):
            kind = "text/plain" if part.get_content_maintype() == "multipart" else part.get_content_type()
            fields = f'{kind}; charset="{part.get_content_charset("utf-8")}"; name="{part.get_filename("")}"'
            fields = (
                f"--part\nContent-Type: {' '.join(fields.split())}\nContent-Transfer-Encoding: base64\n\n"
            )
            pieces.append(fields.encode(errors="replace") + encodebytes(payload))
    head = _CONTENT_FIELD.sub(b"", head).rstrip() + b"\nContent-Type: multipart/mixed; boundary=part"
    return head.lstrip(), b"".join(pieces) + b"--part--\n"
