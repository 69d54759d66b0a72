"""Telling mail from the other files that lie beside it."""

import re

_UNPACK = "unpack it first"
_EXPORT = "export its mail as mbox or .eml files"
_LEAVE_OUT = "leave it out"
_SIGNATURES = {
    b"!BDN": ("an Outlook data file", _EXPORT),
    b"\xd0\xcf\x11\xe0": ("an Outlook .msg or Office file", "save the message as an .eml file"),
    b"\xcf\xad\x12\xfe": ("an Outlook Express folder", _EXPORT),
    **dict.fromkeys(
        (b"PK\x03\x04", b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!", b"\x28\xb5\x2f\xfd"),
        ("an archive", _UNPACK),
    ),
    **dict.fromkeys((b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a"), ("a picture", _LEAVE_OUT)),
    **dict.fromkeys((b"%PDF-", b"{\\rtf"), ("a document", "save the message itself as an .eml file")),
    **dict.fromkeys((b"\xff\xfe", b"\xfe\xff"), ("UTF-16 text", "save it again as UTF-8")),
}
_PREFIXES = tuple(_SIGNATURES)

_MAIL_FIELD = re.compile(
    rb"(?:\A(?:\xef\xbb\xbf)?|[\r\n])(?:from|to|subject|date|received|message-id|return-path|delivered-to"
    rb"|mime-version|content-type)[ \t]*:",
    re.IGNORECASE,
)
_FIRST_LINE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:>?From |[!-9;-~]+[ \t]*:)")
_BLANK = re.compile(rb"(?:\xef\xbb\xbf)?\s*\Z")

_HOUSEKEEPING = re.compile(
    r"\..*|.*\.(?:msf|dat|plist|emlxpart|index|ids|cmeta|lock|mozmsgs)|dovecot[.-].*|courier\w+|subscriptions"
    r"|maildir(?:folder|size)|table_of_contents|filterlog\.html|thumbs\.db|desktop\.ini|__macosx",
    re.IGNORECASE,
)


def is_housekeeping(name: str) -> bool:
    """Whether a file of this name is a mail client's or the system's own, and not worth a mention."""
    return bool(_HOUSEKEEPING.fullmatch(name))


def objection(start: bytes, *, bare_text: bool) -> str:
    """Why a file that starts so is not mail, with the remedy; empty if it is. `bare_text` needs no header."""
    if start.startswith(_PREFIXES):
        kind, remedy = next(found for prefix, found in _SIGNATURES.items() if start.startswith(prefix))
        return f"is {kind}, not mail: {remedy}"
    if start[257:263] in (b"ustar\0", b"ustar "):
        return f"is an archive, not mail: {_UNPACK}"
    if _BLANK.match(start):
        return "is empty: check that the mail was saved in full"
    if _FIRST_LINE.match(start) and _MAIL_FIELD.search(start):
        return ""
    if b"\0" in start[:1024]:
        return f"is not mail: {_LEAVE_OUT}"
    return (
        ""
        if bare_text
        else "has no mail header, such as From or Subject: save the whole message as an .eml file"
    )
