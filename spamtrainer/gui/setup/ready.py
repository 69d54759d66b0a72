"""The last step: how well the filter can be expected to do, and what it would move now."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QBoxLayout

from spamtrainer.gui import words
from spamtrainer.gui.charts.consequences import Consequence, consequences
from spamtrainer.gui.moves import MoveList, find_moves
from spamtrainer.gui.setup.step import Step
from spamtrainer.gui.widgets.empty import OrEmpty
from spamtrainer.gui.widgets.plain import button, column, heading, label, row
from spamtrainer.sorting.preview import Preview
from spamtrainer.verdict import Counts

if TYPE_CHECKING:
    from spamtrainer.filter import Filter
    from spamtrainer.gui.setup.flow import Setup


def _expect(spam_filter: "Filter") -> tuple[Counts, tuple[Consequence, ...]]:
    from spamtrainer.evaluation.distribution import Distribution

    learner = spam_filter.learner()
    held_out = learner.held_out()
    return learner.counts, consequences(Distribution(held_out.spam, held_out.scores).outcome(learner.cutoffs))


class Ready(Step):
    def __init__(self, setup: "Setup") -> None:
        super().__init__(setup, "Nearly there", "")
        self._figures = row(spacing=28)
        self.moves = MoveList(self.session)
        self.inbox = OrEmpty(self.moves)
        self.inbox_text = label()
        self.cutoffs = button("Adjust the cutoffs", lambda: self.session.go("cutoffs"))
        self.decline = button("Finish without moving", setup.finish)
        buttons = self.buttons("Finish", self._finish, self.cutoffs, self.decline, leave="")
        buttons.insertWidget(0, self.moves.spare)
        if setup.address:
            self.lay_out(self._figures, column(8, self.inbox_text, self.inbox), buttons=buttons, wide=True)
        else:
            self._figures.setDirection(QBoxLayout.Direction.TopToBottom)
            self._figures.setSpacing(12)
            self.lay_out(self._figures, buttons=buttons)
        self.setFocusProxy(self.forward)
        self.moves.changed.connect(self._count)
        self._count()
        self.work(self.session.look()).then(lambda _: self.work(self.session.ask(_expect)).then(self._show))

    def _show(self, found: tuple[Counts, tuple[Consequence, ...]]) -> None:
        counts, expected = found
        learnt = f"It has learnt from {counts.ham:,} good and {counts.spam:,} spam messages."
        if shortfall := counts.shortfall():
            self.title.setText("spamtrainer needs a few more examples")
            self.text.setText(f"{learnt} {shortfall} Sorting then starts by itself.")
            self.cutoffs.hide()
            self.inbox.say(
                "Nothing will be moved yet",
                "Mark spam as it arrives, or move it to Junk in your mail program.",
            )
            return
        self.title.setText("spamtrainer is ready")
        self.text.setText(
            f"{learnt} This is how it did on messages that it had not seen yet. It improves as you correct it."
        )
        for consequence in expected:
            lines = column(
                heading(consequence.sentence, 1.05), label(consequence.basis, muted=True), None, spacing=2
            )
            self._figures.addLayout(lines, 1)
        if self.setup.address:
            self._look()

    def _look(self) -> None:
        job = self.work(find_moves(self.session, self.setup.address)).then(self._offer)
        job.failed(lambda error: self.fail(error, ("Try again", self._look)))
        self.forward.setEnabled(True)  # nobody has to wait for this

    def _offer(self, preview: Preview) -> None:
        later = preview.caveat or "From now on, new spam goes to Junk as it arrives."
        if preview.moves:
            self.inbox_text.setText(
                f"{later} Of the newest {words.count(preview.judged)} in your inbox, these look like spam. "
                "The least certain come first."
            )
            self.moves.fill(preview)
            self.inbox.show_content()
        else:
            self.inbox.say("Nothing in your inbox would move", later)

    def _count(self) -> None:
        some = bool(self.moves.table.rows)
        self.forward.setText(f"{self.moves.caption()} and finish" if some else "Finish")
        self.decline.setVisible(some)
        self.moves.spare.setVisible(some)

    def _finish(self) -> None:
        self.moves.move_them()
        self.setup.finish()
