"""Loopback stand-ins for what cannot be run here: providers' quirks, web servers and a keyring."""

import re
import socket
import ssl
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from socketserver import StreamRequestHandler, ThreadingTCPServer

import trustme
from keyring.backend import KeyringBackend

from spamtrainer.account import Account
from tests.servers import HOST

AUTHORITY = trustme.CA()

OPENED = "* 2 EXISTS\n* OK [UIDVALIDITY 7] .\n* OK [UIDNEXT 3] .\nTAG OK [READ-WRITE] done"


@contextmanager
def listening(handler, *names):
    """Give the port of a server, which speaks TLS if it has names."""

    class Server(ThreadingTCPServer):
        daemon_threads = True

        def finish_request(self, request, address):
            with (
                suppress(OSError),
                context.wrap_socket(request, server_side=True) if names else request as end,
            ):
                handler(end, address, self)

    if names:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        AUTHORITY.issue_cert(*names).configure_cert(context)
    with Server((HOST, 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


@contextmanager
def scripted_imap(folder, script, capabilities="", encrypted=True, greeting="* OK hello"):
    """Give an account and the list of commands received. `script` maps a command's pattern to its reply.

    In a reply, TAG stands for the tag and HANGUP closes the connection. It may be a function of the command.
    """
    heard = []
    script = script | {
        key: reply
        for key, reply in {
            "CAPABILITY": f"* CAPABILITY IMAP4rev1 {capabilities}\nTAG OK done",
            "SELECT|EXAMINE": OPENED,
            "LOGOUT": "* BYE\nTAG OK done",
            "": "TAG OK done",
        }.items()
        if key not in script
    }

    class Handler(StreamRequestHandler):
        def handle(self):
            self.wfile.write(f"{greeting}\r\n".encode())
            for line in self.rfile:
                command = line.decode().rstrip()
                if command != "DONE":
                    tag, _, command = command.partition(" ")
                heard.append(command)
                reply = next(reply for pattern, reply in script.items() if re.match(pattern, command))
                text, hangup, _ = (reply(command) if callable(reply) else reply).partition("HANGUP")
                lines = text.replace("TAG", tag).splitlines()
                self.wfile.write("".join(f"{line}\r\n" for line in lines).encode())
                if hangup:
                    return

    AUTHORITY.cert_pem.write_to_path(folder / "standin.pem")
    with listening(Handler, *[HOST] * encrypted) as port:
        yield Account("a@example.org", HOST, port, "a", ca_file=str(folder / "standin.pem")), heard


def web(respond, *names):
    """A web server. `respond(host, path, body)` gives a status, a body and any headers."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            status, body, *headers = respond(self.headers["Host"], self.path, sent)
            self.send_response(status)
            for header in [("Content-Length", len(body.encode())), *headers]:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body.encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    return listening(Handler, *names)


def resolve(monkeypatch, ports):
    """Send each (host, port) of `ports` to its loopback port. Nothing else but loopback resolves."""
    real = socket.getaddrinfo
    asked = []

    def getaddrinfo(host, port, *arguments, **options):
        asked.append((host, port))
        if (host, port) not in ports and host not in (HOST, "localhost"):
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return real(HOST, ports.get((host, port), port), *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    monkeypatch.setattr("urllib.request.getproxies", dict)
    return asked


class SmallKeyring(KeyringBackend):
    """In memory, with the size limit of Windows."""

    priority = 1

    def __init__(self):
        super().__init__()
        self.entries = {}

    def get_password(self, service, username):
        return self.entries.get((service, username))

    def set_password(self, service, username, password):
        if len(password.encode("utf-16-le")) > 2560:
            raise OSError(1783, "The stub received bad data")
        self.entries[service, username] = password

    def delete_password(self, service, username):
        del self.entries[service, username]
