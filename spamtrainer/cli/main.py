"""The `spamtrainer` command. Each subcommand is imported only when it is used."""

import errno
import io
import sys
from importlib import import_module
from typing import Any

import click

from spamtrainer.cli.common import warn
from spamtrainer.errors import Problem
from spamtrainer.home import default_home

_COMMANDS = {
    "demo": "demo.demo",
    "account": "account.account",
    "train": "training.train",
    "forget": "training.forget",
    "score": "scoring.score",
    "explain": "explain.explain",
    "word": "explain.word",
    "filter": "pipe.pipe",
    "sort": "sort.sort",
    "watch": "sort.watch",
    "log": "log.log",
    "undo": "log.undo",
    "review": "log.review",
    "senders": "senders.senders",
    "status": "status.status",
    "config": "config.config",
    "evaluate": "evaluate.evaluate",
    "export": "data.export",
    "import": "data.import_",
    "erase": "data.erase",
    "thunderbird": "thunderbird.thunderbird",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, _, name = _COMMANDS[cmd_name].partition(".")
        command: click.Command = getattr(import_module(f"{__package__}.{module}"), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")  # mail holds characters that a terminal lacks
        try:
            return super().invoke(ctx)
        except Problem as problem:
            warn(str(problem))
        except KeyboardInterrupt:
            warn("Stopped: what was saved stays, so run the command again to finish.")
            ctx.exit(130)
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise  # click ends quietly
            warn(
                f"Cannot use {error.filename or 'a file'} ({error.strerror}): check its path, permissions and disk."
            )
        raise click.exceptions.Exit(1)


@click.group(
    cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="spamtrainer")
@click.option("--hidden", is_flag=True, help="Start in the tray, with the window closed.")
@click.pass_context
def spamtrainer(ctx: click.Context, hidden: bool) -> None:
    """A personal spam filter that you train by marking mail. With no command, it opens the window."""
    if ctx.invoked_subcommand is None:
        from spamtrainer.gui.app import run

        run(default_home(), demo=False, hidden=hidden)
