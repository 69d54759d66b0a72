import io
import json
import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spamtrainer.thunderbird.requests import PROTOCOL, Request
from spamtrainer.thunderbird.server import serve
from spamtrainer.thunderbird.wire import REQUEST_LIMIT
from tests.thunderbird.addon import HostProcess, Refused, frame

MALFORMED = [
    b"",
    b"not json",
    b"\xff\xfe",
    b"[]",
    b"[" * 100_000,
    b'{"op": "status", "extra": ' + b"[" * 100_000,
    b'{"op": 5}',
    b'{"op": "\\ud800"}',
    b'{"op": "unheard of"}',
    b'{"op": "status", "serial": 1e999}',
    b'{"op": "mark", "label": "maybe", "messages": []}',
    b'{"op": "mark", "label": "spam", "messages": [{"id": 1, "folder": "", "raw": "%%%"}]}',
    b'{"op": "mark", "label": "spam", "messages": [{"id": 1, "folder": ""}]}',
    b'{"op": "gather", "job": 99, "messages": []}',
    b'{"op": "start", "folder": "nowhere", "empty": true}',
    b" " * (REQUEST_LIMIT + 1),
]


def test_the_host_refuses_malformed_and_oversized_requests_and_keeps_serving(home):
    with HostProcess(home) as host:
        host.ask("hello", protocol=PROTOCOL)
        for body in MALFORMED:
            assert "please report" not in host.exchange(frame(body))["error"], body[:80]
            assert host.ask("status")["spam"] == 0
        with pytest.raises(Refused, match="malformed"):
            host.ask("offer", messages="all")
    assert host.process.returncode == 0


def test_an_add_on_of_another_version_is_served_nothing(home):
    with HostProcess(home) as host:
        assert host.ask("hello", protocol=PROTOCOL + 1, novelty=True)["protocol"] == PROTOCOL
        with pytest.raises(Refused, match="thunderbird install"):
            host.ask("poll")


def test_a_damaged_database_is_reported_to_the_add_on(home):
    home.mkdir()
    (home / "spamtrainer.sqlite").write_bytes(b"rubbish" * 1000)
    with HostProcess(home) as host, pytest.raises(Refused, match="damaged"):
        host.ask("hello", protocol=PROTOCOL)


@pytest.mark.parametrize("data", [b"\x01", frame(b"{}")[:-1], struct.pack("=I", 2**32 - 1) + b"{}"])
def test_a_request_cut_short_ends_the_host_quietly(home, data):
    replies = io.BytesIO()
    serve(home, io.BytesIO(data), replies)
    assert replies.getvalue() == b""


_KINDS = [kind for kind in Request.__subclasses__() if kind.__name__ != "Window"]
_VALUES = st.sampled_from(
    [
        0,
        1,
        -1,
        2**70,
        True,
        None,
        "",
        "spam",
        "sort",
        "train",
        [],
        [1],
        ["x"],
        [{}],
        {"id": 1, "folder": "", "raw": ""},
    ]
)
_REQUESTS = st.sampled_from(_KINDS).flatmap(
    lambda kind: st.fixed_dictionaries(
        {"op": st.just(kind.__name__.lower())}
        | {name: _VALUES for name in kind.__struct_fields__ if name != "serial"}
    )
)


@settings(max_examples=50)
@given(requests=st.lists(_REQUESTS, min_size=10, max_size=30))
def test_every_request_gets_one_answer_and_none_finds_a_bug(home, requests):
    bodies = [json.dumps(request).encode() for request in [{"op": "hello", "protocol": PROTOCOL}, *requests]]
    replies = io.BytesIO()
    serve(home, io.BytesIO(b"".join(map(frame, bodies))), replies)
    assert replies.getvalue().count(b'{"serial":') == len(bodies)
    assert b"please report" not in replies.getvalue()
