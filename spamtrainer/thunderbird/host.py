"""Which part of the host answers each request."""

import os
import secrets
import subprocess
from email.utils import getaddresses

from spamtrainer.errors import Problem
from spamtrainer.filter import Filter
from spamtrainer.launch import command
from spamtrainer.mail.message import Message
from spamtrainer.mail.senders import Standing
from spamtrainer.progress import Progress
from spamtrainer.thunderbird import requests as ask
from spamtrainer.thunderbird.desk import Desk
from spamtrainer.thunderbird.filing import Filing, candidates
from spamtrainer.thunderbird.orders import Orders
from spamtrainer.thunderbird.overview import Overview
from spamtrainer.thunderbird.panel import panel
from spamtrainer.thunderbird.person import Person
from spamtrainer.thunderbird.searches import Searches
from spamtrainer.thunderbird.training import FolderTraining, doubt, errand_lessons


class Host:
    def __init__(self, spam_filter: Filter, profile: str, progress: Progress) -> None:
        self._desk = Desk(spam_filter, profile)
        self._progress = progress
        self._orders = Orders(self._desk)
        self._overview = Overview(self._desk)
        self._person = Person(self._desk, self._orders)
        self._searches = Searches(self._desk, self._orders)
        self._jobs: dict[int, Filing | FolderTraining] = {}
        self._errand = 0
        """The last one handed to the add-on."""

    def close(self) -> None:
        self._desk.filter.close()

    def answer(self, request: ask.Request) -> object:
        desk = self._desk
        match request:
            case ask.Accounts():
                return self._overview.announce(request.accounts)
            case ask.Baseline():
                with desk.store.db.transaction():
                    for item in filter(None, map(desk.item, request.messages)):
                        desk.memory.note_old(item.account.key, item.header)
            case ask.Start():
                desk.memory.start(desk.place(request.folder)[0].key, empty=request.empty)
            case ask.Sent():
                addresses = (address for text in request.recipients for _, address in getaddresses([text]))
                desk.store.senders.note(addresses, Standing.WRITTEN_TO, desk.place(request.folder)[0].address)
            case ask.Swept():
                desk.memory.set_sent_at(desk.place(request.folder)[0].key, request.newest)
            case ask.Offer():
                return candidates(desk, request.messages)
            case ask.Begin():
                return self._begin(request)
            case ask.Gather():
                return {"stop": not self._job(request.job).gather(request)}
            case ask.Abandon():
                desk.link.report(request.errand, 0, 0, request.reason)
            case ask.Junked():
                return {"read": {"op": "learn", "ids": self._person.junked(request.changes)}}
            case ask.Moved():
                return {"read": {"op": "learn", "ids": self._person.moved(request)}}
            case ask.Poll():
                return self._poll()
            case ask.Found():
                return {"read": {"op": "fetch", "ids": self._searches.recognise(request.messages)}}
            case ask.Verdict():
                desk.filter.learner(self._progress)
                return panel(desk, Message(request.message.raw), evidence=request.evidence)
            case ask.Status():
                return self._overview.status()
            case ask.Filter():
                desk.link.set_filtered(request.key, request.filtered)
            case ask.Window():
                _open_window()
            case _:
                try:
                    return self._act(request) | {"actions": self._orders.take()}
                except BaseException:
                    self._orders.abandon()
                    raise
        return {}

    def _act(self, request: ask.Request) -> dict[str, object]:
        """The requests whose answers carry orders. The add-on makes them only in its turn to move mail."""
        match request:
            case ask.Finish():
                outcome = self._job(request.job).finish(request)
                if "question" not in outcome:
                    del self._jobs[request.job]
                return outcome
            case ask.Settle():
                self._orders.settle(request.done, request.failed)
                if request.failed:
                    return {"notices": ["Thunderbird could not move some mail, so it stays where it was."]}
            case ask.Mark():
                self._person.mark(request.messages, request.label)
            case ask.Learn():
                self._person.learn(request.messages)
            case ask.Fetch():
                self._searches.resume(request.messages)
        return {}

    def _begin(self, request: ask.Begin) -> object:
        desk, question = self._desk, ""
        folders = [desk.place(folder)[1] for folder in request.folders]
        number = secrets.randbits(48)  # a job that began under an earlier host must match none
        if request.kind is ask.Kind.TRAIN:
            self._jobs[number] = FolderTraining(desk, self._orders, self._progress, request.errand)
            question = doubt(folders, request.label)
        else:
            asked = request.kind is ask.Kind.SORT
            self._jobs[number] = Filing(desk, self._orders, self._progress, folders, asked=asked)
        return {"job": number, "question": question}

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
        return {"errand": self._errand, "lessons": lessons, "find": self._searches.seek(), "stale": stale}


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
