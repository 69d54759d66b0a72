"""Choices that concern the window alone. They live with its layout, in window.ini."""

from dataclasses import dataclass

from PySide6.QtCore import QByteArray, QSettings


@dataclass(frozen=True)
class Habit:
    key: str
    default: bool
    text: str

    def on(self, memory: QSettings) -> bool:
        return bool(memory.value(self.key, self.default, bool))


STAY = Habit("stay-in-tray", True, "Keep sorting from the tray when the window is closed")
NOTIFY = Habit("notify", False, "Notify me when spam is moved")
REMIND = Habit("remind", True, "Remind me once a week if something waits in Review")


def saved_layout(memory: QSettings, key: str) -> QByteArray:
    """Empty, which restores nothing, if it was never saved or is damaged."""
    return state if isinstance(state := memory.value(key), QByteArray) else QByteArray()
