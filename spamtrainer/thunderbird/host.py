"""The native-messaging host: it answers the add-on's requests, one at a time, until Thunderbird hangs up."""

import os
import secrets
import subprocess
import sys
import time
import traceback
from contextlib import suppress
from dataclasses import replace
from email.utils import getaddresses
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import BinaryIO

from spamtrainer.errors import Problem
from spamtrainer.filter import Filter
from spamtrainer.imap.folders import Role
from spamtrainer.launch import command
from spamtrainer.mail.clip import READ_LIMIT
from spamtrainer.mail.message import Message
from spamtrainer.mail.senders import Standing
from spamtrainer.progress import Progress
from spamtrainer.thunderbird import requests as ask
from spamtrainer.thunderbird import wire
from spamtrainer.thunderbird.accounts import MailAccount, mail_account
from spamtrainer.thunderbird.desk import Desk
from spamtrainer.thunderbird.filing import Filing, trial
from spamtrainer.thunderbird.orders import UNSURE_TAG, Orders
from spamtrainer.thunderbird.panel import panel
from spamtrainer.thunderbird.person import Person
from spamtrainer.thunderbird.profile import JunkSettings, find_preferences
from spamtrainer.thunderbird.training import FolderTraining, errand_lessons

_UPGRADE = "Run “spamtrainer thunderbird install”, and install the add-on's file again."
_NOT_MAIL = ("rss", "nntp")


def main(home: Path) -> None:
    # Any stray print would corrupt the conversation, so it gets a descriptor of its own.
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as replies, suppress(BrokenPipeError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        serve(home, sys.stdin.buffer, replies)


def serve(home: Path, requests: BinaryIO, replies: BinaryIO) -> None:
    reported = 0.0

    def progress(activity: str, done: int, total: int | None) -> None:
        nonlocal reported
        if time.monotonic() - reported > 0.25:
            reported = time.monotonic()
            wire.send(replies, {"progress": {"activity": activity, "done": done, "total": total or 0}})

    host: Host | None = None
    try:
        while True:
            serial = 0
            try:
                request = ask.parse(wire.receive(requests))
                serial = request.serial
                if isinstance(request, ask.Hello):
                    if host is None and request.protocol == ask.PROTOCOL:
                        host = Host(Filter(home), request.profile, progress)
                    result: object = {"protocol": ask.PROTOCOL, "readLimit": READ_LIMIT, "upgrade": _UPGRADE}
                elif host is None:
                    raise Problem(
                        f"The add-on and spamtrainer do not match, so mail is left alone. {_UPGRADE}"
                    )
                else:
                    result = host.answer(request)
                wire.send(replies, {"serial": serial, "result": result})
            except (EOFError, BrokenPipeError):
                return
            except Problem as problem:
                serial = problem.serial if isinstance(problem, ask.Refusal) else serial
                wire.send(replies, {"serial": serial, "error": str(problem)})
            except Exception as bug:
                traceback.print_exc()  # it shows in Thunderbird's error console
                error = (
                    f"spamtrainer failed ({type(bug).__name__}) and left the mail alone: please report this."
                )
                wire.send(replies, {"serial": serial, "error": error})
    finally:
        if host:
            host.close()


class Host:
    def __init__(self, spam_filter: Filter, profile: str, progress: Progress) -> None:
        self._desk = Desk(spam_filter, profile)
        self._progress = progress
        self._orders = Orders(self._desk)
        self._person = Person(self._desk, self._orders)
        self._jobs: dict[int, Filing | FolderTraining] = {}
        self._errand = 0
        """The last one handed to the add-on."""

    def close(self) -> None:
        self._desk.filter.close()

    def answer(self, request: ask.Request) -> object:
        try:
            return self._answer(request)
        except BaseException:
            self._orders.abandon()
            raise

    def _answer(self, request: ask.Request) -> object:
        desk, orders, person = self._desk, self._orders, self._person
        extra: dict[str, object] = {}
        match request:
            case ask.Accounts():
                return self._accounts(request.accounts)
            case ask.Baseline():
                with desk.store.db.transaction():
                    for item in filter(None, map(desk.item, request.messages)):
                        desk.memory.note(item.account.key, item.header, delivered=False)
            case ask.Start():
                desk.memory.start(self._owner(request.folder).key, empty=request.empty)
            case ask.Sent():
                addresses = (address for text in request.recipients for _, address in getaddresses([text]))
                desk.store.senders.note(addresses, Standing.WRITTEN_TO, self._owner(request.folder).address)
            case ask.Swept():
                desk.memory.set_sent_at(self._owner(request.folder).key, request.newest)
            case ask.Offer():
                return Filing.wanted(desk, request.messages)
            case ask.Begin():
                return self._begin(request)
            case ask.Gather():
                return {"stop": not self._job(request.job).gather(request.messages, request.label)}
            case ask.Finish():
                extra = self._job(request.job).finish(stopped=request.stopped, agreed=request.agreed)
                if "question" not in extra:
                    del self._jobs[request.job]
            case ask.Abandon():
                desk.link.report(request.errand, 0, 0, request.reason)
            case ask.Settle():
                orders.settle(request.done, request.failed)
                if request.failed:
                    extra["notices"] = ["Thunderbird could not move some mail, so it stays where it was."]
            case ask.Mark():
                person.mark(request.messages, request.label)
            case ask.Junked():
                extra["read"] = {"op": "learn", "ids": person.junked(request.changes)}
            case ask.Moved():
                extra["read"] = {"op": "learn", "ids": person.moved(request.moves)}
            case ask.Learn():
                person.learn(request.messages)
            case ask.Poll():
                return self._poll()
            case ask.Found():
                extra["read"] = {"op": "fetch", "ids": orders.recognise(request.messages)}
            case ask.Fetch():
                orders.resume(request.messages)
            case ask.Verdict():
                desk.filter.learner(self._progress)
                return panel(desk, Message(request.message.raw), evidence=request.evidence)
            case ask.Status():
                return self._status()
            case ask.Filter():
                desk.link.set_filtered(request.key, request.filtered)
            case ask.Window():
                _open_window()
        return {"actions": orders.take(), **extra}

    def _owner(self, folder: str) -> MailAccount:
        if folder not in self._desk.folders:
            raise Problem("That is no folder of a mail account: choose one that is.")
        return self._desk.folders[folder][0]

    @cached_property
    def _preferences(self) -> Path | None:
        return find_preferences()

    def _warnings(self, account: MailAccount, settings: JunkSettings) -> list[str]:
        has_mail = account.with_role(Role.INBOX) or account.with_role(Role.JUNK)
        return settings.warnings(account.id, account.name) if has_mail else []

    def _accounts(self, listed: list[ask.ListedAccount]) -> object:
        desk, settings = self._desk, JunkSettings(self._preferences)
        listed = [account for account in listed if account.type not in _NOT_MAIL]
        accounts = [mail_account(account, desk.profile) for account in listed]
        with desk.store.db.transaction():
            desk.link.announce(
                desk.profile, [replace(one, warnings=self._warnings(one, settings)) for one in accounts]
            )
            for account, given in zip(accounts, listed, strict=True):
                desk.store.senders.note(filter(None, given.addresses), Standing.OWN, account.address)
            desk.memory.prune()
            desk.decisions.prune()
            desk.store.messages.prune()
        desk.reload()
        filtered = [account for account in desk.accounts if account.filtered]
        watches = [
            {
                "folder": folder.id,
                "role": role,
                "baseline": role is Role.INBOX and not desk.memory.started(account.key),
                "since": desk.memory.sent_at(account.key),
            }
            for account in filtered
            for role in (Role.INBOX, Role.SENT)
            if (folder := account.with_role(role))
        ]
        notices = desk.link.unheard([warning for account in filtered for warning in account.warnings])
        return {"watches": watches, "tag": UNSURE_TAG, "notices": notices}

    def _begin(self, request: ask.Begin) -> int:
        for folder in request.folders:
            self._owner(folder)
        number = secrets.randbits(48)  # a job that began under an earlier host must match none
        if request.kind is ask.Kind.TRAIN:
            self._jobs[number] = FolderTraining(self._desk, self._progress, request.total, request.errand)
        else:
            asked = request.kind is ask.Kind.SORT
            self._jobs[number] = Filing(
                self._desk, self._orders, self._progress, request.folders, asked=asked
            )
        return number

    def _job(self, number: int) -> Filing | FolderTraining:
        if number not in self._jobs:
            raise Problem("That work is no longer under way: start it again.")
        return self._jobs[number]

    def _poll(self) -> object:
        desk = self._desk
        errand, lessons = desk.link.errand(), []
        if errand and errand.id != self._errand:
            self._errand, lessons = errand.id, errand_lessons(desk, errand)
        stale = desk.link.accounts(desk.profile) != desk.accounts
        return {"errand": self._errand, "lessons": lessons, "find": self._orders.seek(), "stale": stale}

    def _status(self) -> object:
        desk, settings = self._desk, JunkSettings(self._preferences)
        counts = desk.store.examples.counts()
        accounts = [
            {
                "key": account.key,
                "name": account.name,
                "filtered": account.filtered,
                "warnings": [*self._holds(account), *self._warnings(account, settings)],
            }
            for account in desk.link.accounts(desk.profile)
            if account.with_role(Role.INBOX)
        ]
        return {
            "connection": f"Connected to spamtrainer {version('spamtrainer')}, whose data is in {desk.store.home}.",
            **counts._asdict(),
            "notes": list(filter(None, [counts.shortfall()])),
            "accounts": accounts,
        }

    def _holds(self, account: MailAccount) -> list[str]:
        return list(filter(None, [trial(self._desk, account)])) if account.filtered else []


def _open_window() -> None:
    """Apart from this process, which Thunderbird ends, with its children, when it quits."""
    quiet = subprocess.DEVNULL
    subprocess.Popen(
        command(),
        stdin=quiet,
        stdout=quiet,
        stderr=quiet,
        env=os.environ | {"PYINSTALLER_RESET_ENVIRONMENT": "1"},
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_BREAKAWAY_FROM_JOB", 0),
    )
