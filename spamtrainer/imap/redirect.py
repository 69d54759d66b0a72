"""The loopback listener to which the browser returns after an OAuth sign-in (RFC 8252, section 7.3)."""

import queue
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from urllib.parse import parse_qsl, urlsplit

Answers = queue.SimpleQueue[dict[str, str]]


@contextmanager
def listen(state: str) -> Iterator[tuple[int, Answers]]:
    """Give the port, and a queue of the query parameters of each request that carries our `state`."""
    answers = Answers()

    class Handler(BaseHTTPRequestHandler):
        timeout = 10  # browsers open connections that they never use

        def do_GET(self) -> None:
            parameters = dict(parse_qsl(urlsplit(self.path).query))
            if parameters.get("state") != state:
                self.send_error(404)
                return
            self.send_response(200)
            self.send_header("Content-Type", "text/plain; charset=utf-8")
            self.end_headers()
            answers.put(parameters)
            self.wfile.write(b"You can close this page and go back to spamtrainer.\n")

        def log_message(self, format: str, *args: object) -> None:
            """The request line holds the authorization code."""

    class Server(ThreadingTCPServer):
        daemon_threads = True

        def handle_error(self, request: object, client_address: object) -> None:
            """A browser that hangs up is no fault of ours."""

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.server_address[1], answers
        finally:
            server.shutdown()
