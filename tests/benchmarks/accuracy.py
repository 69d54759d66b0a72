"""The default method's accuracy against its targets, beside the filters that install from Debian.

python -m tests.benchmarks.accuracy [--quick | --write] [--peers NAME...] [--cache FOLDER]
"""

import argparse
import os
import shutil
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from spamtrainer.verdict import Cutoffs
from tests.benchmarks import habits, peers
from tests.benchmarks.claims import table
from tests.benchmarks.habits import Player, Result
from tests.benchmarks.methods import met, write

TARGETS = {"spamassassin": 0.060, "enron1": 0.278, "enron2": 0.088, "enron3": 0.153}
"""Half the 1-ROCA of the best filter in use, and below that of OSBF-Lua, which Debian does not have."""
GOALS = {"spamassassin": 0.030, "enron1": 0.145, "enron2": 0.088, "enron3": 0.121}
"""Half that of OSBF-Lua too."""
FIRST_DAYS = {"spamassassin": (4000, 500, 300), "enron1": (3000, 1000, 100)}
SEEDS = range(3)
SPAM_SHARES = (0.85, 0.03)
FOLDERS = ((100, 500), (1000, 80))
"""First days with far more of one kind than of the other."""
BOGOFILTER_CUTOFFS = Cutoffs(0.45, 0.99)
OUTCOME = ["fp", "fn", "Unsure", "Cost"]


def cost(results):
    return sum(result.outcome.cost for result in results)


def false_positives(results):
    return sum(result.outcome.false_positives for result in results)


def outcome(results):
    figures = "false_positives", "false_negatives", "unsure", "cost"
    return [f"{sum(getattr(result.outcome, figure) for result in results):,.0f}" for figure in figures]


def rocas(results):
    return [f"{result.roca:.3f}" for result in results]


class Benchmark:
    def __init__(self, corpora, rivals, peer_cache, scale):
        self._corpora, self._rivals, self._cache, self._scale = corpora, rivals, peer_cache, scale
        self._players = [Player(mail, 1000 // scale) for mail in corpora.values()]
        self._full = [player.play() for player in self._players]
        self._slipping = [[player.play(slips=0.02, seed=seed) for player in self._players] for seed in SEEDS]
        self._sequential = cache(self._sequential)

    def _peer(self, name, training, tests, warm_up=0):
        scores = peers.scores(name, training, tests, learning=not training, cache=self._cache)
        verdicts = [BOGOFILTER_CUTOFFS.verdict(score) for score in scores]
        return Result(tests, scores, verdicts, warm_up=warm_up)

    def _sequential(self, name):
        return [self._peer(name, [], mail, 1000 // self._scale) for mail in self._corpora.values()]

    def ranking(self):
        rows = [[name, *rocas(self._sequential(name))] for name in self._rivals]
        rows.append(["**`adaptive`**", *rocas(self._full)])
        for name, limits in ("Target", TARGETS), ("Goal", GOALS):
            reached = zip(limits.values(), self._full, strict=True)
            rows.append([name, *(f"{limit:.3f}, {met(result.roca <= limit)}" for limit, result in reached)])
        worst = [max(result.roca for result in seeds) for seeds in zip(*self._slipping, strict=True)]
        beside = zip(worst, self._sequential("bogofilter"), strict=True)
        cells = (f"{ours:.3f}, {met(ours < rival.roca)}" for ours, rival in beside)
        rows.append(["2% of the marks wrong, worst seed: below bogofilter", *cells])
        return table(["1-ROCA %", *self._corpora], rows)

    def verdicts(self):
        full, rival = self._full, self._sequential("bogofilter")
        corrected = [player.play(habits.mistakes) for player in self._players]
        better = cost(full) <= cost(rival) / 2 and false_positives(full) <= false_positives(rival)
        rows = [
            ("bogofilter, every message marked", rival, ""),
            ("Every message marked", full, f"half of bogofilter's cost and no more fp: {met(better)}"),
            (
                "Only mistakes and unsures",
                corrected,
                f"1.5 times that cost: {met(cost(corrected) <= 1.5 * cost(full))}",
            ),
        ]
        for seed, slipping in enumerate(self._slipping):
            target = f"below bogofilter's cost: {met(cost(slipping) < cost(rival))}"
            rows.append((f"2% of the marks wrong, seed {seed}", slipping, target))
        return table(
            ["Training", *self._corpora, *OUTCOME, "Target"],
            [
                [name, *(f"{result.outcome.cost:.0f}" for result in results), *outcome(results), target]
                for name, results, target in rows
            ],
        )

    def first_day(self):
        rows = []
        for corpus, sizes in FIRST_DAYS.items():
            training, tests = habits.first_day(
                self._corpora[corpus], *(size // self._scale for size in (*sizes, 2000))
            )
            [ours], rival = habits.train_and_score(training, tests), self._peer("bogofilter", training, tests)
            [misled] = habits.train_and_score(habits.mislabelled(training, 0.02), tests)
            halved = ours.roca <= rival.roca / 2 and cost([ours]) <= cost([rival]) / 2
            safe = ours.outcome.false_positive_percent <= 0.1
            mailbox = f"{corpus}: {sizes[1]:,} ham, {sizes[2]} spam"
            rows.append([mailbox, "bogofilter", *rocas([rival]), *outcome([rival]), ""])
            rows.append(["", "`adaptive`", *rocas([ours]), *outcome([ours]), met(halved and safe)])
            rows.append(["", "`adaptive`, 2% misfiled", *rocas([misled]), *outcome([misled]), ""])
        return table(["Mailbox", "Filter", "1-ROCA %", *OUTCOME, "Half of both, and 0.1% fp"], rows)

    def mixes(self):
        warm_up, pairs = 200 // self._scale, {}
        for mail in self._corpora.values():
            for share in SPAM_SHARES:
                mix = habits.thinned(mail, share)[: 2500 // self._scale]
                both = self._peer("bogofilter", [], mix, warm_up), Player(mix, warm_up).play()
                pairs.setdefault(f"{share:.0%} spam, every message marked", []).append(both)
            for ham, spam in FOLDERS:
                day = habits.first_day(mail, *(size // self._scale for size in (3000, ham, spam, 1000)))
                both = self._peer("bogofilter", *day), *habits.train_and_score(*day)
                pairs.setdefault(f"A first day with {ham:,} ham, {spam} spam", []).append(both)
        rows = []
        for mix, results in pairs.items():
            rival, ours = zip(*results, strict=True)
            rows.append([mix, "bogofilter", *rocas(rival), *outcome(rival)])
            rows.append(["", "`adaptive`", *rocas(ours), *outcome(ours)])
        return table(["Mail", "Filter", *self._corpora, *OUTCOME], rows)

    def one_sided(self):
        first = 1500 // self._scale
        before = [player.play(habits.nothing, first=first) for player in self._players]
        after = [player.play(habits.missed_spam, first=first) for player in self._players]
        few = [
            habits.train_and_score(*habits.first_day(mail, 3000 // self._scale, 20, 20))[0]
            for mail in self._corpora.values()
        ]
        rows = [
            ("The first 1,500, then no marks", before, ""),
            (
                "The first 1,500, then only missed spam",
                after,
                f"no more fp: {met(false_positives(after) <= false_positives(before))}",
            ),
            ("20 of each kind, then no marks", few, f"no fp: {met(not false_positives(few))}"),
        ]
        return table(
            ["Training", *OUTCOME, "Target"],
            [[name, *outcome(results), target] for name, results, target in rows],
        )

    def reliability(self):
        scores = np.concatenate([result.scores[result.warm_up :] for result in self._full])
        spam = np.concatenate([result.spam[result.warm_up :] for result in self._full])
        rows = []
        for low, high in pairwise((0, 0.001, 0.01, 0.1, 0.4, 0.7, 0.9, 0.98, 0.995, 0.999, 1)):
            if (inside := (scores > low) & (scores <= high)).any():
                shares = (f"{values[inside].mean():.4f}" for values in (scores, spam))
                rows.append([f"{low} to {high}", f"{inside.sum():,}", *shares])
        return table(["Score", "Messages", "Mean score", "Share that was spam"], rows)

    def attacks(self):
        now, totals = 3000 // self._scale, {}
        for mail in self._corpora.values():
            attacks = habits.good_word_attacks(mail[:now], mail[now:])
            for method in ("adaptive", "fisher"):
                results = habits.train_and_score(mail[:now], *attacks.values(), method=method)
                for name, result in zip(attacks, results, strict=True):
                    totals.setdefault(name, {}).setdefault(method, []).append(result.outcome)

        def shares(outcomes):
            spam, passed, unsure = np.sum(
                [(each.spam, each.false_negatives, each.unsure) for each in outcomes], 0
            )
            return f"{passed / spam:.0%}", f"{1 - (passed + unsure) / spam:.0%}"

        return table(
            ["Pasted into the spam", "`adaptive`: ham", "spam", "`fisher`: ham", "spam"],
            [[name, *shares(by["adaptive"]), *shares(by["fisher"])] for name, by in totals.items()],
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", nargs="*", choices=peers.PEERS, help="beside bogofilter; by default all")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the peers' scores for the next run")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--write", action="store_true", help="replace the tables in docs/methods.md")
    mode.add_argument("--quick", action="store_true", help="small sizes, to check that it runs")
    arguments = parser.parse_args()
    rivals = dict.fromkeys(["bogofilter", *(peers.PEERS if arguments.peers is None else arguments.peers)])
    if missing := [name for name in rivals if not shutil.which("crm" if name == "crm114" else name)]:
        parser.error(f"install {' and '.join(missing)}")
    if "SPAMTRAINER_CORPORA" not in os.environ:
        parser.error("set SPAMTRAINER_CORPORA to the folder of unpacked corpora")
    scale = 10 if arguments.quick else 1
    corpora = {name: habits.load(Path(os.environ["SPAMTRAINER_CORPORA"], name))[::scale] for name in TARGETS}
    benchmark = Benchmark(corpora, rivals, arguments.cache, scale)
    for name in ("ranking", "verdicts", "first_day", "mixes", "one_sided", "reliability", "attacks"):
        figures = getattr(benchmark, name)()
        print(name, figures, sep="\n\n", flush=True)
        if arguments.write:
            write(name, figures)


if __name__ == "__main__":
    main()
