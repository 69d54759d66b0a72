from hypothesis import given
from hypothesis import strategies as st

from spamtrainer.imap import syntax
from spamtrainer.imap.replies import Copied


@given(st.lists(st.integers(1, 40) | st.integers(1, 2**32 - 1)))
def test_uid_sets_name_exactly_the_uids(uids):
    assert [uid for text in syntax.uid_sets(uids) for uid in syntax.expand(text)] == sorted(set(uids))


def test_copyuid():
    assert syntax.copied([b"9 304,320:319 3956:3958", b"9 400 4000"]) == Copied(
        9, {304: 3956, 319: 3957, 320: 3958, 400: 4000}
    )


def test_a_copyuid_that_does_not_add_up_is_ignored():
    assert syntax.copied([b"9 1:3 7", b"9", b"9  "]) == Copied(None, {})


@given(st.text())
def test_a_string_is_one_argument(text):
    data = syntax.string(text)
    assert not set(data) & set(b"\r\n\0")
    assert not data.isascii() or b'"' not in data[1:-1].replace(b"\\\\", b"").replace(b'\\"', b"")


def test_arrival_keeps_its_zone_and_survives_nonsense():
    assert syntax.fetched(1, {b"INTERNALDATE": b" 2-Jan-1970 01:00:00 +0100"}).arrived == 86400
    assert syntax.fetched(1, {b"INTERNALDATE": b"soon"}).arrived == 0
