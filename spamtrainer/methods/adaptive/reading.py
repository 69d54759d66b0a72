"""What the method reads of a message, and what it leaves out."""

import re
from typing import NamedTuple

from spamtrainer.mail.message import Message, host
from spamtrainer.methods.adaptive.keys import View
from spamtrainer.methods.adaptive.padding import is_padded
from spamtrainer.methods.adaptive.routine import is_routine
from spamtrainer.methods.adaptive.signs import INNOCENT, signs, site

MAX_TEXT = 5000
"""How many characters of the text are read."""
MAX_FIELD = 200
"""How many of a header field. A link or a file name gets half as many."""
_MAX_HOPS = 9
_MAX_ITEMS = 8

VIEWS = {"received": View.ROUTE} | dict.fromkeys(("link", "image", "attachment", "sign"), View.FORM)
"""By a detail's origin, for all but those of the header's view."""

# Only fields that a sender or a list writes are named. So no provider's verdict is evidence, whatever
# it is called; nor is a signature, a date, or a field that a client or a folder adds.
_FIELDS = frozenset((
    "from", "sender", "reply-to", "return-path", "errors-to", "organization", "to", "cc", "message-id",
    "list-id", "list-unsubscribe", "precedence", "auto-submitted",
    "mime-version", "content-type", "content-transfer-encoding", "content-disposition",
    "x-mailer", "user-agent", "x-mimeole", "x-priority", "x-msmail-priority", "importance",
))  # fmt: skip
_VERDICT = r"(?:(?:suspected|possible|probable|probably|likely)[ -])?(?:spam|junk|bulk|phish(?:ing)?)\b"
_VERDICT_TAG = re.compile(
    rf"(?:[\[{{(<*]++ ?{_VERDICT}[^\]}})>*]{{,20}}[\]}})>*]++:?\s*|{_VERDICT}:\s*)+", re.IGNORECASE
)
_TIME = re.compile(r"(?:\w{3}, +)?\d\d? \w{3} \d{2,4} \d\d?:.*")


class Reading(NamedTuple):
    text: str
    """The subject, a dividing mark, and then what a reader sees."""
    details: list[str]
    """The subject again, then other fields, links, file names and signs."""
    origins: list[str]
    """Where each detail is from, as a clue gives it."""
    source: str
    """The sites that it links to or, with no link, the sender's. A forgery cannot copy this and still pay."""
    routine: bool
    """Whether it looks like a code, a receipt or a bounce, with no sign of deceit."""
    padded: bool


def read(message: Message) -> Reading:
    headers, content = message.headers, message.content
    subject, sender, text = message.header("subject"), message.header("from")[: 2 * MAX_FIELD], content.text
    if tag := _VERDICT_TAG.match(subject):
        subject = subject[tag.end() :]
    subject = subject[:MAX_FIELD]
    if len(text) > MAX_TEXT:  # counted in words first, so that padding pushes nothing out
        text = " ".join(text.split(None, MAX_TEXT // 5)[: MAX_TEXT // 5])[:MAX_TEXT]

    names = [name for name in headers if name in _FIELDS]
    details, origins = [subject, *[headers[name][0][:MAX_FIELD] for name in names]], ["subject", *names]
    for name in ("in-reply-to", "references"):
        if values := headers.get(name):  # only the message answered: some clients add when it was written
            details.append(values[0][values[0].rfind("<") :].partition(">")[0][:MAX_FIELD])
            origins.append(name)
    if hops := headers.get("received"):
        details += map(_hop, hops[-_MAX_HOPS:])
        origins += ["received"] * (len(details) - len(origins))
    links = list(dict.fromkeys([link.target for link in content.links]))[:_MAX_ITEMS]
    remarks = list(signs(message, sender, f"{subject} {text}"))
    for origin, items in (
        ("link", links),
        ("image", content.images),
        ("attachment", message.attachments),
        ("sign", remarks),
    ):
        for item in items[:_MAX_ITEMS]:
            details.append(item[: MAX_FIELD // 2])
            origins.append(origin)

    sites = {site(host(link)) for link in links} - {""} or {site(sender.rpartition("@")[2].strip("> "))}
    routine = INNOCENT.issuperset(remarks) and is_routine(sender, subject, text)
    return Reading(
        f"{subject} | {text}", details, origins, " ".join(sorted(sites)), routine, is_padded(message)
    )


def _hop(received: str) -> str:
    """Who passed the message to whom, but not when."""
    route, timed, _ = received[: 2 * MAX_FIELD].partition(";")
    return route if timed else _TIME.sub("", route)
