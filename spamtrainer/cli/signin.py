"""The questions that signing in asks on a terminal, and what happens without one."""

import sys
from collections.abc import Iterable
from dataclasses import replace

import click

from spamtrainer.account import Account
from spamtrainer.cli.common import plain, warn
from spamtrainer.errors import Problem
from spamtrainer.imap import secrets
from spamtrainer.imap.connection import Connection
from spamtrainer.imap.problems import PasswordMissing, UntrustedCertificate
from spamtrainer.store.settings import Settings


def interactive() -> bool:
    return sys.stdin.isatty()


def describe(account: Account) -> str:
    return plain(f"{account.host}, port {account.port}, {account.security.upper()}, as {account.user}")


def confirm(question: str) -> None:
    if not interactive():
        raise Problem("There is no terminal to ask on, so nothing was done: add --yes.")
    if not click.confirm(plain(question)):
        raise click.exceptions.Exit(1)


def trusted(account: Account) -> Account:
    """Reach the server with no password, and offer to pin its certificate if it is not trusted."""
    try:
        Connection(account).close()
    except UntrustedCertificate as problem:
        if not interactive():
            raise
        warn(str(problem))
        confirm("Have you checked this fingerprint, and do you trust it?")
        return replace(account, fingerprint=problem.fingerprint)
    return account


def check_oauth(account: Account, settings: Settings) -> None:
    """Say what is missing before the user has answered any question."""
    from spamtrainer.imap import oauth

    oauth.service_for(account)
    if not account.password_command:
        oauth.Client.from_settings(account.oauth, settings.get)


def ask_secret(account: Account, settings: Settings) -> str | None:
    """A new secret from the user or the browser. None if a command supplies it."""
    if account.password_command:
        return None
    if account.oauth:
        from spamtrainer.imap import oauth

        return oauth.authorize(account, oauth.Client.from_settings(account.oauth, settings.get), _browse)
    if interactive():
        return _ask_password(account)
    if password := sys.stdin.readline().rstrip("\r\n"):
        return password
    raise Problem("No password came on standard input: pipe it in, or use --password-command.")


def keep_secret(account: Account, secret: str | None) -> None:
    if secret is None:
        secrets.erase(account)
    elif not secrets.save(account, secret):
        command = f"`spamtrainer account password {account.address} --password-command CMD`"
        warn(
            "There is no unlocked keyring, so the sign-in was not saved: unlock or install one and sign in again, "
            f"or name a command that prints an access token with {command}."
            if account.oauth
            else "There is no unlocked keyring, so the password was not saved and you will be asked on each start: "
            f"to avoid that, run {command}."
        )


def ask_missing_passwords(accounts: Iterable[Account]) -> None:
    """On a terminal, ask for each password that is saved nowhere, and hold it until the command ends."""
    for account in accounts:
        if interactive() and not account.password_command and not account.oauth:
            try:
                secrets.get(account)
            except PasswordMissing:
                secrets.hold(account, _ask_password(account))


def _ask_password(account: Account) -> str:
    return str(
        click.prompt(plain(f"Password for {account.user} on {account.host}"), hide_input=True, err=True)
    )


def _browse(url: str) -> None:
    import webbrowser

    click.echo(f"Sign in at this address, in a browser on this computer:\n{url}")
    if interactive():
        webbrowser.open(url)
