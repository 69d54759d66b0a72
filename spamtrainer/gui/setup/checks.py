"""After training: marking the first spam if there was too little, and fixing labels that look wrong."""

from dataclasses import replace
from typing import TYPE_CHECKING

from spamtrainer.gui import words
from spamtrainer.gui.learning import catch_up
from spamtrainer.gui.listing import Listing
from spamtrainer.gui.rows import Row
from spamtrainer.gui.setup.ready import Ready
from spamtrainer.gui.setup.step import Step
from spamtrainer.gui.widgets.browser import MessageBrowser
from spamtrainer.gui.widgets.columns import DATE, SCORE, SENDER, SUBJECT, TAUGHT, VERDICT
from spamtrainer.gui.widgets.plain import button, enlarge, label, row
from spamtrainer.verdict import MIN_EXAMPLES, Counts, Label, Verdict

if TYPE_CHECKING:
    from spamtrainer.filter import Filter
    from spamtrainer.gui.setup.flow import Setup


def _examine(spam_filter: "Filter") -> tuple[Counts, list[Row]]:
    looks = {Label.HAM: Verdict.SPAM, Label.SPAM: Verdict.HAM}
    doubtful = [
        Row.of_example(example, score, looks[example.label]) for example, score in spam_filter.doubtful()
    ]
    doubtful.sort(key=lambda row: row.taught is Label.SPAM)  # each kind together, to mark in one go
    return spam_filter.store.examples.counts(), doubtful


class Learning(Step):
    def __init__(self, setup: "Setup") -> None:
        super().__init__(
            setup,
            "Learning from your mail",
            "Each message is scored before it is learnt, to see how well the filter does.",
        )
        self.lay_out(buttons=row(button("Cancel", setup.finish), None))
        job = self.session.jobs.in_process("Learning", catch_up, self.session.home)
        self.work(self.session.servers.hold(job)).then(
            lambda _: self.work(self.session.ask(_examine)).then(self._go_on)
        )

    def _go_on(self, found: tuple[Counts, list[Row]]) -> None:
        counts, doubtful = found
        setup = self.setup
        doubtful = [row for row in doubtful if row.identity not in setup.doubted]
        if counts.spam < MIN_EXAMPLES and setup.address:
            setup.show_step(FirstSpam(setup, counts))
        else:
            setup.show_step(Doubts(setup, doubtful) if doubtful and not counts.shortfall() else Ready(setup))


class FirstSpam(Step):
    def __init__(self, setup: "Setup", counts: Counts) -> None:
        super().__init__(
            setup,
            "Show spamtrainer some spam",
            "Your folders hold too little spam to learn from. Select any spam in your inbox and press S: it moves "
            "to Junk. If there is none today, mark it as it arrives, here or by moving it to Junk in your mail program.",
        )
        self.browser = MessageBrowser(self.session, (SENDER, SUBJECT, DATE, TAUGHT), "First spam")
        self.tally = enlarge(label(wrap=False), 1)
        self.browser.tools.addWidget(self.tally)
        buttons = self.buttons("Continue", lambda: setup.show_step(Ready(setup)), leave="")
        self.lay_out(self.browser, buttons=buttons, wide=True)
        self.setFocusProxy(self.browser)
        self.listing = Listing(self.browser)
        self.listing.open(setup.address, "INBOX")
        self.session.mail_changed.connect(self.listing.refresh)
        self.session.status_changed.connect(self._count)
        self._count(counts)

    def _count(self, counts: Counts | None = None) -> None:
        missing = MIN_EXAMPLES - (counts or self.session.snapshot.counts).spam
        self.tally.setText(f"{missing} more to go" if missing > 0 else "That is enough to start")

    def leave(self) -> None:
        self.listing.close()
        super().leave()


class Doubts(Step):
    def __init__(self, setup: "Setup", rows: list[Row]) -> None:
        super().__init__(
            setup,
            f"{words.count(len(rows))} may be in the wrong folder",
            "An inbox can hold spam, and Junk can hold good mail. Say what each really is: Shift and a click select "
            "several. Any that you leave will wait in Review.",
        )
        columns = (
            SENDER,
            SUBJECT,
            DATE,
            replace(TAUGHT, title="Learnt as"),
            replace(VERDICT, title="Looks like"),
            SCORE,
        )
        self.browser = MessageBrowser(self.session, columns, "Doubts")
        self.lay_out(
            self.browser,
            buttons=self.buttons("Continue", self._go_on, leave=""),
            wide=True,
        )
        self.setFocusProxy(self.browser)
        self.browser.set_rows(rows)
        self.browser.table.go_to(0)
        self.session.model_changed.connect(self.browser.read_labels)
        setup.doubted.update(row.identity for row in rows)
        self._rows = rows

    def _go_on(self) -> None:
        before = {row.identity: row.taught for row in self._rows}
        if any(row.taught is not before[row.identity] for row in self.browser.table.rows):
            self.setup.trained()  # with those put right, others may stand out
        else:
            self.setup.show_step(Ready(self.setup))
