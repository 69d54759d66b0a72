"""Whole-process wall time of the commands, beside bogofilter in the same run.

The bulk mailbox is the raw corpora several times over, each copy with a Message-ID and a subject of its own.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import psutil

from spamtrainer.filter import Filter
from spamtrainer.launch import command
from spamtrainer.mail.message import Message
from spamtrainer.verdict import Label
from tests import samples

ONE_CORE = ["taskset", "-c", "0"]


def labelled_mail(*names):
    corpora = Path(os.environ["SPAMTRAINER_CORPORA"])
    for name in names:
        for line in (corpora / name / "index").read_text().splitlines():
            label, file = line.split()
            raw = (corpora / name / file).read_bytes()
            yield raw.partition(b"\n")[2] if raw.startswith(b"From ") else raw, Label(label)


def distinct(mail, count):
    for number, (raw, label) in enumerate(islice(cycle(mail), count)):
        yield (
            b"Message-ID: <%d@copy.example>\n" % number
            + raw.replace(b"Subject:", b"Subject: %d" % number, 1),
            label,
        )


class Mailbox:
    """The same mail as a folder of files and as an mbox, for each label."""

    def __init__(self, folder, mail, files=True):
        self.folder, self.count = folder, 0
        for label in Label:
            (folder / "files" / label).mkdir(parents=True)
        with open(folder / "ham.mbox", "wb") as ham, open(folder / "spam.mbox", "wb") as spam:
            for self.count, (raw, label) in enumerate(mail, 1):
                (spam if label is Label.SPAM else ham).write(
                    samples.mbox([raw.replace(b"\nFrom ", b"\n>From ") + b"\n"])
                )
                if files:
                    (folder / "files" / label / f"{self.count:06}").write_bytes(raw)
        for label in Label:
            (folder / f"{label}.list").write_text(
                "".join(f"{path}\n" for path in (folder / "files" / label).iterdir())
            )

    def path(self, form, label):
        return self.folder / (f"{label}.mbox" if form == "mbox" else f"files/{label}")

    def training(self, form="mbox"):
        return "train", "--ham", self.path(form, "ham"), "--spam", self.path(form, "spam")


def seconds(words, stdin=os.devnull, home=""):
    with open(stdin, "rb") as source:
        start = time.perf_counter()
        environment = {**os.environ, "SPAMTRAINER_HOME": str(home)}
        done = subprocess.run(words, stdin=source, capture_output=True, env=environment)
    elapsed = time.perf_counter() - start
    assert done.returncode in ((0, 1, 2) if words[0] == "bogofilter" else (0,)), done.stderr
    return elapsed


def ours(home, *words, stdin=os.devnull, prefix=()):
    return seconds([*prefix, *command(), *words], stdin, home)


def bogofilter(home, mailbox, form, train):
    flags = {"ham": "-n", "spam": "-s"} if train else {"ham": "-T", "spam": "-T"}
    mode, suffix = ("-M", "mbox") if form == "mbox" else ("-b", "list")
    return sum(
        seconds(["bogofilter", "-C", "-d", home, mode, flag], mailbox.folder / f"{label}.{suffix}")
        for label, flag in flags.items()
    )


def row(job, figure, target="", met=None):
    print(f"{job:44}{figure:40}{target:8}{ {None: '', True: 'met', False: 'MISSED'}[met] }", flush=True)


def bulk(name, halves, scratch, repeats, *, targets=False):
    """Train on one half of some mail, then score the other, which has not been learnt."""
    home, peer = scratch / "home", scratch / "peer"
    mailbox, unseen = (Mailbox(scratch / f"half-{number}", half) for number, half in enumerate(halves))

    def compare(job, count, pairs, factor=None):
        we, they = map(statistics.median, zip(*pairs, strict=True))
        figure = f"{count / we:,.0f}/s; bogofilter {count / they:,.0f}/s; {they / we:.2f}x"
        target = (f"{factor}x", they / we >= factor) if targets and factor else ()
        row(f"{job}, {count:,} {name}", figure, *target)

    def train(form):
        for folder in (home, peer):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        return ours(home, *mailbox.training(form)), bogofilter(peer, mailbox, form, train=True)

    def score(form, prefix=()):
        paths = (unseen.path(form, label) for label in Label)
        return ours(home, "score", *paths, prefix=prefix), bogofilter(peer, unseen, form, train=False)

    for form in ("folder", "mbox"):
        compare(f"train, {form}", mailbox.count, [train(form) for _ in range(repeats)], 1)
        compare(f"score, {form}", unseen.count, [score(form) for _ in range(repeats)], 2)
    if shutil.which("taskset"):
        compare("score, mbox, one core", unseen.count, [score("mbox", ONE_CORE) for _ in range(repeats)])
    for half in (mailbox, unseen):
        shutil.rmtree(half.folder)


def with_memory(job, home, *words):
    """The peak is the proportional set size of the process and its workers together."""
    peak, finished = [0], threading.Event()

    def watch():
        while not finished.wait(0.2):
            with suppress(psutil.Error):
                peak.append(
                    sum(child.memory_full_info().pss for child in psutil.Process().children(recursive=True))
                )

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        elapsed = ours(home, *words)
    finally:
        finished.set()
        watcher.join()
    row(job, f"{elapsed:.1f} s, {max(peak) / 1e6:.0f} MB", "400 MB", max(peak) < 400e6)


def latencies(home, size, fresh, message):
    with Filter(home) as spam_filter:
        spam_filter.learner()
        times = []
        for raw, label in fresh:
            start = time.perf_counter()
            spam_filter.mark(Message(raw), label)
            times.append(time.perf_counter() - start)
    figure = f"{statistics.median(times) * 1e3:.1f} ms, worst {max(times) * 1e3:.1f} ms"
    row(f"one mark, {size:,} examples", figure, "20 ms", max(times) < 0.02)
    for words, limit in (
        ("score -", 0.3),
        ("filter", 0.3),
        ("--help", 0.15),
        ("status", 0.15),
        ("explain -", None),
    ):
        elapsed = statistics.median(ours(home, *words.split(), stdin=message) for _ in range(9))
        target = (f"{limit} s", elapsed < limit) if limit else ()
        row(f"{words}, cold, {size:,} examples", f"{elapsed:.3f} s", *target)
    for words in ("train --ham -", "forget -"):
        row(f"{words}, cold, {size:,} examples", f"{ours(home, *words.split(), stdin=message):.3f} s")


def scale(mail, size, scratch, fresh, message):
    home, mailbox = (
        scratch / f"home-{size}",
        Mailbox(scratch / f"mail-{size}", distinct(mail, size), files=False),
    )
    with_memory(f"train, {size:,} examples", home, *mailbox.training())
    sizes = [sum(path.stat().st_size for path in home.glob(part)) / 1e6 for part in ("*.sqlite*", "models/*")]
    row(f"on disk, {size:,} examples", "database {:.0f} MB, model {:.0f} MB".format(*sizes))
    latencies(home, size, fresh, message)
    if size > 1000:
        with_memory(f"evaluate, {size:,} examples", home, "evaluate")
        with_memory(f"export, {size:,} examples", home, "export", scratch / "export.zip")
        with_memory(
            f"import, {size:,} examples", scratch / f"imported-{size}", "import", scratch / "export.zip"
        )
        with_memory(f"switch to fisher, {size:,} examples", home, "config", "method", "fisher")
    shutil.rmtree(mailbox.folder)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the mail, once")
    share, repeats = (10, 1) if parser.parse_args(arguments).quick else (1, 3)
    if not shutil.which("bogofilter"):
        parser.error("install bogofilter")
    raw = list(labelled_mail("spamassassin", "recent-spam"))
    enron = list(labelled_mail("enron1", "enron2", "enron3"))
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for name, mail in (("raw", raw), ("Enron", enron)):
            halves = [distinct(mail[half::2], 24_000 // share) for half in (0, 1)]
            bulk(name, halves, scratch, repeats, targets=name == "raw")
        for step in (2, 20):
            bulk("raw", [raw[half :: step * share] for half in (0, 1)], scratch, repeats)
        message = scratch / "message.eml"
        message.write_bytes(raw.pop()[0])
        for size in (100, 10_000 // share, 100_000 // share):
            scale(raw[::50] if size == 100 else raw, size, scratch, enron[:16], message)
        attachment = b"\n" + b"QUJD" * 19 + b"\n"
        heavy = ((raw + attachment * 1300, label) for raw, label in distinct(raw, 20_000 // share))
        mailbox = Mailbox(scratch / "heavy", heavy, files=False)
        gigabytes = sum(path.stat().st_size for path in mailbox.folder.glob("*.mbox")) / 1e9
        with_memory(f"train, {gigabytes:.1f} GB of mbox", scratch / "heavy-home", *mailbox.training())


if __name__ == "__main__":
    main()
