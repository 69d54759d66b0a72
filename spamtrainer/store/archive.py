"""Export and import: a zip of .eml files with their labels, the senders and the settings."""

import codecs
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import msgspec
from msgspec import Struct, json

from spamtrainer.errors import Problem
from spamtrainer.home import private
from spamtrainer.mail.clip import READ_LIMIT
from spamtrainer.mail.message import Message
from spamtrainer.mail.senders import Standing
from spamtrainer.options import Value
from spamtrainer.parallel import batches
from spamtrainer.progress import Progress, silent
from spamtrainer.store.examples import Change, Source
from spamtrainer.store.messages import pack, unpack
from spamtrainer.store.store import Store
from spamtrainer.verdict import Label

T = TypeVar("T")

FORMAT = 1
_MANIFEST = "spamtrainer.json"
_EXAMPLES = "examples.jsonl"
_SECRET_SETTINGS = {"google-client-secret"}


class _Version(Struct):
    format: int


class _Sender(Struct):
    pattern: str
    standing: Standing
    account: str


class _Manifest(_Version):
    examples: int
    settings: dict[str, Value]
    senders: list[_Sender]


class _Entry(Struct):
    file: str
    label: Label
    source: Source
    confirmed: bool
    account: str
    given_at: int


def export_archive(store: Store, path: Path, progress: Progress = silent) -> int:
    """Write the archive whole or not at all, and return the number of examples in it."""
    partial = path.with_name(f"{path.name}.partial")
    try:
        with (
            open(partial, "wb", opener=private) as file,
            ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive,
            store.db.transaction(write=False),
        ):
            count = _write(store, archive, progress)
        partial.replace(path)
    except OSError as error:
        raise Problem(
            f"Cannot write {path} ({error.strerror}): choose a folder of yours with room in it."
        ) from error
    finally:
        if partial.exists():
            partial.unlink()
    return count


def _write(store: Store, archive: ZipFile, progress: Progress) -> int:
    settings = {key: value for key, value in store.settings.stored().items() if key not in _SECRET_SETTINGS}
    lessons = store.examples.lessons()
    manifest = _Manifest(FORMAT, len(lessons), settings, [_Sender(*sender) for sender in store.senders.all()])
    archive.writestr(_MANIFEST, json.format(json.encode(manifest)))
    entries: list[_Entry] = []
    for batch in batches(lessons):
        copies = store.messages.copies([lesson.message for lesson in batch])
        messages = unpack(copies[lesson.message] for lesson in batch)
        for example, message in zip(store.examples.of_lessons(batch), messages, strict=True):
            file = f"{example.label}/{example.identity.hex()}.eml"
            archive.writestr(file, message.raw)
            entries.append(
                _Entry(
                    file, example.label, example.source, example.confirmed, example.account, example.given_at
                )
            )
        progress("Exporting", len(entries), len(lessons))
    archive.writestr(_EXAMPLES, json.Encoder().encode_lines(entries))
    return len(entries)


def import_archive(store: Store, path: Path, progress: Progress = silent) -> Counter[Change]:
    """Add an archive to what is there. Where the two disagree on a message, the later label stands."""
    with _reading(path), ZipFile(path) as archive:
        manifest, entries = _contents(archive)
        with store.db.transaction():
            store.settings.change(manifest.settings)
            for sender in manifest.senders:
                if sender.account:
                    store.senders.note([sender.pattern], sender.standing, sender.account)
                else:
                    store.senders.set(sender.pattern, sender.standing)
        changes: Counter[Change] = Counter()
        for batch in batches(entries, 500):
            changes.update(_add(store, archive, batch))
            progress("Importing", changes.total(), len(entries))
    return changes


def _contents(archive: ZipFile) -> tuple[_Manifest, list[_Entry]]:
    """Checked in full, so that a faulty archive imports nothing."""
    names = set(archive.namelist())
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise BadZipFile("it has a password")
    # An export that was unpacked and zipped again has its files in a folder.
    found = min((name for name in names if name.rpartition("/")[2] == _MANIFEST), key=len, default=_MANIFEST)
    folder = found.removesuffix(_MANIFEST)

    def present(name: str) -> str:
        if folder + name not in names:
            raise BadZipFile(f"{name} is missing")
        return folder + name

    text = archive.read(present(_MANIFEST))
    if _decoded(text, _Version, _MANIFEST).format > FORMAT:
        raise Problem(
            f"{archive.filename} was exported by a newer spamtrainer: upgrade this one to import it."
        )
    manifest = _decoded(text, _Manifest, _MANIFEST)
    lines = enumerate(archive.read(present(_EXAMPLES)).splitlines(), 1)
    entries = [
        _decoded(line, _Entry, f"line {number} of {_EXAMPLES}") for number, line in lines if line.strip()
    ]
    if len(entries) != manifest.examples:
        raise BadZipFile(f"{_EXAMPLES} has {len(entries)} examples, and {_MANIFEST} says {manifest.examples}")
    for entry in entries:
        entry.file = present(entry.file)
    if damaged := archive.testzip():
        raise BadZipFile(f"{damaged} is damaged")
    return manifest, entries


def _decoded(text: bytes, kind: type[T], where: str) -> T:
    try:
        return json.decode(text.removeprefix(codecs.BOM_UTF8), type=kind, strict=False)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise BadZipFile(f"in {where}, {error}") from error


def _add(store: Store, archive: ZipFile, entries: list[_Entry]) -> list[Change]:
    def read(entry: _Entry) -> Message:
        with archive.open(entry.file) as file:
            return Message(file.read(READ_LIMIT))

    messages, changes = pack(map(read, entries)), []
    with store.db.transaction():
        known = store.examples.find(message.identity for message in messages)
        for entry, message in zip(entries, messages, strict=True):
            mine = known.get(message.identity)
            if mine and mine.label != entry.label and mine.given_at >= entry.given_at:
                changes.append(Change.OVERRULED)
                continue
            changes.append(
                store.examples.give(message, entry.label, entry.source, entry.account, entry.given_at).change
            )
            if entry.confirmed:
                store.examples.confirm([message.identity])
    return changes


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = "zip it again" if path.is_dir() else "check the path"
        raise Problem(f"Cannot read {path} ({error.strerror}): {remedy}.") from error
    except (BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise Problem(
            f"{path} is not a whole spamtrainer export ({error}): export it again, or use `train` if it holds mail."
        ) from error
