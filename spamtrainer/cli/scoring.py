"""`score`."""

import json

import click

from spamtrainer.cli.common import mail_paths, open_filter, plain, show_progress, warn


@click.command()
@click.option("--method", metavar="M", help="Score with this method instead of the one in use.")
@click.option("--json", "as_json", is_flag=True, help="One JSON object a line, with the score unrounded.")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=mail_paths)
def score(method: str | None, as_json: bool, paths: tuple[str, ...]) -> None:
    """Print each message's verdict, score and name.

    PATH is a message file, an mbox, a Maildir, a folder of these, or - for standard input.
    """
    from spamtrainer.mail.readers import Reader

    mail = (found for path in paths for found in Reader(warn, bare_text=True).read([path]))
    spam_filter = open_filter(method)
    with show_progress() as progress:
        shortfall = spam_filter.learner(progress).counts.shortfall()
    for batch in spam_filter.judge_all((found.name, found.raw) for found in mail):
        lines = (
            json.dumps({"verdict": result.verdict, "score": result.score, "name": name})
            if as_json
            else f"{result.verdict}\t{result.score:.6f}\t{plain(name)}"
            for name, result in batch
        )
        click.echo("\n".join(lines))
    if shortfall:
        warn(shortfall)
