"""The kind of list that a sidebar has."""

from PySide6.QtCore import QModelIndex, QRectF, QSize, Qt
from PySide6.QtCore import QPersistentModelIndex as Persistent
from PySide6.QtGui import QFont, QIcon, QMouseEvent, QPainter, QPalette
from PySide6.QtWidgets import (
    QFrame,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from spamtrainer.gui import theme
from spamtrainer.gui.widgets.plain import draw_line

ICON, BADGE, INDENT = (Qt.ItemDataRole.UserRole + number for number in (1, 2, 3))


class SourceList(QListWidget):
    """A flat list with rounded selection. An item with no icon is a heading."""

    def __init__(self, name: str, *, strong: bool) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.viewport().setAutoFillBackground(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setItemDelegate(_Entry(self, strong))
        self.by_keyboard = True
        """After a click the focus moves on to the page, so that its keys work. The arrow keys keep it here."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.by_keyboard = False
        super().mousePressEvent(event)
        self.by_keyboard = True

    def add(self, text: str, icon: str = "", indent: int = 0) -> QListWidgetItem:
        item = QListWidgetItem(text, self)
        item.setData(ICON, icon)
        item.setData(INDENT, indent)
        if not icon:
            item.setFlags(Qt.ItemFlag.NoItemFlags)
        return item


class _Entry(QStyledItemDelegate):
    def __init__(self, view: QListWidget, strong: bool) -> None:
        super().__init__(view)
        self._view = view
        self._strong = strong

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | Persistent) -> QSize:
        return QSize(0, self._view.fontMetrics().height() + (14 if self._strong else 10))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | Persistent) -> None:
        palette, icon = self._view.palette(), index.data(ICON)
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        lit = selected and self._strong
        box = option.rect.adjusted(1, 1, -1, -1)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if selected:
            accent = palette.color(QPalette.ColorGroup.Active, QPalette.ColorRole.Highlight)
            focused = self._view.hasFocus()
            painter.setPen(palette.text().color() if focused else Qt.GlobalColor.transparent)
            painter.setBrush(accent if lit else theme.blend(accent, palette.window().color(), 0.22))
            painter.drawRoundedRect(QRectF(box), 6, 6)
        box.adjust(9 + 14 * index.data(INDENT), 0, -9, 0)
        ink = palette.highlightedText().color() if lit else palette.text().color()
        if icon:
            mode = QIcon.Mode.Selected if lit else QIcon.Mode.Normal
            theme.icon(icon).paint(painter, box.x(), box.center().y() - 7, 16, 16, mode=mode)
            box.adjust(25, 0, 0, 0)
        painter.setPen(ink if icon else theme.muted())
        draw_line(painter, box, index.data())
        if badge := index.data(BADGE):
            font = painter.font()
            font.setWeight(QFont.Weight.DemiBold)
            painter.setFont(font)
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, badge)
        painter.restore()
