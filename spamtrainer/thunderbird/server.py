"""The host's process: it answers the add-on's requests, one at a time, until Thunderbird hangs up."""

import os
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from spamtrainer.errors import Problem
from spamtrainer.filter import Filter
from spamtrainer.mail.clip import READ_LIMIT
from spamtrainer.thunderbird import requests as ask
from spamtrainer.thunderbird import wire
from spamtrainer.thunderbird.host import Host

_UPGRADE = "Run “spamtrainer thunderbird install”, and install the add-on's file again."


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
