"""A small table of figures, on screen and as CSV."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from spamtrainer.errors import Problem
from spamtrainer.gui import words
from spamtrainer.gui.widgets.plain import tooltip

Cell = str | float | None

_LEAST_LETTERS = 20


class Heading(NamedTuple):
    title: str
    format: str = ""
    """For numbers, as in `str.format`. A column with none holds text."""
    help: str = ""
    spare: int = 0
    """When room is short, columns with 1 are hidden first, then those with 2. Those with 0 stay."""


class _Line(QTreeWidgetItem):
    cells: Sequence[Cell]
    number: int

    def __lt__(self, other: QTreeWidgetItem) -> bool:
        assert isinstance(other, _Line)
        table = self.treeWidget()
        assert table
        if (column := table.header().sortIndicatorSection()) < 0:
            return self.number < other.number
        mine, theirs = self.cells[column], other.cells[column]
        if isinstance(mine, str) or isinstance(theirs, str):
            return str(mine) < str(theirs)
        return (mine is None, mine or 0) < (theirs is None, theirs or 0)


class FigureTable(QTreeWidget):
    """Text is aligned left and numbers right. The column `wide` takes the spare width."""

    def __init__(self, name: str, headings: Sequence[Heading] = (), wide: int = 0) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setAlternatingRowColors(True)
        self.setAllColumnsShowFocus(True)
        self.header().setStretchLastSection(False)
        self.header().setSectionsMovable(False)
        self.header().setMinimumSectionSize(7 * self.fontMetrics().horizontalAdvance("n"))
        self.set_headings(headings, wide)

    def set_headings(self, headings: Sequence[Heading], wide: int = 0) -> None:
        self.clear()
        self.headings = headings
        self.lines: list[_Line] = []
        """In the order given."""
        self.setColumnCount(len(headings))
        top, modes = self.headerItem(), QHeaderView.ResizeMode
        for column, heading in enumerate(headings):
            self.showColumn(column)
            top.setText(column, heading.title)
            top.setToolTip(column, tooltip(heading.help))
            top.setTextAlignment(column, _alignment(heading))
            self.header().setSectionResizeMode(
                column, modes.Stretch if column == wide else modes.ResizeToContents
            )

    def set_rows(self, rows: Iterable[Sequence[Cell]]) -> None:
        self.clear()
        self.lines = []
        height = self.fontMetrics().height() + 5
        for number, cells in enumerate(rows):
            line = _Line([_text(cell, heading) for cell, heading in zip(cells, self.headings, strict=True)])
            line.cells, line.number = cells, number
            line.setSizeHint(
                0, QSize(self.fontMetrics().horizontalAdvance(line.text(0)) + 2 * height, height)
            )
            for column, heading in enumerate(self.headings):
                line.setTextAlignment(column, _alignment(heading))
            self.lines.append(line)
        for line in self.lines:  # all at once, a sortable table would take them in reverse
            self.addTopLevelItem(line)
        self._fit_columns()

    def stress(self, line: QTreeWidgetItem, remark: str) -> None:
        """Make a row's name bold and add a remark to it, on screen only."""
        font = self.font()
        font.setBold(True)
        line.setFont(0, font)
        line.setText(0, line.text(0) + remark)
        line.setSizeHint(
            0, QSize(QFontMetrics(font).horizontalAdvance(line.text(0) + "mmm"), line.sizeHint(0).height())
        )

    def allow_sorting(self, allowed: bool) -> None:
        """Rows stay in the order given until a heading is clicked."""
        self.header().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(allowed)

    def fit_rows(self, most: int) -> None:
        rows = min(len(self.lines), most) * self.sizeHintForRow(0)
        self.setFixedHeight(self.header().sizeHint().height() + rows + 2 * self.frameWidth())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _fit_columns(self) -> None:
        """A narrow table drops its lesser columns before it cuts the first one short."""
        room = self.viewport().width() - _LEAST_LETTERS * self.fontMetrics().horizontalAdvance("n")
        widths = {
            column: max(self.sizeHintForColumn(column), self.header().sectionSizeHint(column))
            for column in range(1, len(self.headings))
        }
        for spare in sorted({heading.spare for heading in self.headings} - {0}):
            hidden = sum(widths.values()) > room
            for column, heading in enumerate(self.headings):
                if heading.spare == spare:
                    self.setColumnHidden(column, hidden)
                    widths[column] *= not hidden

    def current(self) -> int | None:
        """The chosen row's place in the order given."""
        line = self.currentItem()
        return line.number if isinstance(line, _Line) else None

    def contents(self) -> list[Sequence[Cell]]:
        return [[heading.title for heading in self.headings], *(line.cells for line in self.lines)]


def _alignment(heading: Heading) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if heading.format else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter


def _text(cell: Cell, heading: Heading) -> str:
    if cell is None:
        return ""
    return words.visible(cell) if isinstance(cell, str) else heading.format.format(cell)


def save_csv(rows: Iterable[Sequence[Cell]], path: Path) -> None:
    """Numbers are unrounded. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    try:
        with path.open(
            "w", encoding="utf-8-sig", newline=""
        ) as file:  # without the mark, Excel assumes Latin-1
            csv.writer(file).writerows(map(_inert, cells) for cells in rows)
    except OSError as error:
        raise Problem(f"Cannot write {path} ({error.strerror}): choose another place.") from error


def _inert(cell: Cell) -> Cell:
    formula = isinstance(cell, str) and (
        cell.startswith(("\t", "\r")) or cell.lstrip().startswith(tuple("=+-@"))
    )
    return f"'{cell}" if formula else cell
