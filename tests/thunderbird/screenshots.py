"""Takes the pictures for the docs: python -m tests.thunderbird.screenshots FOLDER"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from spamtrainer.demo.mail import Generator, generate
from spamtrainer.filter import Filter
from spamtrainer.mail.message import Message
from spamtrainer.verdict import Label
from tests.servers import Dovecot
from tests.thunderbird.real import VERDICT, Thunderbird, in_namespace, isolated, wait_until


def main(pictures):
    with tempfile.TemporaryDirectory() as home, Filter(Path(home)) as spam_filter, Dovecot() as server:
        spam_filter.train((one.raw, Label.SPAM if one.spam else Label.HAM) for one in generate(600))
        box, mail = server.mailbox(), Generator(5)
        spam = mail.spam()
        box.create("Junk")
        box.seed([*(mail.ham() for _ in range(6)), spam])
        account = ("imap", server.starttls_port, box.account.user, {"using_subscription": False})
        with Thunderbird([account], home) as thunderbird:
            thunderbird.install()
            thunderbird.select([Message(spam).subject])
            thunderbird.click(VERDICT)
            wait_until(lambda: "Found in" in thunderbird.page("panel"))
            time.sleep(2)
            thunderbird.screenshot(pictures / "thunderbird.png", "-crop", "1280x630+0+0", "+repage")
            thunderbird.xdotool("key", "Escape")
            thunderbird.open_options()
            wait_until(lambda: "Connected" in thunderbird.page("options"))
            time.sleep(1)
            thunderbird.screenshot(pictures / "thunderbird-options.png")


if __name__ == "__main__":
    if not isolated():
        sys.exit(subprocess.call(in_namespace(sys.executable, "-m", __spec__.name, *sys.argv[1:])))
    main(Path(sys.argv[1]))
