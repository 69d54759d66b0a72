"""What the commands share: opening the user's data, safe output, and progress."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from spamtrainer.home import default_home
from spamtrainer.progress import Progress, silent

if TYPE_CHECKING:
    from spamtrainer.filter import Filter
    from spamtrainer.store.store import Store

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")

mail_paths = click.Path(allow_dash=True, readable=False)


def plain(text: str) -> str:
    """Text from mail or a file name, as one line that cannot steer a terminal."""
    return _CONTROL.sub(lambda control: control[0].encode("unicode_escape").decode(), text)


def warn(sentence: str) -> None:
    click.echo(plain(sentence), err=True)


def open_store() -> "Store":
    """The user's store, which is closed when the command ends."""
    from spamtrainer.store.store import Store

    return click.get_current_context().with_resource(Store(default_home()))


def open_filter(method: str | None = None) -> "Filter":
    """The user's filter, which is closed when the command ends."""
    from spamtrainer.filter import Filter

    return click.get_current_context().with_resource(Filter(default_home(), method))


@contextmanager
def show_progress() -> Iterator[Progress]:
    """A bar on a terminal, once work has lasted long enough to need one."""
    if not sys.stderr.isatty():
        yield silent
        return
    from spamtrainer.cli.bar import Bar

    bar = Bar()
    try:
        yield bar.update
    finally:
        bar.close()
