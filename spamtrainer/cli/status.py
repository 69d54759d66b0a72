"""`status`."""

import json
from datetime import datetime

import click

from spamtrainer.cli.common import open_store, plain


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.pass_context
def status(ctx: click.Context, as_json: bool) -> None:
    """Show what has been learnt and how sorting goes.

    The exit status is 1 while something holds an account's sorting.
    """
    from spamtrainer.store.accounts import Accounts

    store = open_store()
    counts, accounts = store.examples.counts(), Accounts(store.db)
    healths = [accounts.health(account.address) for account in accounts.all()]
    if as_json:
        report = [
            {
                "address": health.address,
                "last_pass": health.last_pass,
                "holds": health.holds,
                "notes": health.notes,
            }
            for health in healths
        ]
        summary = {
            "home": str(store.home),
            "method": store.settings.method,
            **counts._asdict(),
            "accounts": report,
        }
        click.echo(json.dumps(summary))
    else:
        click.echo(f"Data:     {plain(str(store.home))}\nMethod:   {store.settings.method}")
        click.echo(f"Examples: {counts.ham} ham, {counts.spam} spam. {counts.shortfall()}".strip())
        if not healths:
            click.echo("Accounts: none. Add one with `spamtrainer account add ADDRESS`.")
        for health in healths:
            when = (
                f"{datetime.fromtimestamp(health.last_pass):%Y-%m-%d %H:%M:%S}"
                if health.last_pass
                else "never"
            )
            click.echo(f"Account:  {plain(health.address)}, last sorted {when}")
            for sentence in (*health.holds, *health.notes):
                click.echo(f"          {plain(sentence)}")
    ctx.exit(int(any(health.holds for health in healths)))
