"""The entry point of the command, the window and the bundle."""

import gc
import os
import sys


def main() -> None:
    # Our arrays are too small for threads to help, and starting them takes a third of numpy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(20_000)  # a batch of mail makes thousands of tuples, and no cycles
    if getattr(sys, "frozen", False):
        from multiprocessing import freeze_support

        freeze_support()
    from spamtrainer.cli.main import spamtrainer

    spamtrainer(prog_name="spamtrainer")


if __name__ == "__main__":
    main()
