"""Remarks on a message that no word of it shows. What each is worth is learnt, like any other evidence."""

import re
from collections.abc import Iterator

from spamtrainer.mail.message import Message, host
from spamtrainer.mail.senders import failed_authentication

_SHARED_LABELS = ("co", "com", "org", "net", "gov", "edu", "ac", "ne", "or")
_SHOWN_HOST = re.compile(r"(?:https?://|www\.)[\w.-]+|^[\w.-]+\.(?:com|org|net|gov)\b", re.IGNORECASE)
_NAMED_HOST = re.compile(r"@([\w-]+\.[\w.-]+)|\b([\w-]+\.(?:com|org|net|gov))\b", re.IGNORECASE)
_SPLIT_WORD = re.compile(r"[\u200b-\u200d\u2060\ufeff](?<=[a-zA-Z].)[\u200b-\u200d\u2060\ufeff]{,9}[a-zA-Z]")
_MIXED_WORD = re.compile(
    r"[\u0391-\u03c9\u0400-\u052f\U0001d400-\U0001d6a3](?:(?<=[a-zA-Z].)|[a-zA-Z]|(?<=[\U0001d400-\U0001d6a3]))"
)
HTML_ONLY = "HTML with no plain text"
PICTURE = "an image or a file with hardly any text"
HIDDEN_LINE = "a hidden line"
INNOCENT = frozenset((HTML_ONLY, PICTURE, HIDDEN_LINE))
"""The signs that honest mail often has. The others are marks of deceit."""

_LITTLE_TEXT = 100
_PREVIEW = 300
"""Newsletters hide up to this many characters, for the message list to show."""


def site(name: str) -> str:
    """The part of a host's name that somebody owns, near enough: mail.example.co.uk gives example.co.uk."""
    name = name[-100:].lower().rstrip(".")
    labels = name.split(".")
    shared = len(labels) > 2 and len(labels[-1]) == 2 and labels[-2] in _SHARED_LABELS
    return ".".join(labels[-3 if shared else -2 :])


def signs(message: Message, sender: str, text: str) -> Iterator[str]:
    content, parts = message.content, message.parts
    if parts.html and not parts.plain:
        yield HTML_ONLY
    if len(content.text) < _LITTLE_TEXT and (content.images or parts.attachments):
        yield PICTURE
    if content.hidden:
        yield ("much hidden text" if sum(map(str.isalpha, content.hidden[:2000])) > _PREVIEW else HIDDEN_LINE)
    if any(_misleads(*link) for link in content.links if "." in link.text):
        yield "a link that names one site and goes to another"

    name, _, address = sender.rpartition("<")
    named = _NAMED_HOST.search(name) if "." in name else None
    if named and site(named[1] or named[2]) != site(address.rpartition("@")[2].partition(">")[0]):
        yield "a sender's name that disagrees with the address"
    # A pass is no sign: old mail has none, so it would tell only that a message is recent.
    if failed_authentication(message):
        yield "a sender who failed authentication"

    if not (text := f"{sender} {text}").isascii():
        if _SPLIT_WORD.search(text):
            yield "invisible characters inside words"
        if _MIXED_WORD.search(text):
            yield "look-alike letters from another alphabet"


def _misleads(target: str, text: str) -> bool:
    shown, real = _SHOWN_HOST.search(text[:200]), host(target)
    return bool(shown and real and site(shown[0].rpartition("/")[2]) != site(real))
