"""One run of sorting in Thunderbird: judge everything, plan, journal, and then order the moves."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from spamtrainer.errors import Problem
from spamtrainer.imap.folders import Role
from spamtrainer.mail.message import Message
from spamtrainer.progress import Progress
from spamtrainer.sorting.filing import assessments
from spamtrainer.sorting.planner import Facts, plan, surge
from spamtrainer.store.decisions import Action, Cause, Decision, FrontEnd, State
from spamtrainer.store.places import Origin
from spamtrainer.thunderbird.accounts import Folder
from spamtrainer.thunderbird.desk import Desk, Item
from spamtrainer.thunderbird.orders import Orders
from spamtrainer.thunderbird.requests import Finish, Gather, Header
from spamtrainer.verdict import Judgement, Verdict


class _Judged(NamedTuple):
    item: Item
    judgement: Judgement
    decision: Decision


def candidates(desk: Desk, headers: list[Header]) -> list[int]:
    """Which of these may be new mail. Mail that a rule has taken out of the inbox is left alone."""
    return [
        header.id
        for header, account, folder in filter(None, map(desk.item, headers))
        if folder.role is Role.INBOX
        and account.filtered
        and not header.partial
        and desk.memory.started(account.key)
        and desk.memory.may_be_new(account.key, header)
    ]


class Filing:
    def __init__(
        self, desk: Desk, orders: Orders, progress: Progress, folders: Sequence[Folder], *, asked: bool
    ) -> None:
        for folder in folders:
            if not folder.kept:
                raise Problem(f"{folder.path} is never sorted: choose the inbox, or a folder of your own.")
        if asked and (shortfall := desk.store.examples.counts().shortfall()):
            raise Problem(shortfall)
        self._desk = desk
        self._orders = orders
        self._progress = progress
        self._asked = asked
        self._total = 0
        self._judged: list[_Judged] = []
        self._unkept: list[tuple[Item, Message]] = []

    def gather(self, batch: Gather) -> bool:
        desk, self._total = self._desk, batch.total
        desk.filter.learner(self._progress)
        mail = [
            (item._replace(header=whole.header), Message(whole.raw))
            for whole in batch.messages
            if (item := desk.item(whole)) and not whole.partial
        ]
        found = assessments(desk.filter, [message for _, message in mail])
        with desk.store.db.transaction():
            self._keep()
            for (item, message), (judgement, _) in zip(mail, found, strict=True):
                if not self._asked and not self._is_new(item, message):
                    continue
                self._unkept.append((item, message))
                self._judged.append(_Judged(item, judgement, self._draft(item, message, judgement)))
        return True

    def _keep(self) -> None:
        """Store the last batch. It waits for the next transaction, so that one new message costs one commit."""
        for item, message in self._unkept:
            self._desk.store.messages.keep([message], item.account.address)
            self._desk.remember(item, message)
        self._unkept = []

    def _is_new(self, item: Item, message: Message) -> bool:
        memory, story = self._desk.memory, self._desk.story(item.account, message.identity)
        judged = any(one.front_end is FrontEnd.THUNDERBIRD or one.state is State.HELD for one in story)
        if judged or memory.predates(item.account.key, message.date):
            memory.note(item.account.key, item.header, delivered=judged)
            return False
        return True

    def _draft(self, item: Item, message: Message, judgement: Judgement) -> Decision:
        return Decision.about(
            message,
            account=item.account.address,
            action=Action.KEEP,
            reason="",
            verdict=judgement.verdict,
            score=judgement.score,
            cause=Cause.ASKED if self._asked else Cause.AUTOMATIC,
            source=item.folder.path,
            front_end=FrontEnd.THUNDERBIRD,
        )

    def finish(self, request: Finish) -> dict[str, object]:
        if request.stopped:
            return {"summary": "Stopped: nothing was moved."}
        desk, notices, groups = self._desk, [], defaultdict(list)
        with desk.store.db.transaction():
            self._keep()
            planned = list(map(self._plan, self._judged))
            for judged in planned:
                groups[judged.item.account.key].append(judged)
            doubts = map(self._doubt, groups.values()) if self._asked and not request.agreed else ()
            if question := next(filter(None, doubts), ""):
                return {"question": question}
            run = desk.decisions.new_run()
            for group in groups.values():
                state, notice = self._brake(group)
                notices += notice
                for judged in group:
                    self._record(judged.item, replace(judged.decision, run=run), state)
        tally = Counter(_outcome(judged.decision) for judged in planned)
        summary = (
            f"{tally['moved']:,} went to Junk, {tally['unsure']:,} unsure and {tally['kept']:,} left alone."
        )
        if (unread := self._total - len(planned)) > 0:
            summary += f" Thunderbird could not read {unread:,}: go online and sort again."
        return {"summary": summary, "notices": notices}

    def _plan(self, judged: _Judged) -> _Judged:
        desk, (item, judgement, draft) = self._desk, judged
        # It may have been marked since it was judged.
        example = desk.store.examples.find([draft.identity]).get(draft.identity)
        filed = desk.last_move(item.account, draft.identity)
        origin = Origin.RETURNED if filed else Origin.OLD if self._asked else Origin.DELIVERED
        touched = item.header.read or item.header.flagged
        step = plan(Facts(judgement, origin, example.label if example else None, touched), asked=self._asked)
        target = desk.junk_folder(item.account) if step.action is Action.JUNK else ""
        decision = replace(draft, action=step.action, verdict=step.verdict, reason=step.reason, target=target)
        return judged._replace(decision=decision)

    def _surges(self, group: list[_Judged]) -> bool:
        moves = _moves(group)
        return moves > 0 and surge(
            self._desk.decisions.history(group[0].item.account.address), len(group), moves
        )

    def _doubt(self, group: list[_Judged]) -> str:
        """What to ask before moving the mail of a folder that was sorted on request; empty to go ahead."""
        found = f"{_moves(group):,} of {len(group):,} messages look like spam"
        if self._surges(group):
            return f"{found}, which is far more than usual. Move them to Junk?"
        if _moves(group) and (reason := self._desk.trial(group[0].item.account)):
            return f"{reason} {found}. Move them to Junk all the same?"
        return ""

    def _brake(self, group: list[_Judged]) -> tuple[State, list[str]]:
        """The state that an account's moves start in, and what to tell the user."""
        desk, account = self._desk, group[0].item.account
        if self._asked:
            return State.STARTED, []
        if desk.store.examples.counts().shortfall():
            return State.TRIAL, []
        if reason := desk.trial(account):
            return State.TRIAL, desk.link.unheard([reason] if _moves(group) else [])
        if self._surges(group):
            return State.HELD, [
                f"{_moves(group):,} new messages in {account.name} look like spam, which is far more than usual, so "
                "they stay. To move them, right-click the inbox and choose spamtrainer, Sort This Folder."
            ]
        return State.STARTED, []

    def _record(self, item: Item, decision: Decision, state: State) -> None:
        desk, orders = self._desk, self._orders
        if item.folder.role is Role.INBOX and not self._asked:
            desk.memory.note(item.account.key, item.header, delivered=True)
        if decision.moves and state is State.STARTED:
            if self._asked:
                orders.supersede(item.account, decision.identity, decision.run)
            orders.start(item, decision)
            return
        # Seen before, here or over IMAP, it is in the log already.
        story = desk.story(item.account, decision.identity)
        if (state is State.HELD and decision.moves) or all(
            one.verdict is not decision.verdict for one in story
        ):
            # Training from the folder skips what was left unsure, but not on the word of a filter in trial.
            provisional = decision.moves or state is State.TRIAL
            desk.decisions.add([replace(decision, state=state) if provisional else decision])
        orders.tag(item.header, unsure=decision.verdict is Verdict.UNSURE)


def _moves(group: list[_Judged]) -> int:
    return sum(judged.decision.moves for judged in group)


def _outcome(decision: Decision) -> str:
    return "moved" if decision.moves else "unsure" if decision.verdict is Verdict.UNSURE else "kept"
