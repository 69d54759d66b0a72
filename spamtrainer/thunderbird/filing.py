"""One run of sorting in Thunderbird: judge everything, plan, journal, and then order the moves."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import msgspec

from spamtrainer.errors import Problem
from spamtrainer.imap.folders import Role
from spamtrainer.mail.message import Message
from spamtrainer.progress import Progress
from spamtrainer.sorting.planner import Facts, plan, surge
from spamtrainer.sorting.trial import trial_reason
from spamtrainer.store.decisions import Action, Cause, Decision, FrontEnd, State
from spamtrainer.store.places import Origin
from spamtrainer.thunderbird.accounts import MailAccount
from spamtrainer.thunderbird.desk import Desk, Item
from spamtrainer.thunderbird.orders import Orders
from spamtrainer.thunderbird.requests import Header, Whole
from spamtrainer.verdict import Judgement, Label, Verdict

_SORTABLE = (Role.INBOX, Role.ORDINARY, Role.ARCHIVE)


class _Judged(NamedTuple):
    item: Item
    judgement: Judgement
    decision: Decision


def trial(desk: Desk, account: MailAccount) -> str:
    """Why this account's new spam is only listed, and not moved; empty if it is moved."""
    shared = desk.imap_accounts.find(account.address)
    if shared and (shared.trial or shared.mark_only):
        return f"spamtrainer's own settings for {account.address} say not to move its mail."
    return trial_reason(desk.store, account.address)


class Filing:
    def __init__(
        self, desk: Desk, orders: Orders, progress: Progress, folders: Sequence[str], *, asked: bool
    ) -> None:
        for _, folder in (desk.folders[folder] for folder in folders):
            if folder.role not in _SORTABLE:
                raise Problem(f"{folder.path} is never sorted: choose the inbox, or a folder of your own.")
        self._desk = desk
        self._orders = orders
        self._progress = progress
        self._asked = asked
        self._judged: list[_Judged] = []
        self._unkept: list[tuple[Item, Message]] = []

    @staticmethod
    def wanted(desk: Desk, headers: list[Header]) -> list[int]:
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

    def gather(self, messages: list[Whole], label: Label | None) -> bool:
        desk = self._desk
        desk.filter.learner(self._progress)
        mail = [
            (item._replace(header=msgspec.convert(whole, Header, from_attributes=True)), Message(whole.raw))
            for whole in messages
            if (item := desk.item(whole)) and not whole.partial
        ]
        judgements = desk.filter.judge([message for _, message in mail])
        with desk.store.db.transaction():
            self._keep()
            for (item, message), judgement in zip(mail, judgements, strict=True):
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

    def finish(self, *, stopped: bool, agreed: bool) -> dict[str, object]:
        if stopped:
            return {"summary": "Stopped: nothing was moved."}
        desk, notices = self._desk, []
        with desk.store.db.transaction():
            self._keep()
            planned = [self._plan(judged) for judged in self._judged]
            groups = [list(group) for _, group in groupby(planned, lambda judged: judged.item.account.key)]
            tally = Counter(_outcome(judged.decision) for judged in planned)
            if self._asked and not agreed and any(map(self._surges, groups)):
                return {
                    "question": f"{tally['moved']:,} of {len(planned):,} messages look like spam, "
                    "which is far more than usual. Move them to Junk?"
                }
            run = desk.decisions.new_run()
            for group in groups:
                state, notice = self._brake(group)
                notices += notice
                for judged in group:
                    self._record(judged.item, replace(judged.decision, run=run), state)
        summary = (
            f"Of {len(planned):,} messages, {tally['moved']:,} went to Junk "
            f"and {tally['unsure']:,} are tagged Unsure. {desk.store.examples.counts().shortfall()}"
        )
        return {"summary": summary.strip(), "notices": notices}

    def _plan(self, judged: _Judged) -> _Judged:
        desk, (item, judgement, draft) = self._desk, judged
        example = desk.store.examples.find([draft.identity]).get(draft.identity)
        filed = desk.last_move(item.account, draft.identity)
        origin = Origin.RETURNED if filed else Origin.OLD if self._asked else Origin.DELIVERED
        touched = item.header.read or item.header.flagged
        step = plan(Facts(judgement, origin, example.label if example else None, touched), asked=self._asked)
        target = self._orders.junk_folder(item.account) if step.action is Action.JUNK else ""
        decision = replace(draft, action=step.action, verdict=step.verdict, reason=step.reason, target=target)
        return judged._replace(decision=decision)

    def _surges(self, group: list[_Judged]) -> bool:
        history = self._desk.decisions.history(group[0].item.account.address)
        return surge(history, len(group), sum(judged.decision.moves for judged in group))

    def _brake(self, group: list[_Judged]) -> tuple[State, list[str]]:
        """The state that an account's moves start in, and what to tell the user."""
        account = group[0].item.account
        moves = sum(judged.decision.moves for judged in group)
        if self._asked or not moves:
            return State.STARTED, []
        if reason := trial(self._desk, account):
            return State.TRIAL, self._desk.link.unheard([reason])
        if self._surges(group):
            return State.HELD, [
                f"{moves:,} new messages in {account.name} look like spam, which is far more than usual, so they "
                "stay. To move them, right-click the inbox and choose spamtrainer, Sort This Folder."
            ]
        return State.STARTED, []

    def _record(self, item: Item, decision: Decision, state: State) -> None:
        desk, orders = self._desk, self._orders
        if item.folder.role is Role.INBOX and not self._asked:
            desk.memory.note(item.account.key, item.header, delivered=True)
        if decision.moves and state is State.STARTED:
            if self._asked:
                orders.supersede(item.account, decision.identity)
            orders.start(item, decision)
            return
        # Seen before, here or over IMAP, it is in the log already.
        story = desk.story(item.account, decision.identity)
        if (state is State.HELD and decision.moves) or all(
            one.verdict is not decision.verdict for one in story
        ):
            desk.decisions.add([replace(decision, state=state) if decision.moves else decision])
        if decision.verdict is Verdict.UNSURE:
            orders.tag_unsure(item.header)
        else:
            orders.untag(item.header)


def _outcome(decision: Decision) -> str:
    return "moved" if decision.moves else "unsure" if decision.verdict is Verdict.UNSURE else "kept"
