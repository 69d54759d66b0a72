"""Work for another process, which has to import it by name."""

import os
import time

from spamtrainer.errors import Problem


def process_id(progress):
    return os.getpid()


def count_for_ever(progress):
    while True:
        progress("Counting", 1, 10)
        time.sleep(0.01)


def die(progress):
    os._exit(1)


def refuse(progress):
    raise Problem("No: try another way.")
