"""`filter`."""

import sys

import click

from spamtrainer.cli.common import open_filter, warn
from spamtrainer.mail.stamp import stamp


@click.command("filter")
def pipe() -> None:
    """Copy a message from standard input to output, adding a verdict header.

    The header reads "X-Spamtrainer: spam; score=0.998712". If the message cannot be scored, it comes
    through without one.
    """
    raw, judgement = sys.stdin.buffer.read(), None
    try:
        from spamtrainer.mail.message import Message

        [judgement] = open_filter().judge([Message(raw)])
    except Exception as error:  # even a bug of ours must not cost a message
        warn(f"The message was passed on unscored. {error}")
    finally:
        sys.stdout.buffer.write(stamp(raw, judgement))
        sys.stdout.buffer.flush()
