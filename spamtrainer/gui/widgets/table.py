"""The list of messages that every page uses."""

from collections.abc import Callable, Iterable, Sequence

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QObject,
    Qt,
    Signal,
)
from PySide6.QtCore import QPersistentModelIndex as Persistent
from PySide6.QtGui import QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from spamtrainer.gui import theme, words
from spamtrainer.gui.rows import Row
from spamtrainer.gui.widgets.columns import COLUMNS, SENDER, SUBJECT, Column
from spamtrainer.gui.widgets.plain import draw_line, tooltip

Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_DISPLAY, _TIP, _COLOUR, _ICON, _FONT = map(
    int, (Role.DisplayRole, Role.ToolTipRole, Role.ForegroundRole, Role.DecorationRole, Role.FontRole)
)


class RowModel(QAbstractTableModel):
    def __init__(self, columns: Sequence[Column], parent: QObject) -> None:
        super().__init__(parent)
        self.columns = columns
        self.rows: list[Row] = []
        self._given: list[Row] = []
        self._order: tuple[int, Qt.SortOrder] = (-1, Qt.SortOrder.AscendingOrder)
        self._bold = QFont()
        self._bold.setWeight(QFont.Weight.DemiBold)

    def rowCount(self, parent: QModelIndex | Persistent = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: QModelIndex | Persistent = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> object:
        if role == _DISPLAY and orientation is Qt.Orientation.Horizontal:
            return self.columns[section].title
        return None

    def data(self, index: QModelIndex | Persistent, role: int = _DISPLAY) -> object:
        if role not in (_DISPLAY, _TIP, _COLOUR, _ICON, _FONT):
            return None
        row, column = self.rows[index.row()], self.columns[index.column()]
        if role == _DISPLAY:
            return words.visible(column.text(row))
        if role == _TIP:
            return tooltip((column.tip or column.text)(row))
        if role == _FONT:
            return self._bold if row.unread and column in (SENDER, SUBJECT) else None
        if kind := column.kind and column.kind(row):
            return theme.colour(kind) if role == _COLOUR else theme.icon(kind.value)
        return None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._order = (column, order)
        self.set_rows(self._given)

    def set_rows(self, rows: Iterable[Row]) -> None:
        self.beginResetModel()
        self._given = list(rows)
        self.rows = self._given[:]
        if (number := self._order[0]) >= 0:
            column = self.columns[number]
            key = column.order or (lambda row: column.text(row).casefold())
            self.rows.sort(key=key, reverse=self._order[1] is Qt.SortOrder.DescendingOrder)
        self.endResetModel()

    def change(self, update: Callable[[Row], Row]) -> None:
        """Change rows in place, without sorting them again under the user's hands."""
        changed = {id(row): new for row in self._given if (new := update(row)) is not row}
        if changed:
            self._given = [changed.get(id(row), row) for row in self._given]
            self.rows = [changed.get(id(row), row) for row in self.rows]
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.rows) - 1, len(self.columns) - 1))

    def without(self, keys: set[object]) -> None:
        self.set_rows(row for row in self._given if row.key not in keys)


class _Level(QStyledItemDelegate):
    """Keeps text from mail level with its neighbours, whatever fonts its characters need."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | Persistent) -> None:
        if (text := index.data()).isascii():
            super().paint(painter, option, index)
            return
        cell = QStyleOptionViewItem(option)
        self.initStyleOption(cell, index)
        cell.text = ""
        style = cell.widget.style()
        style.drawControl(QStyle.ControlElement.CE_ItemViewItem, cell, painter, cell.widget)
        margin = style.pixelMetric(QStyle.PixelMetric.PM_FocusFrameHMargin) + 1
        selected = cell.state & QStyle.StateFlag.State_Selected
        painter.save()
        painter.setFont(cell.font)
        painter.setPen((cell.palette.highlightedText() if selected else cell.palette.text()).color())
        draw_line(painter, cell.rect.adjusted(margin, 0, -margin, 0), text)
        painter.restore()


class MessageTable(QTableView):
    """Keeps its selection, by `Row.key`, when it is given new rows or is sorted."""

    chosen = Signal()
    """The selection has changed."""

    def __init__(self, columns: Sequence[Column] = COLUMNS, name: str = "Messages") -> None:
        super().__init__()
        self.source = RowModel(columns, self)
        self.setModel(self.source)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setAlternatingRowColors(True)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        for number, column in enumerate(columns):
            if column in (SENDER, SUBJECT):
                self.setItemDelegateForColumn(number, _Level(self))
            if column.width:
                header.resizeSection(number, column.width * self.fontMetrics().horizontalAdvance("n"))
            else:
                header.setSectionResizeMode(number, QHeaderView.ResizeMode.Stretch)
        self._kept: tuple[set[object], object, object] = (set(), None, None)
        self.source.modelAboutToBeReset.connect(self._remember)
        self.source.modelReset.connect(self._restore)
        self.selectionModel().selectionChanged.connect(self.chosen)
        header.sortIndicatorChanged.connect(self.scrollToTop)

    @property
    def rows(self) -> list[Row]:
        """In the order shown."""
        return self.source.rows

    def set_rows(self, rows: Iterable[Row]) -> None:
        self.source.set_rows(rows)

    def positions(self) -> list[int]:
        selection = self.selectionModel().selection()
        spans = map(selection.at, range(selection.count()))
        return sorted({number for span in spans for number in range(span.top(), span.bottom() + 1)})

    def selected(self) -> list[Row]:
        return [self.rows[number] for number in self.positions()]

    def go_to(self, position: int) -> None:
        if self.rows:
            index = self.source.index(min(position, len(self.rows) - 1), 0)
            flags = QItemSelectionModel.SelectionFlag
            self.selectionModel().setCurrentIndex(index, flags.ClearAndSelect | flags.Rows)

    def sort_by(self, column: int) -> None:
        """As a click on its heading does: up, then down, then as given."""
        header, orders = self.horizontalHeader(), Qt.SortOrder
        if header.sortIndicatorSection() != column:
            self.sortByColumn(column, orders.AscendingOrder)
        elif header.sortIndicatorOrder() is orders.AscendingOrder:
            self.sortByColumn(column, orders.DescendingOrder)
        else:
            self.sortByColumn(-1, orders.AscendingOrder)

    def paintEvent(self, event: QPaintEvent) -> None:
        # Entering through Python takes the interpreter's lock once. Otherwise each of a thousand calls to
        # `data` would wait for it while another thread is busy.
        super().paintEvent(event)

    def _remember(self) -> None:
        def key(position: int) -> object:
            return self.rows[position].key if position >= 0 else None

        top = self.rowAt(0)  # at the very top, new rows come into view; further down, the view holds still
        self._kept = ({row.key for row in self.selected()}, key(self.currentIndex().row()), key(top or -1))

    def _restore(self) -> None:
        keys, current, top = self._kept
        self.setAutoScroll(False)
        if keys:
            self._select(keys, current)
        self.setAutoScroll(True)
        if top and (found := next((at for at, row in enumerate(self.rows) if row.key == top), None)):
            self.scrollTo(self.source.index(found, 0), QTableView.ScrollHint.PositionAtTop)

    def _select(self, keys: set[object], current: object) -> None:
        selection, start = QItemSelection(), None
        for number, row in enumerate([*self.rows, None]):
            if row and row.key in keys:
                start = number if start is None else start
                if row.key == current:
                    self.selectionModel().setCurrentIndex(
                        self.source.index(number, 0), QItemSelectionModel.SelectionFlag.NoUpdate
                    )
            elif start is not None:
                selection.select(
                    self.source.index(start, 0), self.source.index(number - 1, len(self.source.columns) - 1)
                )
                start = None
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.Select)
        if selection.isEmpty():
            self.chosen.emit()
