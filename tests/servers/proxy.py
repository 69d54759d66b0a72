"""A network that is slow, or that fails on cue."""

import queue
import socket
import threading
import time
from contextlib import suppress
from dataclasses import replace

from spamtrainer.demo.server import HOST


class Proxy:
    """A TCP relay in front of a mailbox, to be reached through `account`. A context manager.

    `delay` is the round-trip time to add, in seconds. `round_trips` counts the times that a client spoke
    and was answered, `received` the bytes that clients were sent, and `connections` those accepted.
    """

    def __init__(self, account, delay=0.0):
        self.delay = delay
        self.round_trips = self.received = self.connections = 0
        self.refusing = False
        self._target = account.host, account.port
        self._listener = socket.create_server((HOST, 0))
        self.account = replace(account, port=self._listener.getsockname()[1])
        self._links = []
        self._fuse = None
        self._closing = False
        self._accepting = threading.Thread(target=self._accept, daemon=True)
        self._accepting.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._closing = True
        socket.create_connection(self._listener.getsockname()).close()
        self._accepting.join()
        self._listener.close()
        self.cut()
        for link in self._links:
            link.thread.join()

    @property
    def open_connections(self):
        return sum(link.thread.is_alive() for link in self._links)

    def cut(self):
        """Drop every open connection."""
        for link in list(self._links):
            link.cut()

    def cut_after(self, round_trips, delivered=True):
        """Let so many more round trips finish, then cut the connection that makes the next.

        If `delivered`, the server carries that command out and only its answer is lost. None disarms.
        """
        self._fuse = None if round_trips is None else (self.round_trips + round_trips, delivered)

    def stall(self):
        """Have every open connection swallow its traffic, like one that died while a laptop slept."""
        for link in list(self._links):
            link.stalled = True

    def _blows(self, delivered):
        if self._fuse and self.round_trips >= self._fuse[0] and self._fuse[1] == delivered:
            self._fuse = None
            return True
        return False

    def _accept(self):
        while True:
            client, _ = self._listener.accept()
            try:
                if self._closing or self.refusing:
                    raise ConnectionRefusedError
                self._links.append(_Link(self, client, socket.create_connection(self._target)))
                self.connections += 1
            except OSError:
                client.close()
            if self._closing:
                return


class _Link:
    def __init__(self, proxy, client, server):
        self.proxy, self.client, self.server = proxy, client, server
        self.stalled = self.asked = False
        self._answers = queue.SimpleQueue()
        for end in (client, server):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.thread = threading.Thread(target=self._run, daemon=True)
        self.thread.start()

    def cut(self):
        for end in (self.client, self.server):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def _run(self):
        others = [threading.Thread(target=work, daemon=True) for work in (self._listen, self._answer)]
        for thread in others:
            thread.start()
        with suppress(OSError):
            while (data := self.client.recv(65536)) and (self.asked or not self.proxy._blows(False)):
                self.asked = True
                if not self.stalled:
                    self.server.sendall(data)
        self.cut()
        for thread in others:
            thread.join()
        self.client.close()
        self.server.close()

    def _listen(self):
        with suppress(OSError):
            while data := self.server.recv(65536):
                if self.asked:
                    if self.proxy._blows(True):
                        break
                    self.asked = False
                    self.proxy.round_trips += 1
                self._answers.put((time.monotonic() + self.proxy.delay, data))
        self._answers.put(None)

    def _answer(self):
        with suppress(OSError):
            for due, data in iter(self._answers.get, None):
                time.sleep(max(due - time.monotonic(), 0))
                if not self.stalled:
                    self.proxy.received += len(data)
                    self.client.sendall(data)
        if not self.stalled:
            self.cut()
