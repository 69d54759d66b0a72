"""A stand-in for the add-on: it speaks to a real host process, and keeps its mail in a list."""

import json
import os
import struct
import subprocess
import time
from base64 import b64encode
from dataclasses import dataclass, field
from email.utils import formatdate
from itertools import count

from spamtrainer.launch import command
from spamtrainer.mail.message import Message
from spamtrainer.thunderbird.requests import PROTOCOL

ADDRESS = "me@home.example"
_ids = count(1)


def frame(body):
    return struct.pack("=I", len(body)) + body


def fresh(raw, age=0):
    """As a server would deliver it now, or did so many seconds ago."""
    return f"Received: by mail.home.example; {formatdate(time.time() - age)}\n".encode() + raw


class HostProcess:
    """A context manager."""

    def __init__(self, home, words=None):
        environment = os.environ | {"SPAMTRAINER_HOME": str(home)}
        words = words or [*command(), "thunderbird", "host"]
        self.process = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)

    def __enter__(self):
        return self

    def __exit__(self, *details):
        self.process.__exit__(*details)

    def exchange(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()
        while True:
            (length,) = struct.unpack("=I", self.process.stdout.read(4))
            if "progress" not in (reply := json.loads(self.process.stdout.read(length))):
                return reply

    def ask(self, op, **fields):
        reply = self.exchange(frame(json.dumps({"op": op, "serial": 7, **fields}).encode()))
        assert reply["serial"] == 7
        if "error" in reply:
            raise Refused(reply["error"])
        return reply["result"]


class Refused(Exception):
    pass


@dataclass
class Mail:
    raw: bytes
    folder: str = "INBOX"
    read: bool = False
    flagged: bool = False
    junk: bool = False
    new: bool = True
    partial: bool = False
    tags: list = field(default_factory=list)
    id: int = field(default_factory=lambda: next(_ids))

    def header(self):
        message = Message(self.raw)
        names = {"message_id": message.header("message-id"), "heading": message.subject}
        return (
            {key: value for key, value in vars(self).items() if key != "raw"}
            | names
            | {"folder": folder_id(self.folder)}
        )

    def whole(self):
        return self.header() | {"raw": b64encode(self.raw).decode()}


def folder_id(path):
    return f"account1://{path}"


class Addon:
    """`ask` sends one request. The rest follows the real add-on."""

    def __init__(self, ask):
        self.ask = ask
        self.mail = []
        self.notices = []
        self.folders = {"INBOX": ["inbox"], "Spam": [], "Trash": ["trash"], "Sent": ["sent"], "Lists": []}

    def connect(self):
        self.ask("hello", protocol=PROTOCOL, profile="profile")
        folders = [
            {"id": folder_id(path), "path": f"/{path}", "uses": uses} for path, uses in self.folders.items()
        ]
        account = {
            "id": "account1",
            "name": "Home",
            "type": "imap",
            "folders": folders,
        }
        for watch in self.consult("accounts", accounts=[account | {"addresses": [ADDRESS]}])["watches"]:
            if watch["baseline"]:
                there = self.within(watch["folder"].removeprefix(folder_id("")))
                self.ask("baseline", messages=[mail.header() for mail in there if not mail.read])
                if watch["role"] == "inbox":
                    self.ask("start", folder=watch["folder"], empty=not there)

    def within(self, folder):
        return [mail for mail in self.mail if mail.folder == folder]

    def add(self, raw, **state):
        self.mail.append(Mail(raw, **state))
        return self.mail[-1]

    def by_id(self, ids):
        return [mail for mail in self.mail if mail.id in ids]

    def consult(self, op, **fields):
        orders = reply = self.ask(op, **fields)
        while True:
            self.notices += orders.get("notices", [])
            if (read := orders.get("read")) and read["ids"]:
                self.consult(read["op"], messages=[mail.whole() for mail in self.by_id(read["ids"])])
            if not orders.get("actions"):
                return reply
            tickets = [ticket for ticket in map(self.act, orders["actions"]) if ticket]
            orders = self.ask("settle", done=tickets, failed=[])

    def act(self, action):
        (mail,) = self.by_id([action["id"]])
        if action["junk"] is not None:
            mail.junk = action["junk"]
        mail.tags = [tag for tag, on in (dict.fromkeys(mail.tags, True) | action["tags"]).items() if on]
        if target := action["move"]:
            mail.folder = (
                target["names"][0] if isinstance(target, dict) else target.removeprefix(folder_id(""))
            )
            mail.id = next(_ids)
        return action["ticket"]

    def begin(self, kind, mail, label=None, folders=()):
        job = self.ask("begin", kind=kind, folders=[folder_id(path) for path in folders])["job"]
        for start in range(0, len(mail), 50):
            messages = [one.whole() for one in mail[start : start + 50]]
            self.ask("gather", job=job, label=label, messages=messages, total=len(mail))
        return job

    def offer(self, mail=None):
        """By default, as in catching up."""
        mail = mail or [one for one in self.mail if not one.read]
        wanted = self.ask("offer", messages=[one.header() for one in mail])
        return self.consult("finish", job=self.begin("arrivals", self.by_id(wanted)))

    def deliver(self, raw, **state):
        mail = self.add(raw, **state)
        self.offer([mail])
        return mail

    def on_folder(self, kind, folder, label=None, **answer):
        return self.consult("finish", job=self.begin(kind, self.within(folder), label, [folder]), **answer)

    def mark(self, mail, label):
        self.consult("mark", label=label, messages=[mail.whole()])

    def move(self, mail, folder, selected=True, arriving=False):
        self.move_all([(mail, selected)], folder, arriving)

    def move_all(self, chosen, folder, arriving=False, copied=False):
        """`chosen` pairs each message with whether it is selected."""
        moves = []
        for mail, selected in chosen:
            source, moved = folder_id(mail.folder), self.add(mail.raw) if copied else mail
            moved.folder, moved.id = folder, next(_ids)
            moves.append(
                {"message": moved.header(), "source": source, "selected": selected, "arriving": arriving}
            )
        self.consult("moved", moves=moves, total=len(moves), copied=copied)

    def poll(self):
        reply = self.ask("poll")
        for sought in reply["find"]:
            headers = [mail.header() for mail in self.mail]
            self.consult("found", messages=[header for header in headers if sought.items() <= header.items()])
        return reply
