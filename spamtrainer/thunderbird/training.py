"""Training from Thunderbird's folders."""

from collections import Counter

from spamtrainer.errors import Problem
from spamtrainer.imap.folders import Role
from spamtrainer.mail.message import Message
from spamtrainer.progress import Progress
from spamtrainer.store.decisions import in_words
from spamtrainer.store.examples import Change, Source
from spamtrainer.thunderbird.accounts import Folder
from spamtrainer.thunderbird.desk import Desk, Item
from spamtrainer.thunderbird.link import Errand
from spamtrainer.thunderbird.orders import Orders
from spamtrainer.thunderbird.requests import Finish, Gather, Header, Whole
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


def doubt(folders: list[Folder], label: Label | None) -> str:
    """What to ask before a training that looks like a slip of the hand; empty to go ahead."""
    for folder in folders:
        usual = Label.HAM if folder.role is Role.SENT else folder.suggested
        if label and usual and label is not usual:
            return (
                f"Mail in {folder.path} is usually {in_words(usual)}. Learn all of it as {in_words(label)}?"
            )
    return ""


class FolderTraining:
    def __init__(self, desk: Desk, orders: Orders, progress: Progress, errand: int) -> None:
        self._desk = desk
        self._orders = orders
        self._progress = progress
        self._errand = errand
        self._total = self._read = 0
        self._changes: Counter[Change] = Counter()
        self._tagged: list[Header] = []

    def gather(self, batch: Gather) -> bool:
        """Learn a batch from one folder, and say whether to go on."""
        if batch.label is None:
            raise Problem("Training needs a label: say whether the folder holds ham or spam.")
        desk, messages, self._total = self._desk, batch.messages, batch.total
        if not self._report():
            return False
        if item := desk.item(messages[0]) if messages else None:
            lessons = self._lessons(item, messages, batch.label)
            mail = [(whole.raw, batch.label) for whole in lessons]
            self._changes += desk.filter.train(mail, Source.FOLDER, item.account.address)
            self._tagged += [whole.header for whole in lessons if whole.tags]
        self._read += len(messages)
        return True

    def _lessons(self, item: Item, messages: list[Whole], label: Label) -> list[Whole]:
        if item.folder.role is Role.ALL:
            raise Problem(
                f"{item.folder.path} shows mail that is kept elsewhere: train from its own folders."
            )
        untaught = self._desk.decisions.untaught(item.account.address, item.folder.path)
        return [
            whole
            for whole in messages
            if not whole.partial
            and not (whole.junk and label is Label.HAM)
            and Message(whole.raw).identity not in untaught
        ]

    def finish(self, request: Finish) -> dict[str, object]:
        counts = self._desk.filter.learner(self._progress).counts
        for header in self._tagged:
            self._orders.tag(header, unsure=False)
        changes, stopped = self._changes, request.stopped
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
