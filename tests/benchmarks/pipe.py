"""Deliver every corpus message through procmail with the pipe and without it, and compare the two.

Each message starts a process, so the whole set takes about an hour on two cores.
"""

import argparse
import os
import re
import shlex
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from spamtrainer.filter import Filter
from spamtrainer.launch import command
from spamtrainer.parallel import cores
from tests import samples

HEADER = re.compile(rb"X-Spamtrainer: (?:ham|unsure|spam); score=[.\d]+\r?\n")


def unchanged(scratch, path):
    raw = path.read_bytes()
    piped, direct = (
        subprocess.run(
            ["procmail", "-m", scratch / recipe], input=raw, capture_output=True, check=True
        ).stdout
        for recipe in ("piped", "direct")
    )
    return HEADER.subn(b"", piped) == (direct, 1)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="every hundredth message")
    step = 100 if parser.parse_args(arguments).quick else 1
    files = sorted(path for path in Path(os.environ["SPAMTRAINER_CORPORA"]).rglob("*") if path.is_file())[
        ::step
    ]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        with Filter(scratch / "home") as spam_filter:
            spam_filter.train(samples.labelled(50))
            spam_filter.learner()
        # procmail ends what it hands to a filter with a blank line, unless it is told that the mail is raw.
        for recipe, program in {"piped": f"{shlex.join(command())} filter", "direct": "cat"}.items():
            (scratch / recipe).write_text(f"SPAMTRAINER_HOME={scratch}/home\n:0fwr\n| {program}\n:0r\n|\n")
        start = time.perf_counter()
        with ThreadPoolExecutor(cores()) as pool:
            results = list(pool.map(partial(unchanged, scratch), files))
    print(
        f"{sum(results)} of {len(files)} unchanged apart from the header, in {time.perf_counter() - start:.0f} s"
    )
    for path, same in zip(files, results, strict=True):
        if not same:
            print(f"changed: {path}")


if __name__ == "__main__":
    main()
