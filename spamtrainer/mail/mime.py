"""Header fields, MIME structure, transfer encodings and charsets, for well-formed and broken mail alike.

The parser follows 256 levels of nesting. Deeper or broken mail is read as a flat list of parts instead.
"""

import re
from binascii import a2b_base64
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple
from unicodedata import normalize

import webencodings
from fast_mail_parser import ParseError, PyLazyMimePart, parse_email, parse_email_tree

MAX_PARTS = 250
"""How many parts are read, empty ones aside."""

_FIELDS = re.compile(rb"(?:[!-9;-~]++:.*+(?:\n[ \t].*+)*+(?:\n|\Z))*")
_FIELD = re.compile(rb"^[!-9;-~]+:.*(?:\n[ \t].*)*", re.MULTILINE)
_TELLING_FIELD = re.compile(rb"^(?:content-type|from|date):", re.IGNORECASE | re.MULTILINE)
_FOLD = re.compile(r"\n[ \t]+")
_CONTENT_FIELDS = ("content-type", "content-transfer-encoding", "content-disposition")
_ALTERNATIVE = "multipart/alternative"
_CONTAINERS = ("multipart", "message")
_ANY_BOUNDARY = re.compile(rb"\n--\S.*\n(?=content-)", re.IGNORECASE)
_BASE64_LINES = re.compile(rb"^([A-Za-z0-9+/]++)=*+[ \t]*+$", re.MULTILINE)
_MEDIA_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+")
_CHARSET = re.compile(r"charset\s*=[\s\"']*([\w:.-]+)", re.IGNORECASE | re.ASCII)

Headers = dict[str, list[str]]


class Parts(NamedTuple):
    plain: list[str]
    html: list[str]
    attachments: list[str]
    has_alternatives: bool


_Leaf = tuple[str, str]
"""The media type and text of a part that is shown; or no type and the name of an attachment; or `_ALTERNATIVE` twice."""


def split(raw: bytes) -> tuple[bytes, bytes]:
    """The header block and the body, even when no blank line parts them."""
    fields = _FIELDS.match(raw)
    end = fields.end() if fields else 0
    if raw[end : end + 1] != b"\n":
        block, gap, body = raw.partition(b"\n\n")
        if gap and _TELLING_FIELD.search(block, end):  # a stray line among the fields, not the body's start
            return b"\n".join(_FIELD.findall(block)), body
    return raw[:end].rstrip(b"\n"), raw[end:].removeprefix(b"\n")


def read_headers(head: bytes) -> Headers:
    """The fields of a block that `split` gave. Few need decoding, and the parser is slow at the others."""
    headers: Headers = {}
    for line in _FOLD.sub(" ", head.decode("latin-1")).split("\n") if head else ():
        name, _, value = line.partition(":")
        if "=?" in value or not value.isascii():
            field = f"Subject:{value}\n\n".encode("latin-1")
            value = normalize("NFC", parse_email(field, mode="metadata").subject)
        headers.setdefault(name.lower(), []).append(value.strip())
    return headers


def decode(headers: Headers, body: bytes) -> Parts:
    try:
        parts = _gather(_walk(_parse(headers, body)))
        if any(parts):
            return parts
    except ParseError:
        pass
    return _gather(_salvage(headers, body))


def _parse(headers: Headers, body: bytes) -> PyLazyMimePart:
    fields = [
        f"{name}: {' '.join(headers[name][0].split())}\n" for name in _CONTENT_FIELDS if name in headers
    ]
    return parse_email_tree(b"%b\n%b" % ("".join(fields).encode(), body), mode="lazy")


def _gather(leaves: Iterator[_Leaf]) -> Parts:
    found: dict[str, list[str]] = {"text/plain": [], "text/html": [], "": [], _ALTERNATIVE: []}
    room = MAX_PARTS
    for kind, text in leaves:
        if text and not text.isspace():
            found[kind].append(text)
            room -= kind != _ALTERNATIVE
            if not room:
                break
    plain, html, attachments, alternatives = found.values()
    return Parts(plain, html, attachments, bool(plain and html and alternatives))


def _walk(part: PyLazyMimePart) -> Iterator[_Leaf]:
    kind, children = part.content_type, part.children
    if not kind.startswith("multipart/"):
        yield _leaf(part)
    elif not children:
        raise ParseError("The boundary never appears.")
    elif kind == _ALTERNATIVE:
        yield kind, kind
    for child in children:
        yield from _walk(child)


def _salvage(headers: Headers, body: bytes) -> Iterator[_Leaf]:
    """Cut at whatever looks like a boundary, and read each piece alone."""
    first, *others = _ANY_BOUNDARY.split(b"\n" + body)
    pieces = ((read_headers(head), content) for head, content in map(split, others))
    for fields, content in chain([(headers, first[1:])], pieces):
        kind = fields.get("content-type", [""])[0].lower()
        if kind.startswith(_ALTERNATIVE):
            yield _ALTERNATIVE, _ALTERNATIVE
        part = _parse(
            fields | {"content-type": ["text/plain"]} if kind.startswith(_CONTAINERS) else fields, content
        )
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
    described = [values[0] for name, values in part.headers.items() if name.lower() == "content-type"]
    charset = described and _CHARSET.search(described[0])
    encoding = (charset and _encoding(charset[1][:40])) or webencodings.UTF8
    text: str = webencodings.decode(content or part.content or b"", encoding)[0]
    return kind, normalize("NFC", text.replace("\r", ""))


_encoding = lru_cache(webencodings.lookup)
