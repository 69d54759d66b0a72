from codecs import BOM_UTF8

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamtrainer.mail.clip import CLIP_LIMIT, clip, identity
from tests import samples

ROUTES = {
    "crlf": lambda raw: raw.replace(b"\n", b"\r\n"),
    "cr": lambda raw: raw.replace(b"\n", b"\r"),
    "byte order mark": lambda raw: BOM_UTF8 + raw,
    "mboxo": lambda raw: (
        b"From a@b Mon Jan  4 10:00:00 2027\n" + raw.replace(b"\nFrom ", b"\n>From ") + b"\n"
    ),
    "mboxrd": lambda raw: raw.replace(b"\n>From ", b"\n>>From ").replace(b"\nFrom ", b"\n>From "),
    "thunderbird": lambda raw: b"From \r\nX-Mozilla-Status: 0001\nX-Mozilla-Keys:\n   \n" + raw,
    "mutt": lambda raw: raw.replace(b"\n\n", b"\nStatus: RO\nContent-Length: 9\nLines: 2\n\n", 1),
    "takeout": lambda raw: b"X-GM-THRID: 17\nX-Gmail-Labels: Spam,\n Unread\n" + raw,
    "pipe": lambda raw: b"X-Spamtrainer: spam; score=1.000000\n" + raw,
    "dovecot": lambda raw: raw.replace(b"\0", b"\x80"),
}
LINES = st.sampled_from(
    [b"From here", b">From there", b"", b"Status: good", b"a\0b", b"\xff word", b" indented"]
)


@pytest.mark.parametrize("route", ROUTES)
@given(lines=st.lists(LINES), long=st.booleans())
def test_every_route_gives_the_same_copy(route, lines, long):
    raw = samples.ham(1) + b"\n".join(lines) + b"\n" + b"a line of ordinary length for mail\n" * (3000 * long)
    assert clip(ROUTES[route](raw)) == clip(raw) == clip(clip(raw))


@given(st.binary(max_size=200), st.integers(1, 1000))
def test_the_copy_is_bounded(piece, times):
    assert len(clip(piece * times)) <= CLIP_LIMIT


def test_an_endless_line_keeps_the_start_of_the_body():
    assert clip(b"Subject: a\n\n" + b"pills " * 50_000).count(b"pills") > 5000


def test_identity_ignores_what_relays_add():
    relayed = b"Received: from a\n\tby b\nX-Spam-Flag: YES\n" + samples.ham(1)
    assert identity(clip(relayed)) == identity(clip(samples.ham(1)))


@pytest.mark.parametrize("head", [b"Message-ID: <same@example.org>\n\n", b"Subject: bare text\n"])
def test_identity_follows_the_text(head):
    assert identity(clip(head + b"one thing")) != identity(clip(head + b"another thing"))
