"""What stands beneath the histogram: a cutoff as a number, and a consequence in words."""

from PySide6.QtCore import QLocale, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractSlider, QDoubleSpinBox, QSizePolicy, QWidget

from spamtrainer.gui.charts.axes import decimal
from spamtrainer.gui.charts.consequences import Consequence
from spamtrainer.gui.widgets.plain import column, heading, label

_LONGEST = Consequence(
    "About 1 spam message in 10,000 would pass as good.",
    "1,000 of 100,000. On new mail it could be up to 1 in 10.",
)


class CutoffBox(QDoubleSpinBox):
    """Its arrows step along the chart's axis, so they take small steps where the axis is stretched."""

    def __init__(self, handle: QAbstractSlider) -> None:
        super().__init__(decimals=6, maximum=1)
        self._handle = handle
        self.setKeyboardTracking(False)
        self.setAccessibleName(handle.accessibleName())
        self.setLocale(QLocale.c())  # as on the axis
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0.999999") + 36)

    def textFromValue(self, value: float) -> str:
        return decimal(value)

    def stepBy(self, steps: int) -> None:
        self.interpretText()
        self._handle.setValue(self._handle.value() + steps)


class Tile(QWidget):
    """Its height does not follow its text, so that the chart stays still while a cutoff is dragged."""

    def __init__(self) -> None:
        super().__init__()
        self.sentence, self.basis = heading(scale=1), label(muted=True)
        self._lines = column(self.sentence, self.basis, None, spacing=1)
        self.setLayout(self._lines)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def say(self, consequence: Consequence) -> None:
        self.sentence.setText(consequence.sentence)
        self.basis.setText(consequence.basis)

    def resizeEvent(self, event: QResizeEvent) -> None:
        height = 4
        for line, text in zip((self.sentence, self.basis), _LONGEST, strict=True):
            metrics = line.fontMetrics()
            height += metrics.boundingRect(0, 0, self.width(), 0, Qt.TextFlag.TextWordWrap, text).height()
        self.setFixedHeight(height)
        self._lines.setGeometry(self.rect())  # Qt does not lay out again from within a resize
