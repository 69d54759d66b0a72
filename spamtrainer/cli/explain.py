"""`explain` and `word`."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from spamtrainer.cli.common import mail_paths, open_filter, plain, show_progress, warn

if TYPE_CHECKING:
    from spamtrainer.filter import Explanation, Filter

_method = click.option("--method", metavar="M", help="Use this method instead of the one in use.")


@click.command()
@_method
@click.option("--top", metavar="N", type=click.IntRange(1), help="List only the N strongest clues.")
@click.option("--json", "as_json", is_flag=True, help="One JSON object a message.")
@click.argument("path", type=mail_paths)
def explain(method: str | None, top: int | None, as_json: bool, path: str) -> None:
    """List the evidence behind a score: each clue, its ham and spam counts, and its weight.

    A weight is in log-odds: above zero it speaks for spam. PATH is as for `score`.
    """
    from spamtrainer.mail.message import Message
    from spamtrainer.mail.readers import Reader

    mail = Reader(warn, bare_text=True).read([path])
    spam_filter = _ready(method)
    for number, found in enumerate(mail):
        explanation = spam_filter.explain(Message(found.raw))
        judgement, evidence = explanation
        if as_json:
            clues = [clue._asdict() for clue in evidence.clues[:top]]
            facts = {"name": found.name, "method": spam_filter.recipe.name, "baseline": evidence.baseline}
            click.echo(json.dumps({**judgement._asdict(), **facts, "clues": clues}))
        else:
            if number:
                click.echo()
            click.echo(
                f"{plain(found.name)}: {judgement.verdict}, {judgement.score:.6f} by {spam_filter.recipe.name}"
            )
            click.echo("\n".join(map(plain, _evidence(explanation, top))))


@click.command()
@_method
@click.option("--json", "as_json", is_flag=True, help="One JSON object a word.")
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
def word(method: str | None, as_json: bool, words: tuple[str, ...]) -> None:
    """Print how often each word was counted in ham and in spam, and P(spam | word)."""
    from spamtrainer.evaluation.text import columns

    spam_filter = _ready(method)
    found = [(text, spam_filter.word(text)) for text in words]
    if as_json:
        lines = [json.dumps({"word": text, **counts._asdict()}) for text, counts in found]
    else:
        rows = [
            [plain(text), str(ham), str(spam), "never seen" if chance is None else f"{chance:.4f}"]
            for text, (ham, spam, chance) in found
        ]
        lines = columns([["word", "ham", "spam", "P(spam | word)"], *rows])
    click.echo("\n".join(lines))


def _ready(method: str | None) -> "Filter":
    spam_filter = open_filter(method)
    with show_progress() as progress:
        spam_filter.learner(progress)
    return spam_filter


def _evidence(explanation: "Explanation", top: int | None) -> Iterator[str]:
    judgement, evidence = explanation
    if judgement.rule:
        yield judgement.rule
    shown = evidence.clues[:top]
    yield ""
    yield f"{'weight':>8} {'ham':>7} {'spam':>7}  clue" if shown else "Nothing in this message is a clue yet."
    for clue in shown:
        yield f"{clue.weight:+8.3f} {clue.ham:7} {clue.spam:7}  {clue.origin}: {clue.text}"
    if rest := evidence.clues[len(shown) :]:
        yield f"{sum(clue.weight for clue in rest):+8.3f} {'':15}  (the other {len(rest):,})"
    if evidence.baseline:
        yield f"{evidence.baseline:+8.3f} {'':15}  (the starting point, before any clue)"
