import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

from textcat.corpus import corpus as storage
from textcat.corpus.read import read_corpus
from textcat.errors import CorpusError

TABLE = "text,labels\nfirst text,a\nsecond text,b\n"


@pytest.fixture
def folder(write, tmp_path):
    def folder(files):
        for name, content in files.items():
            write(name, content)
        return read_corpus(tmp_path)

    return folder


def test_content_makes_a_document_not_its_name(folder):
    corpus = folder({"a/1.txt": "shared", "b/copy": "shared\r\n", "b/1.txt": "different"})
    assert (corpus.ids, corpus.labels) == (["a/1.txt", "b/1.txt"], [("a", "b"), ("b",)])


def test_every_other_file_is_accounted_for(folder):
    corpus = folder(
        {
            "README.md": "about",
            ".git/config": "settings",
            "a/.DS_Store": b"\0\0\0\1Bud1",
            "a/README": "about a",
            "a/1.txt": "one",
            "a/photo.jpg": b"\xff\xd8",
            "a/empty.txt": "",
            "b/2024/2.txt": "two",
            "b/broken.pdf": "%PDF-1.4 no",
        }
    )
    assert (corpus.texts[:], corpus.label_names) == (["one", "two"], ("a", "b"))
    assert sum(int(note.split()[0]) for note in corpus.notes if "deeper" not in note) == 7


@pytest.mark.parametrize(
    ("train", "test"),
    [("train", "test"), ("Training", "Test"), ("x/news-train", "x/news-test"), ("train", "valid")],
)
def test_a_split(train, test, folder):
    corpus = folder({f"{train}/a/1": "one", f"{train}/b/2": "two", f"{test}/b/3": "one"})
    assert corpus.training_part().labels == [("a",), ("b",)]
    assert (corpus.test_part().texts[:], corpus.test_part().labels) == (["one"], [("b",)])


def test_categories_may_be_called_training_and_test(folder):
    corpus = folder({"training/1": "one", "test/2": "two", "hiring/3": "three"})
    assert (corpus.label_names, corpus.test_part()) == (("hiring", "test", "training"), None)


def test_unlabelled_test_documents_are_no_category(folder):
    corpus = folder({"train/a/1": "one", "train/b/2": "two", "test/3": "three"})
    assert (corpus.label_names, corpus.test_part()) == (("a", "b"), None)
    assert corpus.notes[0].endswith("test/3")


def test_a_folder_name_is_a_side_only_if_its_files_name_none(write):
    train, test = write("train/1.csv", TABLE).parent, write("test/1.csv", TABLE).parent
    assert len(read_corpus(train, test).test_part()) == 2
    write("test/train.csv", TABLE)
    assert read_corpus(test).test_part() is None


@pytest.mark.posix("named pipes in folders")
def test_links_pipes_and_names_that_are_not_utf8(folder, write, tmp_path):
    write(os.fsdecode(b"caf\xe9/1.txt"), "one")
    write("b/2.txt", "two")
    (tmp_path / "b/loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "b/pipe")
    assert folder({}).label_names == ("b", "caf\\xe9")


def test_a_folder_of_tables(folder):
    names = {"names.csv": "number,name\n1,a\n2,b\n", "test-unlabelled.csv": "text\nsome text\n"}
    corpus = folder({"train.csv": TABLE, "dev.csv": TABLE, "test.csv": TABLE} | names)
    assert corpus.test_part().ids == ["test.csv:1", "test.csv:2"]
    assert (len(corpus.training_part()), corpus.label_names) == (4, ("a", "b"))


def test_an_unlabelled_test_file_is_no_test_part(folder):
    corpus = folder({"train.csv": TABLE, "dev.csv": TABLE, "test.csv": "text\nsome text\n"})
    assert corpus.test_part().ids == ["dev.csv:1", "dev.csv:2"]


def test_several_corpora_are_one_and_none_is_read_twice(write, tmp_path):
    write("docs/A/1", "one")
    write("docs/c/2", "two")
    table = write("t.csv", TABLE)
    corpus = read_corpus(table, tmp_path / "docs", table)
    assert corpus.labels == [("a",), ("b",), ("a",), ("c",)]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "is empty"),
        ({"1.txt": "one", "2.txt": "two"}, "no labels for them"),
        ({"a/1.txt": "", "b/2.txt": ""}, "no labelled document"),
        ({"cats.txt": "1 a\n2 b\n", "1": "one"}, "line 2: there is no file '2'"),
    ],
)
def test_bad_folders(files, message, folder):
    with pytest.raises(CorpusError, match=message):
        folder(files)


def test_a_category_may_be_about_cats(folder):
    corpus = folder({"pets/cats.txt": "Cats purr", "farm/cows.txt": "Cows moo"})
    assert corpus.label_names == ("farm", "pets")


def test_texts_on_disk_act_as_a_list(write, monkeypatch):
    monkeypatch.setattr(storage, "IN_MEMORY_BYTES", 1000)
    monkeypatch.setattr(storage, "BLOCK_BYTES", 100)
    expected = [f"téxt {n}" for n in range(500)]
    corpus = read_corpus(write("a.csv", "text,label\n" + "".join(f"{t},a\n" for t in expected)))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(list, [corpus.texts] * 8)) == [expected] * 8
    assert (corpus.texts[-1], corpus.texts[9:2:-3]) == (expected[-1], expected[9:2:-3])
    part = pickle.loads(pickle.dumps(corpus.take([7, 3, 5]).take([2, 0])))
    assert (part.ids, part.texts) == (["6", "8"], ["téxt 5", "téxt 7"])
