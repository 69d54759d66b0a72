"""Finding the messages in files, mailboxes and folders of them."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from spamtrainer.errors import Problem
from spamtrainer.mail.clip import READ_LIMIT
from spamtrainer.mail.kinds import is_housekeeping, objection
from spamtrainer.mail.mbox import split_mbox

_ENVELOPE = re.compile(rb"(?:\xef\xbb\xbf)?\s*From ")
_EMLX_LENGTH = re.compile(rb"(\d{1,12}) *\r?\n")
_MOZILLA_STATUS = re.compile(
    rb"\nX-Mozilla-Status: ([0-9a-fA-F]{4})\s+(?:X-Mozilla-Status2: ([0-9a-fA-F]{8}))?"
)
_MOZILLA_EXPUNGED, _MOZILLA_IMAP_DELETED = 0x8, 0x200000
_TAKEOUT_JUNK = re.compile(rb"\nX-Gmail-Labels: (?:.*,)?(?:Spam|Trash)[,\r\n]")
_JUNK_FOLDER = re.compile(
    r"(?:\.(?:.*\.)?)?(?:junk(?: e-?mail| mail)?|spam|bulk mail|trash|deleted (?:items|messages))(?:\.mbox|\.sbd)?",
    re.IGNORECASE,
)


class Found(NamedTuple):
    name: str
    """The file's path, followed by `:NUMBER` where it holds several messages."""
    raw: bytes
    """The message, up to `READ_LIMIT`."""
    file: str
    offset: int


@dataclass(frozen=True)
class Reader:
    notice: Callable[[str], None]
    """Told, in a sentence, of whatever is left out of a folder."""
    bare_text: bool = False
    """Whether text with no header counts as a message, when it is named and not just found in a folder."""
    all_mail: bool = False
    """Whether it does in a folder too, as in a corpus."""
    skip_junk: bool = False
    """For good mail: leave out the Junk and Trash that a folder or a Takeout file also holds."""

    def read(self, paths: Iterable[str | Path]) -> Iterator[Found]:
        """The messages at these paths, in order; `-` is standard input. Missing paths are refused at once."""
        names = [str(path) for path in paths]
        for name in names:
            if name != "-" and not os.path.exists(name):
                raise Problem(f"There is no file or folder {name}: check the path.")
        return chain.from_iterable(map(self._path, names))

    def _path(self, path: str) -> Iterator[Found]:
        if path == "-":
            mail = self._stream(path, sys.stdin.buffer, single=False, bare_text=self.bare_text)
        elif os.path.isdir(path):
            mail = self._folder(path, set())
        else:
            mail = self._file(path, single=False, bare_text=self.bare_text)
        first = next(mail, None)
        if first is None:
            raise Problem(
                f"There is no mail in {path}: name a message, an mbox, a Maildir or a folder of these."
            )
        return chain([first], mail)

    def _folder(self, folder: str, visited: set[str]) -> Iterator[Found]:
        if (real := os.path.realpath(folder)) in visited:  # links can make a loop
            return
        visited.add(real)
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            raise _unreadable(folder, error) from error
        names = {entry.name for entry in entries}
        maildir, delivered = "cur" in names, os.path.basename(real) in ("cur", "new")
        for entry in entries:
            subfolder = (
                maildir and entry.name.startswith(".") and os.path.isdir(os.path.join(entry.path, "cur"))
            )
            if not subfolder and (is_housekeeping(entry.name) or (maildir and entry.name == "tmp")):
                continue
            if self.skip_junk and _JUNK_FOLDER.fullmatch(entry.name):
                self.notice(
                    f"{entry.path} is left out of the good mail: name it by itself if it belongs there."
                )
                continue
            try:
                if entry.is_dir():
                    if not (entry.name == "Attachments" and "Messages" in names):  # Apple Mail's
                        yield from self._folder(entry.path, visited)
                elif entry.is_file() and (f"{entry.name}.msf" not in names or entry.stat().st_size):
                    yield from self._file(entry.path, single=delivered, bare_text=self.all_mail)
            except Problem as problem:
                self.notice(str(problem))

    def _file(self, path: str, *, single: bool, bare_text: bool) -> Iterator[Found]:
        try:
            with open(path, "rb") as file:
                single = single or path.lower().endswith(".eml")
                yield from self._stream(path, file, single=single, bare_text=bare_text)
        except OSError as error:
            raise _unreadable(path, error) from error

    def _stream(self, path: str, file: BinaryIO, *, single: bool, bare_text: bool) -> Iterator[Found]:
        start, offset = file.read(READ_LIMIT), 0
        if path.lower().endswith(".emlx") and (length := _EMLX_LENGTH.match(start)):
            start, offset, single = start[length.end() :][: int(length[1])], length.end(), True
        if reason := objection(start, bare_text=bare_text or single):
            raise Problem(f"{'Standard input' if path == '-' else path} {reason}.")
        if single or not _ENVELOPE.match(start):
            yield Found(path, start, path, offset)
            return
        messages = (message for message in split_mbox(start, file) if message[1].strip(b"\xef\xbb\xbf \r\n"))
        first, junk = list(islice(messages, 2)), 0
        for number, (offset, raw) in enumerate(chain(first, messages), 1):
            if self.skip_junk and len(first) > 1 and _TAKEOUT_JUNK.search(raw, 0, 1000):
                junk += 1
            elif not _deleted_in_thunderbird(raw):
                yield Found(f"{path}:{number}" if len(first) > 1 else path, raw, path, offset)
        if junk:
            self.notice(
                f"{junk} messages in {path} are left out of the good mail: Gmail had them in Spam or Trash."
            )


def _deleted_in_thunderbird(raw: bytes) -> bool:
    """Such messages stay in the file until the folder is compacted."""
    status = _MOZILLA_STATUS.search(raw, 0, 500)
    return bool(
        status
        and (int(status[1], 16) & _MOZILLA_EXPUNGED or int(status[2] or b"0", 16) & _MOZILLA_IMAP_DELETED)
    )


def _unreadable(path: str, error: OSError) -> Problem:
    return Problem(f"Cannot read {path} ({error.strerror}): check its permissions.")
