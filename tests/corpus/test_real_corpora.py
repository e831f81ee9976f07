"""The published counts of the public corpora."""

import pytest

from textcat.corpus.options import ReadOptions
from textcat.corpus.read import read_corpus


def sizes(corpus):
    test = corpus.test_part()
    return len(corpus.training_part()), len(test or ()), len(corpus.label_names)


def test_reuters(data):
    corpus = read_corpus(data / "reuters")
    assert corpus.documents_read == 21_578
    assert corpus.details == {
        "NORM": 19_043,
        "BRIEF": 1_798,
        "UNPROC": 737,
        "ModApte training": 9_603,
        "ModApte test": 3_299,
    }
    assert sizes(corpus) == (7_775, 3_019, 118)
    assert corpus.texts[0].startswith("BAHIA COCOA REVIEW\nShowers continued")


@pytest.mark.parametrize(
    ("subset", "expected", "percent_with_several"),
    [
        ("apte90", (7_770, 3_019, 90), 15.09),
        ("first3", (7_711, 0, 3), 0.73),
        ("first9", (10_377, 0, 9), 7.44),
    ],
)
def test_reuters_subsets(subset, expected, percent_with_several, data):
    corpus = read_corpus(data / "reuters", options=ReadOptions(subset=subset))
    assert (sizes(corpus), corpus.documents_read) == (expected, len(corpus))
    several = sum(len(labels) > 1 for labels in corpus.labels)
    assert round(100 * several / len(corpus), 2) == percent_with_several


@pytest.mark.parametrize(
    ("folder", "files", "expected"),
    [
        ("cooking", "cooking.*", (12_404, 3_000, 736)),
        ("goemotions", "*.tsv", (48_836, 5_427, 28)),
        ("nlupp", "banking/*.json", (2_071, 0, 48)),
    ],
)
def test_as_a_folder_and_file_by_file(folder, files, expected, data):
    options = ReadOptions(blank_labels="none" if folder == "nlupp" else "skip")
    whole = read_corpus(data / folder, options=options)
    named = read_corpus(*sorted((data / folder).glob(files)), options=options)
    assert sizes(whole) == sizes(named) == expected
    assert whole.texts[:] == named.texts[:]


@pytest.mark.parametrize(
    ("name", "shape", "labels"), [("yeast", (2_417, 103), 14), ("medical", (978, 1_449), 45)]
)
def test_mulan(name, shape, labels, data):
    corpus = read_corpus(data / f"mulan/{name}.arff")
    assert (corpus.matrix.shape, len(corpus.label_names)) == (shape, labels)
