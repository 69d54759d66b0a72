"""Waiting on a connection, with IDLE (RFC 2177) or without, in a way that another thread can end.

IMAPClient.idle_check misses lines that are already buffered, and takes a closed socket for silence.
"""

import selectors
import socket
import ssl
import time
from contextlib import suppress
from functools import partial
from typing import Any

_CHANGES = {"EXISTS", "EXPUNGE", "FETCH"}
_LINE_LIMIT = 64 * 2**20


class Waiter:
    def __init__(self, imap: Any) -> None:
        """`imap` is the `imaplib.IMAP4` inside an encrypted client, between two commands."""
        self._imap = imap
        self._socket: ssl.SSLSocket = imap.sock
        # With a reader of our own we can see what is buffered, and a SEARCH reply may exceed 1 MB.
        self._reader = self._socket.makefile("rb")
        imap.read, imap.readline = self._reader.read, partial(self._reader.readline, _LINE_LIMIT)
        self._bell, self._bell_push = socket.socketpair()
        self._bell_push.setblocking(False)

    def close(self) -> None:
        for end in (self._reader, self._bell, self._bell_push):
            end.close()

    def ring(self) -> None:
        with suppress(OSError):
            self._bell_push.send(b"!")

    def idle(self, deadline: float) -> bool | None:
        """Whether the folder changed before the deadline or the bell. None if the server refuses IDLE."""
        imap = self._imap
        tag = imap._command("IDLE")
        while imap._get_response() is not None:
            if imap.tagged_commands[tag]:
                del imap.tagged_commands[tag]
                return None
        while _CHANGES.isdisjoint(imap.untagged_responses) and not imap.tagged_commands[tag]:
            if self._readable():
                imap._get_response()
                imap._check_bye()
            elif not self.sleep(deadline, self._socket):
                break
        if not imap.tagged_commands[tag]:
            imap.send(b"DONE\r\n")
        status, _ = imap._command_complete("IDLE", tag)
        return not _CHANGES.isdisjoint(imap.untagged_responses) if status == "OK" else None

    def sleep(self, deadline: float, *sockets: socket.socket) -> bool:
        """True if woken by one of `sockets`; False if by the deadline or the bell."""
        with selectors.DefaultSelector() as selector:
            for source in (self._bell, *sockets):
                selector.register(source, selectors.EVENT_READ)
            ready = [key.fileobj for key, _ in selector.select(deadline - time.monotonic())]
        if self._bell in ready:
            self._bell.recv(4096)
            return False
        return bool(ready)

    def _readable(self) -> bool:
        """Whether there is something to read, be it only the end of the stream."""
        timeout = self._socket.gettimeout()
        self._socket.setblocking(False)
        try:
            self._reader.peek(1)
        except ssl.SSLWantReadError:
            return False
        finally:
            self._socket.settimeout(timeout)
        return True
