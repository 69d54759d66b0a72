"""Deliveries, people's moves and failures in any order, against real servers."""

import os
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from spamtrainer.errors import Problem
from spamtrainer.imap.problems import ConnectionLost
from spamtrainer.mail.message import Message
from spamtrainer.sorting import marks
from spamtrainer.verdict import Label
from tests.servers import Proxy
from tests.sorting.desk import ANSWERED, DELETED, SEEN, Desk, ham, spam, uid_of

EXAMPLES = int(os.environ.get("SPAMTRAINER_MACHINE_EXAMPLES", "8"))
FOLDERS = ("Junk", "INBOX", "Archive", "Trash")
picks = st.sampled_from(range(6))


class Crash(BaseException):
    pass


class Mail(RuleBasedStateMachine):
    def __init__(self, server):
        super().__init__()
        self.stack = ExitStack()
        self.home = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.box = server.mailbox()
        self.stack.callback(self.box.close)
        self.box.create(*FOLDERS)
        self.proxy = self.stack.enter_context(Proxy(self.box.account))
        self.delivered, self.deleted = [], set()
        self.taught = defaultdict(set)
        """Every label that a person has given each message, in any way."""
        self.rescued = set()
        self.known = set()
        """The messages that a whole pass has seen."""
        self.clock = time.time() - 100
        self.deliver(spam, "INBOX")
        self.desk = Desk(self.home, self.box).add(self.proxy.account)
        self.stack.callback(lambda: self.desk.filter.close())
        for kind in (ham, spam, spam):
            self.deliver(kind, "INBOX")
        self.sort(thorough=False)

    def where(self):
        found = defaultdict(list)
        for folder in FOLDERS:
            for raw in self.box.contents(folder):
                found[raw].append(folder)
        return found

    def choose(self, pick):
        """A message and its folder. Of a half-made move, a person is taken to act on the copy."""
        found = self.where()
        present = [raw for raw in reversed(self.delivered) if raw in found]
        if not present:
            self.deliver(ham, "INBOX")
            return self.delivered[-1], "INBOX"
        raw = present[pick % len(present)]
        if len(found[raw]) > 1:
            source = self.desk.decisions.last_move(Message(raw).identity).source
            found[raw].remove(source.removeprefix(self.box.server.prefix))
        return raw, found[raw][0]

    @rule(
        kind=st.sampled_from([spam, spam, ham]), folder=st.sampled_from(["INBOX", "INBOX", "INBOX", "Junk"])
    )
    def deliver(self, kind, folder):
        self.clock += 2
        self.delivered.append(kind(len(self.delivered)))
        self.box.deliver(self.delivered[-1], folder, when=self.clock)

    @rule(pick=picks, folder=st.sampled_from(FOLDERS), read=st.booleans(), by_copy=st.booleans())
    def person_moves(self, pick, folder, read, by_copy):
        raw, source = self.choose(pick)
        if folder == source:
            return
        uid = uid_of(self.box, raw, source)
        if read and source != "Junk":
            self.box.flag(uid, SEEN, folder=source)
        if by_copy:
            self.box.copy(uid, source, folder)
            self.box.flag(uid, DELETED, folder=source)
        else:
            self.box.move(uid, source, folder)
        if folder == "Junk":
            self.taught[raw].add(Label.SPAM)
            self.rescued.discard(raw)
        if source == "Junk":
            self.taught[raw].add("left Junk")
            # Nothing on the server tells a rescue of mail that was never seen from a delivery.
            if raw in self.known and not self.desk.health.wanted:
                self.rescued.add(raw)
        if folder in ("INBOX", "Archive") and "left Junk" in self.taught[raw]:
            self.taught[raw].add(Label.HAM)

    @rule(folder=st.sampled_from(FOLDERS[1:]), by_copy=st.booleans())
    def person_takes_from_junk(self, folder, by_copy):
        for pick in range(6):
            if self.choose(pick)[1] == "Junk":
                self.person_moves(pick, folder, False, by_copy)
                return

    @rule(pick=picks)
    def person_deletes(self, pick):
        raw, folder = self.choose(pick)
        self.box.delete(uid_of(self.box, raw, folder), folder)
        self.deleted.add(raw)

    @rule(pick=picks)
    def person_answers(self, pick):
        raw, folder = self.choose(pick)
        self.box.flag(uid_of(self.box, raw, folder), ANSWERED, folder=folder)
        self.taught[raw].add(Label.HAM)

    @rule(pick=picks, label=st.sampled_from(Label))
    def person_marks(self, pick, label):
        raw, folder = self.choose(pick)
        marks.mark(self.desk.filter, Message(raw), label, self.desk.locate(raw, folder))
        self.taught[raw].add(label)
        self.rescued.discard(raw)

    @precondition(lambda self: self.desk.decisions.last_filing_run())
    @rule()
    def person_undoes(self):
        with suppress(Problem):
            marks.undo_run(self.desk.store, self.desk.decisions.last_filing_run())

    @rule(folder=st.sampled_from(FOLDERS[:3]))
    def server_renumbers(self, folder):
        self.box.change_uidvalidity(folder)

    @rule(thorough=st.booleans())
    def sort(self, thorough):
        self.desk.sort(thorough=thorough)
        found = self.check()
        self.known.update(found)
        assert all(len(folders) == 1 for folders in found.values())

    @rule(early=st.sampled_from([1, 1, 1, *range(13)]), delivered=st.booleans())
    def connection_is_cut(self, early, delivered):
        """Counted from the first move if there is one, since the steps after it matter most."""
        self.deliver(spam, "INBOX")
        with self.desk.connect() as connection, suppress(ConnectionLost):
            name = "move" if connection.can_move else "copy"
            transfer = getattr(connection, name)

            def cut_soon(*arguments):
                self.proxy.cut_after(early // 2 * (early % 2), delivered)
                return transfer(*arguments)

            self.proxy.cut_after(3 * early + 8, delivered)
            with patch.object(connection, name, cut_soon):
                self.desk.sort_on(connection)
        self.proxy.cut_after(None)
        self.check()

    @rule(commits=st.sampled_from(range(14, -1, -1)))
    def program_crashes_and_restarts(self, commits):
        self.deliver(spam, "INBOX")
        rows, left = self.desk.store.db.rows, iter(range(commits))

        def fragile(sql, *parameters):
            if sql == "COMMIT" and next(left, None) is None:
                raise Crash
            return rows(sql, *parameters)

        with patch.object(self.desk.store.db, "rows", fragile), suppress(Crash):
            self.desk.sort()
        self.desk.filter.close()
        self.desk = Desk(self.home, self.box)
        self.check()

    def check(self):
        found = self.where()
        for raw in self.delivered:
            assert raw in found or raw in self.deleted, "lost"
            assert self.desk.label(raw) in (None, *self.taught[raw]), "learnt without a teacher"
            assert not (raw in self.rescued and "Junk" in found.get(raw, ())), "sent back to Junk"
        return found

    def teardown(self):
        with self.stack:
            self.sort(thorough=True)
            before = self.where()
            self.desk.sort()
            assert self.where() == before
            assert not self.desk.health.wanted


@pytest.mark.parametrize("server", ["dovecot", "limited_dovecot"])
def test_nothing_is_lost_doubled_sent_back_or_learnt_untaught(request, server):
    server = request.getfixturevalue(server)
    # Shrinking would take hours against a real server.
    chosen = settings(max_examples=EXAMPLES, stateful_step_count=25, phases=[Phase.generate])
    run_state_machine_as_test(lambda: Mail(server), settings=chosen)
