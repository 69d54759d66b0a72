"""`export`, `import` and `erase`."""

from pathlib import Path

import click

from spamtrainer.cli.common import open_filter, open_store, plain, show_progress, warn
from spamtrainer.cli.training import report

_file = click.argument("file", type=click.Path(path_type=Path, readable=False))


@click.command()
@_file
def export(file: Path) -> None:
    """Write the examples, senders and settings to a zip file.

    It holds your mail, but no account and no secret.
    """
    from spamtrainer.store.archive import export_archive

    with show_progress() as progress:
        count = export_archive(open_store(), file, progress)
    click.echo(f"{count} examples written to {plain(str(file))}.")


@click.command("import")
@_file
def import_(file: Path) -> None:
    """Add what `export` wrote to this computer's data."""
    from spamtrainer.store.archive import import_archive

    spam_filter = open_filter()
    with show_progress() as progress:
        changes = import_archive(spam_filter.store, file, progress)
        spam_filter.learner(progress)
    report(changes, spam_filter.store)


@click.command()
@click.confirmation_option(prompt="Erase all examples, accounts, passwords and settings from this computer?")
def erase() -> None:
    """Remove everything that spamtrainer has stored.

    Mail on the server is not touched.
    """
    from spamtrainer.sorting.accounts import remove_account
    from spamtrainer.store.accounts import Accounts

    store = open_store()
    removals = [remove_account(store, account.address) for account in Accounts(store.db).all()]
    warnings = [removal.warning for removal in removals if removal.warning]
    store.erase()
    for warning in warnings:
        warn(warning)
    click.echo("Everything else is erased." if warnings else "Everything is erased.")
