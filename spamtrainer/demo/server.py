"""A throw-away IMAP server: pymap on loopback, in memory, in a process that cannot outlive ours."""

import asyncio
import logging
import multiprocessing
import os
import shutil
import signal
import ssl
import threading
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection as Pipe
from pathlib import Path

import trustme

from spamtrainer.errors import Problem

HOST = "127.0.0.1"


@contextmanager
def serve(folder: Path, password: str, port: int = 0) -> Iterator[tuple[int, Path]]:
    """Serve over TLS, and give the port and the CA file. Every user name has a mailbox of its own.

    If this process is killed, the server removes `folder` as it ends.
    """
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert(HOST).private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_run, args=(folder, password, port, sender), daemon=True)
    process.start()
    try:
        sender.close()
        try:
            port = receiver.recv()
        except EOFError:
            raise Problem("The demo's mail server did not start: reinstall spamtrainer.") from None
        yield port, folder / "ca.pem"
    finally:
        receiver.close()
        process.kill()
        process.join()
        process.close()


def _run(folder: Path, password: str, port: int, ready: Pipe) -> None:
    # A signal to the whole process group is the parent's to handle. We follow it, and tidy up.
    for name in {"SIGINT", "SIGTERM", "SIGHUP"} & set(signal.Signals.__members__):
        signal.signal(signal.Signals[name], signal.SIG_IGN)
    threading.Thread(target=_follow_parent, args=(folder,), daemon=True).start()
    logging.disable()  # pymap logs a traceback whenever a client hangs up
    os.environ["FQDN"] = "localhost"  # or pymap asks the resolver for this machine's name
    asyncio.run(_listen(folder / "server.pem", password, port, ready))


def _follow_parent(folder: Path) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)


async def _listen(certificate: Path, password: str, port: int, ready: Pipe) -> None:
    # pymap's own command line needs entry points and Unix signals, which a bundle and Windows lack.
    from proxyprotocol.sock import SocketInfoLocal
    from pymap.backend.dict import Config, Login
    from pymap.imap import IMAPServer
    from pymap.parsing.response.specials import FetchResponse
    from pymap.user import UserMetadata
    from pysasl.hashing import BuiltinHash

    # pymap merges FETCH rows by sequence number even across an EXPUNGE, giving one message another's UID.
    del FetchResponse.merge_key

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)
    hasher = BuiltinHash(rounds=1)
    config = Config(
        Namespace(proxy_protocol=None),
        host=HOST,
        port=port,
        demo_data=False,
        demo_user="",
        demo_password="",
        tls_enabled=False,  # that is STARTTLS; the listener itself speaks TLS
        ssl_context=tls,
        hash_context=hasher,
    )
    config.apply_context()

    class Everyone(dict[str, UserMetadata]):
        def get(self, name: str, default: object = None) -> UserMetadata:
            return UserMetadata(config, name, password=hasher.hash(password))

    login = Login(config)
    login.users_dict = Everyone()
    imap = IMAPServer(login, config)

    async def session(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        await imap(reader, writer, SocketInfoLocal(writer))

    server = await asyncio.start_server(session, HOST, port, ssl=tls)
    ready.send(server.sockets[0].getsockname()[1])
    await server.serve_forever()
