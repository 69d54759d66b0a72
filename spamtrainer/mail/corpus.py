"""Labelled collections of mail, in order of arrival."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, overload

from spamtrainer.errors import Problem
from spamtrainer.mail.clip import READ_LIMIT
from spamtrainer.mail.message import Message
from spamtrainer.mail.readers import Reader
from spamtrainer.verdict import Label

_ENRON_NAME = re.compile(r"(\d+)\.\d{4}-\d\d-\d\d\.")


class Corpus(Sequence[tuple[Message, Label]]):
    """Messages with their labels. A message is read each time it is asked for, so size costs no memory."""

    def __init__(self, entries: list[tuple[Any, Label]], load: Callable[[Any], Message]) -> None:
        self._entries = entries
        self._load = load

    @property
    def labels(self) -> list[Label]:
        return [label for _, label in self._entries]

    def __len__(self) -> int:
        return len(self._entries)

    @overload
    def __getitem__(self, index: int) -> tuple[Message, Label]: ...
    @overload
    def __getitem__(self, index: slice) -> "Corpus": ...
    def __getitem__(self, index: int | slice) -> "tuple[Message, Label] | Corpus":
        if isinstance(index, slice):
            return Corpus(self._entries[index], self._load)
        key, label = self._entries[index]
        return self._load(key), label


class _Extent(NamedTuple):
    file: str
    offset: int = 0
    length: int = READ_LIMIT


def read_corpus(folder: Path, notice: Callable[[str], None] = lambda _: None) -> Corpus:
    """A folder with a TREC `index` file, or with `ham/` and `spam/`. `notice` hears of files left out."""
    if not folder.is_dir():
        raise Problem(f"There is no folder {folder}: name the folder of an unpacked corpus.")
    children = {child.name.lower(): child for child in folder.iterdir()}
    if "index" in children and children["index"].is_file():
        entries = _indexed(children["index"])
    elif children.keys() & set(Label):
        entries = _sorted_by_arrival({label: children[label] for label in Label if label in children}, notice)
    else:
        raise Problem(f"{folder} is no corpus: it needs an index file, or ham and spam folders.")
    if missing := sorted(set(Label) - {label for _, label in entries}):
        raise Problem(f"The corpus {folder} has no {' and no '.join(missing)}: it needs mail of both kinds.")
    return Corpus(entries, _load)


def _indexed(index: Path) -> list[tuple[_Extent, Label]]:
    entries = []
    for number, line in enumerate(index.read_text("utf-8-sig", "surrogateescape").splitlines(), 1):
        if not line.strip():
            continue
        match = re.fullmatch(r"(ham|spam)\s+(.+)", line.strip(), re.IGNORECASE | re.ASCII)
        if not match:
            raise Problem(
                f"Line {number} of {index} is {line[:60]!r}: write ham or spam, a space and a path, in UTF-8."
            )
        file = os.path.join(index.parent, match[2].replace("\\", "/"))
        if not os.path.isfile(file):
            raise Problem(
                f"Line {number} of {index} names {match[2]}, which is missing: restore it or remove the line."
            )
        entries.append((_Extent(file), Label(match[1].lower())))
    return entries


def _sorted_by_arrival(
    folders: dict[Label, Path], notice: Callable[[str], None]
) -> list[tuple[_Extent, Label]]:
    placed = []
    for label, folder in folders.items():
        found = [
            (_Extent(mail.file, mail.offset, len(mail.raw)), _arrival(mail.file, mail.raw))
            for mail in Reader(notice, all_mail=True).read([folder])
        ]
        # Mail that does not say when it came is spread evenly, rather than one class after the other.
        placed += [
            (arrival, rank / len(found), extent, label) for rank, (extent, arrival) in enumerate(found)
        ]
    return [(extent, label) for _, _, extent, label in sorted(placed)]


def _arrival(file: str, raw: bytes) -> int:
    numbered = _ENRON_NAME.match(os.path.basename(file))
    return int(numbered[1]) if numbered else Message(raw).date


def _load(extent: _Extent) -> Message:
    try:
        with open(extent.file, "rb") as file:
            file.seek(extent.offset)
            return Message(file.read(extent.length))
    except OSError as error:
        raise Problem(f"Cannot read {extent.file} ({error.strerror}): restore the corpus.") from error
