"""`train` and `forget`."""

from collections import Counter
from itertools import chain, islice
from typing import TYPE_CHECKING

import click

from spamtrainer.cli.common import mail_paths, open_filter, show_progress, warn
from spamtrainer.errors import Problem
from spamtrainer.progress import Progress
from spamtrainer.verdict import Label

if TYPE_CHECKING:
    from spamtrainer.filter import Filter
    from spamtrainer.store.examples import Change


@click.command()
@click.option("--ham", multiple=True, metavar="PATH", type=mail_paths, help="Good mail. May be repeated.")
@click.option("--spam", multiple=True, metavar="PATH", type=mail_paths, help="Spam. May be repeated.")
@click.option("--account", metavar="ADDRESS", help="Read folders of this account instead of paths.")
def train(ham: tuple[str, ...], spam: tuple[str, ...], account: str | None) -> None:
    """Learn from mail that you know to be good or spam.

    PATH is a message file, an mbox, a Maildir, a folder of these, or - for standard input.
    """
    from spamtrainer.store.examples import Change

    if not (ham or spam):
        raise Problem("There is nothing to learn from: give --ham, --spam or both.")
    spam_filter = open_filter()
    with show_progress() as progress:
        changes = _train_from_files(spam_filter, ham, spam, progress)
        counts = spam_filter.learner(progress).counts
    report = f"{changes[Change.NEW]} new, {changes[Change.REPEATED]} repeated, {changes[Change.RELABELLED]} relabelled"
    if changes[Change.OVERRULED]:
        report += f", {changes[Change.OVERRULED]} left as you marked them"
    click.echo(
        f"{report}. The filter has {counts.ham} ham and {counts.spam} spam examples. {counts.shortfall()}".strip()
    )


def _train_from_files(
    spam_filter: "Filter", ham: tuple[str, ...], spam: tuple[str, ...], progress: Progress
) -> "Counter[Change]":
    from spamtrainer.mail.message import Message
    from spamtrainer.mail.readers import Reader
    from spamtrainer.store.examples import Source

    if both := set(ham) & set(spam):
        raise Problem(f"{both.pop()} is given as both ham and spam: name it once.")
    # Ham comes last, so that a message found on both sides gets the safer label.
    sides = (Label.SPAM, Reader(warn).read(spam)), (Label.HAM, Reader(warn, skip_junk=True).read(ham))
    mail = ((found.raw, label) for label, side in sides for found in side)
    first = list(islice(mail, 2))
    if len(first) == 1:
        raw, label = first[0]
        return Counter([spam_filter.mark(Message(raw), label, Source.COMMAND).change])
    return spam_filter.train(chain(first, mail), progress=progress)


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=mail_paths)
def forget(paths: tuple[str, ...]) -> None:
    """Remove examples, as if they had never been learnt."""
    from spamtrainer.mail.message import Message
    from spamtrainer.mail.readers import Reader

    identities = {Message(found.raw).identity for found in Reader(warn, bare_text=True).read(paths)}
    spam_filter = open_filter()
    forgotten = spam_filter.forget(identities)
    with show_progress() as progress:
        spam_filter.learner(progress)
    click.echo(f"{forgotten} forgotten, {len(identities) - forgotten} not among the examples.")
