"""What we ask of an IMAP server. There is no way to send EXPUNGE or CLOSE, or to mark mail read."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from imapclient import imap_utf7
from imapclient.exceptions import IMAPClientReadOnlyError
from imapclient.response_parser import parse_response

from spamtrainer.imap import failures, syntax
from spamtrainer.imap.folders import Folder, Role, canonical, recognise
from spamtrainer.imap.link import Link
from spamtrainer.imap.problems import CommandRefused
from spamtrainer.imap.replies import Copied, Fetched, Flag, Status
from spamtrainer.mail.clip import READ_LIMIT
from spamtrainer.parallel import batches

FETCH_BATCH = 250


class Connection(Link):
    """A link to a trusted server, with its folders and messages. `signin.connect` gives one that is signed in."""

    # Of the selected folder
    _writable = False
    _exists = 0

    # Folders

    def folders(self) -> list[Folder]:
        with self._command("list its folders"):
            listing = []
            for marks, delimiter, name in self._client.list_folders():
                with suppress(UnicodeError):
                    name = imap_utf7.decode(name)
                    listing.append((name, (delimiter or b"").decode(), [mark.decode() for mark in marks]))
        return recognise(listing)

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
        items = ("UIDVALIDITY", "UIDNEXT", "MESSAGES")
        with self._needing(folder, f"look at {folder!r}"):
            reply = self._client.folder_status(imap_utf7.encode(folder), items)
            return Status(*(reply[item.encode()] for item in items))

    def select(self, folder: str, *, writable: bool = False) -> Status:
        """Open a folder, with EXAMINE unless messages are to be moved out of it."""
        self.selected, self._writable = "", False
        with self._needing(folder, f"open {folder!r}"):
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

    def fetch(self, uids: Iterable[int]) -> Iterator[Fetched]:
        """The start of each message, in order, a batch at a time. Those that have gone are left out."""
        for some in batches(uids, FETCH_BATCH):
            yield from self._fetch(some, f"BODY.PEEK[]<0.{READ_LIMIT}>")

    def headers(self, uids: Iterable[int], fields: Iterable[str]) -> Iterator[Fetched]:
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
            with self._needing(target, action):
                step(uid_set)

    @contextmanager
    def _needing(self, folder: str, action: str) -> Iterator[None]:
        """A command that is refused if the folder is missing. Few servers say so with RFC 5530's NONEXISTENT."""
        try:
            with self._command(action):
                yield
        except CommandRefused as refusal:
            if folder and all(one.name != canonical(folder) for one in self.folders()):
                raise failures.missing(self.account, folder) from refusal
            raise
