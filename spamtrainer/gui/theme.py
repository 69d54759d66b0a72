"""Colours and icons that follow the system's light or dark palette."""

from functools import cache
from pathlib import Path

from PySide6.QtCore import QByteArray, QObject, Qt
from PySide6.QtGui import QAction, QColor, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QLabel

from spamtrainer.verdict import Label, Verdict

ICONS = Path(__file__).parent.parent / "resources" / "icons"

FOLDER_ICONS = {"inbox": "inbox", "junk": "junk", "sent": "sent", "trash": "trash"}
"""By a folder's role."""

# Blue, grey and orange stay apart in every common kind of colour blindness. Each has its own shape as well.
_LIGHT = {"ham": "#0b66b3", "unsure": "#6a6f77", "spam": "#c2470a"}
_DARK = {"ham": "#66b2f5", "unsure": "#b0b5bd", "spam": "#ff9d4d"}


def is_dark() -> bool:
    return QGuiApplication.palette().window().color().lightness() < 128


def colour(kind: Verdict | Label, alpha: int = 255) -> QColor:
    """Readable as text on the palette's base colour."""
    result = QColor((_DARK if is_dark() else _LIGHT)[kind.value])
    result.setAlpha(alpha)
    return result


def blend(front: QColor, back: QColor, share: float) -> QColor:
    """An opaque colour with this share of the front one."""
    pairs = ((front.red(), back.red()), (front.green(), back.green()), (front.blue(), back.blue()))
    return QColor(*(round(one * share + other * (1 - share)) for one, other in pairs))


def muted() -> QColor:
    palette = QGuiApplication.palette()
    return blend(palette.text().color(), palette.base().color(), 0.65)


def icon(name: str) -> QIcon:
    """A line icon from resources/icons: in the verdict's colour if it is named after one, else in the text's."""
    palette = QGuiApplication.palette()
    ink = (
        colour(Verdict(name))
        if name in _LIGHT
        else blend(palette.text().color(), palette.base().color(), 0.8)
    )
    return _tinted(name, ink.name(), palette.color(QPalette.ColorRole.HighlightedText).name())


@cache
def _tinted(name: str, ink: str, selected: str) -> QIcon:
    result = QIcon()
    drawing = (ICONS / f"{name}.svg").read_text("utf-8")
    for mode, shade in ((QIcon.Mode.Normal, ink), (QIcon.Mode.Selected, selected)):
        renderer = QSvgRenderer(QByteArray(drawing.replace("currentColor", shade).encode()))
        for size in (16, 20, 32, 40, 96):
            pixmap = QPixmap(size, size)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                renderer.render(painter)
            result.addPixmap(pixmap, mode)
    return result


def app_icon() -> QIcon:
    return QIcon(str(ICONS / "spamtrainer.svg"))


def set_icon(target: QAction | QAbstractButton, name: str) -> None:
    """Give an icon that `retint` will keep in step with the palette."""
    target.setProperty("tinted", name)
    target.setIcon(icon(name))


def set_muted(label: QLabel, on: bool = True) -> None:
    """Quieter text. The palette's own placeholder colour is too faint to read."""
    palette = QPalette()
    if on:
        palette.setColor(QPalette.ColorRole.WindowText, muted())
    label.setProperty("muted", on)
    label.setPalette(palette)


def retint(root: QObject) -> None:
    targets: list[QAction | QAbstractButton] = [
        *root.findChildren(QAction),
        *root.findChildren(QAbstractButton),
    ]
    for target in targets:
        if name := target.property("tinted"):
            target.setIcon(icon(name))
    for label in root.findChildren(QLabel):
        if label.property("muted"):
            set_muted(label)
