"""How long work reports to a front end."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with what is being done, how much is done, and the total if known. May raise `Cancelled`."""


def silent(activity: str, done: int, total: int | None) -> None:
    """The progress callback for callers that show none."""
