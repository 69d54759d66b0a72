"""Finding each clue in the part of the message that it came from."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from spamtrainer.gui import words
from spamtrainer.mail.message import Message
from spamtrainer.methods.base import Clue

_MOST_OF_ONE = 12
"""How many occurrences of one clue are marked in a passage."""
_TAG = re.compile(r"<[^<>]+>")
_LINE = re.compile(".+")
_ALSO = {"text": {"text", "subject"}, "to": {"to", "cc", "bcc"}}
"""Origins that cover several parts of a message."""
_ALWAYS = ("subject", "from", "text")
_CAPTIONS = {
    "text": "",
    "link": "Links",
    "image": "Images",
    "attachment": "Attached",
    "hidden text": "Hidden text",
}


class Mark(NamedTuple):
    start: int
    stop: int
    clue: int
    """Its rank."""


@dataclass
class Passage:
    origin: str
    text: str
    marks: list[Mark] = field(default_factory=list)
    """The strongest clue's first. They may overlap."""

    @property
    def caption(self) -> str:
        return _CAPTIONS.get(self.origin, words.visible(self.origin).capitalize())


def passages(message: Message, clues: Sequence[Clue], *, match_case: bool = False) -> list[Passage]:
    """The subject, sender and text, then whatever else holds a clue."""
    parts = list(_parts(message))
    markup = Passage("markup", " ".join(" ".join(message.parts.html).split()))
    for rank, clue in enumerate(clues):
        for places, pattern, whole in _searches(clue, parts, markup, match_case):
            if _mark(places, pattern, rank, whole):
                break
    return [part for part in (*parts, markup) if part.marks or (part.origin in _ALWAYS and part.text)]


def _searches(
    clue: Clue, parts: list[Passage], markup: Passage, match_case: bool
) -> Iterator[tuple[list[Passage], re.Pattern[str], bool]]:
    """Where to look, for what, and whether as a whole word: the likeliest first."""
    if clue.origin == "markup":  # about the HTML as a whole, not a piece of it
        yield [markup], _TAG, False
    elif clue.origin != "sign" and (pieces := words.visible(clue.text).split()):
        pattern = re.compile(r"\s+".join(map(re.escape, pieces)), 0 if match_case else re.IGNORECASE)
        anywhere = clue.origin == "message"  # as Graham's tokens are, header names and markup included
        home = [part for part in parts if anywhere or part.origin in _ALSO.get(clue.origin, {clue.origin})]
        yield home, pattern, True
        if anywhere:
            yield [part for part in parts if part.origin == clue.text.lower()], _LINE, False
            yield [markup], pattern, True
        yield home, pattern, False


def _parts(message: Message) -> Iterator[Passage]:
    content = message.content
    yield Passage("subject", words.visible(message.subject))
    yield Passage("from", words.visible(message.header("from")))
    yield Passage("text", re.sub(r"\n\s*\n", "\n\n", content.text.strip()))
    yield Passage("hidden text", content.hidden)
    for origin, names in (
        ("link", [link.target for link in content.links]),
        ("image", content.images),
        ("attachment", message.attachments),
    ):
        yield Passage(origin, "\n".join(map(words.visible, dict.fromkeys(names))))
    for name, values in message.headers.items():
        if name not in ("subject", "from"):
            # A header of the sender's making must not pass for the text or the links.
            origin = f"{name} header" if name in _CAPTIONS else name
            yield Passage(origin, "\n".join(map(words.visible, values)))


def _mark(places: Sequence[Passage], pattern: re.Pattern[str], rank: int, whole: bool) -> bool:
    """Whether there was anything to mark."""
    found = False
    for place in places:
        spans = (match.span() for match in pattern.finditer(place.text))
        fitting = (span for span in spans if not whole or _stands_alone(place.text, *span))
        marks = [Mark(*span, rank) for span in islice(fitting, _MOST_OF_ONE)]
        place.marks += marks
        found |= bool(marks)
    return found


def _stands_alone(text: str, start: int, stop: int) -> bool:
    """Whether neither end cuts a word in two."""
    return not any(0 < end < len(text) and text[end - 1 : end + 1].isalnum() for end in (start, stop))
