"""Small generated messages that any method tells apart. The same number gives the same message."""

import random
from email.utils import formatdate

from spamtrainer.verdict import Label

_WORDS = {
    Label.HAM: "agenda minutes garden rehearsal draft review lunch thursday budget chapter notes train kitchen "
    "weekend meeting library photos recipe schedule question thanks report colleague bicycle",
    Label.SPAM: "winner prize casino pills cheap jackpot claim urgent million bonus lottery guaranteed crypto "
    "miracle discount loan unclaimed viagra replica fortune offer profit instant rich",
}
_COMMON = "the and you for with this that have from your will about".split()
_DOMAINS = {Label.HAM: "friends.example", Label.SPAM: "deals.example"}


def message(label, number):
    chance = random.Random(f"{label}{number}")
    words = _WORDS[label].split()
    lines = (" ".join(chance.choices(words + _COMMON, k=10)) for _ in range(5))
    return (
        f"From: {chance.choice(words)}@{_DOMAINS[label]}\n"
        "To: me@home.example\n"
        f"Subject: {' '.join(chance.sample(words, 3))} {number}\n"
        f"Date: {formatdate(1_790_000_000 + number * 600)}\n"
        f"Message-ID: <{chance.getrandbits(64):x}@{_DOMAINS[label]}>\n"
        "\n" + "\n".join(lines) + "\n"
    ).encode()


def ham(number):
    return message(Label.HAM, number)


def spam(number):
    return message(Label.SPAM, number)


def labelled(count, start=0):
    """`count` of each kind, alternating, as (bytes, label)."""
    return [(message(label, number), label) for number in range(start, start + count) for label in Label]


def mbox(messages):
    return b"".join(b"From someone@example.org Mon Jan  4 10:00:00 2027\n" + raw + b"\n" for raw in messages)


def folder(path, messages):
    path.mkdir(parents=True, exist_ok=True)
    for number, raw in enumerate(messages):
        (path / f"{number:05}.eml").write_bytes(raw)
    return path
