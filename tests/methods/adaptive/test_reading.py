"""Today's mail gives usable evidence, and what should be no evidence is none."""

from unicodedata import normalize

import pytest

from spamtrainer.mail.corpus import read_corpus
from spamtrainer.mail.message import Message
from spamtrainer.methods.adaptive.reading import read
from spamtrainer.verdict import Label
from tests import samples
from tests.methods.adaptive import post
from tests.methods.adaptive.pupil import Pupil

SPAM = samples.spam(500)
GOOD_WORDS = " ".join(Message(samples.ham(number)).text for number in range(500, 506))


def letter(text=None, html=None, sender="ann@somewhere.example", **fields):
    return post.letter(sender, "Hello", text, html, **fields)


def keys(raw):
    return Pupil().features(raw)[0].packed


@pytest.mark.parametrize(
    "field",
    [
        "X-Spam-Flag: YES",
        "X-Spamtrainer: spam; score=1.0",
        "X-Some-New-Filter-Verdict: junk",
        "X-Microsoft-Antispam-Message-Info: " + "k3Jd82hQ/+" * 700,
        "DKIM-Signature: v=1; t=1790000000; b=k3Jd82hQ",
        "Authentication-Results: mx.example; dmarc=pass",
        "Delivered-To: other.account@work.example",
        "X-Gmail-Labels: Spam",
    ],
    ids=lambda field: field.partition(":")[0],
)
def test_what_a_provider_or_a_folder_adds_is_no_evidence(field):
    assert keys(f"{field}\n".encode() + SPAM) == keys(SPAM)


@pytest.mark.parametrize(
    "tag", ["[SPAM] ", "***SPAM*** ", "***** SPAM 7.2 ***** ", "{Spam?} ", "SPAM: ", "[Suspected Junk]"]
)
def test_a_verdict_in_the_subject_is_no_evidence(tag):
    assert keys(SPAM.replace(b"Subject: ", f"Subject: {tag}".encode())) == keys(SPAM)


def test_dates_are_no_evidence():
    def dated(day, stamp):
        return (
            f"Received: from a.example by b.example; {day} 10:00:00 +0000\n"
            f"Received: from c.example by a.example {day} 09:59:00 +0000\nDate: {day} 09:58:00 +0000\n"
            f"Message-ID: <{stamp}@c.example>\nIn-Reply-To: your message of {day} <{stamp}@d.example>\n"
            f"\nCopyright {stamp[:4]}\n"
        ).encode()

    assert keys(dated("Mon, 4 Jan 2027", "20270104")) == keys(dated("Fri, 19 Jul 2019", "20190719"))


def test_relays_in_bulk_training_are_no_evidence():
    def relayed(raw, relay):
        return f"Received: from {relay} by mx.{relay}; Mon, 4 Jan 2027\n".encode() + raw

    relays = {Label.HAM: "former.example", Label.SPAM: "present.example"}
    pupil = Pupil().train([(relayed(raw, relays[label]), label) for raw, label in samples.labelled(50)])
    assert not [
        clue
        for clue in pupil.clues(relayed(samples.ham(500), relays[Label.SPAM]))
        if clue.origin == "received"
    ]


@pytest.mark.parametrize(
    "disguised",
    [
        "ca\u200bsi\u200dno jack\u00adpot",
        "c\u0430sin\u043e j\u0430ck\u0440ot",
        "\uff43\uff41\uff53\uff49\uff4e\uff4f \U0001d423\U0001d41a\U0001d41c\U0001d424pot",
        "cásïno\u00a0jáckpöt",
        "\u200c\u00a0" * 20 + "casino \u034f jackpot",
    ],
    ids=["zero-width", "Cyrillic", "wide and bold", "accents", "padding"],
)
def test_disguised_words_count_as_the_plain_ones(pupil, disguised):
    counts = [
        (clue.ham, clue.spam) for clue in pupil.clues(f"\n{disguised}".encode()) if clue.origin == "text"
    ]
    assert sorted(counts) == sorted(pupil.method.word_counts(word) for word in ("casino", "jackpot"))
    assert pupil.strength(f"\n{disguised}".encode()) > pupil.strength(b"\nzebra quartz") + 0.5


@pytest.mark.parametrize(
    "text", ["Déjà vu, contraseña", "안녕하세요 무료 광고", "がぎぐ パスワード", "Việt йод"]
)
def test_composed_and_decomposed_text_score_alike(text):
    def written(form):
        head = f"From: {text} <a@b.example>\nSubject: {text}\nContent-Type: text/plain; charset=utf-8"
        return normalize(form, f"{head}\n\n{text * 50}").encode()

    assert keys(written("NFC")) == keys(written("NFD"))


SIGNS = {
    "HTML with no plain text": letter(html="<p>Hello there</p>"),
    "an image or a file with hardly any text": letter(
        html='<a href="http://x.example"><img src="cid:1"></a>'
    ),
    "much hidden text": letter(html=f'<p>Hello</p><div style="display: none">{GOOD_WORDS}</div>'),
    "a link that names one site and goes to another": letter(
        html='<a href="https://bank.example@evil.example/">https://bank.example/login</a>'
    ),
    "a sender's name that disagrees with the address": letter(
        "Hi", sender='"help@bank.example" <x@evil.example>'
    ),
    "a sender who failed authentication": letter("Hi", Authentication_Results="mx.example; dmarc=fail"),
    "invisible characters inside words": letter("Hel\u200blo"),
    "look-alike letters from another alphabet": letter("Hell\u043e"),
}


@pytest.mark.parametrize("sign", SIGNS)
def test_a_sign_is_seen_and_learnt(pupil, sign):
    pupil.train([(SIGNS[sign], Label.SPAM)])
    [clue] = [clue for clue in pupil.clues(SIGNS[sign]) if clue.text == sign]
    assert clue.weight > 0


def test_honest_mail_has_no_signs():
    html = '<p>Привет, Ann! 👩\u200d💻</p><a href="https://mail.bank.co.uk/x">www.bank.co.uk</a>'
    assert (
        "sign" not in read(Message(letter("Hello", html, sender='"Bank.com" <news@mail.bank.com>'))).origins
    )


@pytest.mark.parametrize(
    ("ham", "spam"),
    [
        (
            "明天下午开会 请查看附件 周末一起吃饭 项目进度报告 谢谢你的帮助",
            "免费领取大奖 代开发票优惠 点击立即赚钱 低息贷款秒批 限时特价促销",
        ),
        (
            "พรุ่งนี้มีประชุม ขอบคุณมากครับ รายงานโครงการ กินข้าวด้วยกัน ดูเอกสารแนบ",
            "รับเงินรางวัลฟรี คาสิโนออนไลน์ สินเชื่อด่วน โปรโมชั่นพิเศษ สมัครเลยวันนี้",
        ),
    ],
    ids=["Chinese", "Thai"],
)
def test_languages_without_spaces_are_learnt_by_their_phrases(ham, spam):
    def written(phrases, *order):
        return letter("".join(phrases.split()[index] for index in order))

    orders = [
        (first, second, (first + second) % 5) for first in range(5) for second in range(5) if first != second
    ]
    pupil = Pupil().train(
        [
            (written(text, *order), label)
            for order in orders
            for text, label in zip((ham, spam), Label, strict=True)
        ]
    )
    assert pupil.strength(written(ham, 4, 2, 0, 3)) < -3
    assert pupil.strength(written(spam, 4, 2, 0, 3)) > 3


def test_html_alone_is_read_like_plain_text():
    html = Message(SPAM).text.replace("a", "<b>a</b>").replace("\n", "<br>")
    assert (
        read(Message(letter(html=html))).text.split()
        == read(Message(letter(Message(SPAM).text))).text.split()
    )


@pytest.mark.parametrize(
    "hiding",
    [
        "<div hidden>{}</div>",
        '<span style="font-size:0px">{}</span>',
        '<font color="#FFFFFF">{}</font>',
        '<style>.x{{display:none}}</style><p class="x">{}</p>',
        "<!-- {} -->",
    ],
)
def test_hidden_good_words_do_not_rescue_spam(pupil, hiding):
    head, body = Message(SPAM).sections
    padded, blank = (
        head + f"\nContent-Type: text/html\n\n{hiding.format(words)}".encode() + body
        for words in (GOOD_WORDS, "x" * len(GOOD_WORDS))
    )
    assert pupil.strength(padded) == pupil.strength(blank) > 2


def test_good_words_in_the_plain_alternative_are_not_read():
    for html in (Message(SPAM).text, '<img src="https://x.example/offer.png">'):
        assert keys(letter(GOOD_WORDS, html).replace(b"agenda", b"casino")) == keys(letter(GOOD_WORDS, html))


def test_good_words_at_the_end_do_not_rescue_spam(pupil):
    assert "ham" not in pupil.verdicts(
        *(samples.spam(number) + GOOD_WORDS.encode() for number in range(500, 520))
    )


def test_padding_does_not_push_the_text_out(pupil):
    head, body = Message(SPAM).sections
    assert pupil.verdicts(head + b"\n\n" + b" \n" * 10_000 + body) == ["spam"]


def test_codes_resets_receipts_and_bounces_from_strangers_are_not_spam(pupil, schooled, corpora):
    recent = [
        (file.read_bytes(), Label.SPAM) for file in sorted((corpora / "recent-spam" / "data").iterdir())
    ]
    enron = [(message.raw, label) for message, label in read_corpus(corpora / "enron2")[:1500]]
    for trained in (pupil, schooled, Pupil().train(enron), schooled.copy().train(recent[::4])):
        assert "spam" not in trained.verdicts(*post.routine_mail())


def test_a_deceitful_receipt_gets_no_benefit_of_the_doubt():
    def reading(link):
        html = post.page("Thank you.", link, "www.shop.example")
        return read(Message(post.letter("orders@shop.example", "Your receipt", html=html)))

    assert reading("https://shop.example/").routine
    assert not reading("https://evil.example/").routine


def test_recent_spam_is_seldom_taken_for_ham_by_a_filter_trained_on_old_mail(schooled, corpora):
    verdicts = schooled.verdicts(
        *(file.read_bytes() for file in (corpora / "recent-spam" / "data").iterdir())
    )
    assert verdicts.count("ham") < len(verdicts) / 10
