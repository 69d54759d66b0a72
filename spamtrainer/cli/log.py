"""`log`, `undo` and `review`."""

import json
import time
from typing import TYPE_CHECKING

import click

from spamtrainer.cli.common import open_filter, open_store, plain, show_progress, warn
from spamtrainer.errors import Problem
from spamtrainer.verdict import Label

if TYPE_CHECKING:
    from spamtrainer.filter import Filter
    from spamtrainer.store.decisions import Decision

_ENTRY = click.IntRange(1, 2**62)
_PUBLIC = (
    "id run at account front_end sender subject verdict score action cause state source target reason".split()
)


@click.command()
@click.option(
    "-n", "--limit", type=click.IntRange(0, 2**62), default=100, show_default=True, help="0 shows all."
)
@click.option("--account", "address", metavar="ADDRESS", help="Only this account.")
@click.option("--run", type=_ENTRY, metavar="RUN", help="Only this run.")
@click.option("--moves", is_flag=True, help="Only moves.")
@click.option("--json", "as_json", is_flag=True, help="One object a line.")
def log(limit: int, address: str | None, run: int | None, moves: bool, as_json: bool) -> None:
    """Show the latest decisions, each with its score and reason.

    A line holds, between tabs: entry, run, time, account, verdict, score, outcome, sender, subject, reason.
    """
    from spamtrainer.store.decisions import Decisions

    decisions = Decisions(open_store().db).log(limit + 1 if limit else -1, address, moves, run=run)
    if limit and len(decisions) > limit:
        decisions.pop()
        warn(f"These are the latest {limit} entries: `--limit 0` shows all.")
    for decision in reversed(decisions):
        click.echo(
            json.dumps({name: getattr(decision, name) for name in _PUBLIC}) if as_json else _line(decision)
        )
    if not decisions and not as_json:
        click.echo("Nothing is in the log.")


def _line(one: "Decision") -> str:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(one.at))
    about = one.verdict or "-", _score(one.score), one.summary, one.sender, one.subject, one.reason
    return "\t".join(map(plain, (str(one.id), f"run {one.run}", when, one.account, *about)))


def _score(score: float | None) -> str:
    return "-" if score is None else f"{score:.4f}"


@click.command()
@click.argument("entries", metavar="[ENTRY]...", nargs=-1, type=_ENTRY)
@click.option("--run", type=_ENTRY, metavar="RUN", help="Every move of this run.")
def undo(entries: tuple[int, ...], run: int | None) -> None:
    """Put mail back where it was: entries or a run from `log`, or else the filter's last moves.

    What is put back stays there, and held moves are dropped. Undoing a move teaches nothing; `review --ham ENTRY` does both.
    """
    from spamtrainer.sorting import marks
    from spamtrainer.store.decisions import Decisions

    spam_filter = open_filter()
    store = spam_filter.store
    if not entries and not run and not (run := Decisions(store.db).last_filing_run()):
        raise Problem("The filter has made no move to undo: see `spamtrainer log`.")
    with store.db.transaction():
        count = len([marks.undo(store, entry) for entry in dict.fromkeys(entries)])
        count += marks.undo_run(store, run) if run else 0
    if not count:
        raise Problem(f"Run {run} has no move that can still be undone: see `spamtrainer log`.")
    click.echo(f"{count} undone.")
    _make_moves(spam_filter)


@click.command()
@click.option("--ham", multiple=True, metavar="ENTRY", help="Learn as good, and rescue from Junk.")
@click.option("--spam", multiple=True, metavar="ENTRY", help="Learn as spam, and move to Junk.")
@click.option("-n", "--limit", type=click.IntRange(1), default=50, show_default=True)
def review(ham: tuple[str, ...], spam: tuple[str, ...], limit: int) -> None:
    """List the mail that most deserves a look, such as likely good mail in Junk, or answer for it.

    A line holds, between tabs: entry, kind, score, account, sender, subject, reason. Any entry of `log`
    can be answered too.
    """
    from spamtrainer.sorting.review import answer_for, queue

    spam_filter = open_filter()
    if not (ham or spam):
        with show_progress() as progress:
            spam_filter.learner(progress)
        items = queue(spam_filter, limit)
        for item in items:
            about = item.kind, _score(item.score), item.account, item.sender, item.subject, item.reason
            click.echo("\t".join(map(plain, (str(item.decision or _code(item.identity)), *about))))
        if not items:
            click.echo("Nothing waits for review.")
        return
    answers: dict[bytes, Label] = {}
    for label, entries in ((Label.HAM, ham), (Label.SPAM, spam)):
        for entry in entries:
            if answers.setdefault(_identity(spam_filter, entry), label) is not label:
                raise Problem(f"The message of entry {entry} is given as both ham and spam: name it once.")
    with spam_filter.store.db.transaction():
        for identity, label in answers.items():
            answer_for(spam_filter, identity, label)
    click.echo(f"{len(answers)} learnt.")
    _make_moves(spam_filter)


def _code(identity: bytes) -> str:
    """What stands for an example that has no entry in the log."""
    return f"x{identity[:5].hex()}"


def _identity(spam_filter: "Filter", entry: str) -> bytes:
    from spamtrainer.store.decisions import Decisions

    if entry.isdecimal() and len(entry) < 19:
        return Decisions(spam_filter.store.db).entry(int(entry)).identity
    for example in spam_filter.store.examples.search():
        if _code(example.identity) == entry:
            return example.identity
    raise Problem(f"There is no entry {entry}: see `spamtrainer review`.")


def _make_moves(spam_filter: "Filter") -> None:
    from spamtrainer.cli.sort import chosen_accounts, show_outcome
    from spamtrainer.sorting import session, sorter
    from spamtrainer.store.accounts import Accounts
    from spamtrainer.store.decisions import Decisions, FrontEnd, State

    store, failed = spam_filter.store, False
    decisions = Decisions(store.db)
    if theirs := decisions.in_state(State.WANTED, front_end=FrontEnd.THUNDERBIRD):
        click.echo(f"Thunderbird will move {len(theirs)} when it next runs.")
    for address in dict.fromkeys(decision.account for decision in decisions.in_state(State.WANTED)):
        try:
            [account] = chosen_accounts(store, address)
            with session.connect(store, account) as connection, show_progress() as progress:
                outcome = sorter.sort(
                    spam_filter, connection, thorough=False, automatic=False, progress=progress
                )
            show_outcome(address, outcome)
            health = Accounts(store.db).health(address)
            if health.wanted and health.problem:
                raise Problem(health.problem)
        except Problem as problem:
            click.echo(plain(f"{address}: the moves are saved, and the next pass makes them."))
            warn(str(problem))
            failed = True
    if failed:
        raise click.exceptions.Exit(1)
