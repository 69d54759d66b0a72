"""`sort` and `watch`."""

import sys
import time
from typing import TYPE_CHECKING

import click

from spamtrainer.cli.common import open_filter, open_store, plain, show_progress, warn
from spamtrainer.errors import Problem

if TYPE_CHECKING:
    from spamtrainer.account import Account
    from spamtrainer.filter import Filter
    from spamtrainer.imap.connection import Connection
    from spamtrainer.sorting.sorter import Outcome
    from spamtrainer.sorting.watcher import Event
    from spamtrainer.store.store import Store


def chosen_accounts(store: "Store", address: str | None = None) -> list["Account"]:
    from spamtrainer.cli.signin import ask_missing_passwords
    from spamtrainer.store.accounts import Accounts

    accounts = [Accounts(store.db).get(address)] if address else Accounts(store.db).all()
    if not accounts:
        raise Problem("There is no account to sort: add one with `spamtrainer account add ADDRESS`.")
    ask_missing_passwords(accounts)
    return accounts


@click.command()
@click.option("--all", "everything", is_flag=True, help="Also sort old, read and flagged mail.")
@click.option("--dry-run", is_flag=True, help="Show what would move, and change nothing.")
@click.option("--yes", is_flag=True, help="Make the moves that are held for being far more than usual.")
@click.option("--account", "address", metavar="ADDRESS", help="Only this account.")
def sort(everything: bool, dry_run: bool, yes: bool, address: str | None) -> None:
    """Make one pass over every account: learn from your moves, and file new spam."""
    from spamtrainer.sorting import session
    from spamtrainer.store.accounts import Accounts
    from spamtrainer.store.decisions import Decisions

    spam_filter = open_filter()
    store, failed = spam_filter.store, False
    if yes and not dry_run and not address:
        elsewhere = [name for name in Decisions(store.db).holding() if not Accounts(store.db).find(name)]
        for name in elsewhere:
            click.echo(
                plain(f"{name}: Thunderbird will make {Decisions(store.db).release(name)} held moves.")
            )
        if elsewhere and not Accounts(store.db).all():
            return
    for account in chosen_accounts(store, address):
        try:
            with session.connect(store, account) as connection:
                if dry_run:
                    _show(spam_filter, connection, everything)
                    continue
                _sort(spam_filter, connection, everything, yes)
        except Problem as problem:
            if not dry_run:
                session.record_failure(store, account.address, problem)
            warn(str(problem))
            failed = True
        else:
            failed |= report_health(store, account.address)
    if failed:
        raise click.exceptions.Exit(1)


def report_health(store: "Store", address: str) -> bool:
    """Say what the user should know of an account, and whether something holds its sorting."""
    from spamtrainer.store.accounts import Accounts

    health = Accounts(store.db).health(address)
    for note in health.notes:
        click.echo(plain(note))
    for hold in health.holds:
        warn(hold)
    return bool(health.holds)


def _sort(spam_filter: "Filter", connection: "Connection", everything: bool, yes: bool) -> None:
    from spamtrainer.sorting import sorter
    from spamtrainer.store.decisions import Decisions

    address, hints = connection.account.address, _old_mail(spam_filter.store, connection.account)
    with show_progress() as progress:
        outcome = (sorter.sort_all if everything else sorter.sort)(spam_filter, connection, progress=progress)
        if outcome.eventful:
            sorter.tidy(spam_filter.store, address, progress)
    if not everything:
        outcome.notes += hints
    question = f"{outcome.held} messages in {address} would move, far more than usual. Move them?"
    if outcome.held and (yes or (sys.stdin.isatty() and click.confirm(plain(question)))):
        Decisions(spam_filter.store.db).release(address)
        with show_progress() as progress:
            outcome += sorter.sort(spam_filter, connection, thorough=False, progress=progress)
    show_outcome(address, outcome)


def _old_mail(store: "Store", account: "Account") -> list[str]:
    """What a newcomer needs to hear when the spam in the inbox stays there."""
    from spamtrainer.store.decisions import Decisions
    from spamtrainer.store.places import Places

    address = account.address
    if (
        account.mark_only
        or Decisions(store.db).has_sorted(address)
        or not Places(store.db).has_old_mail(address)
    ):
        return []
    return ["Mail that was there before the account was added is sorted only by `spamtrainer sort --all`."]


def show_outcome(address: str, outcome: "Outcome") -> None:
    for line in (f"{address}: {_summary(outcome) or 'nothing to do'}.", *outcome.notes):
        click.echo(plain(line))


def _summary(outcome: "Outcome") -> str:
    counts = {
        "judged": outcome.judged,
        "moved to Junk": outcome.junked,
        "unsure": outcome.unsure,
        "moved to the unsure folder": outcome.set_aside,
        "moved back": outcome.restored,
        "would move": outcome.would_move,
        "learnt from your moves and answers": outcome.learnt,
        "left for `sort --all` as read, flagged or moved-in spam": outcome.stayed,
        "to check with `review`": outcome.for_review,
    }
    return ", ".join(f"{count} {what}" for what, count in counts.items() if count)


def _show(spam_filter: "Filter", connection: "Connection", everything: bool) -> None:
    from spamtrainer.sorting.preview import preview

    account = connection.account
    if account.mark_only:
        report_health(spam_filter.store, account.address)
        return
    with show_progress() as progress:
        shown = preview(spam_filter, connection, everything=everything, progress=progress)
    for move in shown.moves:
        cells = move.verdict, f"{move.score:.4f}", move.location.folder, move.sender, move.subject
        click.echo("\t".join(map(plain, cells)))
    click.echo(plain(f"{shown.account}: {shown.judged} judged, {len(shown.moves)} would move."))
    held = "That is far more than usual, so `sort` would ask first." if shown.surge else ""
    for line in (shown.caveat or held, *(() if everything else _old_mail(spam_filter.store, account))):
        if line:
            click.echo(plain(line))


@click.command()
def watch() -> None:
    """Keep sorting every account, with no window, until stopped."""
    import queue
    import signal

    from spamtrainer.sorting.watcher import Watcher

    store = open_store()
    chosen_accounts(store)
    events: queue.SimpleQueue[Event | None] = queue.SimpleQueue()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: events.put(None))
    watcher = Watcher(store.home, events.put, _replay_elsewhere)
    watcher.start()
    said: dict[str, list[str]] = {}
    try:
        while True:
            try:
                event = events.get(timeout=5)  # Windows runs a signal's handler only between waits
            except queue.Empty:
                continue
            if event is None:
                return
            _report(event, said)
    finally:
        watcher.stop()


def _replay_elsewhere() -> None:
    """A replay takes far more memory than watching does, and Python would keep it."""
    import subprocess

    from spamtrainer import launch

    # Any command that uses the model saves a checkpoint of it.
    quiet = subprocess.DEVNULL
    subprocess.run([*launch.command(), "word", "spam"], stdin=quiet, stdout=quiet, stderr=quiet, check=False)


def _report(event: "Event", said: dict[str, list[str]]) -> None:
    """Print what a pass did, and each change in an account's condition."""
    from spamtrainer.sorting.watcher import Activity

    if event.activity in (Activity.CONNECTING, Activity.SORTING):
        return
    stamp = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {event.address}:"
    condition = {Activity.WATCHING: ["Watching."], Activity.STANDBY: ["Another spamtrainer is watching it."]}
    lines = [*condition.get(event.activity, []), *event.health.holds, *event.health.notes]
    for line in lines:
        if line not in said.get(event.address, ()):
            (warn if line in event.health.holds else click.echo)(plain(f"{stamp} {line}"))
    said[event.address] = lines
    if event.outcome:
        summary = _summary(event.outcome)
        for line in filter(None, (summary and f"{summary}.", *event.outcome.notes)):
            click.echo(plain(f"{stamp} {line}"))
