import numpy as np
import pytest

from textcat import TextcatError, read_corpus
from textcat.features.fitting import FeatureSettings, fit_vectorizer
from textcat.features.rows import Rows
from textcat.features.tokens import PIECE_CHARACTERS

WORDS_ALONE = {"stems": False, "pairs": 0, "lead": 0, "grams": 0, "stoplist": "none", "min_df": 1}
TEXTS = ["the wheat don't grow", "the wheat crop", "the oil well", "the oil wheat café"]


def fitted(texts, **settings):
    targets = Rows.from_dense(np.eye(2)[np.arange(len(texts)) % 2])
    return fit_vectorizer(texts, targets, "pq", FeatureSettings(**settings)).vectorizer


def vocabulary(**settings):
    vectorizer = fitted(TEXTS, **WORDS_ALONE | settings)
    words = sorted(set(" ".join(TEXTS).split()))
    return set(np.array(words)[vectorizer.transform(words).known_words > 0])


def test_min_df_and_keep_top_keep_the_commonest():
    assert len(vocabulary()) == 8
    assert vocabulary(min_df=2) == {"the", "wheat", "oil"}
    assert vocabulary(keep_top=2) == vocabulary(keep_top=0.25) == {"the", "wheat"}
    with pytest.raises(TextcatError, match="--min-df"):
        vocabulary(min_df=5)


def test_a_corpus_of_only_stop_words_is_told_so():
    with pytest.raises(TextcatError, match="--stoplist"):
        fitted(["the and", "of the"], **WORDS_ALONE | {"stoplist": "smart"})


def test_smart_stops_words_with_apostrophes():
    assert vocabulary() - vocabulary(stoplist="smart") == {"the", "don't", "well"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_stoplist_file_as_people_save_it(tmp_path, encoding):
    path = tmp_path / "stop.txt"
    path.write_bytes("# not the oil\r\nWHEAT\r\n\r\nDon’t, Cafe\u0301\r\n".encode(encoding))
    assert vocabulary() - vocabulary(stoplist=str(path)) == {"wheat", "don't", "café"}


@pytest.mark.parametrize("content", [None, bytes(range(256))])
def test_a_bad_stoplist_file_is_named(tmp_path, content):
    if content:
        (tmp_path / "stop.bin").write_bytes(content)
    with pytest.raises(TextcatError, match=r"stop\.bin"):
        vocabulary(stoplist=str(tmp_path / "stop.bin"))


def test_counts_are_proportional_and_tfidf_favours_rare_words():
    def weights(text, weighting):
        vectorizer = fitted(TEXTS, **WORDS_ALONE, weighting=weighting)
        rows = vectorizer.transform([text, "the", "crop"]).rows.to_dense()
        return rows[1:] @ rows[0]

    assert weights("the the the crop", "counts") == pytest.approx(np.array([3, 1]) / 10**0.5)
    common, rare = weights("the crop", "tfidf")
    assert common < rare


def test_inflections_share_a_stem(sample):
    vectorizer = fitted(read_corpus(sample).texts, pairs=0, lead=0, grams=0)
    rows = vectorizer.transform(["export", "exports", "EXPORTINGS"]).rows.to_dense()
    assert rows.any() and (rows == rows[0]).all()


def test_a_document_longer_than_a_chunk_is_counted_whole():
    vectorizer = fitted(TEXTS, **WORDS_ALONE, weighting="counts", unit_length=False)
    repeats = PIECE_CHARACTERS // 4
    for gap in " \n\t":
        long = f"wheat{gap}crop{gap}" * repeats + "oil"
        rows = vectorizer.transform(["oil", long, "", "well"]).rows
        assert rows.lengths().tolist() == [1, 3, 0, 1]
        assert sorted(rows.values) == [1, 1, 1, repeats, repeats]


def test_one_long_document_counts_once_toward_min_df():
    long = "zebra wheat " * (PIECE_CHARACTERS // 4)
    vectorizer = fitted([*TEXTS, long], **WORDS_ALONE | {"min_df": 2})
    assert vectorizer.transform(["zebra", "wheat"]).known_words.tolist() == [0, 1]
