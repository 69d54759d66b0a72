"""Kills and cut connections at random points of `sort` and `train`, against three kinds of Dovecot."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from spamtrainer.launch import command
from spamtrainer.store.decisions import State
from tests.servers import Dovecot, Proxy
from tests.sorting.desk import Desk, census, ham, spam

SERVERS = {
    "MOVE": {},
    "no MOVE": {"settings": "imap_capability = IMAP4rev1 LITERAL+ NAMESPACE UIDPLUS"},
    "no MOVE or UIDPLUS": {"limited": True},
}
EACH = 30


class Soak:
    """Each round breaks one command in a fresh mailbox, runs it again, and checks everything."""

    def __init__(self, server, seed):
        self.server, self.chance = server, random.Random(seed)
        self._round_trips = {}

    def round(self, work, fault):
        """Give the states that the fault left moves in. `fault` is "kill", "cut" or None."""
        if fault and work not in self._round_trips:
            self.round(work, None)
        box = self.server.mailbox()
        with (
            tempfile.TemporaryDirectory() as home,
            Proxy(box.account) as proxy,
            Desk(Path(home), box) as desk,
        ):
            desk.add(proxy.account).filter.learner()
            good, bad = [*map(ham, range(EACH))], [*map(spam, range(EACH))]
            if work == "sort":
                box.seed(self.chance.sample(good + bad, 2 * EACH))
                words = ["sort"]
            else:
                box.seed(good, "Archive")
                box.seed(bad, "Junk")
                words = ["train", "--account", desk.address, "--ham", "Archive", "--spam", "Junk"]
            before = proxy.round_trips
            if fault:
                self._break(desk, words, proxy, fault, self._round_trips[work])
                assert set(census(box)) == {*good, *bad}, "lost"
            left = {move.state for move in desk.decisions.log(-1, moves_only=True)}
            with start(home, words) as again:
                errors = again.communicate()[1]
            assert again.returncode == 0, errors
            self._round_trips.setdefault(work, proxy.round_trips - before)
            assert census(box) == Counter(good + bad), "lost or doubled"
            assert sorted(box.contents("Junk")) == sorted(bad), "not finished"
            assert desk.taught == (0 if work == "sort" else 2 * EACH)
            assert desk.store.db.rows("PRAGMA integrity_check") == [("ok",)]
            assert not desk.store.db.rows("PRAGMA foreign_key_check")
        box.close()
        return left

    def _break(self, desk, words, proxy, fault, round_trips):
        """Half the faults fall anywhere, and half among the last commands, where the moves are."""
        chance, before = self.chance, proxy.round_trips
        late = chance.random() < 0.5
        step = chance.randrange(round_trips - (12 if self.server.limited else 6) if late else 0, round_trips)
        if fault == "cut":
            proxy.cut_after(step, delivered=chance.random() < 0.5)

        def due():
            if late and words == ["sort"]:
                return desk.decisions.first_run(desk.address, State.STARTED)
            return proxy.round_trips - before >= step

        with start(desk.store.home, words) as process:
            if fault == "kill":
                while not due() and process.poll() is None:
                    time.sleep(0.0002)
                time.sleep(chance.choice([0, 0.005, 0.02]) * chance.random())
                process.kill()
            errors = process.communicate()[1]
        proxy.cut_after(None)
        assert "Traceback" not in errors, errors


def start(home, words):
    environment = {**os.environ, "SPAMTRAINER_HOME": str(home)}
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*command(), *words], env=environment, text=True, **pipes)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="Three rounds of each, instead of 100.")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rounds, failures = 3 if arguments.quick else 100, 0
    print(f"{'server':20}{'fault':7}{'rounds':>7}{'mid-move':>10}{'failed':>8}{'target':>8}")
    for number, (name, options) in enumerate(SERVERS.items()):
        with Dovecot(**options) as server:
            soak = Soak(server, arguments.seed + number)
            for fault in ("kill", "cut"):
                mine, failed, midway = range(number, rounds, len(SERVERS)), 0, 0
                for turn in mine:
                    try:
                        left = soak.round("train" if turn % 4 == 3 else "sort", fault)
                        midway += not left.isdisjoint({"started", "copied"})
                    except AssertionError as error:
                        print(f"{name}, {fault} {turn}: {error}", file=sys.stderr)
                        failed += 1
                print(f"{name:20}{fault:7}{len(mine):7}{midway:10}{failed:8}{0:8}", flush=True)
                failures += failed
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
