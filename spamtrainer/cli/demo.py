"""`demo`: the window on a throw-away mail server."""

from contextlib import ExitStack
from pathlib import Path

import click

from spamtrainer.cli.common import show_progress


@click.command()
@click.option(
    "--corpus",
    type=click.Path(path_type=Path, readable=False),
    help="Use real mail: a folder with a TREC index file, or with ham/ and spam/ in it.",
)
def demo(corpus: Path | None) -> None:
    """Try the window on a throw-away mailbox.

    The filter starts out trained, and new mail arrives every few seconds. Nothing of yours is touched,
    and nothing is left when the window closes.
    """
    from spamtrainer.demo import session

    with ExitStack() as stack:
        with show_progress() as progress:
            home = stack.enter_context(session.demo(corpus, progress=progress))
        from spamtrainer.gui.app import run

        run(home, demo=True)
