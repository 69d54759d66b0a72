"""One queue of what most deserves a look."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from spamtrainer.gui import reminder, words
from spamtrainer.gui.jobs import Latest
from spamtrainer.gui.pages.base import Page
from spamtrainer.gui.rows import Row
from spamtrainer.gui.session import Session
from spamtrainer.gui.widgets.banner import Banner
from spamtrainer.gui.widgets.browser import MessageBrowser
from spamtrainer.gui.widgets.columns import DATE, SCORE, SENDER, SUBJECT, note_column
from spamtrainer.gui.widgets.plain import action, button
from spamtrainer.sorting.review import Item, Kind, dismiss, queue
from spamtrainer.store.store import Store
from spamtrainer.verdict import Label

if TYPE_CHECKING:
    from spamtrainer.filter import Filter

_WHY = {
    Kind.RESCUE: "In Junk, but looks good",
    Kind.SUSPECT: "Moved by another filter?",
    Kind.UNSURE: "Unsure",
    Kind.MOVED: "Moved, but a close call",
    Kind.DOUBTFUL: "Taught as {}: rightly?",
    Kind.KEPT: "Kept as good",
}


def _rows(spam_filter: "Filter") -> list[Row]:
    items = queue(spam_filter)
    examples = spam_filter.store.examples.find(item.identity for item in items)
    labels = {identity: example.label for identity, example in examples.items()}
    return [
        Row(
            *(item.sender, "", item.subject, item.at, item.identity, item.score),
            taught=(taught := labels.get(item.identity)),
            note=_WHY[item.kind].format(words.KIND.get(taught or "", "").lower()),
            reason=item.reason,
            item=item,
        )
        for item in items
    ]


def _kept(row: Row) -> bool:
    return isinstance(row.item, Item) and row.item.kind is Kind.KEPT


class ReviewPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        columns = (note_column("Why it is here", 23), SENDER, SUBJECT, DATE, SCORE)
        self.browser = MessageBrowser(session, columns, "Review")
        self.offer = Banner(closable=False)
        self.skip = button("Skip", self._skip)
        self.skip.setToolTip("Take it off this list, and teach nothing (K)")
        self.browser.add_tool(self.skip)
        self.browser.add_action(action(self.browser, "S&kip", self._skip, "K"))
        summary = "What most deserves a look. The messages that would teach the filter most come first."
        self.lay_out("Review", summary, self.offer, self.browser)
        self.setFocusProxy(self.browser)
        self._reading = Latest()
        self.browser.list.say("", "Looking through your mail…", busy=True)
        self.browser.marked.connect(self._take_off)
        self.browser.table.chosen.connect(self._follow_selection)
        session.mail_changed.connect(self.invalidate)
        self._follow_selection()

    def refresh(self) -> None:
        reminder.postpone(self.session.memory)
        self._reading(self.session.ask(_rows)).then(self._show).failed(self._fail)

    def _show(self, rows: list[Row]) -> None:
        self.browser.set_rows(rows)
        if not rows:
            text = "Mail that the filter is unsure of will wait here, and so will anything that it may have got wrong."
            self.browser.list.say("Nothing needs a look", text)
        self.browser.select_first()
        self._follow_selection()

    def _fail(self, error: Exception) -> None:
        self.browser.list.say("Cannot show the queue", words.error(error), ("Try again", self.refresh))

    def _take_off(self, done: Sequence[Row]) -> None:
        self._reading.cancel()  # an answer from before the mark would bring them back
        keys = {row.key for row in done}
        self._show([row for row in self.browser.table.rows if row.key not in keys])

    def _skip(self) -> None:
        def skip(store: Store) -> None:
            for row in rows:
                if isinstance(row.item, Item):
                    dismiss(store, row.item)

        if rows := self.browser.selected():
            self.browser.advance()
            self._take_off(rows)
            self.session.write(skip)

    def _follow_selection(self) -> None:
        self.skip.setEnabled(bool(self.browser.selected()))
        kept = [row for row in self.browser.table.rows if _kept(row)]
        if any(map(_kept, self.browser.selected())):  # so they are in view
            text = f"Was the filter right to keep {words.count(len(kept))} as good? Saying so keeps it up to date."
            self.offer.say(text, ("They are all good", lambda: self.browser.mark_rows(kept, Label.HAM)))
        else:
            self.offer.hide()
