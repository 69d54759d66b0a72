import re
import shlex
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamtrainer.launch import command
from spamtrainer.mail.message import Message
from spamtrainer.mail.stamp import stamp
from spamtrainer.store.store import DATABASE
from spamtrainer.verdict import Judgement, Verdict
from tests import samples

SPAM = Judgement(Verdict.SPAM, 1.0, 9.0)
ENVELOPE = b"From a@example.org Mon Jan  4 10:00:00 2027\n"


def unstamped(raw):
    stripped, count = re.subn(rb"X-Spamtrainer: (?:ham|unsure|spam); score=[.\d]+\r?\n", b"", raw)
    assert count == 1
    return stripped


@given(
    st.lists(
        st.sampled_from([b"From ", b"To", b":", b" ", b"\n", b"\r\n", b"\r", b"\0", b"\xef\xbb\xbf", b"x"])
    )
)
def test_any_bytes_come_through(pieces):
    assert unstamped(stamp(b"".join(pieces), SPAM)) == b"".join(pieces)


def test_the_header_follows_the_envelope_and_the_line_ends(trained, cli):
    raw = samples.spam(500).replace(b"\n", b"\r\n")
    output = cli("filter", input=ENVELOPE + raw).stdout_bytes
    assert re.match(re.escape(ENVELOPE) + rb"X-Spamtrainer: spam; \S+\r\nFrom: ", output)


def test_forged_headers_go_but_the_body_stays():
    forged = b"x-spamtrainer : ham;\n score=0\nTo: a\n\r\nX-Spamtrainer: ham\n\nX-Spamtrainer: quoted\n"
    assert unstamped(stamp(forged, SPAM)) == b"To: a\n\r\n\nX-Spamtrainer: quoted\n"


def test_a_message_comes_through_when_the_filter_is_broken(cli, home):
    home.mkdir()
    (home / DATABASE).write_bytes(b"rubbish " * 999)
    result = cli("filter", input=b"X-Spamtrainer: ham\n" + samples.spam(1))
    assert (result.exit_code, result.stdout_bytes) == (0, samples.spam(1))
    assert "damaged" in result.stderr


def test_real_mail_keeps_its_bytes_and_its_clipped_copy(corpora):
    files = [path for path in corpora.rglob("*") if path.is_file()]
    assert len(files) > 20_000
    for raw in (path.read_bytes() for path in files):
        stamped = stamp(raw, SPAM)
        assert unstamped(stamped) == raw
        assert Message(stamped).raw == Message(raw).raw


@pytest.mark.skipif(not shutil.which("procmail"), reason="procmail is not installed")
def test_procmail_files_by_the_header(trained, home, tmp_path):
    recipe = tmp_path / "procmailrc"
    recipe.write_text(
        f"SPAMTRAINER_HOME={home}\nMAILDIR={tmp_path}\nDEFAULT=inbox/\n"
        f":0fw\n| {shlex.join(command())} filter\n:0\n* ^X-Spamtrainer: spam\njunk/\n"
    )
    sent = {"inbox": samples.ham(500) + b"\n", "junk": samples.spam(500) + b"\n"}
    for folder, raw in sent.items():
        subprocess.run(["procmail", "-m", recipe], input=b"X-Spamtrainer: spam\n" + raw, check=True)
        [delivered] = (tmp_path / folder / "new").iterdir()
        assert unstamped(delivered.read_bytes()) == raw
