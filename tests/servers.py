"""Real IMAP servers on loopback, as plain classes for benchmarks and as fixtures for tests."""

import getpass
import imaplib
import os
import queue
import re
import shlex
import shutil
import socket
import ssl
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import pytest
import trustme
from imapclient import imap_utf7

from spamtrainer.account import Account, Security
from spamtrainer.demo.server import HOST, serve

PASSWORD = "pässwörd密"
DOVECOT = shutil.which("dovecot", path=os.pathsep.join([os.environ["PATH"], "/usr/sbin", "/usr/local/sbin"]))

_numbers = count(1)


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


def crlf(raw):
    return re.sub(rb"\r?\n", b"\r\n", raw)


def wait_until(condition, timeout=30):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return result


@dataclass(frozen=True)
class Stored:
    uid: int
    raw: bytes
    flags: frozenset


class Mailbox:
    """One user's mail, seen through that user's other mail client.

    Folders are named without the server's prefix: `name("Junk")` gives the name that the product sees.
    """

    password = PASSWORD

    def __init__(self, server):
        self.server = server
        user = f"user{next(_numbers)}@example.org"
        command = f"cat {shlex.quote(str(server.folder / 'password'))}"
        self.account = Account(
            user, HOST, server.port, user, ca_file=str(server.ca_file), password_command=command
        )
        self._imap = None
        self._generation = None

    def name(self, folder):
        return folder if folder == "INBOX" else self.server.prefix + folder.removeprefix(self.server.prefix)

    def _quoted(self, folder):
        return '"' + re.sub(r'(["\\])', r"\\\1", imap_utf7.encode(self.name(folder)).decode()) + '"'

    @property
    def imap(self):
        """An imaplib client that is signed in."""
        if self._generation != self.server.generation:
            self.close()
            self._imap = imaplib.IMAP4_SSL(HOST, self.server.port, ssl_context=self.server.trust, timeout=60)
            self._imap.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._imap.authenticate("PLAIN", lambda _: f"\0{self.account.user}\0{PASSWORD}".encode())
            self._generation = self.server.generation
        return self._imap

    def close(self):
        if self._imap:
            with suppress(OSError):
                self._imap.shutdown()
        self._imap = self._generation = None

    def _uid(self, folder, command, *arguments):
        _ok(self.imap.select(self._quoted(folder), readonly=command in ("FETCH", "SEARCH")))
        return _ok(self.imap.uid(command, *arguments))

    def folders(self):
        lines = _ok(self.imap.list())
        names = (re.fullmatch(rb'\(.*?\) \S+ "?(.*?)"?', line)[1] for line in lines)
        return sorted(imap_utf7.decode(name).removeprefix(self.server.prefix) for name in names)

    def create(self, *folders):
        for folder in set(folders) - set(self.folders()):
            _ok(self.imap.create(self._quoted(folder)))

    def remove_folder(self, folder):
        _ok(self.imap.select("INBOX", readonly=True))
        _ok(self.imap.delete(self._quoted(folder)))

    def deliver(self, raw, folder="INBOX", flags=(), when=None):
        """Add one message, creating its folder if need be, and give its UID. `when` is a timestamp."""
        arguments = self._quoted(folder), f"({' '.join(flags)})" if flags else None, when, raw
        reply = self.imap.append(*arguments)
        if b"TRYCREATE" in reply[1][0]:
            self.create(folder)
            reply = self.imap.append(*arguments)
        return int(re.search(rb"APPENDUID \d+ (\d+)", _ok(reply)[0])[1])

    def seed(self, messages, folder="INBOX", flags=(), when=None):
        """Add many messages quickly, in order."""
        self.create(folder)
        for raw in messages:
            self.deliver(raw, folder, flags, when)

    def uids(self, folder="INBOX"):
        return [int(uid) for uid in self._uid(folder, "SEARCH", "ALL")[0].split()]

    def count(self, folder="INBOX"):
        """How many messages show, so not those flagged deleted. A missing folder has none."""
        return len(self._uid(folder, "SEARCH", "UNDELETED")[0].split()) if folder in self else 0

    def __contains__(self, folder):
        return folder.removeprefix(self.server.prefix) in self.folders()

    def messages(self, folder="INBOX"):
        """Every message whole, those flagged deleted too. A missing folder has none."""
        if folder not in self or not self.uids(folder):
            return []
        rows = self._uid(folder, "FETCH", "1:*", "(UID FLAGS BODY.PEEK[])")
        return [
            Stored(
                int(re.search(rb"UID (\d+)", head)[1]),
                raw,
                frozenset(flag.decode() for flag in imaplib.ParseFlags(head)) - {r"\Recent"},
            )
            for head, raw in (row for row in rows if isinstance(row, tuple))
        ]

    def contents(self, folder="INBOX"):
        """The bytes, with CRLF line ends, of the messages that show."""
        return [message.raw for message in self.messages(folder) if r"\Deleted" not in message.flags]

    def flag(self, uids, *flags, folder="INBOX", on=True):
        self._uid(folder, "STORE", _set(uids), "+FLAGS" if on else "-FLAGS", f"({' '.join(flags)})")

    def copy(self, uids, source, target):
        self.create(target)
        self._uid(source, "COPY", _set(uids), self._quoted(target))

    def move(self, uids, source, target):
        # Dovecot obeys MOVE and UID EXPUNGE even when it does not announce them.
        self.create(target)
        self._uid(source, "MOVE", _set(uids), self._quoted(target))

    def delete(self, uids, folder="INBOX"):
        self.flag(uids, r"\Deleted", folder=folder)
        self._uid(folder, "EXPUNGE", _set(uids))

    def uidvalidity(self, folder="INBOX"):
        reply = _ok(self.imap.status(self._quoted(folder), "(UIDVALIDITY)"))
        return int(re.search(rb"UIDVALIDITY (\d+)", reply[0])[1])

    def change_uidvalidity(self, folder="INBOX"):
        """Give a folder a new UIDVALIDITY, and its messages new UIDs. Reconnect afterwards."""
        before, aside = self.uidvalidity(folder), f"aside{next(_numbers)}"
        _ok(self.imap.rename(self._quoted(folder), self._quoted(aside)))
        self.close()
        self.create(folder)
        if uids := self.uids(aside):
            self.move(uids, aside, folder)
        self.remove_folder(aside)
        assert self.uidvalidity(folder) != before


class DovecotMailbox(Mailbox):
    _LETTERS = (
        ("D", r"\Draft"),
        ("F", r"\Flagged"),
        ("R", r"\Answered"),
        ("S", r"\Seen"),
        ("T", r"\Deleted"),
    )

    @property
    def starttls_account(self):
        return replace(self.account, port=self.server.starttls_port, security=Security.STARTTLS)

    def path(self, folder="INBOX"):
        """The folder's Maildir."""
        self.create(folder)
        _ok(self.imap.status(self._quoted(folder), "(UIDNEXT)"))
        root = self.server.folder / "mail" / self.account.user
        leaf = imap_utf7.encode(folder.removeprefix(self.server.prefix)).decode().replace("/", ".")
        return root if folder == "INBOX" else root / f".{leaf}"

    def seed(self, messages, folder="INBOX", flags=(), when=None):
        """Write straight into the Maildir, which also gets round a quota. Takes no keywords."""
        maildir = self.path(folder)
        letters = "".join(letter for letter, flag in self._LETTERS if flag in flags)
        for raw in messages:
            size = len(raw) + raw.count(b"\n") - raw.count(b"\r\n")
            name = f"{1_000_000_000 + next(_numbers)}.seed,S={len(raw)},W={size}:2,{letters}"
            draft = maildir / "tmp" / name
            draft.write_bytes(raw)
            draft.chmod(0o644)
            if when:
                os.utime(draft, (when, when))
            draft.rename(maildir / "cur" / name)
        _ok(self.imap.select(self._quoted(folder), readonly=True))  # has Dovecot number them now

    def change_uidvalidity(self, folder="INBOX"):
        before, maildir = self.uidvalidity(folder), self.path(folder)
        self.close()
        for index in maildir.glob("dovecot.index*"):
            index.unlink()
        self.server.write(maildir / "dovecot-uidlist", f"3 V{before + 1000} N1\n")
        _ok(self.imap.select(self._quoted(folder), readonly=True))
        assert self.uidvalidity(folder) != before

    def set_rights(self, folder, rights="lr"):
        """Limit what new connections may do (RFC 4314). The default is read-only; None lifts the limit."""
        self.server.write(self.path(folder) / "dovecot-acl", f"owner {rights or 'lrwstipekxa'}\n")
        self.close()

    def set_quota(self, messages):
        """Limit the number of messages for new connections; 0 lifts the limit."""
        rule = f"{self.account.user}:::::::userdb_quota_rule=*:messages={messages}\n"
        self.server.write(self.server.folder / "users" / self.account.user, rule)
        self.close()


class Server:
    """A context manager. Each `mailbox()` is a new user with an empty inbox and no other folder."""

    prefix = ""
    generation = 0
    port = 0
    _mailbox = Mailbox

    def __enter__(self):
        # Dovecot's sockets need a short path, and its unprivileged processes an open one.
        self.folder = Path(tempfile.mkdtemp(prefix="imap"))
        self.folder.chmod(0o755)
        self.ca_file = self.folder / "ca.pem"
        (self.folder / "password").write_text(PASSWORD + "\n", encoding="utf-8")
        self._mailboxes = []
        self._running = ExitStack()
        self.start()
        return self

    def __exit__(self, *_):
        for mailbox in self._mailboxes:
            mailbox.close()
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def mailbox(self):
        self._mailboxes.append(self._mailbox(self))
        return self._mailboxes[-1]

    def start(self):
        self._running.enter_context(self._run())
        self.trust = ssl.create_default_context(cafile=self.ca_file)
        self.generation += 1

    def stop(self):
        """Stop listening and drop every connection."""
        self._running.close()

    def restart(self):
        self.stop()
        self.start()


class Pymap(Server):
    """Has MOVE, UIDPLUS and IDLE, but no NAMESPACE, SPECIAL-USE or keywords. A restart empties it."""

    @contextmanager
    def _run(self):
        with serve(self.folder, PASSWORD, self.port) as (self.port, _):
            yield


class Dovecot(Server):
    """`limited` takes away MOVE, UIDPLUS, IDLE and SPECIAL-USE, and puts folders under "INBOX.".

    Otherwise a folder named Rubbish, once created, is marked \\Junk. `settings` adds to the configuration,
    and `introspection` is the URL at which to check OAuth tokens.
    """

    _mailbox = DovecotMailbox

    def __init__(self, limited=False, settings="", introspection=""):
        self.limited, self.settings, self.introspection = limited, settings, introspection
        self.prefix = "INBOX." if limited else ""

    def write(self, path, text):
        path.write_text(text, encoding="utf-8")
        path.chmod(0o644)
        shutil.chown(path, self._owner)

    @property
    def _owner(self):
        return "nobody" if os.getuid() == 0 else getpass.getuser()

    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def _configure(self):
        import grp
        import pwd

        folder, owner = self.folder, pwd.getpwnam(self._owner)
        self.port, self.starttls_port = free_port(), free_port()
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.ca_file)
        authority.issue_cert(HOST).private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
        for name in ("mail", "users"):
            (folder / name).mkdir()
            (folder / name).chmod(0o755)
            shutil.chown(folder / name, owner.pw_uid)
        settings = _DOVECOT + (_LIMITED if self.limited else _FULL)
        if os.getuid():
            settings += _UNPRIVILEGED
        if self.introspection:
            settings = _OAUTH + settings + "auth_mechanisms = plain xoauth2\n"
            self.write(folder / "oauth.conf", _OAUTH_CHECK.format(url=self.introspection))
        group = grp.getgrgid(owner.pw_gid).gr_name
        text = settings.format(server=self, folder=folder, owner=owner, group=group, password=PASSWORD)
        self.write(folder / "dovecot.conf", text + self.settings + "\n")

    @contextmanager
    def _run(self):
        if not self.port:
            self._configure()
        # The pipe closes if this process is killed, and the shell then takes Dovecot's whole group down.
        guard = 'exec 3<&0; (read _ <&3; kill -9 0) & exec "$@" 3<&- </dev/null'
        command = ["sh", "-c", guard, "sh", DOVECOT, "-F", "-c", self.folder / "dovecot.conf"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0) as process:
            try:
                wait_until(lambda: process.poll() is not None or self._listening())
                assert process.poll() is None, "Dovecot did not start"
                yield
            finally:
                # Asked nicely, Dovecot takes seconds and lets its sessions linger.
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, 9)
        (self.folder / "run" / "master.pid").unlink(missing_ok=True)
        wait_until(lambda: not self._listening())

    def _listening(self):
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.port)) == 0


_DOVECOT = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl_cert = <{folder}/server.pem
ssl_key = <{folder}/server.pem
auth_mechanisms = plain
auth_failure_delay = 0
first_valid_uid = 1
first_valid_gid = 0
mail_location = maildir:~
mail_fsync = never
mail_max_userip_connections = 100
mail_plugins = acl quota
passdb {{
  driver = static
  args = password={password} nodelay=y
}}
userdb {{
  driver = passwd-file
  args = {folder}/users/%u
  default_fields = uid={owner.pw_uid} gid={owner.pw_gid} home={folder}/mail/%u
  result_internalfail = continue
}}
userdb {{
  driver = static
  args = uid={owner.pw_uid} gid={owner.pw_gid} home={folder}/mail/%u allow_all_users=yes
}}
plugin {{
  acl = vfile
  quota = count:quota
  quota_vsizes = yes
}}
service imap-login {{
  chroot =
  service_count = 0
  inet_listener imap {{
    port = {server.starttls_port}
  }}
  inet_listener imaps {{
    port = {server.port}
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
"""
_FULL = """
namespace inbox {{
  inbox = yes
  separator = /
  mailbox Rubbish {{
    special_use = \\Junk
  }}
}}
"""
_LIMITED = """
imap_capability = IMAP4rev1 LITERAL+ NAMESPACE
namespace inbox {{
  inbox = yes
  prefix = INBOX.
  separator = .
}}
"""
_UNPRIVILEGED = """
default_internal_user = {owner.pw_name}
default_login_user = {owner.pw_name}
default_internal_group = {group}
"""
_OAUTH = """

passdb {{
  driver = oauth2
  mechanisms = xoauth2
  args = {folder}/oauth.conf
  result_failure = return-fail
}}
"""
_OAUTH_CHECK = """
introspection_mode = post
introspection_url = {url}
username_attribute = email
active_attribute = active
active_value = true
"""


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


def _ok(reply):
    assert reply[0] == "OK", reply
    return reply[1]


def _set(uids):
    return str(uids) if isinstance(uids, int) else ",".join(map(str, uids))


def need_dovecot():
    if not DOVECOT:
        pytest.skip("Dovecot is not installed (on Debian and Ubuntu: apt install dovecot-imapd)")


@pytest.fixture(scope="session")
def dovecot():
    need_dovecot()
    with Dovecot() as server:
        yield server


@pytest.fixture(scope="session")
def limited_dovecot():
    need_dovecot()
    with Dovecot(limited=True) as server:
        yield server


@pytest.fixture(scope="session")
def pymap():
    with Pymap() as server:
        yield server


def _fresh_mailbox(request, server):
    mailbox = request.getfixturevalue(server).mailbox()
    request.addfinalizer(mailbox.close)
    return mailbox


@pytest.fixture
def mailbox(request):
    """A fresh mailbox on Dovecot."""
    return _fresh_mailbox(request, "dovecot")


@pytest.fixture(params=["dovecot", "limited_dovecot"])
def dovecot_mailbox(request):
    """A fresh mailbox on each kind of Dovecot in turn."""
    return _fresh_mailbox(request, request.param)


@pytest.fixture(params=["dovecot", "limited_dovecot", "pymap"])
def any_mailbox(request):
    """A fresh mailbox on each of the three servers in turn."""
    return _fresh_mailbox(request, request.param)
