"""One window for each home: a second start brings the first to the front."""

import hashlib
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QThread, Signal
from PySide6.QtNetwork import QLocalServer, QLocalSocket


class Instance(QObject):
    called = Signal()

    def __init__(self, home: Path) -> None:
        super().__init__()
        self._name = f"spamtrainer-{hashlib.sha256(bytes(home.resolve())).hexdigest()[:16]}"
        self._lock = QLockFile(str(home / "window.lock"))
        self._lock.setStaleLockTime(0)  # stale only once its process has gone
        self._server = QLocalServer(self)
        self._server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        self._server.newConnection.connect(self._answer)

    def claim(self) -> bool:
        """False if a window is open already. A home that cannot be locked is for the store to complain of."""
        if not self._lock.tryLock(0) and self._lock.error() is QLockFile.LockError.LockFailedError:
            return False
        QLocalServer.removeServer(self._name)  # left by a crash
        self._server.listen(self._name)
        return True

    def call_other(self) -> None:
        socket = QLocalSocket()
        for _ in range(20):  # it may still be starting
            socket.connectToServer(self._name)
            if socket.waitForConnected(500):
                return
            QThread.msleep(100)

    def release(self) -> None:
        self._server.close()
        self._lock.unlock()

    def _answer(self) -> None:
        self._server.nextPendingConnection().deleteLater()
        self.called.emit()
