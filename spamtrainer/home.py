"""Where the user's data lives."""

import os
from pathlib import Path


def default_home() -> Path:
    if chosen := os.environ.get("SPAMTRAINER_HOME"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("spamtrainer", appauthor=False)


def private(path: str, flags: int) -> int:
    """An opener for `open` that makes files which only their owner can read."""
    return os.open(path, flags, 0o600)
