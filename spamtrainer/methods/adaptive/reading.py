"""What the method reads of a message, and what it leaves out."""

import re
from enum import IntEnum
from typing import NamedTuple

from spamtrainer.mail.message import Message, host
from spamtrainer.methods.adaptive.signs import signs, site

MAX_TEXT = 5000
"""How many characters of the text are read."""
MAX_FIELD = 200
"""How many of a header field, a link or a file name."""
_MAX_HOPS = 9
_MAX_ITEMS = 8
_MAX_MARKUP = 800


class View(IntEnum):
    """The groups of features. Each is scaled by itself, so that a long one cannot drown the others."""

    OPENING = 0
    WORDS = 1
    PHRASES = 2
    HEADER = 3
    ROUTE = 4
    FORM = 5


# Only fields that a sender or a list writes are named. So no provider's verdict is evidence, whatever
# it is called; nor is a signature, a date, or a field that tells the account or the folder.
_FIELDS = frozenset((
    "from", "sender", "reply-to", "return-path", "errors-to", "organization", "to", "cc",
    "message-id", "in-reply-to", "references", "list-id", "list-unsubscribe", "precedence", "auto-submitted",
    "mime-version", "content-type", "content-transfer-encoding", "content-disposition",
    "x-mailer", "user-agent", "x-mimeole", "x-priority", "x-msmail-priority", "importance",
))  # fmt: skip
_VERDICT = r"(?:(?:suspected|possible|probable|probably|likely)[ -])?(?:spam|junk|bulk|phish(?:ing)?)\b"
_VERDICT_TAG = re.compile(
    rf"\s*(?:[\[{{(<*]+ ?{_VERDICT}[^\]}})>*]{{,20}}[\]}})>*]+:?\s*|{_VERDICT}:\s*)+", re.IGNORECASE
)
_TIME = re.compile(r"(?:\w{3}, +)?\d\d? \w{3} \d{2,4} \d\d?:.*")
_TAG = re.compile(r"<[a-zA-Z/][^<>]*>")


class Reading(NamedTuple):
    subject: str
    text: str
    """The subject, and then what a reader sees."""
    details: list[tuple[View, str, str]]
    """All else: its view, its origin as a clue gives it, and its text."""
    source: str
    """The sites that it links to or, with no link, the sender's. A forgery cannot copy this and still pay."""


def read(message: Message) -> Reading:
    headers, content = message.headers, message.content
    subject = message.header("subject")
    if tag := _VERDICT_TAG.match(subject):
        subject = subject[tag.end() :]
    subject = subject[:MAX_FIELD]
    text = content.text
    if len(text) > MAX_TEXT:  # counted in words first, so that padding pushes nothing out
        text = " ".join(text.split(None, MAX_TEXT // 5)[: MAX_TEXT // 5])[:MAX_TEXT]

    details = [(View.HEADER, "subject", subject)]
    details += [
        (View.HEADER, name, _field(name, values[0])) for name, values in headers.items() if name in _FIELDS
    ]
    details += [(View.ROUTE, "received", _hop(hop)) for hop in headers.get("received", [])[-_MAX_HOPS:]]
    links = list(dict.fromkeys(link.target for link in content.links))[:_MAX_ITEMS]
    for origin, items in (("link", links), ("image", content.images), ("attachment", message.attachments)):
        details += [(View.FORM, origin, item[: MAX_FIELD // 2]) for item in items[:_MAX_ITEMS]]
    details += [(View.FORM, "markup", _markup(html)) for html in message.parts.html[:1]]
    details += [(View.FORM, "sign", sign) for sign in signs(message, f"{subject} {text}")]
    sites = {site(host(link)) for link in links} or {
        site(message.header("from").rpartition("@")[2].strip("> "))
    }
    return Reading(subject, f"{subject} | {text}", details, " ".join(sorted(sites)))


def _field(name: str, value: str) -> str:
    if name in ("in-reply-to", "references"):  # the message answered, with no word of when
        value = value[value.rfind("<") :].partition(">")[0]
    return value[:MAX_FIELD]


def _hop(received: str) -> str:
    """Who passed the message to whom, but not when or for which account."""
    route, timed, _ = received[: 2 * MAX_FIELD].partition(";")
    return (route if timed else _TIME.sub("", route)).partition(" for ")[0]


def _markup(html: str) -> str:
    start = max(html.find("<body"), 0)
    return "".join(_TAG.findall(html, start, start + 4 * _MAX_MARKUP))[:_MAX_MARKUP]
