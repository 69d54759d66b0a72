"""One connection to an IMAP server. It has no way to send EXPUNGE or CLOSE, or to mark mail read.

A connection belongs to one thread at a time; only `interrupt` and `abort` may come from another.
Every failure is a `Problem` from `problems`.
"""

import logging
import socket
import ssl
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Self

from imapclient import IMAPClient, SocketTimeout, imap_utf7
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, IMAPClientReadOnlyError
from imapclient.response_parser import parse_response

from spamtrainer.account import Account, Security
from spamtrainer.imap import failures, syntax, tls
from spamtrainer.imap.folders import Folder, Role, canonical, recognise, with_role
from spamtrainer.imap.idle import Waiter
from spamtrainer.imap.problems import CommandRefused
from spamtrainer.imap.replies import Copied, Fetched, Flag, Status
from spamtrainer.mail.clip import READ_LIMIT
from spamtrainer.parallel import batches

CONNECT_TIMEOUT = 15.0
READ_TIMEOUT = 60.0
LONGEST_WAIT = 300.0
"""Yandex drops an IDLE after six minutes, and only traffic reveals a socket that died in sleep."""
FETCH_BATCH = 250
ROW_FIELDS = ("From", "To", "Subject", "Date", "Message-ID")

logging.getLogger("imapclient").setLevel(logging.ERROR)  # below that it logs mail


class Connection:
    """An encrypted connection to a trusted server. `signin.connect` gives one that is signed in."""

    def __init__(self, account: Account, timeout: float = READ_TIMEOUT) -> None:
        self.account = account
        self.selected = ""
        self.commands = 0
        self._capabilities: frozenset[str] = frozenset()
        self._writable = self._news = self._broken = False
        self._exists = 0
        self._client = _open_trusted(account, timeout)
        self._client.folder_encode = False  # or one badly encoded name would fail the whole LIST
        self._imap = self._client._imap
        self._socket: ssl.SSLSocket = self._client.socket()
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._waiter = Waiter(self._imap)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._broken |= kind is KeyboardInterrupt
        self.close()

    def close(self) -> None:
        if not self._broken:
            with suppress(OSError, IMAPClientError):
                self._socket.settimeout(2)
                self._client.logout()
        self._broken = True
        self._waiter.close()
        _discard(self._client)

    def abort(self) -> None:
        """From any thread: make the current and every later call raise `ConnectionLost` at once."""
        self._broken = True
        with suppress(OSError):
            socket.socket.shutdown(self._socket, socket.SHUT_RDWR)  # SSLSocket's own would drop encryption
        self.interrupt()

    # Signing in

    def login(self, password: str) -> None:
        user = self.account.user
        # LOGIN can carry only printable ASCII.
        both = user + password
        if "AUTH=PLAIN" in self._imap.capabilities or not (both.isascii() and both.isprintable()):
            self._sign_in(lambda: self._client.plain_login(user, password), password)
        else:
            self._sign_in(lambda: self._client.login(syntax.string(user), password), password)

    def login_with_token(self, token: str) -> None:
        # XOAUTH2 reports a failure as a second challenge, which takes an empty answer.
        answers = iter([f"user={self.account.user}\1auth=Bearer {token}\1\1"])
        self._sign_in(lambda: self._client.sasl_login("XOAUTH2", lambda _: next(answers, "")), token)

    def _sign_in(self, authenticate: Callable[[], object], secret: str) -> None:
        with self._command("sign in"):
            try:
                authenticate()
            except IMAPClientError as error:
                # imapclient reports a dropped connection as a failed login too.
                dropped = isinstance(error.__context__, IMAPClientAbortError)
                if dropped and not failures.blames_password(str(error)):
                    raise IMAPClientAbortError from None
                raise failures.login_refused(self.account, str(error), secret) from None
            self._capabilities = frozenset(name.decode() for name in self._client.capabilities())
        if "ID" in self._capabilities:  # 163.com refuses SELECT until it has had ID
            with suppress(CommandRefused), self._command("take our name"):
                self._client.id_({"name": "spamtrainer"})

    @property
    def can_move(self) -> bool:
        return "MOVE" in self._capabilities

    @property
    def can_expunge(self) -> bool:
        """Whether single messages can be expunged, and copies report their new UIDs."""
        return "UIDPLUS" in self._capabilities

    @property
    def can_idle(self) -> bool:
        return "IDLE" in self._capabilities

    # Folders

    def folders(self) -> list[Folder]:
        with self._command("list its folders"):
            listing = []
            for marks, delimiter, name in self._client.list_folders():
                with suppress(UnicodeError):
                    name = imap_utf7.decode(name)
                    listing.append((name, (delimiter or b"").decode(), [mark.decode() for mark in marks]))
        return recognise(listing)

    def junk_folder(self) -> str:
        """The name of the Junk folder, which is created if there is none."""
        junk = with_role(self.folders(), Role.JUNK)
        return junk.name if junk else self.create("Junk")

    def create(self, name: str) -> str:
        """Make sure of a folder, and give its full name: some servers keep every folder under "INBOX."."""
        folders = self.folders()
        names = {folder.name for folder in folders}
        if canonical(name) in names:
            return canonical(name)
        prefix = self._prefix(folders)
        name = prefix + name.removeprefix(prefix)
        if name not in names:
            with self._command(f"create the folder {name!r}"):
                self._client.create_folder(imap_utf7.encode(name))
            # Many mail clients show only subscribed folders.
            with suppress(CommandRefused), self._command("subscribe"):
                self._client.subscribe_folder(imap_utf7.encode(name))
        return name

    def _prefix(self, folders: list[Folder]) -> str:
        if "NAMESPACE" in self._capabilities:
            with self._command("name its folders' prefix"):
                personal = self._client.namespace().personal
                return str(imap_utf7.decode(personal[0][0])) if personal else ""
        others = [folder for folder in folders if folder.role is not Role.INBOX]
        return "INBOX." if others and all(folder.name.startswith("INBOX.") for folder in others) else ""

    def status(self, folder: str) -> Status:
        items = ("UIDVALIDITY", "UIDNEXT", "MESSAGES", "UNSEEN")
        with self._command(f"look at {folder!r}", folder):
            reply = self._client.folder_status(imap_utf7.encode(folder), items)
            return Status(*(reply[item.encode()] for item in items))

    def select(self, folder: str, *, writable: bool = False) -> Status:
        """Open a folder, with EXAMINE unless messages are to be moved out of it."""
        self.selected, self._writable = "", False
        with self._command(f"open {folder!r}", folder):
            try:
                reply = self._client.select_folder(imap_utf7.encode(folder), readonly=not writable)
            except IMAPClientReadOnlyError:
                reply = self._client.select_folder(imap_utf7.encode(folder), readonly=True)
            uidvalidity, self._exists = reply[b"UIDVALIDITY"], reply[b"EXISTS"]
        # A folder may let us set \Seen, and so count as writable, and yet keep its messages.
        lasting = {flag.lower() for flag in reply.get(b"PERMANENTFLAGS", [rb"\deleted"])}
        self._writable = writable and b"READ-ONLY" not in reply and rb"\deleted" in lasting
        self.selected, self._news = folder, False
        uidnext = reply.get(b"UIDNEXT") or max(self.search(), default=0) + 1  # Courier omits it
        return Status(uidvalidity, uidnext, self._exists, read_only=writable and not self._writable)

    # Reading the selected folder

    def search(
        self,
        first: int = 1,
        last: int | None = None,
        *,
        having: Iterable[Flag] = (),
        lacking: Iterable[Flag] = (),
        refresh: bool = True,
    ) -> list[int]:
        """The UIDs from `first` to `last`, in rising order, with and without the given flags.

        Dovecot searches the folder as it was after the previous command, so a NOOP goes first.
        Straight after another command, `refresh=False` saves it.
        """
        if last is not None and last < first:
            return []
        if refresh:
            self.noop()
        keys = ["UID", f"{max(first, 1)}:{last or '*'}"]
        keys += [flag.name for flag in having] + [f"UN{flag.name}" for flag in lacking]
        # "9:*" names the last message even if its UID is below 9.
        return [uid for uid in self._search([key.encode() for key in keys]) if uid >= first]

    def page(self, skip: int, count: int) -> list[int]:
        """Up to `count` UIDs, newest first, after the newest `skip` of those there at `select`."""
        high = self._exists - skip
        if high < 1 or count < 1:
            return []
        # pymap takes a sequence set in UID SEARCH for UIDs.
        rows = self._query(f"{max(high - count + 1, 1)}:{high}", "UID", by_uid=False)
        return sorted(rows, reverse=True)

    def find(self, text: str, *, bodies: bool = False) -> list[int]:
        """The UIDs, newest first, of messages with every word in their sender or subject, or anywhere."""
        keys = [] if text.isascii() else [b"CHARSET", b"UTF-8"]
        keys.append(b"UNDELETED")
        for word in map(syntax.string, text.split()):
            keys += [b"TEXT", word] if bodies else [b"OR", b"FROM", word, b"SUBJECT", word]
        self.noop()
        return self._search(keys)[::-1]

    def _search(self, keys: list[bytes]) -> list[int]:
        with self._command(f"search {self.selected!r}"):
            # IMAPClient.search leaves brackets and line ends unquoted, and takes only a one-line reply.
            lines = self._client._raw_command_untagged(b"SEARCH", keys)
            return sorted({int(uid) for line in lines if line for uid in line.partition(b"(")[0].split()})

    def fetch(
        self, uids: Iterable[int], *, limit: int = READ_LIMIT, batch: int = FETCH_BATCH
    ) -> Iterator[Fetched]:
        """The start of each message, in order, a batch at a time. Those that have gone are left out."""
        for some in batches(uids, batch):
            yield from self._fetch(some, f"BODY.PEEK[]<0.{limit}>")

    def headers(self, uids: Iterable[int], fields: Iterable[str] = ROW_FIELDS) -> Iterator[Fetched]:
        """Like `fetch`, with only the named header fields."""
        part = f"BODY.PEEK[HEADER.FIELDS ({' '.join(fields).upper()})]"
        for some in batches(uids, 2 * FETCH_BATCH):
            yield from self._fetch(some, part)

    def outlines(self, uids: Iterable[int]) -> Iterator[Fetched]:
        """Like `fetch`, with no data at all: only flags, arrival and size."""
        for some in batches(uids, 8 * FETCH_BATCH):
            yield from self._fetch(some, "")

    def flags(self, uids: Iterable[int]) -> dict[int, frozenset[str]]:
        wanted = set(uids)
        return {uid: syntax.flags(row) for uid, row in self._rows(wanted, "FLAGS").items() if uid in wanted}

    def _fetch(self, uids: list[int], part: str) -> list[Fetched]:
        try:
            rows = self._rows(uids, f"FLAGS INTERNALDATE RFC822.SIZE {part}".strip())
        except CommandRefused:
            if not self.selected:
                raise
            if len(uids) == 1:
                return [Fetched(uids[0], None)]
            half = len(uids) // 2  # on Yahoo, one bad message fails the whole command
            return self._fetch(uids[:half], part) + self._fetch(uids[half:], part)
        return [syntax.fetched(uid, rows[uid]) for uid in uids if uid in rows]

    def _rows(self, uids: Iterable[int], items: str) -> dict[int, syntax.Row]:
        replies = (self._query(uid_set, f"UID {items}") for uid_set in syntax.uid_sets(uids))
        return {uid: row for reply in replies for uid, row in reply.items()}

    def _query(self, messages: str, items: str, by_uid: bool = True) -> dict[int, syntax.Row]:
        # IMAPClient.fetch files an unsolicited row under its sequence number, as if that were a UID.
        with self._command(f"read from {self.selected!r}"):
            reply = self._client._command_and_check("fetch", messages, f"({items})", uid=by_uid)
            return syntax.rows(parse_response(reply))

    # The steps of a move out of the selected folder

    def move(self, uids: Iterable[int], folder: str) -> Copied:
        """Needs `can_move`."""
        return self._transfer(self._client.move, uids, folder)

    def copy(self, uids: Iterable[int], folder: str) -> Copied:
        """Refused in a read-only folder, where the move could not be finished."""
        return self._transfer(self._client.copy, uids, folder)

    def flag_deleted(self, uids: Iterable[int]) -> None:
        self._change(uids, lambda some: self._client.add_flags(some, [Flag.DELETED], silent=True))

    def unflag_deleted(self, uids: Iterable[int]) -> None:
        self._change(uids, lambda some: self._client.remove_flags(some, [Flag.DELETED], silent=True))

    def expunge(self, uids: Iterable[int]) -> None:
        """Remove exactly these messages, if they are flagged deleted. Needs `can_expunge`."""
        self._change(uids, self._client.uid_expunge)

    def clear_junk_keywords(self, uids: Iterable[int]) -> None:
        """Remove the keywords that would make a mail client put rescued mail back in Junk."""
        marked = {uid: set(filter(syntax.is_junk_keyword, flags)) for uid, flags in self.flags(uids).items()}
        keywords = sorted(set().union(*marked.values()))
        self._change(
            (uid for uid in marked if marked[uid]),
            lambda some: self._client.remove_flags(some, keywords, silent=True),
        )

    def _transfer(self, send: Callable[[str, bytes], object], uids: Iterable[int], folder: str) -> Copied:
        codes: list[bytes] = []

        def step(some: str) -> None:
            send(some, imap_utf7.encode(folder))
            codes.extend(self._imap.untagged_responses.get("COPYUID", ()))

        self._change(uids, step, folder)
        return syntax.copied(codes)

    def _change(self, uids: Iterable[int], step: Callable[[str], object], target: str = "") -> None:
        action = f"move mail to {target!r}" if target else f"change mail in {self.selected!r}"
        for uid_set in syntax.uid_sets(uids):
            if not self._writable:
                raise failures.read_only(self.account, self.selected)
            with self._command(action, target):
                step(uid_set)

    # Waiting

    def noop(self) -> None:
        with self._command("answer"):
            self._client._command_and_check("noop")

    def wait(self, timeout: float) -> bool:
        """Wait until the selected folder changes (True), or for `interrupt` or the timeout (False).

        Mail announced since `select` or the last wait counts as a change. Without IDLE this only sleeps.
        The answer is a hint: look for mail after every wait, which lasts `LONGEST_WAIT` at most.
        """
        deadline = time.monotonic() + min(timeout, LONGEST_WAIT)
        if not self._news and self.can_idle and self.selected:
            with self._command("report new mail"):
                changed = self._waiter.idle(deadline)
            self._news |= bool(changed)
            if changed is None:
                self._capabilities -= {"IDLE"}
        elif not self._news and not self._broken:
            self._waiter.sleep(deadline)
        if self._broken:
            raise failures.lost(self.account)
        news, self._news = self._news, False
        return news

    def interrupt(self) -> None:
        """From any thread: end the current `wait`, or else the next one."""
        self._waiter.ring()

    @contextmanager
    def _command(self, action: str, folder: str = "") -> Iterator[None]:
        """Name the failure of the command inside. `folder` is one that the command needs to exist."""
        if self._broken:
            raise failures.lost(self.account)
        self.commands += 1
        self._imap.untagged_responses.clear()  # imaplib would keep them for ever
        try:
            try:
                yield
            finally:
                self._news |= "EXISTS" in self._imap.untagged_responses
        except (OSError, IMAPClientAbortError) as error:
            self._broken = True
            raise failures.lost(self.account) from error
        except (IMAPClientError, ValueError, LookupError) as error:  # or a malformed reply
            problem = failures.refused(self.account, action, str(error))
            if folder and isinstance(problem, CommandRefused) and not self._has(folder):
                problem = failures.missing(self.account, folder)
            raise problem from error
        except KeyboardInterrupt:
            self._broken = True  # a reply may be half read
            raise

    def _has(self, name: str) -> bool:
        # Few servers send RFC 5530's NONEXISTENT.
        return any(folder.name == canonical(name) for folder in self.folders())


def _open_trusted(account: Account, timeout: float) -> IMAPClient:
    try:
        try:
            client, reason = _open(account, tls.context(account), timeout), ""
        except ssl.SSLCertVerificationError as error:
            # Connect again only to learn the fingerprint, so that the user can check it.
            client, reason = _open(account, tls.unchecked(), timeout), error.verify_message
    except (OSError, IMAPClientError, UnicodeError) as error:
        raise failures.unreachable(account, error) from error
    shown = tls.fingerprint(client.socket())
    if account.fingerprint not in ("", shown):
        reason = "it is not the one that you pinned"
    if reason:
        _discard(client)
        raise failures.untrusted(account, reason, shown)
    return client


def _open(account: Account, context: ssl.SSLContext, timeout: float) -> IMAPClient:
    direct = account.security is Security.TLS
    timeouts = SocketTimeout(min(CONNECT_TIMEOUT, timeout), timeout)
    client = IMAPClient(account.host, account.port, ssl=direct, ssl_context=context, timeout=timeouts)
    client._imap.debug = 0  # imapclient's 5 costs a quarter of the time of a fetch
    if not direct:
        with ExitStack() as on_failure:
            on_failure.callback(_discard, client)
            if not client.has_capability("STARTTLS"):
                raise failures.no_encryption(account)
            client.starttls(context)
            on_failure.pop_all()
    return client


def _discard(client: IMAPClient) -> None:
    with suppress(OSError):
        client.shutdown()
