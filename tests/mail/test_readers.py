import io
from codecs import BOM_UTF8

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamtrainer.errors import Problem
from spamtrainer.mail import mbox
from spamtrainer.mail.clip import READ_LIMIT, clip
from spamtrainer.mail.readers import Reader
from tests import samples

MAIL = [samples.ham(0), samples.ham(1) + b"\nFrom now on\nNote: we meet at nine\n", samples.ham(2)]
PICTURE = b"\x89PNG\r\n\x1a\n\0\0"


def emlx(raw):
    return b"%-10d\n%b<?xml version='1.0'?><plist/>" % (len(raw), raw)


def thunderbird(raw, status=b"0001", status2=b"00000000"):
    return b"From \r\nX-Mozilla-Status: %b\r\nX-Mozilla-Status2: %b\r\n%b\r\n" % (status, status2, raw)


LAYOUTS = {
    "eml files": {
        "1.EML": BOM_UTF8 + MAIL[0],
        "2 [é] 日本.eml": MAIL[1],
        "sub/3": MAIL[2],
        ".DS_Store": b"\0\0",
    },
    "mbox": {"Inbox.MBOX": samples.mbox(MAIL)},
    "windows mbox": {"Inbox": BOM_UTF8 + b"\r\n" + samples.mbox(MAIL).replace(b"\n", b"\r\n")},
    "classic mac mbox": {"In": samples.mbox(MAIL).replace(b"\n", b"\r")},
    "maildir++": {
        ".Lists/cur/1:2,S": MAIL[0],
        "cur/2:2,S": MAIL[1],
        "new/3": MAIL[2],
        "tmp/4": samples.ham(4),
        "dovecot-uidlist": b"3 V1",
    },
    "thunderbird": {
        "Inbox": thunderbird(MAIL[0]) + thunderbird(samples.spam(0), b"0009") + thunderbird(MAIL[1]),
        "Inbox.msf": b"// <!-- <mdb:mork:z",
        "Inbox.sbd/Old": thunderbird(samples.spam(1), status2=b"00200000") + thunderbird(MAIL[2]),
        "Unsent": b"",
        "Unsent.msf": b"",
        "msgFilterRules.dat": b'version="9"',
    },
    "apple": {
        "A.mbox/mbox": samples.mbox(MAIL[:1]),
        "A.mbox/table_of_contents": b"\0\r\xba",
        "B.mbox/Info.plist": b"<plist/>",
        "B.mbox/Data/Attachments/1/cat.png": PICTURE,
        "B.mbox/Data/Messages/1.emlx": emlx(MAIL[1]),
        "B.mbox/Data/Messages/2.partial.emlx": emlx(MAIL[2]),
    },
}


def lay_out(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def read(path, **options):
    notices = []
    return [clip(found.raw) for found in Reader(notices.append, **options).read([path])], notices


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_mail(tmp_path, layout):
    assert read(lay_out(tmp_path, LAYOUTS[layout])) == ([clip(raw) for raw in MAIL], [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"!BDN\0\0", "Outlook data file"),
        (b"\xd0\xcf\x11\xe0\xa1", "Outlook .msg"),
        (b"PK\x03\x04" + MAIL[0], "unpack"),
        (b"mail.eml".ljust(257, b"\0") + b"ustar\0" + MAIL[0], "unpack"),
        (PICTURE, "picture"),
        (MAIL[0].decode().encode("utf-16"), "UTF-16"),
        (b"\r\n", "empty"),
        (b"milk, eggs\n", "no mail header"),
    ],
)
def test_what_is_not_mail_is_named_and_never_read(tmp_path, content, cause):
    lay_out(tmp_path, {"good.eml": MAIL[0], "other": content})
    mail, [notice] = read(tmp_path)
    assert mail == [clip(MAIL[0])]
    assert cause in notice
    with pytest.raises(Problem, match=cause):
        read(tmp_path / "other")


def test_good_mail_leaves_out_the_junk_beside_it(tmp_path):
    takeout = [
        b"X-Gmail-Labels: Inbox,Not Spam\n" + MAIL[0],
        b"X-Gmail-Labels: Unread,Spam\n" + samples.spam(0),
    ]
    files = {
        "All.mbox": samples.mbox(takeout),
        ".Junk/cur/1": samples.spam(1),
        "cur/1": MAIL[1],
        "spam.eml": MAIL[2],
    }
    mail, notices = read(lay_out(tmp_path, files), skip_junk=True)
    assert mail == [clip(raw) for raw in MAIL]
    assert len(notices) == 2
    assert len(read(tmp_path)[0]) == 5


def test_a_loop_of_links_is_read_once(tmp_path):
    (samples.folder(tmp_path, MAIL) / "again").symlink_to(tmp_path)
    assert len(read(tmp_path)[0]) == 3


def test_missing_and_empty_paths_are_refused(tmp_path):
    with pytest.raises(Problem, match="no file or folder"):
        Reader(print).read([tmp_path / "gone"])
    with pytest.raises(Problem, match="no mail in"):
        read(tmp_path)


@given(st.lists(st.integers(0, 3000), min_size=1, max_size=8), st.integers(200, 5000), st.integers(5, 500))
def test_splitting_does_not_depend_on_where_chunks_end(lines, chunk, start):
    pieces = [
        samples.mbox([samples.ham(number) + b"From me, with love and thanks\n" * n])
        for number, n in enumerate(lines)
    ]
    data = b"".join(pieces)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mbox, "_CHUNK", chunk)
        found = list(mbox.split_mbox(data[:start], io.BytesIO(data[start:])))
    assert [raw for _, raw in found] == [piece[:READ_LIMIT] for piece in pieces]
    assert all(data.startswith(raw, offset) for offset, raw in found)
