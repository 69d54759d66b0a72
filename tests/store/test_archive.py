from zipfile import ZipFile

import pytest

from spamtrainer.errors import Problem
from spamtrainer.filter import Filter
from spamtrainer.mail.message import Message
from spamtrainer.mail.senders import Standing
from spamtrainer.store.archive import export_archive, import_archive
from spamtrainer.store.examples import Change
from spamtrainer.verdict import Label
from tests import samples


@pytest.fixture
def archive(trained, tmp_path):
    trained.mark(Message(samples.spam(300)), Label.SPAM)
    trained.mark(Message(samples.spam(3)), Label.HAM)
    trained.store.senders.set("ann@example.org", Standing.TRUSTED)
    trained.store.settings.change({"adaptive.cutoffs": "0.1,0.7", "google-client-secret": "hush-hush"})
    assert export_archive(trained.store, tmp_path / "export.zip") == 201
    return tmp_path / "export.zip"


@pytest.fixture
def other(tmp_path):
    with Filter(tmp_path / "other") as opened:
        yield opened


def test_another_machine_scores_the_same(trained, archive, other):
    probes = [Message(raw) for raw, _ in samples.labelled(5, start=900)]
    assert import_archive(other.store, archive) == {Change.NEW: 201}
    assert other.judge(probes) == trained.judge(probes)
    assert sorted(other.store.examples.search()) == sorted(trained.store.examples.search())
    assert other.store.senders.all() == trained.store.senders.all()
    assert other.store.settings.stored() == {"adaptive.cutoffs": "0.1,0.7"}


def test_importing_twice_changes_nothing(archive, other):
    import_archive(other.store, archive)
    generation = other.store.examples.generation()
    assert import_archive(other.store, archive) == {Change.REPEATED: 201}
    assert other.store.examples.generation() == generation


def test_a_later_mark_stands(archive, other):
    other.mark(Message(samples.spam(300)), Label.HAM)
    assert import_archive(other.store, archive)[Change.OVERRULED] == 1


def test_it_holds_no_secret(archive):
    with ZipFile(archive) as opened:
        assert not any(b"hush-hush" in opened.read(name) for name in opened.namelist())


@pytest.mark.parametrize(
    "spoil", [lambda data: data[:-50], lambda data: data[:900] + bytes(99) + data[999:], lambda _: b""]
)
def test_a_broken_archive_imports_nothing(archive, other, spoil):
    archive.write_bytes(spoil(archive.read_bytes()))
    with pytest.raises(Problem, match="not a whole spamtrainer export"):
        import_archive(other.store, archive)
    assert other.store.examples.counts() == (0, 0)
    assert other.store.settings.stored() == {}


def rezipped(archive, change, folder=""):
    copy = archive.with_name("copy.zip")
    with ZipFile(archive) as old, ZipFile(copy, "w") as new:
        for name in old.namelist():
            if (data := change(name, old.read(name))) is not None:
                new.writestr(folder + name, data)
    return copy


def test_an_export_that_was_unpacked_edited_on_windows_and_zipped_again_is_the_same(trained, archive, other):
    copy = rezipped(archive, lambda _, data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"), "export/")
    assert import_archive(other.store, copy) == {Change.NEW: 201}
    assert sorted(other.store.examples.search()) == sorted(trained.store.examples.search())


@pytest.mark.parametrize(
    ("file", "change", "cause"),
    [
        (
            "examples.jsonl",
            lambda data: data.replace(b'"ham"', b'"good"'),
            "line 1 of examples.jsonl.*'good'",
        ),
        ("examples.jsonl", lambda _: b"", "has 0 examples"),
        ("spamtrainer.json", lambda data: data.replace(b"trusted", b"liked"), "spamtrainer.json.*'liked'"),
        ("spamtrainer.json", lambda _: b'{"format": 2}', "newer"),
        ("spamtrainer.json", lambda _: None, "spamtrainer.json is missing"),
        (".eml", lambda _: None, "eml is missing"),
    ],
)
def test_a_faulty_archive_names_the_cause(archive, other, file, change, cause):
    copy = rezipped(archive, lambda name, data: change(data) if name.endswith(file) else data)
    with pytest.raises(Problem, match=cause):
        import_archive(other.store, copy)
    assert other.store.examples.counts() == (0, 0)
