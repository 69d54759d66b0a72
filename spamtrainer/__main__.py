"""The entry point of the command, the window and the bundle."""

import os


def main() -> None:
    # Our arrays are too small for threads to help, and starting them takes a third of numpy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from spamtrainer.cli.main import spamtrainer

    spamtrainer(prog_name="spamtrainer")


if __name__ == "__main__":
    main()
