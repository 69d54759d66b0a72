"""Training from Thunderbird's folders."""

from collections import Counter

from spamtrainer.errors import Problem
from spamtrainer.imap.folders import Role
from spamtrainer.mail.message import Message
from spamtrainer.progress import Progress
from spamtrainer.store.examples import Change, Source
from spamtrainer.thunderbird.desk import Desk, Item
from spamtrainer.thunderbird.link import Errand
from spamtrainer.thunderbird.requests import Whole
from spamtrainer.verdict import Label

SAMPLE = 2000
"""The window's first start takes so many of each folder's newest messages."""


def errand_lessons(desk: Desk, errand: Errand) -> list[dict[str, object]]:
    lessons: list[dict[str, object]] = [
        {"folder": folder.id, "label": label, "limit": SAMPLE}
        for account in desk.accounts
        for folder in account.folders
        if (label := errand.lessons.get(account.key, {}).get(folder.id))
    ]
    ours = errand.lessons.keys() <= {account.key for account in desk.accounts}
    if ours and not lessons:
        desk.link.report(errand.id, 0, 0, "Thunderbird has none of those folders: choose again.")
    return lessons


class FolderTraining:
    def __init__(self, desk: Desk, progress: Progress, total: int, errand: int) -> None:
        self._desk = desk
        self._progress = progress
        self._total = total
        self._errand = errand
        self._read = 0
        self._changes: Counter[Change] = Counter()

    def gather(self, messages: list[Whole], label: Label | None) -> bool:
        """Learn a batch from one folder, and say whether to go on."""
        if label is None:
            raise Problem("Training needs a label: say whether the folder holds ham or spam.")
        desk = self._desk
        if not self._report():
            return False
        if item := desk.item(messages[0]) if messages else None:
            self._changes += desk.filter.train(
                self._lessons(item, messages, label), Source.FOLDER, item.account.address
            )
        self._read += len(messages)
        return True

    def _lessons(self, item: Item, messages: list[Whole], label: Label) -> list[tuple[bytes, Label]]:
        if item.folder.role is Role.ALL:
            raise Problem(
                f"{item.folder.path} shows mail that is kept elsewhere: train from its own folders."
            )
        untaught = self._desk.decisions.untaught(item.account.address, item.folder.path)
        return [
            (whole.raw, label)
            for whole in messages
            if not whole.partial
            and not (whole.junk and label is Label.HAM)
            and Message(whole.raw).identity not in untaught
        ]

    def finish(self, *, stopped: bool, agreed: bool) -> dict[str, object]:
        counts = self._desk.filter.learner(self._progress).counts
        changes = self._changes
        skipped = self._read - changes.total() + changes[Change.OVERRULED]
        unreadable = 0 if stopped else max(self._total - self._read, 0)
        sentences = (
            "Stopped." if stopped else "",
            f"{changes[Change.NEW]:,} new, {changes[Change.REPEATED]:,} repeated "
            f"and {changes[Change.RELABELLED]:,} relabelled.",
            f"Skipped {skipped:,} that a filter had judged, or that you had marked otherwise."
            if skipped
            else "",
            f"Thunderbird could not read {unreadable:,}: go online and train again." if unreadable else "",
            counts.shortfall(),
        )
        summary = " ".join(filter(None, sentences))
        self._report(summary)
        return {"summary": summary}

    def _report(self, summary: str = "") -> bool:
        return not self._errand or self._desk.link.report(self._errand, self._read, self._total, summary)
