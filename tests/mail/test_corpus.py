import pytest

from spamtrainer.errors import Problem
from spamtrainer.mail.clip import clip
from spamtrainer.mail.corpus import read_corpus
from tests import samples


def contents(folder):
    return [(message.raw, label) for message, label in read_corpus(folder)]


def test_an_index_gives_the_order_however_it_was_saved(tmp_path):
    samples.folder(tmp_path / "my data", [samples.ham(0), samples.spam(1)])
    (tmp_path / "index").write_bytes(
        b"\xef\xbb\xbfSPAM my data\\00001.eml \r\n\r\nham\tmy data/00000.eml\r\n"
    )
    assert contents(tmp_path) == [(clip(samples.spam(1)), "spam"), (clip(samples.ham(0)), "ham")]


def test_folders_are_merged_by_date(tmp_path):
    samples.folder(tmp_path / "ham", [samples.ham(3), samples.ham(0)])
    (tmp_path / "Spam").write_bytes(samples.mbox([samples.spam(2), samples.spam(1)]))
    expected = [samples.ham(0), samples.spam(1), samples.spam(2), samples.ham(3)]
    assert [raw for raw, _ in contents(tmp_path)] == [clip(raw) for raw in expected]


def test_enron_file_numbers_give_the_order(tmp_path):
    for number, label in enumerate(["spam", "spam", "ham", "spam", "ham"], 1):
        (tmp_path / label).mkdir(exist_ok=True)
        (tmp_path / label / f"{number:04}.200{9 - number}-01-01.x.{label}.txt").write_text(
            f"Subject: {number}\ntext"
        )
    assert [message.subject for message, _ in read_corpus(tmp_path)] == list("12345")


@pytest.mark.parametrize(
    ("index", "cause"),
    [
        ("ham 00000.eml", "has no spam"),
        ("ham 00000.eml\nspam gone", "Line 2 .* missing"),
        ("eggs 1", "Line 1 .* write"),
    ],
)
def test_a_bad_corpus_names_the_cause(tmp_path, index, cause):
    (samples.folder(tmp_path, [samples.ham(0)]) / "index").write_text(index)
    with pytest.raises(Problem, match=cause):
        read_corpus(tmp_path)
