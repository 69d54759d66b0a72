"""SPAMTRAINER_FUZZ multiplies the number of cases that the property tests try."""

import os
import pickle
from email.message import EmailMessage
from unicodedata import normalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spamtrainer.mail.clip import CLIP_LIMIT
from spamtrainer.mail.message import Address, Message, host
from spamtrainer.methods.adaptive.padding import UNSURE, is_padded
from spamtrainer.methods.registry import DEFAULT, Recipe

METHOD = Recipe.of(DEFAULT).build()
fuzzing = settings(max_examples=300 * int(os.environ.get("SPAMTRAINER_FUZZ", "1")))

PIECES = [
    *(b"\n", b"\n\n", b"\n ", b"\r", b" ", b":", b";", b'"', b"<", b">", b"@", b"\0", b"\xff", b"\x85", b"\xe2\x80\x8b"),
    *(b"\nFrom: ", b"\nTo: ", b"\nSubject: ", b"\nDate: ", b"\nReceived: ", b"\nReferences: ", b"a@b.example"),
    *(b"31 Dec 9999 23:59:59 -2300", b"1 Jan 2020 00:00", b"=?utf-8?b?w6k=?=", b"=?utf-8?q?=0A=00?=", b"=?x?q?"),
    *(b"\nContent-Type: ", b"text/html", b"message/rfc822", b"multipart/alternative; boundary=b", b"\n--b", b"--"),
    *(b"; charset=", b"utf-16", b"iso-2022-jp", b"hz-gb-2312", b"; name*=utf-8''%ff", b"\nContent-Disposition: attachment"),
    *(b"\nContent-Transfer-Encoding: ", b"base64", b"quoted-printable", b"=", b"QUJD", b"http://", b"www.a.com"),
]  # fmt: skip
TAGS = [
    *(b"<p hidden>", b'<a href="', b"<a href>", b'">', b"</a>", b"<font color=white>", b"<b color>", b"<img src>"),
    *(b'<div style="font-size:0">', b"</div>", b"<table>", b"<td>", b"<svg>", b"<template>", b"<frameset>"),
    *(b"<style>", b".a{display:none}", b"a#-{", b"@media{", b"}", b"</style>", b"<i class=a>", b"<!--", b"&#xD800;", b"x"),
]  # fmt: skip


def joined(pieces):
    return st.lists(st.sampled_from(pieces) | st.binary(max_size=6), max_size=40).map(b"".join)


def read_fully(raw):
    message = Message(raw)
    texts = [message.subject, *message.sender, *message.recipients, *message.attachments, message.text]
    texts += [
        message.content.hidden,
        *message.content.images,
        *(host(link.target) for link in message.content.links),
    ]
    "".join(texts).encode()  # a lone surrogate would break the database
    assert isinstance(message.date, int)
    assert METHOD.strengths(METHOD.features([message])) == [UNSURE if is_padded(message) else 0]
    return message


@fuzzing
@given(joined(PIECES))
def test_any_bytes_can_be_read_and_scored(raw):
    message = read_fully(raw)
    assert pickle.loads(pickle.dumps(message)).content == message.content


@fuzzing
@given(joined(TAGS))
def test_any_html_can_be_read_and_scored(html):
    read_fully(b"Content-Type: text/html\n\n" + html)


@fuzzing
@given(
    st.lists(st.text(st.characters(categories=["Ll", "Lu", "Lo", "Nd"]), min_size=1), min_size=1).map(
        " ".join
    ),
    st.sampled_from(["base64", "quoted-printable", "8bit"]),
    st.sampled_from([b"\n", b"\r\n"]),
)
def test_what_the_standard_library_writes_is_read_back(text, encoding, line_end):
    mail = EmailMessage()
    mail["Subject"] = text[:12].strip()
    mail.set_content(text, cte=encoding)
    mail.add_attachment(b"\0", "image", "png", filename="a.png")
    message = Message(mail.as_bytes().replace(b"\n", line_end))
    assert (message.subject, message.text.strip()) == (
        normalize("NFC", text[:12].strip()),
        normalize("NFC", text),
    )
    assert message.attachments == ["a.png"]


HTML = b"Content-Type: text/html\n\n"
HOSTILE = {
    "fields": (b"", b"Received: x\n"),
    "encoded fields": (b"", b"A:=?\n"),
    "one field": (b"Subject: ", b"=?utf-8?q?a?= "),
    "stars": (b"Subject: ", b"*"),
    "folds": (b"Received: x", b"\n y"),
    "addresses": (b"From: ", b"(<a@b.c,"),
    "parameters": (b"Content-Type: text/plain", b";charset   "),
    "enclosures": (b"", b"Content-Type: message/rfc822\n\n"),
    "boundaries": (b"Content-Type: multipart/mixed\n", b"\n--a\ncontent-x:"),
    "pages": (b"Content-Type: multipart/mixed; boundary=a\n", b"\n--a\n" + HTML + b"<p hidden>x"),
    "nesting": (HTML, b"<div>"),
    "formatting": (HTML, b"<b><p><i>"),
    "hiding": (HTML, b"<b hidden>x"),
    "white": (HTML, b"<font color=white>x"),
    "rules": (HTML + b"<p class=a>x<style>", b"@media .a{color:white}"),
    "links": (b"\n", b"http://a.b/ "),
    "word": (b"\n", b"a"),
    "marks": (b"\n", "\u0301\u0323\u200b".encode()),
}


@pytest.mark.parametrize(("start", "repeated"), HOSTILE.values(), ids=HOSTILE)
def test_huge_and_hostile_mail_is_scored_on_a_bounded_amount(start, repeated):
    message = read_fully(start + repeated * 100_000)
    assert len(message.raw) <= CLIP_LIMIT
    assert len(METHOD.features([message])[0].keys) < 20_000


def test_every_message_of_every_corpus_is_read(corpora):
    files = [
        file for folder in ("mime", "recent-spam") for file in (corpora / folder).rglob("*") if file.is_file()
    ]
    files += sorted(corpora.glob("[se]*/data/*"))[:: 1 if "SPAMTRAINER_FUZZ" in os.environ else 20]
    assert sum(bool(read_fully(file.read_bytes()).text) for file in files) > 0.97 * len(files)


def test_headers_are_unfolded_and_decoded():
    message = Message(
        b"SUBJECT: =?utf-8?q?Gru=CC=88?=\n =?utf-8?b?w59e?= you\nFrom: =?iso-8859-1?q?Ren=E9?= <Rene@A.example>\n"
        b"To: a@b.example,\n\tB <b@b.example>\nCc: c@b.example\nX: 1\nx: \xc3\xa9\n\nbody"
    )
    assert message.subject == "Grüß^ you"
    assert message.sender == Address("René", "rene@a.example")
    assert message.recipients == ["a@b.example", "b@b.example", "c@b.example"]
    assert message.headers["x"] == ["1", "é"]
    assert "parts" not in vars(message)


def test_the_body_may_follow_without_a_blank_line_and_a_stray_line_is_skipped():
    assert Message(b"Subject: hi\nfirst line\n\nsecond").text == "first line\n\nsecond"
    stray = Message(b"Subject: hi\nstray line\nFrom: a@b.example\n\nbody")
    assert (stray.sender.address, stray.text) == ("a@b.example", "body")


def test_the_date_is_of_arrival_or_else_of_sending():
    sent = b"Date: Thu, 1 Jan 2026 00:00:00 +0000\n\n"
    assert Message(sent).date == 1_767_225_600
    assert Message(b"Received: by x;\n 1 Jan 2026 02:00:00 +0100\n" + sent).date == 1_767_229_200
    assert Message(b"Date: 31 Dec 9999 23:59:59 -2300\n\n").date == 0


@pytest.mark.parametrize(
    "url", ["HTTPS://Evil.example:8/x", "http://bank.example@evil.example", r"http:\\evil.example\x"]
)
def test_the_host_is_where_a_link_really_goes(url):
    assert host(url) == "evil.example"
