"""The one bounded copy of a message that is scored and stored, and its identity.

Both are the same whichever way the message came: IMAP, mbox, Maildir, a file or Thunderbird.
"""

import re
from codecs import BOM_UTF8
from hashlib import sha256

READ_LIMIT = 64 * 1024
"""How much of a message a reader has to supply."""
CLIP_LIMIT = 48 * 1024
"""How much is kept. It is lower, so that CRLF and LF copies are cut at the same line."""
IDENTITY_LIMIT = 16 * 1024

VERDICT_HEADER = b"X-Spamtrainer"

# Fields that clients and mailbox formats add to their own copy.
_STATUS_FIELD = re.compile(
    rb"\n(?=[SsXxCcLl])(?i:status|content-length|lines|x-(?:status|keywords|uidl?|tuid|imap(?:base)?"
    rb"|account-key|gm-thrid|gmail-labels|(?:mozilla|evolution|kmail|spamtrainer)[\w-]*))[ \t]*:.*(?:\n[ \t].*)*"
)
_ENVELOPE = re.compile(rb"\s*(?:>*From (?![ \t]*:).*\n)*")
_QUOTED_FROM = re.compile(rb"\n>+From ")
# Relays and filters add fields, so identity rests on those that the sender wrote.
_IDENTIFYING = re.compile(
    rb"\n(?:(?i:from|to|cc|subject|date|message-id):|(?![!-9;-~]+:|[ \t])).*(?:\n[ \t].*)*"
)


def clip(raw: bytes) -> bytes:
    """Normalise and bound a message. Clipping a clipped copy changes nothing."""
    data = raw[:READ_LIMIT].removeprefix(BOM_UTF8)
    data = data.replace(b"\r", b"" if b"\n" in data else b"\n")
    data = data.replace(b"\0", b"\x80")  # as Dovecot does
    if envelope := _ENVELOPE.match(data):
        data = data[envelope.end() :]
    head, gap, body = data.partition(b"\n\n")
    data = (_STATUS_FIELD.sub(b"", b"\n" + head) + gap + body).lstrip()
    if b">From " in data:
        data = _QUOTED_FROM.sub(b"\nFrom ", data)
    if len(data) > CLIP_LIMIT:
        # A cut inside a line breaks base64, but one endless line must not leave the body empty.
        line_end = data.rfind(b"\n", CLIP_LIMIT - 1000, CLIP_LIMIT)
        data = data[: line_end if line_end > 0 else CLIP_LIMIT]
    return data.rstrip()


def identity(clipped: bytes) -> bytes:
    """A digest of a clipped message's content. Message-ID alone is often missing or reused."""
    head, _, body = clipped.partition(b"\n\n")
    content = b"".join(_IDENTIFYING.findall(b"\n" + head)) + body
    return sha256(content.translate(None, b" \t\n\v\f>\x80")[:IDENTITY_LIMIT]).digest()
