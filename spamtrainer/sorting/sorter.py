"""One pass over an account: look, finish what was cut short, learn, judge, move."""

from collections.abc import Callable

from spamtrainer.filter import Filter
from spamtrainer.imap.connection import Connection
from spamtrainer.progress import Progress, silent
from spamtrainer.sorting import filing, journal, learning, mover, preview, recovery, survey
from spamtrainer.sorting.session import record_failure, sole_sorter
from spamtrainer.sorting.visit import Outcome, Visit
from spamtrainer.store.accounts import Accounts
from spamtrainer.store.decisions import Decisions, State
from spamtrainer.store.places import Kind, Places
from spamtrainer.store.store import Store

__all__ = ["Outcome", "sort", "sort_all", "tidy"]


def sort(
    spam_filter: Filter,
    connection: Connection,
    *,
    thorough: bool = True,
    automatic: bool = True,
    progress: Progress = silent,
    catch_up: Callable[[], None] | None = None,
) -> Outcome:
    """Make a pass over the connection's account, and record its health.

    A problem with one folder or message is recorded there, and any other is raised. Unless `thorough`,
    ordinary folders are looked at only if there is a reason to. Unless `automatic`, nothing is judged
    and only the moves that the user has asked for are made.
    """
    store = spam_filter.store
    accounts = Accounts(store.db)

    def prepare() -> None:
        if catch_up and spam_filter.behind():
            catch_up()
        spam_filter.learner(progress)

    with sole_sorter(store, connection.account.address, progress):
        visit = Visit(store, accounts.get(connection.account.address), connection, progress, prepare)
        _observe(visit, thorough)
        recovery.recover(visit)
        learning.settle(visit, spam_filter)
        hindrance = ""
        if automatic := automatic and not visit.account.mark_only:
            hindrance = filing.check_trial(visit)
            if not store.examples.counts().shortfall():
                filing.judge_waiting(visit, spam_filter, trial=bool(hindrance))
        filing.confirm(visit)
        mover.carry_out(visit, automatic=automatic and not hindrance)
        _record(visit, hindrance if automatic or visit.account.mark_only else None)
    return visit.outcome


def sort_all(spam_filter: Filter, connection: Connection, progress: Progress = silent) -> Outcome:
    """Make a pass, and then also file the mail that is sorted only when asked."""
    store, account = spam_filter.store, connection.account
    outcome = sort(spam_filter, connection, progress=progress)
    if account.mark_only:
        return outcome
    shown = preview.preview(spam_filter, connection, everything=True, progress=progress)
    outcome.judged = shown.judged + outcome.junked + outcome.set_aside
    outcome.stayed = 0
    if shown.caveat:
        outcome.would_move = len(shown.moves)
        return outcome
    held = outcome.held or shown.surge
    preview.apply(store, shown, State.HELD if held else State.WANTED, outcome.run)
    return outcome + sort(spam_filter, connection, thorough=False, progress=progress)


def _observe(visit: Visit, thorough: bool) -> None:
    layout, places = visit.layout, visit.places
    if not places.folders(visit.address):
        survey.baseline(visit)()
    survey.drop_vanished(visit)
    main = [
        *recovery.folders_involved(visit),
        *layout.of_kind(Kind.SENT, Kind.JUNK, Kind.UNSURE, Kind.WATCHED),
    ]
    rest = [name for name in layout.kinds if name not in main]
    survey.look(visit, main + rest if thorough else main)
    learning.read_arrivals(visit)
    if not thorough and rest and learning.needs_every_folder(visit):
        survey.look(visit, rest)
        learning.read_arrivals(visit)


def _record(visit: Visit, hindrance: str | None) -> None:
    accounts, store = Accounts(visit.store.db), visit.store
    with store.db.transaction():
        held = journal.moves(visit, State.HELD)
        visit.decisions.drop((move.decision.id for move in held if move.place.gone), journal.GONE)
        visit.outcome.held = sum(not move.place.gone for move in held)
        if hindrance is not None:
            accounts.set_trial(visit.address, hindrance)
        if visit.problems:
            record_failure(store, visit.address, visit.problems[0])
        else:
            accounts.passed(visit.address)


def tidy(store: Store, address: str, progress: Progress = silent) -> None:
    """Drop the copies, places and decisions that are too old to be of use."""
    with sole_sorter(store, address, progress), store.db.transaction():
        Places(store.db).prune(address)
        Decisions(store.db).prune()
        store.messages.prune()
