"""MIME structure, transfer encodings and charsets, for well-formed and broken mail alike.

The parser follows 256 levels of nesting. Deeper or broken mail is read as a flat list of parts instead.
"""

import re
from binascii import a2b_base64
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple
from unicodedata import normalize

import webencodings
from fast_mail_parser import ParseError, PyLazyMimePart, parse_email, parse_email_tree

MAX_PARTS = 250
"""How many parts are read, empty ones aside."""

_FIELDS = re.compile(rb"(?:[!-9;-~]+:.*(?:\n[ \t].*)*(?:\n|\Z))*")
_FIELD = re.compile(rb"^[!-9;-~]+:.*(?:\n[ \t].*)*", re.MULTILINE)
_TELLING_FIELD = re.compile(rb"^(?:content-type|from|date):", re.IGNORECASE | re.MULTILINE)
_ANY_BOUNDARY = re.compile(rb"\n--\S.*\n(?=content-)", re.IGNORECASE)
_CONTAINER = re.compile(rb"^content-type:\s*(?:multipart|message)/", re.IGNORECASE | re.MULTILINE)
_BASE64_LINES = re.compile(rb"^([A-Za-z0-9+/]+)=*[ \t]*$", re.MULTILINE)
_MEDIA_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+")
_CHARSET = re.compile(r"charset\s*=[\s\"']*([\w:.-]+)", re.IGNORECASE | re.ASCII)


class Parts(NamedTuple):
    fields: dict[str, list[str]]
    """The decoded header, by field names as they were written."""
    plain: list[str]
    html: list[str]
    attachments: list[str]
    has_alternatives: bool


_Leaf = tuple[str, str]
"""The media type and text of a part that is shown; or no type, and the name of an attachment."""


def split(raw: bytes) -> tuple[bytes, bytes]:
    """The header block and the body, even when no blank line parts them."""
    fields = _FIELDS.match(raw)
    end = fields.end() if fields else 0
    if raw[end : end + 1] != b"\n":
        block, gap, body = raw.partition(b"\n\n")
        if gap and _TELLING_FIELD.search(block, end):  # a stray line among the fields, not the body's start
            return b"\n".join(_FIELD.findall(block)), body
    return raw[:end].rstrip(b"\n"), raw[end:].removeprefix(b"\n")


def decode(head: bytes, body: bytes) -> Parts:
    try:
        root = _parse(head, body)
        fields, leaves = root.headers, _first(_walk(root))
    except ParseError:
        fields, leaves = parse_email(head + b"\n\n", mode="metadata").headers, []
    found: dict[str, list[str]] = {"text/plain": [], "text/html": [], "": []}
    for kind, text in leaves or _first(_salvage(head, body)):
        found[kind].append(text)
    plain, html, attachments = found.values()
    return Parts(
        fields, plain, html, attachments, bool(plain and html) and b"/alternative" in (head + body).lower()
    )


def _parse(head: bytes, body: bytes) -> PyLazyMimePart:
    return parse_email_tree(b"%b\n\n%b" % (head, body) if head else b"\n" + body, mode="lazy")


def _first(leaves: Iterator[_Leaf]) -> list[_Leaf]:
    return list(islice((leaf for leaf in leaves if leaf[1].strip()), MAX_PARTS))


def _walk(part: PyLazyMimePart) -> Iterator[_Leaf]:
    if part.is_message or not part.content_type.startswith("multipart/"):
        yield _leaf(part)
    elif not part.children:
        raise ParseError("The boundary never appears.")
    for child in part.children:
        yield from _walk(child)


def _salvage(head: bytes, body: bytes) -> Iterator[_Leaf]:
    """Cut at whatever looks like a boundary, and read each piece alone."""
    first, *others = _ANY_BOUNDARY.split(b"\n" + body)
    for fields, content in ((head, first[1:]), *map(split, others)):
        part = _parse(_CONTAINER.sub(b"Content-Type: text/plain; was=", fields), content)
        try:
            yield _leaf(part)
        except ParseError:  # most often a list's footer after base64
            digits = b"".join(_BASE64_LINES.findall(content))
            yield _leaf(part, a2b_base64(digits[: len(digits) - (len(digits) % 4 == 1)] + b"==") or content)


def _leaf(part: PyLazyMimePart, content: bytes = b"") -> _Leaf:
    declared = _MEDIA_TYPE.match(part.content_type)
    kind = declared[0] if declared else "text/plain"
    if kind not in ("text/plain", "text/html") or part.disposition == "attachment":
        return "", part.filename or kind
    described = next(
        (values[0] for name, values in part.headers.items() if name.lower() == "content-type"), ""
    )
    charset = _CHARSET.search(described)
    encoding = (charset and webencodings.lookup(charset[1])) or webencodings.UTF8
    text: str = webencodings.decode(content or part.content or b"", encoding)[0]
    return kind, normalize("NFC", text.replace("\r", ""))
