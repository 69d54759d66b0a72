"""`train` and `forget`."""

from collections import Counter
from typing import TYPE_CHECKING

import click

from spamtrainer.cli.common import mail_paths, open_filter, show_progress, warn
from spamtrainer.errors import Problem

if TYPE_CHECKING:
    from spamtrainer.store.examples import Change
    from spamtrainer.store.store import Store


@click.command()
@click.option("--ham", multiple=True, metavar="PATH", type=mail_paths, help="Good mail. May be repeated.")
@click.option("--spam", multiple=True, metavar="PATH", type=mail_paths, help="Spam. May be repeated.")
@click.option("--account", metavar="ADDRESS", help="Read folders of this account instead of paths.")
def train(ham: tuple[str, ...], spam: tuple[str, ...], account: str | None) -> None:
    """Learn from mail that you know to be good or spam.

    PATH is a message file, an mbox, a Maildir, a folder of these, or - for standard input.
    """
    if not (ham or spam):
        raise Problem("There is nothing to learn from: give --ham, --spam or both.")
    spam_filter = open_filter()
    with show_progress() as progress:
        if account:
            from spamtrainer.cli.signin import ask_missing_passwords
            from spamtrainer.sorting.training import train_account
            from spamtrainer.store.accounts import Accounts

            ask_missing_passwords([Accounts(spam_filter.store.db).get(account)])
            changes = train_account(spam_filter, account, ham, spam, progress, warn)
        else:
            changes = spam_filter.train_from(ham, spam, warn, progress)
        spam_filter.learner(progress)
    report(changes, spam_filter.store)


def report(changes: "Counter[Change]", store: "Store") -> None:
    """Say what changed, here and in `status`."""
    from spamtrainer.sorting.trial import restate
    from spamtrainer.store.examples import Change

    restate(store)
    counts = store.examples.counts()
    kinds = [f"{changes[kind]} {kind}" for kind in (Change.NEW, Change.REPEATED, Change.RELABELLED)]
    if changes[Change.OVERRULED]:
        kinds.append(f"{changes[Change.OVERRULED]} left as you marked them")
    totals = f"The filter has {counts.ham} ham and {counts.spam} spam examples."
    click.echo(f"{', '.join(kinds)}. {totals} {counts.shortfall()}".strip())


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
