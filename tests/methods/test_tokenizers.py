from spamtrainer.mail.message import Message
from spamtrainer.methods import tokenizers

MAIL = Message(
    b"Received: from relay.mail.deals.example ([192.0.2.7]) by mx; Mon, 4 Jan 2027 10:00:00 +0000\n"
    b"From: Big Deals <Win@deals.example>\n"
    b"Subject: =?utf-8?q?Caf=C3=A9?= offer\n"
    b"X-Spam-Flag: YES\n"
    b"Content-Type: multipart/mixed; boundary=b\n\n"
    b"--b\nContent-Type: text/html\n\n"
    b'<font color="ff0000">Vi<!-- x -->agra</font> isn\'t $20 2027 <a href="http://shop.example/x">e-mail</a>\n'
    b"--b\nContent-Type: application/zip; name=bill.zip\n\nPK\n--b--\n"
)


def test_graham_reads_headers_and_markup():
    tokens = set(tokenizers.graham(MAIL, keep_case=False))
    assert {"subject", "café", "font", "ff0000", "viagra", "isn't", "$20", "e-mail"} <= tokens
    assert not {"2027", "Viagra"} & tokens
    assert "Viagra" in tokenizers.graham(MAIL, keep_case=True)


def test_a_comment_that_never_ends_hides_nothing_from_graham():
    assert "pills" in tokenizers.graham(Message(b"<!-- cheap pills"), keep_case=False)


def test_tagged_tokens_name_their_origin():
    assert {
        *("viagra", "$20", "café", "subject:café", "from:win@deals.example", "from:big"),
        *("received:deals.example", "received:192.0", "link:shop.example", "attachment:zip"),
    } <= set(tokenizers.tagged(MAIL))


def test_tagged_tokens_leave_out_dates_verdicts_and_markup():
    assert not {"jan", "yes", "font"} & {token.rpartition(":")[2] for token in tokenizers.tagged(MAIL)}


def test_text_cannot_pose_as_a_header():
    assert "from:boss" not in tokenizers.tagged(Message(b"Subject: hi\n\nfrom:boss"))


def test_plain_words_come_from_the_subject_and_the_visible_text():
    assert " ".join(tokenizers.plain(MAIL)) == "café offer viagra isn t 20 2027 e mail"


def test_words_of_other_scripts():
    message = Message("Content-Type: text/plain; charset=utf-8\n\n免费发票 Привет नमस्ते".encode())
    expected = ["免费", "费发", "发票", "привет", "नमस्ते"]
    assert tokenizers.plain(message) == tokenizers.tagged(message)[:5] == expected
