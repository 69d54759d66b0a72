"""A user's other mail client, with which tests deliver, move and inspect mail."""

import imaplib
import os
import re
import shlex
import socket
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count

from imapclient import imap_utf7

from spamtrainer.account import Account, Security
from spamtrainer.demo.server import HOST

PASSWORD = "pässwörd密"

_numbers = count(1)


def crlf(raw):
    return re.sub(rb"\r?\n", b"\r\n", raw)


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


def _ok(reply):
    assert reply[0] == "OK", reply
    return reply[1]


def _set(uids):
    return str(uids) if isinstance(uids, int) else ",".join(map(str, uids))
