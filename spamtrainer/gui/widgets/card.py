"""A rounded panel that groups related things."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLayout, QWidget

from spamtrainer.gui import theme


class Card(QWidget):
    def __init__(self, layout: QLayout) -> None:
        super().__init__()
        layout.setContentsMargins(14, 12, 14, 12)
        self.setLayout(layout)

    def paintEvent(self, event: QPaintEvent) -> None:
        palette = self.palette()
        # In the dark, fields and tick boxes have no outline, and would vanish on the base colour.
        base = palette.window().color().lighter(120) if theme.is_dark() else palette.base().color()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.blend(palette.text().color(), base, 0.16))
            painter.setBrush(base)
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 7, 7)
