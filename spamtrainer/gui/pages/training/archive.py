"""Export and import, each with a store of its own. Another process may run them, so nothing here imports Qt."""

from collections import Counter
from pathlib import Path

from spamtrainer.progress import Progress
from spamtrainer.store.archive import export_archive, import_archive
from spamtrainer.store.examples import Change
from spamtrainer.store.store import Store


def export_to(home: Path, path: Path, progress: Progress) -> int:
    with Store(home) as store:
        return export_archive(store, path, progress)


def import_from(home: Path, path: Path, progress: Progress) -> Counter[Change]:
    with Store(home) as store:
        return import_archive(store, path, progress)
