"""The demo: a home with a trained filter, and a mailbox in which new mail keeps arriving."""

import imaplib
import os
import shutil
import socket
import ssl
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path
from random import Random
from secrets import token_hex

from spamtrainer.account import Account
from spamtrainer.demo import server
from spamtrainer.demo.mail import ADDRESS, Generator, Sample
from spamtrainer.errors import Problem
from spamtrainer.filter import Filter
from spamtrainer.imap import secrets
from spamtrainer.imap.signin import connect
from spamtrainer.mail.corpus import read_corpus
from spamtrainer.progress import Progress, silent
from spamtrainer.sorting.accounts import add_account
from spamtrainer.sorting.training import train_account
from spamtrainer.verdict import Label

FILED = 400
"""How many invented messages the user has already filed by hand."""
FILED_FROM_CORPUS = 1200
"""At most half of these are of each kind, and half of each kind is kept back to arrive later."""
WAITING = 30
"""How many are in the inbox at the start."""

_GAP = 3 * 3600


@contextmanager
def demo(corpus: Path | None = None, interval: float = 4.0, progress: Progress = silent) -> Iterator[Path]:
    """Give the home. A message arrives every `interval` seconds, until a corpus has run out."""
    filed, waiting, later = _real(corpus) if corpus else _invented()
    with ExitStack() as stack:
        folder = Path(tempfile.mkdtemp(prefix="spamtrainer-demo-"))
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        home, password = folder / "home", token_hex()
        stack.enter_context(_isolated(home))
        port, ca_file = stack.enter_context(server.serve(folder, password))
        account = Account(ADDRESS, server.HOST, port, ADDRESS, ca_file=str(ca_file))
        secrets.hold(account, password)

        post = _Post(account, password)
        stack.callback(post.close)
        post.fill(filed, waiting, progress)
        with Filter(home) as spam_filter, connect(account) as connection:
            add_account(spam_filter.store, account, connection, progress)
            train_account(spam_filter, ADDRESS, ["Archive"], ["Junk"], progress)
            spam_filter.learner(progress)
        post.keep_delivering(later, interval)
        yield home


def _invented() -> tuple[list[Sample], list[Sample], Iterator[Sample]]:
    generator, now = Generator(), time.time()
    past = [generator.sample(now - _GAP * age) for age in range(FILED + WAITING, 0, -1)]
    return past[:FILED], past[FILED:], iter(generator.sample, None)


def _real(folder: Path) -> tuple[list[Sample], list[Sample], Iterator[Sample]]:
    corpus = read_corpus(folder)
    shuffled = Random(0).sample(range(len(corpus)), len(corpus))  # a stretch may hold only one kind
    filed: set[int] = set()
    for label in Label:
        positions = [position for position in shuffled if corpus.labels[position] is label]
        filed.update(positions[: min(len(positions), FILED_FROM_CORPUS) // 2 or 1])

    def samples(positions: Iterable[int]) -> Iterator[Sample]:
        for message, label in map(corpus.__getitem__, positions):
            yield Sample(message.raw + b"\n", label is Label.SPAM)

    rest = [position for position in range(len(corpus)) if position not in filed]
    Random(0).shuffle(rest)
    later = samples(rest)
    return list(samples(sorted(filed))), list(islice(later, min(WAITING, len(rest) // 2))), later


@contextmanager
def _isolated(home: Path) -> Iterator[None]:
    """Keep this process, and those that it starts, away from the user's own data and keyring."""
    before = os.environ.get("SPAMTRAINER_HOME")
    os.environ["SPAMTRAINER_HOME"] = str(home)
    try:
        with secrets.in_memory_only():
            yield
    finally:
        del os.environ["SPAMTRAINER_HOME"]
        if before is not None:
            os.environ["SPAMTRAINER_HOME"] = before


class _Post:
    """Stands in for the mail system. It has a client of its own, since `Connection` cannot upload mail."""

    def __init__(self, account: Account, password: str) -> None:
        trust = ssl.create_default_context(cafile=account.ca_file)
        self._imap = imaplib.IMAP4_SSL(account.host, account.port, ssl_context=trust, timeout=30)
        self._imap.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._imap.login(account.user, password)
        self._closing = threading.Event()
        self._thread: threading.Thread | None = None

    def fill(self, filed: list[Sample], waiting: list[Sample], progress: Progress) -> None:
        for name in ("Archive", "Junk", "Sent", "Trash"):
            self._imap.create(name)
        places = [("Junk", "") if sample.spam else ("Archive", r"(\Seen)") for sample in filed]
        places += [("INBOX", "")] * len(waiting)
        now = time.time()
        for done, (sample, (folder, flags)) in enumerate(zip(filed + waiting, places, strict=True)):
            progress("Filling the demo's mailbox", done, len(places))
            arrival = imaplib.Time2Internaldate(now - _GAP * (len(places) - done))
            self._imap.append(folder, flags, arrival, sample.raw)

    def keep_delivering(self, mail: Iterator[Sample], interval: float) -> None:
        def deliver() -> None:
            with suppress(OSError, imaplib.IMAP4.error, Problem):
                while not self._closing.wait(interval) and (sample := next(mail, None)):
                    self._imap.append("INBOX", "", "", sample.raw)

        self._thread = threading.Thread(target=deliver, name="demo mail", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        if self._thread:
            self._thread.join()
        with suppress(OSError):
            self._imap.shutdown()
