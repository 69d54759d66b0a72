"""From a message to its tokens, repeats included. A token that is not from the text reads "origin:text"."""

import re
from collections.abc import Iterable
from string import ascii_lowercase, digits

from spamtrainer.mail.message import Message, host

MAX_WORD = 40
"""Anything longer is a code, not a word."""

# One that never ends is matched too, and put back: failing on each of many would take quadratic time.
_COMMENT = re.compile(r"<!--.*?-->|(<!--.*)", re.DOTALL)
_LETTER = r"\w\u0300-\u036f\u0900-\u0963\u0966-\u0dff"  # \w lacks accents and the vowel signs of India
_GRAHAM = re.compile(f"[{_LETTER}$'-]+")
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_PLAIN = re.compile(f"[{_LETTER}]+")
_WORD = re.compile(rf"\$?[{_LETTER}]+(?:['.@-]\w+)*%?|[!$%?*]+")
_LONE = frozenset(ascii_lowercase + digits)
_NAME = re.compile(r"[a-z0-9][\w-]*(?:\.[\w-]+)*")

# Dates and other filters' verdicts are left out: they tell old folders from new ones, not ham from spam.
_WORDED_FIELDS = (
    "from",
    "sender",
    "return-path",
    "reply-to",
    "to",
    "cc",
    "x-mailer",
    "user-agent",
    "list-id",
    "content-type",
)
_MAX_FIELD = 400


def graham(message: Message, *, keep_case: bool) -> list[str]:
    """The whole message, headers and markup included."""
    fields = [f"{name} {value}" for name, values in message.headers.items() for value in values if value]
    parts = message.parts
    text = "\n".join(_COMMENT.sub(r"\1", piece) for piece in (*fields, *parts.plain, *parts.html))
    text = text.replace("_", " ")
    return [token for token in _GRAHAM.findall(text if keep_case else text.lower()) if not token.isdigit()]


def plain(message: Message) -> list[str]:
    """The words of the subject and the visible text."""
    return _PLAIN.findall(_spaced(f"{message.subject}\n{message.text}"))


def tagged(message: Message) -> list[str]:
    """The words of the visible text, and what headers, links and attachments say, each with its origin."""
    content = message.content
    subject = _words(message.subject)
    tokens = _tag("subject", subject) + subject + _words(content.text)
    tokens += _tag("from", filter(None, [message.sender.address])) + _tag("to", message.recipients)
    for name in _WORDED_FIELDS:
        for value in message.headers.get(name, ()):
            tokens += _tag(name, _names(value[:_MAX_FIELD]))
    for value in message.headers.get("received", ()):
        route = value.partition(";")[0][:_MAX_FIELD]
        tokens += _tag("received", (name for name in _names(route) if "." in name or name.isalpha()))
    tokens += _tag("message-id", _names(message.header("message-id").partition("@")[2][:_MAX_FIELD]))
    for origin, urls in (("link", [link.target for link in content.links]), ("image", content.images)):
        for url in urls:
            tokens += _tag(origin, _names(host(url)[:_MAX_FIELD]))
    for name in message.attachments:
        tokens += _tag("attachment", _PLAIN.findall(name.lower()))
    if content.hidden:
        tokens.append("markup:hidden text")
    return tokens


def _tag(origin: str, words: Iterable[str]) -> list[str]:
    return [f"{origin}:{word}" for word in words]


def _words(text: str) -> list[str]:
    words = _WORD.findall(_spaced(text))
    return [word for word in words if len(word) <= MAX_WORD and word not in _LONE]


def _names(text: str) -> list[str]:
    """Words and host names, each host with its parent domain and each IP address with its network."""
    names: list[str] = _NAME.findall(text.lower())
    for name in names[:]:
        labels = name.split(".")
        if len(labels) > 2:
            names.append(".".join(labels[:2] if labels[-1].isdigit() else labels[-2:]))
    return names


def _spaced(text: str) -> str:
    """Lower case, with overlapping pairs of characters for words in scripts that have no spaces."""
    text = text.lower()
    return text if text.isascii() else _UNSPACED_RUN.sub(_pairs, text)


def _pairs(match: re.Match[str]) -> str:
    run = match[0]
    return f" {' '.join(run[start : start + 2] for start in range(max(len(run) - 1, 1)))} "
