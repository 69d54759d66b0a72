"""How fast a warm host answers, and how long Thunderbird takes to sort a folder with it."""

import argparse
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from spamtrainer.demo.mail import generate
from spamtrainer.filter import Filter
from spamtrainer.mail.corpus import read_corpus
from spamtrainer.verdict import Label
from tests.servers import Dovecot
from tests.thunderbird.addon import ADDRESS, Addon, HostProcess, Mail
from tests.thunderbird.real import Thunderbird, in_namespace, isolated, obstacle, wait_until

TARGET_MS = 10


def labelled_mail(corpus, count):
    if corpus:
        mail = [(message.raw, label) for message, label in read_corpus(corpus)]
        return random.Random(0).sample(mail, count)
    return [(sample.raw, Label.SPAM if sample.spam else Label.HAM) for sample in generate(count)]


def warm_host(home, raws):
    """Milliseconds for one message, from writing its requests to reading their answers."""
    times = defaultdict(list)
    with HostProcess(home) as host:

        def ask(op, **fields):
            nonlocal spent
            start = time.perf_counter()
            reply = host.ask(op, **fields)
            spent += time.perf_counter() - start
            return reply

        spent, addon = 0, Addon(ask)
        addon.add(b"", read=True)
        addon.connect()
        ask("verdict", message=Mail(raws[0]).whole())
        inbox = [addon.add(raw) for raw in raws]
        steps = {
            "verdict": lambda mail: ask("verdict", message=mail.whole()),
            "verdict with evidence": lambda mail: ask("verdict", message=mail.whole(), evidence=True),
            "new mail, judged and journalled": lambda mail: addon.offer([mail]),
            "mark": lambda mail: addon.mark(mail, "spam" if mail.junk else "ham"),
        }
        for name, step in steps.items():
            for mail in inbox:
                spent = 0
                step(mail)
                times[name].append(1000 * spent)
    return times


def sort_folder(home, raws):
    """Seconds from the menu's click until the server has every moved message, and how many moved."""
    with Dovecot() as server:
        box = server.mailbox()
        box.seed(raws, "Pile", [r"\Seen"])
        box.create("Junk")
        account = (
            "imap",
            server.starttls_port,
            box.account.user,
            {"using_subscription": False, "spamLevel": 0},
        )
        with Thunderbird([account], home) as thunderbird:
            thunderbird.install()
            thunderbird.fetch()
            wait_until(lambda: thunderbird.fetch("Pile") or thunderbird.size("Pile") == len(raws), 600)
            thunderbird.download("Pile")
            thunderbird.folder_menu("Pile", "Sort This Folder")
            start = time.perf_counter()
            while "went to Junk" not in (text := thunderbird.page("job")):
                assert "Close" not in text, text
                if "Move them to Junk" in text:
                    thunderbird.page("job", "document.getElementById('yes').click()")
                time.sleep(0.2)
            moved = int(text.split(" went to Junk")[0].split()[-1].replace(",", ""))
            wait_until(lambda: box.count("Junk") == moved, 600)
            seconds = time.perf_counter() - start
            assert box.count("Pile") + moved == len(raws)
            assert thunderbird.errors() == []
    return seconds, moved


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a small size")
    parser.add_argument("--corpus", type=Path, help="real mail, instead of generated mail")
    options = parser.parse_args()
    missing = obstacle()
    if not missing and not isolated():
        sys.exit(subprocess.call(in_namespace(sys.executable, "-m", __spec__.name, *sys.argv[1:])))

    learnt, asked, folder = (200, 50, 300) if options.quick else (1000, 500, 5000)
    mail = labelled_mail(options.corpus, learnt + folder)
    unseen = [raw for raw, _ in mail[learnt:]]
    with tempfile.TemporaryDirectory() as scratch:
        homes = Path(scratch, "host"), Path(scratch, "folder")
        for home in homes:
            with Filter(home) as spam_filter:
                spam_filter.train(mail[:learnt], account=ADDRESS)
                spam_filter.learner()
        print(f"{'A warm host, one message at a time':<36}{'median':>10}{'95%':>10}   target")
        for name, times in warm_host(homes[0], unseen[:asked]).items():
            median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
            met = "met" if median < TARGET_MS else "MISSED"
            print(f"{name:<36}{median:>7.2f} ms{slow:>7.2f} ms   under {TARGET_MS} ms: {met}", flush=True)
        if missing:
            sys.exit(f"Sorting inside Thunderbird was not timed: {missing}")
        seconds, moved = sort_folder(homes[1], unseen)
    print(
        f"Sorting {len(unseen):,} messages inside Thunderbird: {seconds:.1f} s, with {moved:,} moved (no target)"
    )


if __name__ == "__main__":
    main()
