"""`account`: adding, changing and removing IMAP accounts."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from spamtrainer.cli.common import open_store, plain, show_progress, warn
from spamtrainer.errors import Problem

if TYPE_CHECKING:
    from spamtrainer.account import Account
    from spamtrainer.imap.connection import Connection
    from spamtrainer.imap.discovery import Found

_address = click.argument("address")
_ca_file = click.option(
    "--ca-file", metavar="FILE", help="Trust the authorities in this PEM file, not the system's."
)
_fingerprint = click.option(
    "--fingerprint", metavar="SHA256", help="Trust only the certificate with this fingerprint."
)
_password_command = click.option(
    "--password-command", metavar="CMD", help="A shell command whose first line of output is the password."
)


@click.group()
def account() -> None:
    """Add, list, change and remove IMAP accounts."""


@account.command()
@_address
@click.option("--host", help="The IMAP server. By default it is looked up from the address.")
@click.option("--port", type=click.IntRange(1, 65535), help="By default 993 for TLS and 143 for STARTTLS.")
@click.option("--user", help="The name to sign in with. By default the address.")
@click.option("--security", type=click.Choice(["tls", "starttls"], case_sensitive=False))
@_ca_file
@_fingerprint
@_password_command
@click.option("--oauth", type=click.Choice(["google", "microsoft"]), help="Sign in through the browser.")
@click.option("--yes", is_flag=True, help="Accept the server that was looked up.")
def add(
    address: str,
    host: str | None,
    port: int | None,
    user: str | None,
    security: str | None,
    ca_file: str | None,
    fingerprint: str | None,
    password_command: str | None,
    oauth: str | None,
    yes: bool,
) -> None:
    """Add an account, or change how an existing one is reached.

    The password is asked for, or read from standard input, and kept in the keyring. Mail that is already
    there is sorted only by `sort --all`.
    """
    from spamtrainer.cli import signin
    from spamtrainer.imap import secrets
    from spamtrainer.imap.signin import connect
    from spamtrainer.sorting.accounts import add_account
    from spamtrainer.sorting.trial import restate
    from spamtrainer.store.accounts import Accounts

    store = open_store()
    found = _server(address, host, port, security)
    new = replace(
        _trusting(found.account, ca_file, fingerprint),
        user=user or found.account.user,
        password_command=password_command or "",
        oauth=oauth or found.account.oauth,
    )
    if old := Accounts(store.db).find(address):
        new = replace(new, address=old.address, **{name: getattr(old, name) for name in _SORTING})
    click.echo(f"Server: {signin.describe(new)} (from {plain(found.source)}).")
    if found.hint and not oauth:
        click.echo(found.hint)
    if new.oauth:
        signin.check_oauth(new, store.settings)
    if not host and not yes:
        signin.confirm("Sign in to this server?")
    new = signin.trusted(new)
    secret = signin.ask_secret(new, store.settings)
    with connect(new, secret) as connection, show_progress() as progress:
        add_account(store, new, connection, progress)
    if old:
        secrets.erase(old)
    signin.keep_secret(new, secret)
    restate(store)
    click.echo(plain(f"{'Updated' if old else 'Added'} {new.address}."))
    if not old and Accounts(store.db).health(address).trial:
        click.echo("Nothing moves until it has learnt from this account's mail. List the folders, and train:")
        for words in (f"account folders {address}", f"train --account {address} --ham FOLDER --spam FOLDER"):
            click.echo(plain(f"  spamtrainer {words}"))


@account.command("list")
def list_() -> None:
    """Show each account, its server and how it is sorted."""
    from spamtrainer.store.accounts import Accounts

    accounts = Accounts(open_store().db).all()
    for each in accounts:
        _show(each)
    if not accounts:
        click.echo("There are no accounts: add one with `spamtrainer account add ADDRESS`.", err=True)


@account.command()
@_address
def folders(address: str) -> None:
    """List an account's folders, a line each: role TAB messages TAB name."""
    from spamtrainer.imap.problems import CommandRefused
    from spamtrainer.store.accounts import Accounts

    with _connect(Accounts(open_store().db).get(address)) as connection:
        for folder in connection.folders():
            try:
                count = str(connection.status(folder.name).exists)
            except CommandRefused:
                count = "?"
            click.echo(f"{folder.role}\t{count}\t{plain(folder.name)}")


_SORTING = ("watched", "spam_folder", "unsure_folder", "trial", "mark_only", "auto_rescue")


@account.command("set")
@_address
@click.option(
    "--watch", "watched", metavar="FOLDER", multiple=True, help="Sort new mail here. Name every such folder."
)
@click.option("--spam-folder", metavar="FOLDER", help="Where spam goes; '' for the server's Junk folder.")
@click.option("--unsure-folder", metavar="FOLDER", help="Where unsure mail goes; '' to leave it where it is.")
@click.option("--trial/--no-trial", default=None, help="Only show what would move.")
@click.option(
    "--mark-only/--no-mark-only",
    default=None,
    help="For a second computer: neither sort nor learn from moves.",
)
@click.option(
    "--auto-rescue/--no-auto-rescue", default=None, help="Move good mail out of Junk without asking."
)
def set_(address: str, **options: Any) -> None:
    """Change how an account is sorted. A spam or unsure folder is created if need be."""
    from spamtrainer.sorting.trial import restate
    from spamtrainer.store.accounts import Accounts

    store = open_store()
    accounts = Accounts(store.db)
    changes = {name: value for name, value in options.items() if value not in (None, ())}
    changed = replace(accounts.get(address), **changes)
    changed.check()
    if any(changes.get(name) for name in ("watched", "spam_folder", "unsure_folder")):
        from spamtrainer.imap.choices import with_real_folders

        with _connect(changed) as connection:
            changed = with_real_folders(changed, connection)
    if changes:
        accounts.save(changed)
        restate(store)
    _show(changed)


@account.command()
@_address
@click.option(
    "--password-command", metavar="CMD", help="Get the password from this shell command; '' to stop doing so."
)
def password(address: str, password_command: str | None) -> None:
    """Give a new password, or sign in through the browser again.

    It is kept only if the server accepts it. Sorting that a rejected password stopped then goes on.
    """
    from spamtrainer.cli import signin
    from spamtrainer.imap.signin import connect
    from spamtrainer.store.accounts import Accounts

    store = open_store()
    changed = Accounts(store.db).get(address)
    if password_command is not None:
        changed = replace(changed, password_command=password_command)
    click.echo(f"Server: {signin.describe(changed)}.")
    secret = signin.ask_secret(changed, store.settings)
    connect(changed, secret).close()
    signin.keep_secret(changed, secret)
    Accounts(store.db).save(changed)
    Accounts(store.db).signed_in(address)
    click.echo(f"Signed in to {plain(changed.address)}.")


@account.command()
@_address
@_ca_file
@_fingerprint
def trust(address: str, ca_file: str | None, fingerprint: str | None) -> None:
    """Check the server's certificate afresh, as after it has changed.

    With no option, it is trusted if an authority vouches for it, or if you confirm its fingerprint.
    """
    from spamtrainer.cli import signin
    from spamtrainer.store.accounts import Accounts, Trouble

    accounts = Accounts(open_store().db)
    changed = signin.trusted(_trusting(accounts.get(address), ca_file, fingerprint))
    accounts.save(changed)
    accounts.mended(address, Trouble.CERTIFICATE)
    _show(changed)


@account.command()
@_address
@click.option("--keep-examples", is_flag=True, help="Keep what the filter learnt from this account's mail.")
def remove(address: str, keep_examples: bool) -> None:
    """Remove an account, its password and the examples taken from it. Mail on the server stays as it is."""
    from spamtrainer.sorting.accounts import remove_account

    forgotten, warning = remove_account(open_store(), address, keep_examples)
    click.echo(
        f"Removed {plain(address)}" + (f", and forgot {forgotten:,} of its examples." if forgotten else ".")
    )
    if warning:
        warn(warning)


def _server(address: str, host: str | None, port: int | None, security: str | None) -> "Found":
    from spamtrainer.account import Security
    from spamtrainer.imap import discovery

    given = host and discovery.Found(replace(discovery.guess(address), host=host.strip()), "your options")
    if not (found := given or discovery.discover(address)):
        raise Problem(f"No server was found for {address}: name it with --host.")
    chosen = found.account
    if security and security != chosen.security:
        chosen = replace(chosen, security=Security(security), port=discovery.PORTS[Security(security)])
    elif not security and port == discovery.PORTS[Security.STARTTLS]:
        chosen = replace(chosen, security=Security.STARTTLS)
    return discovery.described(replace(chosen, port=port or chosen.port), found.source)


def _trusting(old: "Account", ca_file: str | None, fingerprint: str | None) -> "Account":
    from spamtrainer.imap import tls

    if ca_file and fingerprint:
        raise Problem("A pinned certificate needs no authority: give --ca-file or --fingerprint, not both.")
    return replace(
        old,
        ca_file=old.ca_file if ca_file is None else ca_file and str(Path(ca_file).expanduser().absolute()),
        fingerprint=tls.parse_fingerprint(fingerprint) if fingerprint else "",
    )


def _connect(chosen: "Account") -> "Connection":
    from spamtrainer.cli.signin import ask_missing_passwords
    from spamtrainer.imap.signin import connect

    ask_missing_passwords([chosen])
    return connect(chosen)


def _show(shown: "Account") -> None:
    from spamtrainer.cli.signin import describe
    from spamtrainer.imap.tls import readable

    modes = {"trial": shown.trial, "mark only": shown.mark_only, "automatic rescue": shown.auto_rescue}
    kind = f"{shown.oauth.title()} OAuth" if shown.oauth else "password"
    facts = {
        "server": describe(shown),
        "certificate": f"pinned, {readable(shown.fingerprint)}" if shown.fingerprint else shown.ca_file,
        "sign-in": kind + (" from a command" if shown.password_command else ""),
        "watched": ", ".join(shown.watched),
        "spam": shown.spam_folder or "the server's Junk folder",
        "unsure": shown.unsure_folder or "stays where it is",
        "mode": ", ".join(mode for mode, on in modes.items() if on),
    }
    click.echo(plain(shown.address))
    for name, fact in facts.items():
        if fact:
            click.echo(f"  {name:<12} {plain(fact)}")
