"""`config`."""

from typing import TYPE_CHECKING

import click

from spamtrainer.cli.common import open_filter, plain, show_progress
from spamtrainer.errors import Problem
from spamtrainer.methods.registry import method_class
from spamtrainer.options import Value

if TYPE_CHECKING:
    from spamtrainer.filter import Filter


@click.command()
@click.option("--reset", is_flag=True, help="Give the named settings their defaults again.")
@click.argument("words", metavar="[KEY [VALUE] | KEY=VALUE...]", nargs=-1)
def config(reset: bool, words: tuple[str, ...]) -> None:
    """Show or change settings.

    \b
    spamtrainer config                      list the settings and the method's options
    spamtrainer config method fisher        switch method
    spamtrainer config cutoffs 0.2,0.9      set the method's ham and spam cutoffs
    spamtrainer config fisher.s=0.05        set an option of any method
    spamtrainer config --reset cutoffs
    """
    from spamtrainer.store.settings import GENERAL

    spam_filter = open_filter()
    settings = spam_filter.store.settings
    given: dict[str, str | None]
    if reset:
        given = dict.fromkeys(words)
    elif words and all("=" in word for word in words):
        given = {key: value for key, _, value in (word.partition("=") for word in words)}
    else:
        given = {words[0]: " ".join(words[1:])} if len(words) > 1 else {}
    method = given.get("method") or settings.method

    def full(key: str) -> str:
        """The method's own settings may go by their short names."""
        if key in GENERAL or key not in (
            "cutoffs",
            *(option.name for option in method_class(method).options),
        ):
            return key
        return f"{method}.{key}"

    if given:
        settings.change({full(key): value for key, value in given.items()})
        with show_progress() as progress:
            spam_filter.learner(progress)
    elif words:
        key = full(words[0])
        listing = _listing(spam_filter, key.partition(".")[0] if "." in key else method)
        if key not in listing:
            raise Problem(f"There is no setting {words[0]!r}: choose one of {', '.join(listing)}.")
        click.echo(_text(listing[key][0]))
    else:
        for key, (value, meaning) in _listing(spam_filter, method).items():
            click.echo(f"{f'{key} = {_text(value)}':40} # {meaning}")


def _listing(spam_filter: "Filter", method: str) -> dict[str, tuple[Value, str]]:
    """Each setting's value and meaning."""
    from spamtrainer.store.settings import GENERAL

    settings = spam_filter.store.settings
    values = dict(settings.recipe(method).settings)
    own = settings.cutoffs(method)
    cutoffs = (
        spam_filter.learner().cutoffs if method == settings.method else own or method_class(method).cutoffs
    )
    return {
        **{key: (settings.get(key), option.help) for key, option in GENERAL.items()},
        f"{method}.cutoffs": (
            f"{cutoffs.ham:.6g},{cutoffs.spam:.6g}",
            f"Ham below the first, spam from the second on; chosen by {'you' if own else 'the filter'}.",
        ),
        **{
            f"{method}.{option.name}": (values[option.name], option.help)
            for option in method_class(method).options
        },
    }


def _text(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else plain(str(value))
