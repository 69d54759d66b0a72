"""The commands of the Thunderbird add-on."""

import click

from spamtrainer.cli.common import plain, warn
from spamtrainer.home import default_home


@click.group()
def thunderbird() -> None:
    """Use spamtrainer inside Thunderbird."""


@thunderbird.command()
def install() -> None:
    """Register spamtrainer with Thunderbird for this user, and build the add-on.

    Run it again after moving or upgrading spamtrainer.
    """
    from spamtrainer.thunderbird.install import install

    installation = install(default_home())
    click.echo(f"spamtrainer is registered, and one step is left.\n{plain(installation.step)}")
    for warning in installation.warnings:
        warn(warning)


@thunderbird.command()
def uninstall() -> None:
    """Reverse the installation. Your training stays."""
    from spamtrainer.thunderbird.install import uninstall

    click.echo(f"spamtrainer is no longer registered, and one step is left.\n{uninstall(default_home())}")


@thunderbird.command(hidden=True)
def host() -> None:
    """Answer the add-on on standard input and output. Thunderbird runs this."""
    from spamtrainer.thunderbird.server import main

    main(default_home())
