from base64 import b64encode

import pytest

from spamtrainer.mail.message import Message
from spamtrainer.mail.mime import MAX_PARTS


def multipart(*parts, kind="mixed"):
    body = b"".join(b"--edge\n%b\n" % part for part in parts)
    return b"Content-Type: multipart/%b; boundary=edge\n\n%b--edge--\n" % (kind.encode(), body)


@pytest.mark.parametrize(
    ("head", "body", "text"),
    [
        ("Subject: x", "Grüße".encode(), "Grüße"),
        ("Content-Type: text/plain", "Gru\u0308ße".encode(), "Grüße"),
        ("Content-Type: text/plain; charset=ISO-8859-1", b"Gr\xfc\xdfe \x80", "Grüße €"),
        ('Content-Type: text/plain;\n charset="ks_c_5601-1987"', "안녕".encode("cp949"), "안녕"),
        ("Content-Type: text/plain; charset=unicode_escape", rb"\x41", r"\x41"),
        ("Content-Type: TEXT/HTML charset=utf-8", "<p>é</p>".encode(), "é"),
        ("Content-Type:", b"hello", "hello"),
        ("Content-Transfer-Encoding: Quoted-Printable", b"Gr=C3=BC=\n=C3=9Fe", "Grüße"),
        ("Content-Transfer-Encoding: base64", b64encode(b"hello") + b"\n--\nA list's footer!", "hello"),
        ("Content-Transfer-Encoding: base64", b"Not base64 at all!", "Not base64 at all!"),
        ("Content-Type: multipart/mixed; boundary=absent", b"hello", "hello"),
        ("Content-Type: multipart/mixed", b"hello", "hello"),
        (
            "Content-Type: multipart/mixed; boundary=absent",
            b"--other\nContent-Type: text/html\n\n<b>hi</b>",
            "hi",
        ),
    ],
)
def test_text_is_decoded(head, body, text):
    assert Message(head.encode() + b"\n\n" + body).text == text


def test_a_broken_part_costs_no_other_part():
    broken = b"Content-Type: text/plain\nContent-Transfer-Encoding: base64\n\n" + b64encode(b"one") + b"\n!"
    assert Message(multipart(broken, b"Content-Type: text/plain\n\ntwo")).text.split()[:2] == ["one", "two"]


def test_only_the_html_alternative_is_shown():
    parts = b"\nplain", b"Content-Type: text/html\n\nrich"
    assert Message(multipart(*parts, kind="alternative")).text == "rich"
    assert Message(multipart(*parts)).text.split() == ["plain", "rich"]


def test_attachments_are_named_and_enclosed_messages_are_read():
    file = b'Content-Type: application/pdf; name="bill.pdf"\nContent-Transfer-Encoding: base64\n\n!!!'
    message = Message(multipart(file, b"Content-Type: message/rfc822\n\nSubject: inner\n\nenclosed"))
    assert message.attachments == ["bill.pdf", "message/rfc822"]
    assert message.text.strip() == "enclosed"


@pytest.mark.parametrize("depth", [5, 250, 800])
def test_text_is_found_at_any_depth(depth):
    levels = b"".join(b"Content-Type:multipart/mixed;boundary=%dx\n\n--%dx\n" % (n, n) for n in range(depth))
    assert "casino" in Message(levels + b"Content-Type: text/plain\n\ncasino").text


def test_parts_are_limited_and_empty_ones_do_not_count():
    assert len(Message(multipart(*[b"\nword"] * 2000)).parts.plain) == MAX_PARTS
    assert Message(multipart(*[b"\n"] * 2000, b"\ncasino")).text.strip() == "casino"
