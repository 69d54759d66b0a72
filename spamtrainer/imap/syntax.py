"""The pieces of IMAP's grammar that imapclient leaves to its callers."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from spamtrainer.imap.replies import Copied, Fetched, Flag

Row = dict[bytes, Any]
"""The items of one message's FETCH responses."""

_FLAGS = {flag.lower(): flag for flag in Flag}
# RFC 7162, section 4, asks clients to keep a command line within 8,192 octets.
_SET_LIMIT = 7000


def uid_sets(uids: Iterable[int]) -> Iterator[str]:
    """Name exactly these UIDs, as in "1:3,7", in as few sets as fit a command line. No set is empty."""
    runs: list[list[int]] = []
    for uid in sorted(set(uids)):
        if runs and runs[-1][1] == uid - 1:
            runs[-1][1] = uid
        else:
            runs.append([uid, uid])
    text = ""
    for low, high in runs:
        text += f",{low}" if low == high else f",{low}:{high}"
        if len(text) > _SET_LIMIT:
            yield text[1:]
            text = ""
    if text:
        yield text[1:]


def expand(uid_set: str) -> list[int]:
    uids: list[int] = []
    for run in uid_set.split(","):
        ends = [int(end) for end in run.split(":")]
        uids += range(min(ends), max(ends) + 1)
    return uids


def copied(codes: Iterable[bytes]) -> Copied:
    """Read COPYUID response codes, such as b"38505 304,319:320 3956:3958" (RFC 4315, section 3)."""
    uidvalidity, uids = None, dict[int, int]()
    for code in codes:
        try:
            validity, old, new = code.decode().split()
            uids |= dict(zip(expand(old), expand(new), strict=True))
            uidvalidity = int(validity)
        except ValueError:
            continue  # the copy was made all the same, so carry on as without UIDPLUS
    return Copied(uidvalidity, uids)


def rows(parsed: Sequence[Any]) -> dict[int, Row]:
    """FETCH responses by UID. Those without one are unsolicited, and are left out."""
    by_uid: dict[int, Row] = {}
    try:
        for pairs in parsed[1::2]:
            row = {key.upper(): value for key, value in zip(pairs[::2], pairs[1::2], strict=True)}
            if b"UID" in row:
                by_uid.setdefault(row[b"UID"], {}).update(row)
    except (TypeError, AttributeError) as error:
        raise ValueError("its reply was malformed") from error
    return by_uid


def flags(row: Row) -> frozenset[str]:
    names = (flag.decode(errors="replace") for flag in row.get(b"FLAGS") or () if isinstance(flag, bytes))
    return frozenset(_FLAGS.get(name.lower(), name) for name in names)


def fetched(uid: int, row: Row) -> Fetched:
    data = next((value for key, value in row.items() if key.startswith(b"BODY[")), None)
    size = row.get(b"RFC822.SIZE") or 0
    if not isinstance(data, bytes) or (size and not data):
        data = None
    arrived = 0.0
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz((row.get(b"INTERNALDATE") or b"").decode()):
            arrived = float(mktime_tz(date))
    return Fetched(uid, data, arrived, flags(row), size)


def string(text: str) -> bytes:
    """Text as one argument of a command. imapclient sends 8-bit data as a literal, which takes no quotes."""
    data = one_line(text).encode()
    return b'"%s"' % data.replace(b"\\", b"\\\\").replace(b'"', b'\\"') if data.isascii() else data


def one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def is_junk_keyword(keyword: str) -> bool:
    """Whether Thunderbird takes a message with this keyword for spam."""
    word = keyword.lower()
    return "junk" in word and "nonjunk" not in word and "notjunk" not in word
