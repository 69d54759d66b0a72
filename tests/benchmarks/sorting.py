"""Sorting against Dovecot on loopback: real mail end to end, a backlog, new mail, a huge inbox, and `watch`."""

import argparse
import queue
import statistics
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import psutil

from spamtrainer.imap.connection import Connection
from spamtrainer.parallel import batches
from spamtrainer.sorting.watcher import Watcher
from spamtrainer.verdict import Label, Verdict
from tests.benchmarks.soak import start
from tests.benchmarks.speed import distinct, labelled_mail
from tests.servers import Dovecot, Proxy, wait_until
from tests.sorting.desk import Desk, census, ham, identity

TRAINING = 4000


def show(figure, value, target=""):
    print(f"{figure:58}{value:>14}  {target}", flush=True)


def run(home, *words):
    """The wall time and output of a command."""
    began = time.perf_counter()
    with start(home, map(str, words)) as process:
        output, errors = process.communicate()
    assert process.returncode == 0, errors
    return time.perf_counter() - began, output


@contextmanager
def fresh_desk(server):
    with tempfile.TemporaryDirectory() as home, Desk(Path(home), server.mailbox()) as desk:
        yield desk


class Bench:
    def __init__(self, server, scale):
        self.server, self.scale = server, scale
        self.mail = list(labelled_mail("spamassassin"))
        self.taught = self.mail[: TRAINING // scale]
        # Every so many from the whole corpus, so that each stretch has its usual share of spam.
        self.mixed = [one for start in range(97) for one in self.mail[start::97]]

    def train(self, desk, account=None):
        desk.add(account, train=False)
        desk.filter.train(self.taught, account=desk.address)
        desk.filter.learner()

    def deliveries(self, count):
        return (raw for raw, _ in distinct(self.mixed, count // self.scale))

    def real_mail(self):
        """The first 4,000 messages of the corpus in folders, and the other 2,046 delivered: commands only."""
        later = self.mail[TRAINING:][:: self.scale]
        with fresh_desk(self.server) as desk:
            box, account, home = desk.box, desk.box.account, desk.store.home
            for label, folder in ((Label.HAM, "Archive"), (Label.SPAM, "Junk")):
                box.seed((raw for raw, kind in self.taught if kind is label), folder)
            server = "--host", account.host, "--port", account.port, "--ca-file", account.ca_file
            run(home, "account", "add", desk.address, *server, "--password-command", account.password_command)
            training, _ = run(home, "train", "--account", desk.address, "--ham", "Archive", "--spam", "Junk")
            box.seed(raw for raw, _ in later)
            before = census(box)
            sorting, _ = run(home, "sort")
            kept = box.contents()
            run(home, "sort")
            stayed = set(map(identity, kept))
            moved = Counter(label for raw, label in later if identity(raw) not in stayed)
            unsure = Counter(label for raw, label in later if desk.last(raw).verdict is Verdict.UNSURE)
            total = Counter(label for _, label in later)
            show(f"Train from folders, {len(self.taught)} messages", f"{training:.2f} s")
            show(f"Sort {total[Label.HAM]} ham and {total[Label.SPAM]} spam", f"{sorting:.2f} s")
            share = moved[Label.HAM] / total[Label.HAM]
            show("  false positives (ham moved)", f"{moved[Label.HAM]} ({share:.2%})", "at most 0.5%")
            show(
                "  false negatives (spam judged ham)",
                total[Label.SPAM] - moved[Label.SPAM] - unsure[Label.SPAM],
            )
            show("  unsure ham, unsure spam", f"{unsure[Label.HAM]}, {unsure[Label.SPAM]}")
            after = census(box)
            show("  lost, doubled", f"{(before - after).total()}, {(after - before).total()}", "0, 0")
            show("  moved by a second run", len(kept) - box.count(), "0")

    def backlog(self):
        for delay in (0, 0.05):
            with fresh_desk(self.server) as desk, Proxy(desk.box.account, delay) as proxy:
                self.train(desk, proxy.account if delay else None)
                desk.box.seed(self.deliveries(5000))
                count, before = desk.box.count(), proxy.round_trips
                seconds, _ = run(desk.store.home, "sort")
                figure = (
                    f"Backlog of {count}, {desk.box.count('Junk')} moved, {delay * 1000:.0f} ms round trip"
                )
                show(figure, f"{count / seconds:.0f} a second", "" if delay else "1,000 or more")
                if delay:
                    show("  round trips, with TLS and signing in", proxy.round_trips - before, "at most 100")

    def new_mail(self):
        """From the end of the IDLE that announced a spam to the server's word that it has moved."""
        noticed, moved, events = [], [], queue.SimpleQueue()
        wait, move = Connection.wait, Connection.move

        def timed(method, times):
            def call(*arguments):
                result = method(*arguments)
                times.append(time.perf_counter())
                return result

            return call

        with (
            fresh_desk(self.server) as desk,
            patch.object(Connection, "wait", timed(wait, noticed)),
            patch.object(Connection, "move", timed(move, moved)),
        ):
            desk.box.create("Junk", "Sent", "Trash", "Archive")
            self.train(desk)
            desk.box.seed(self.deliveries(2000))
            watcher, delays = Watcher(desk.store.home, events.put), []
            watcher.start()
            wait_until(lambda: events.get().outcome)
            for raw, _ in distinct([one for one in self.taught[::-1] if one[1] is Label.SPAM], 20):
                time.sleep(1)
                moved.clear()
                desk.box.deliver(raw)
                if wait_until(
                    lambda: (outcome := events.get().outcome) and outcome.judged and outcome
                ).junked:
                    delays.append(moved[0] - max(when for when in noticed if when < moved[0]))
            watcher.stop()
        figure = f"{statistics.median(delays):.3f}, {max(delays):.3f} s"
        show("New spam filed after the notice: median, worst", figure, "0.2 s")

    def huge_inbox(self):
        with fresh_desk(self.server) as desk:
            desk.box.seed(map(ham, range(100_000 // self.scale)))
            self.train(desk)
            time.sleep(2)  # Dovecot rereads a Maildir that changed within the last second
            log = len(self.server.log())
            seconds = [run(desk.store.home, "sort")[0] for _ in range(5)]
            wait_until(lambda: self.server.log()[log:].count("body_count") == 5)
            figure = f"{statistics.median(seconds):.2f}, {max(seconds):.2f} s"
            show(f"`sort`, nothing new among {desk.box.count()}: median, worst", figure, "under 0.5 s")
            show("  runs that fetched a body", 5 - self.server.log()[log:].count("body_count=0 "), "0")

    def huge_message(self):
        with fresh_desk(self.server) as desk, Proxy(desk.box.account) as proxy:
            self.train(desk, proxy.account)
            desk.box.seed([ham(1) + (b"garden " * 140 + b"\r\n") * (50 * 2**20 // 982)])
            before = proxy.received
            run(desk.store.home, "sort")
            show("Downloaded to sort a 50 MB message", f"{(proxy.received - before) // 1024} kB", "bounded")

    def watch(self):
        with fresh_desk(self.server) as desk:
            self.train(desk)
            with start(desk.store.home, ["watch"]) as process:
                try:
                    self._observe(desk, psutil.Process(process.pid))
                finally:
                    process.terminate()
                    process.communicate()

    def _observe(self, desk, process):
        def megabytes():
            return process.memory_info().rss / 2**20

        wait_until(lambda: desk.health.last_pass)
        time.sleep(3)
        idle, before = 120 // self.scale, sum(process.cpu_times()[:2])
        time.sleep(idle)
        show(
            f"`watch`, idle for {idle} s: CPU time",
            f"{sum(process.cpu_times()[:2]) - before:.2f} s",
            "about 0",
        )
        show("  memory", f"{megabytes():.0f} MB", "under 120 MB")
        sizes, done = [], 0
        for batch in batches(self.deliveries(50_000), 250):
            desk.box.seed(batch)
            done += len(batch)
            wait_until(lambda done=done: desk.store.db.value("SELECT count(*) FROM decisions") >= done, 120)
            sizes.append(megabytes())
        fifths = ", ".join(f"{sizes[len(sizes) * fifth // 5 - 1]:.0f}" for fifth in range(1, 6))
        show(f"  after each fifth of {done} deliveries", f"{fifths} MB", "flat")


PARTS = ("real_mail", "backlog", "new_mail", "huge_inbox", "huge_message", "watch")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"Any of {', '.join(PARTS)}.")
    parser.add_argument("--quick", action="store_true", help="A tenth of the sizes.")
    arguments = parser.parse_args()
    with Dovecot() as server:
        bench = Bench(server, 10 if arguments.quick else 1)
        show("Figure", "Measured", "Target")
        for part in arguments.parts or PARTS:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
