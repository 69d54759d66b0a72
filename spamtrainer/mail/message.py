"""A message, decoded on demand. Whatever the bytes are, nothing here raises."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple
from unicodedata import normalize

from fast_mail_parser import PyMailMetadata, parse_email

from spamtrainer.mail.clip import clip, identity
from spamtrainer.mail.html import Link, read_html
from spamtrainer.mail.mime import Parts, decode, read_headers, split

_URL = re.compile(r"https?://[^\s<>\"')\]]+")
_HOST = re.compile(r"(?:[a-z][\w+.-]*:)?[/\\]{2}(?:[^/\\?#]*@)?([^/\\?#:\s]+)", re.IGNORECASE)
_RECEIVED_DATE = re.compile(rb"\nreceived:[^;\n]*(?:\n[ \t][^;\n]*)*;((?:.|\n[ \t]){,80})", re.IGNORECASE)
_ENVELOPE_FIELD = re.compile(rb"\n(?:from|to|b?cc):.*(?:\n[ \t].*)*", re.IGNORECASE)
_DATE = re.compile(rb"\ndate:((?:.|\n[ \t]){,80})", re.IGNORECASE)


class Address(NamedTuple):
    name: str
    address: str
    """Lower case; empty when there is none."""


class Content(NamedTuple):
    text: str
    """What a reader sees."""
    hidden: str
    """Text that is in the message but is not shown."""
    links: list[Link]
    images: list[str]


def host(url: str) -> str:
    """The host that a link really goes to; empty if it has none."""
    match = _HOST.match(url)
    return match[1].lower() if match else ""


class Message:
    """Made from the raw bytes, of which only the clipped copy is kept."""

    def __init__(self, raw: bytes) -> None:
        self.raw = clip(raw)

    @classmethod
    def restore(cls, clipped: bytes) -> "Message":
        """The message whose `raw` was stored."""
        message = cls.__new__(cls)
        message.raw = clipped
        return message

    def __reduce__(self) -> tuple[object, tuple[bytes]]:
        return Message.restore, (self.raw,)

    @cached_property
    def identity(self) -> bytes:
        return identity(self.raw)

    @cached_property
    def sections(self) -> tuple[bytes, bytes]:
        """The header block and the body, both undecoded."""
        return split(self.raw)

    @cached_property
    def parts(self) -> Parts:
        return decode(self.headers, self.sections[1])

    @cached_property
    def headers(self) -> dict[str, list[str]]:
        """Decoded values by lower-case field name, top first."""
        return read_headers(self.sections[0])

    def header(self, name: str) -> str:
        return self.headers.get(name, [""])[0]

    @property
    def subject(self) -> str:
        return self.header("subject")

    @cached_property
    def _envelope(self) -> PyMailMetadata:
        fields = _ENVELOPE_FIELD.findall(b"\n" + self.sections[0])
        return parse_email(b"X:" + b"".join(fields) + b"\n\n", mode="metadata")

    @property
    def sender(self) -> Address:
        sender = self._envelope.from_
        if sender is None:
            return Address(self.header("from"), "")
        return Address(normalize("NFC", sender.display_name or ""), sender.address.lower())

    @property
    def recipients(self) -> list[str]:
        envelope = self._envelope
        return [person.address.lower() for person in (*envelope.to, *envelope.cc, *envelope.bcc)]

    @property
    def attachments(self) -> list[str]:
        """Their names, or their types where they have none."""
        return self.parts.attachments

    @cached_property
    def date(self) -> int:
        """When it arrived, or else when it says it was sent, in Unix time; 0 if neither is known."""
        from email.utils import mktime_tz, parsedate_tz  # slow to import, and scoring needs no date

        head = b"\n" + self.sections[0]
        for pattern in (_RECEIVED_DATE, _DATE):
            match = pattern.search(head)
            parsed = parsedate_tz(match[1].decode("latin-1")) if match else None
            if parsed and 1970 < parsed[0] < 2200 and max(map(abs, (*parsed[1:6], parsed[9] or 0))) < 10**5:
                return mktime_tz((*parsed[:9], parsed[9] or 0))
        return 0

    @cached_property
    def content(self) -> Content:
        pages = [read_html(html) for html in self.parts.html]
        shown = [page.text for page in pages if page.text or page.images]
        # Clients show the HTML alternative, so the plain one is where a spammer hides good words.
        plain = [] if shown and self.parts.has_alternatives else self.parts.plain
        return Content(
            text="\n".join(filter(None, plain + shown)),
            hidden=" ".join(page.hidden for page in pages if page.hidden),
            links=[Link(url) for text in plain for url in _URL.findall(text)]
            + [link for page in pages for link in page.links],
            images=[image for page in pages for image in page.images],
        )

    @property
    def text(self) -> str:
        return self.content.text


def decode_all(messages: Sequence[Message]) -> None:
    """Decode ahead, a step at a time: each step's code stays in the processor's cache, which saves a fifth."""
    for step in ("sections", "headers", "parts", "content"):
        for message in messages:
            getattr(message, step)
