"""Every benchmark in turn. Run it on a machine that is doing nothing else.

SPAMTRAINER_CORPORA=FOLDER python -m tests.benchmarks [--quick | --write] [PART...]
"""

import argparse
import compileall
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
DOC = ROOT / "docs" / "benchmarks.md"


def run(part, *options):
    """Its output, which is also shown as it comes."""
    words = [sys.executable, "-m", f"tests.benchmarks.{part}", *options]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        lines = []
        for line in process.stdout:
            print(line, end="", flush=True)
            lines.append(line.rstrip() + "\n")
    if process.returncode:
        sys.exit(f"The {part} benchmark failed.")
    return "".join(lines)


def write(part, output):
    """Replace the block that stands under `<!-- part -->` in the manual."""
    marked = rf"(?s)(?<=<!-- {part} -->\n```text\n).*?(?=```)"
    DOC.write_text(re.sub(marked, lambda _: output, DOC.read_text("utf-8"), count=1), "utf-8")


def main():
    corpora = os.environ.get("SPAMTRAINER_CORPORA", "")
    parts = {
        "speed": [],
        "sorting": [],
        "window": [],
        "thunderbird": ["--corpus", Path(corpora, "spamassassin")],
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; by default all")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--write", action="store_true", help="replace the figures in docs/benchmarks.md")
    mode.add_argument("--quick", action="store_true", help="small sizes, to check that it runs")
    arguments = parser.parse_args()
    if not parts.keys() >= set(arguments.parts):
        parser.error(f"the parts are {', '.join(parts)}")
    if not corpora:
        parser.error("set SPAMTRAINER_CORPORA to the folder of unpacked corpora")
    compileall.compile_dir(ROOT / "spamtrainer", quiet=1)  # as an installation does
    for part in arguments.parts or parts:
        print(f"\n{part}\n", flush=True)
        output = run(part, *parts[part], *["--quick"] * arguments.quick)
        if arguments.write:
            write(part, output)


if __name__ == "__main__":
    main()
