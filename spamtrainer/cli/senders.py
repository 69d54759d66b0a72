"""`senders`."""

import click

from spamtrainer.cli.common import open_store, plain
from spamtrainer.errors import Problem
from spamtrainer.mail.senders import Standing

_names = click.argument("names", metavar="ADDRESS_OR_DOMAIN...", nargs=-1, required=True)


@click.group()
def senders() -> None:
    """Trust or block addresses and domains."""


@senders.command("list")
def list_() -> None:
    """Print each rule: its kind, then the address or domain."""
    for standing, name in dict.fromkeys(
        (sender.standing, sender.pattern) for sender in open_store().senders.all()
    ):
        click.echo(f"{standing}\t{plain(name)}")


@senders.command()
@_names
def trust(names: tuple[str, ...]) -> None:
    """Take their mail for good, unless the From line is forged."""
    _set(names, Standing.TRUSTED)


@senders.command()
@_names
def block(names: tuple[str, ...]) -> None:
    """Take their mail for spam."""
    _set(names, Standing.BLOCKED)


@senders.command()
@_names
def remove(names: tuple[str, ...]) -> None:
    """Judge their mail by its score again."""
    store = open_store()
    with store.db.transaction():
        for name in names:
            if not store.senders.remove(name):
                raise Problem(f"There is no rule for {name}: see `spamtrainer senders list`.")


def _set(names: tuple[str, ...], standing: Standing) -> None:
    store = open_store()
    with store.db.transaction():
        for name in names:
            store.senders.set(name, standing)
