"""Looking up words: the single-word filter of “Doing Data Science”."""

from PySide6.QtWidgets import QWidget

from spamtrainer.filter import Filter
from spamtrainer.gui.jobs import Latest
from spamtrainer.gui.session import Session
from spamtrainer.gui.widgets.empty import OrEmpty
from spamtrainer.gui.widgets.figures import FigureTable, Heading
from spamtrainer.gui.widgets.plain import column, field, label, panel
from spamtrainer.methods.base import Word

_MOST = 100
_HEADINGS = (
    Heading("Word"),
    Heading("In good mail", "{:,}"),
    Heading("In spam", "{:,}"),
    Heading("Chance of spam", "{:.1%}", "P(spam | word): the chance that a message with this word is spam."),
    Heading(""),
)


class WordsTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._asking = Latest()
        self.entry = field("Words to look up", placeholder="One or more words")
        self.entry.setClearButtonEnabled(True)
        self.entry.textChanged.connect(self.refresh)
        self.table = FigureTable("Counts of the words", _HEADINGS, wide=len(_HEADINGS) - 1)
        self.note = label(muted=True)
        self.found = OrEmpty(panel(column(self.table, self.note)))
        self.setLayout(column(self.entry, self.found))
        self.setFocusProxy(self.entry)

    def refresh(self) -> None:
        wanted = list(dict.fromkeys(self.entry.text().split()))[:_MOST]
        if not wanted:
            self._asking.cancel()
            self.found.say(
                "Look up a word",
                "Type a word to see how often it came up in your good mail and in your spam.",
            )
            return

        def look_up(spam_filter: Filter) -> tuple[str, dict[str, Word]]:
            return spam_filter.recipe.name, {text: spam_filter.word(text) for text in wanted}

        self._asking(self._session.ask(look_up)).then(lambda found: self._show(*found))

    def _show(self, method: str, found: dict[str, Word]) -> None:
        self.table.set_rows((text, *word, _remark(word)) for text, word in found.items())
        self.note.setText(
            f"As counted by {method}. No word decides by itself: a score weighs all the clues in a message."
        )
        self.found.show_content()


def _remark(word: Word) -> str:
    if word.probability is None:
        return "Never seen"
    return "Too rare to tell much" if word.ham + word.spam < 5 else ""
