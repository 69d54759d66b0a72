"""The methods' results, the write-ups' claims, and how replay scales, all on one core.

python -m tests.benchmarks.methods [--quick | --write] [scale] [results] [claims]
"""

import argparse
import os
import random
import re
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from spamtrainer.evaluation.replay import evaluate
from spamtrainer.mail.corpus import Corpus, read_corpus
from spamtrainer.mail.message import Message
from spamtrainer.methods.registry import NAMES, Recipe
from tests.benchmarks import claims
from tests.benchmarks.claims import table

DOC = Path(__file__).parents[2] / "docs" / "methods.md"
SPAMBAYES = {"spamassassin": 0.2846, "enron1": 0.6800, "enron2": 0.1769, "enron3": 0.6585}
NEW_WORDS = 20  # for each message, about as many as real mail brings


def corpus(name):
    return read_corpus(Path(os.environ["SPAMTRAINER_CORPORA"]) / name)


def met(condition):
    return "met" if condition else "MISSED"


def write(name, figures):
    """Replace the table that stands under `<!-- name -->` in the manual."""
    marked = rf"(?<=<!-- {name} -->\n)(?:\|.*\n)*"
    DOC.write_text(re.sub(marked, figures, DOC.read_text("utf-8")), "utf-8")


def results(corpora, quick):
    runs = {name: [evaluate(mail, [Recipe.of(name)])[0] for mail in corpora.values()] for name in NAMES}
    rows = [
        [
            f"`{name}`",
            *claims.rocas(reports),
            *(
                f"{sum(getattr(report.outcome, figure) for report in reports):,.0f}"
                for figure in ("false_positives", "false_negatives", "unsure", "cost")
            ),
        ]
        for name, reports in runs.items()
    ]
    yield "results", table(["Method", *corpora, "fp", "fn", "Unsure", "Cost"], rows)
    if not quick:
        rows = [
            [name, f"{report.ranking.roca:.4f}", target, met(report.ranking.roca <= target)]
            for (name, target), report in zip(SPAMBAYES.items(), runs["fisher"], strict=True)
        ]
        yield "spambayes", table(["Corpus", "fisher's 1-ROCA %", "SpamBayes 1.1b3", "Target"], rows)


def stretched(size):
    """The spamassassin corpus over and over, each copy made a new message by words never seen."""
    real = corpus("spamassassin")

    def load(number):
        chance = random.Random(number)
        words = " ".join(f"w{chance.getrandbits(40):x}" for _ in range(NEW_WORDS))
        return Message(f"Subject: {words}\n".encode() + real[number % len(real)][0].raw)

    labels = real.labels
    return Corpus([(number, labels[number % len(real)]) for number in range(size)], load)


def replay_stretched(name, size):
    seconds = evaluate(stretched(size), [Recipe.of(name)])[0].seconds
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3 / 1.024)


def scale(corpora, quick):
    small, large, largest = (200, 2000, 3000) if quick else (6000, 60_000, 100_000)
    rows = []
    # Each replay has a process of its own, for the sake of its peak memory.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for name in NAMES:
            (once, _), (tenfold, _), (_, memory) = pool.map(
                replay_stretched, [name] * 3, (small, large, largest)
            )
            rows.append(
                [
                    f"`{name}`",
                    f"{once:.1f} s, {met(once < 30)}",
                    f"{tenfold / once:.1f} times, {met(tenfold / once < 13)}",
                    f"{memory:.0f} MB, {met(memory < 400)}",
                ]
            )
    yield (
        "scale",
        table(
            [
                "Method",
                f"{small:,} (under 30 s)",
                f"{large:,} (under 13 times)",
                f"{largest:,} (under 400 MB)",
            ],
            rows,
        ),
    )


def main():
    parts = {"scale": scale, "results": results, "claims": claims.report}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; by default all")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--write", action="store_true", help="replace the tables in docs/methods.md")
    mode.add_argument("--quick", action="store_true", help="small sizes, to check that it runs")
    arguments = parser.parse_args()
    if not parts.keys() >= set(arguments.parts):
        parser.error(f"the parts are {', '.join(parts)}")
    if "SPAMTRAINER_CORPORA" not in os.environ:
        parser.error("set SPAMTRAINER_CORPORA to the folder of unpacked corpora")
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    corpora = {name: corpus(name)[:: 6 if arguments.quick else 1] for name in SPAMBAYES}
    for part in (part for name, part in parts.items() if name in (arguments.parts or parts)):
        for name, figures in part(corpora, arguments.quick):
            print(name, figures, sep="\n\n", flush=True)
            if arguments.write:
                write(name, figures)


if __name__ == "__main__":
    main()
