"""Export and import: a zip of .eml files with their labels, the senders and the settings."""

import json
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from spamtrainer.errors import Problem
from spamtrainer.home import private
from spamtrainer.mail.clip import READ_LIMIT
from spamtrainer.mail.message import Message
from spamtrainer.mail.senders import Standing
from spamtrainer.parallel import batches
from spamtrainer.progress import Progress, silent
from spamtrainer.store.examples import Change, Source
from spamtrainer.store.messages import pack, unpack
from spamtrainer.store.store import Store
from spamtrainer.verdict import Label

FORMAT = 1
_MANIFEST = "spamtrainer.json"
_EXAMPLES = "examples.jsonl"
_SECRET_SETTINGS = {"google-client-secret"}


class _Entry(NamedTuple):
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
    senders = [sender._asdict() for sender in store.senders.all()]
    archive.writestr(
        _MANIFEST, json.dumps({"format": FORMAT, "settings": settings, "senders": senders}, indent=1)
    )
    lessons = store.examples.lessons()
    lines: list[str] = []
    for batch in batches(lessons):
        copies = store.messages.copies([lesson.message for lesson in batch])
        messages = unpack(copies[lesson.message] for lesson in batch)
        for example, message in zip(store.examples.of_lessons(batch), messages, strict=True):
            file = f"{example.label}/{example.identity.hex()}.eml"
            archive.writestr(file, message.raw)
            entry = _Entry(
                file, example.label, example.source, example.confirmed, example.account, example.given_at
            )
            lines.append(json.dumps(entry._asdict()) + "\n")
        progress("Exporting", len(lines), len(lessons))
    archive.writestr(_EXAMPLES, "".join(lines))
    return len(lines)


def import_archive(store: Store, path: Path, progress: Progress = silent) -> Counter[Change]:
    """Add an archive to what is there. Where the two disagree on a message, the later label stands."""
    with _reading(path), ZipFile(path) as archive:
        manifest = json.loads(archive.read(_MANIFEST))
        if manifest["format"] > FORMAT:
            raise Problem(f"{path} was exported by a newer spamtrainer: upgrade this one to import it.")
        entries = [_entry(line) for line in archive.read(_EXAMPLES).splitlines() if line.strip()]
        if archive.testzip() or not {entry.file for entry in entries} <= set(archive.namelist()):
            raise BadZipFile
        with store.db.transaction():
            store.settings.change(manifest["settings"])
            for sender in manifest["senders"]:
                if account := str(sender["account"]):
                    store.senders.note([sender["pattern"]], Standing(sender["standing"]), account)
                else:
                    store.senders.set(sender["pattern"], Standing(sender["standing"]))
        changes: Counter[Change] = Counter()
        for batch in batches(entries, 500):
            changes.update(_add(store, archive, batch))
            progress("Importing", changes.total(), len(entries))
    return changes


def _entry(line: bytes) -> _Entry:
    entry = _Entry(**json.loads(line))
    return _Entry(
        entry.file,
        Label(entry.label),
        Source(entry.source),
        entry.confirmed,
        str(entry.account),
        int(entry.given_at),
    )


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
        raise Problem(f"Cannot read {path} ({error.strerror}): check the path.") from error
    except (BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, AttributeError) as error:
        raise Problem(
            f"{path} is not a whole spamtrainer export: export it again, or use `train` if it holds mail."
        ) from error
