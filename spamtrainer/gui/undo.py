"""What goes on the undo stack."""

from collections.abc import Callable
from typing import Protocol

from PySide6.QtGui import QUndoCommand

from spamtrainer.store.store import Store

Step = Callable[[Store], None]


class Change(Protocol):
    """Its methods run on the store's thread, in the order asked."""

    def do(self, store: Store) -> None: ...

    def undo(self, store: Store) -> None: ...


class Done(QUndoCommand):
    """A change that has been started already. `run` takes a step, and what to say once it is taken."""

    def __init__(self, text: str, change: Change, run: Callable[[Step, str], object]) -> None:
        super().__init__(text)
        self._change = change
        self._run = run
        self._undone = False

    def undo(self) -> None:
        self._undone = True
        self._run(self._change.undo, f"Undone: {self.text()}")

    def redo(self) -> None:
        if self._undone:  # pushing calls this too
            self._run(self._change.do, f"Done again: {self.text()}")
