"""Invented mail, good and bad, from the templates in resources/demo. It names only reserved domains."""

import html
import re
import time
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate
from functools import cache
from importlib.resources import files
from random import Random
from typing import Any, NamedTuple

ADDRESS = "alex@example.org"
SPAM_SHARE = 0.42

_START = 1_767_225_600  # the first day of 2026
_CHOICE = re.compile(r"\{([^{}]*)\}")
_NETWORKS = ("192.0.2", "198.51.100", "203.0.113")  # reserved for documentation by RFC 5737


class Sample(NamedTuple):
    raw: bytes
    spam: bool


@dataclass(frozen=True)
class _Kind:
    share: int
    sender: str
    subject: str
    opening: str
    lines: Sequence[str]
    closing: str
    attachment: str = ""
    html: bool = False
    bulk: bool = False


def generate(count: int, seed: int = 0) -> list[Sample]:
    """Ham and spam mixed, an hour apart. The same seed gives the same bytes."""
    generator = Generator(seed)
    return [generator.sample(_START + 3600 * number) for number in range(count)]


class Generator:
    """Each call gives a new message, dated `when` or else now."""

    def __init__(self, seed: int = 0) -> None:
        self._random = Random(seed)

    def sample(self, when: float | None = None) -> Sample:
        spam = self._random.random() < SPAM_SHARE
        return Sample(self.spam(when) if spam else self.ham(when), spam)

    def ham(self, when: float | None = None) -> bytes:
        return self._write("ham", when or time.time())

    def spam(self, when: float | None = None) -> bytes:
        return self._write("spam", when or time.time())

    def _write(self, label: str, when: float) -> bytes:
        random = self._random
        kinds = [_Kind(**kind) for kind in _load(label).values()]
        kind = random.choices(kinds, [kind.share for kind in kinds])[0]
        name, _, address = self._fill(f"{{{kind.sender}}}").removesuffix(">").partition(" <")
        domain = address.partition("@")[2]
        own = {"me": name.split()[0], "from": name, "home": domain}
        lines = random.sample(kind.lines, random.randint(1, 3))
        paragraphs = [self._fill(text, own) for text in (kind.opening, *lines, kind.closing)]

        message = EmailMessage(SMTP)
        relay = f"{random.choice(_NETWORKS)}.{Random(domain).randint(1, 254)}"
        date = formatdate(when, usegmt=True)
        message["Received"] = f"from mail.{domain} ([{relay}]) by mx.example.org with ESMTPS; {date}"
        message["From"] = f'"{name}" <{address}>'
        message["To"] = f"Alex Morgan <{ADDRESS}>"
        message["Subject"] = self._fill(kind.subject)
        message["Date"] = date
        message["Message-ID"] = f"<{random.getrandbits(64):016x}@{domain}>"
        if kind.bulk:
            message["List-Unsubscribe"] = f"<https://{domain}/unsubscribe>"
        message.set_content("\n\n".join(paragraphs), cte="quoted-printable")
        if kind.html:
            message.add_alternative(_page(paragraphs), subtype="html", cte="quoted-printable")
        if filename := self._fill(kind.attachment):
            message.add_attachment(random.randbytes(600), "application", "octet-stream", filename=filename)
        for part in message.walk():
            if part.is_multipart():
                part.set_boundary(f"part-{random.getrandbits(48):012x}")
        return message.as_bytes()

    def _fill(self, template: str, own: dict[str, str] | None = None) -> str:
        words = _load("words") | (own or {})
        text, before = template, None
        while text != before:
            before = text
            text = _CHOICE.sub(lambda choice: self._random.choice(choice[1].split("|")), text)
            text = re.sub(r"\$([a-z]+)", lambda word: f"{{{words[word[1]]}}}", text)
        return re.sub("#", lambda _: str(self._random.randint(1, 9)), text)


def _page(paragraphs: list[str]) -> str:
    body = "".join(f"<p>{html.escape(paragraph)}</p>\n" for paragraph in paragraphs)
    body = re.sub(r"https://[^\s<]+", r'<a href="\g<0>">\g<0></a>', body)
    return f'<html><body style="font-family: sans-serif">\n{body}</body></html>'


@cache
def _load(name: str) -> dict[str, Any]:
    return tomllib.loads((files("spamtrainer") / "resources" / "demo" / f"{name}.toml").read_text("utf-8"))
