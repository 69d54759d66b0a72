"""The message as plain text, with its clues highlighted."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from PySide6.QtGui import QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from spamtrainer.gui import theme
from spamtrainer.gui.why.passages import Passage
from spamtrainer.methods.base import Clue
from spamtrainer.verdict import Label

_HIGHLIGHTED = 50
"""With more, every word has a colour and none stands out. Weaker clues show when they are chosen in the list."""


def side(weight: float) -> Label:
    return Label.SPAM if weight > 0 else Label.HAM


class MarkedText(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setAccessibleName("The message, with its clues marked")
        self.setUndoRedoEnabled(False)
        self.document().setDocumentMargin(10)
        self._places: dict[int, list[tuple[int, int]]] = {}

    def show_passages(self, passages: Sequence[Passage], clues: Sequence[Clue]) -> None:
        self.clear()
        self.setExtraSelections([])
        self._places = defaultdict(list)
        strongest = max((abs(clue.weight) for clue in clues), default=0) or 1
        plain, caption = QTextCharFormat(), QTextCharFormat()
        styles = [
            self._style(clue.weight / strongest) if rank < _HIGHLIGHTED else plain
            for rank, clue in enumerate(clues)
        ]
        caption.setForeground(theme.muted())
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        for before, passage in zip([None, *passages], passages, strict=False):
            if before:
                cursor.insertText("\n\n" if "text" in (before.origin, passage.origin) else "\n", plain)
            if passage.caption:
                cursor.insertText(f"{passage.caption}: ", caption)
            self._write(cursor, passage, styles)
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def _write(self, cursor: QTextCursor, passage: Passage, styles: Sequence[QTextCharFormat]) -> None:
        """Piece by piece, since Qt counts positions in UTF-16 and Python in characters."""
        text, marks = passage.text, passage.marks
        owners = {place: mark.clue for mark in reversed(marks) for place in range(mark.start, mark.stop)}
        edges = sorted({0, len(text), *(edge for mark in marks for edge in mark[:2])})
        positions = {0: cursor.position()}
        plain = QTextCharFormat()
        for start, stop in pairwise(edges):
            cursor.insertText(text[start:stop], styles[owners[start]] if start in owners else plain)
            positions[stop] = cursor.position()
        for mark in marks:
            self._places[mark.clue].append((positions[mark.start], positions[mark.stop]))

    def _style(self, share: float) -> QTextCharFormat:
        """Darker for a stronger clue. Spam's are underlined too, so colour is not the only cue."""
        style, colour = QTextCharFormat(), theme.colour(side(share))
        style.setBackground(theme.blend(colour, self.palette().base().color(), 0.1 + 0.3 * abs(share)))
        if share > 0:
            style.setFontUnderline(True)
            style.setUnderlineColor(colour)
        return style

    def point_at(self, clue: int | None) -> None:
        """Scroll to a clue, by its rank, and make it stand out."""
        selections: list[QTextEdit.ExtraSelection] = []
        for start, stop in self._places.get(-1 if clue is None else clue, []):
            cursor, style = QTextCursor(self.document()), QTextCharFormat()
            cursor.setPosition(start)
            if not selections:
                self.setTextCursor(cursor)
                self.centerCursor()
            cursor.setPosition(stop, QTextCursor.MoveMode.KeepAnchor)
            style.setBackground(self.palette().highlight())
            style.setForeground(self.palette().highlightedText())
            selection = QTextEdit.ExtraSelection()
            selection.cursor, selection.format = cursor, style
            selections.append(selection)
        self.setExtraSelections(selections)
