"""Corpora on which a plain TF-IDF classifier is hard to match."""

import random
import string

import numpy as np
import pytest

from textcat import Categorizer, read_corpus

THAI = str.maketrans(string.ascii_lowercase, "าบคดเฟกหโจขลมนอพฆรสทแวฬซยฮ")


def test_long_texts_lose_little_in_an_alphabet_without_spaces(data):
    corpus = read_corpus(data / "reuters").training_part()
    kept = [i for i, some in enumerate(corpus.labels) if some and not {"earn", "acq"} & set(some)]
    labels = [corpus.labels[i] for i in kept[:1200]]
    spaced = [corpus.texts[i].lower() for i in kept[:1200]]
    unspaced = ["".join(text.split()).translate(THAI) for text in spaced]
    english, thai = (
        Categorizer.train(texts[:800], labels[:800], jobs=1).evaluate(texts[800:], labels[800:])
        for texts in (spaced, unspaced)
    )
    assert thai["micro_f1"] > english["micro_f1"] - 0.08


@pytest.mark.parametrize("preset", ["default", "fast"])
def test_many_labels_with_two_documents_each(invent, preset):
    from sklearn.feature_extraction.text import TfidfVectorizer

    labels = [[f"K{number}"] for number in range(1000)]
    texts, new = invent(labels * 2), invent(labels, seed=1)
    tfidf = TfidfVectorizer().fit(texts)
    centroids = tfidf.transform(texts[:1000]) + tfidf.transform(texts[1000:])
    nearest = (tfidf.transform(new) @ centroids.T).toarray().argmax(axis=1)
    trained = Categorizer.train(texts, labels * 2, preset=preset, jobs=1)
    assert trained.evaluate(new, labels)["one_error"] < np.mean(nearest != range(1000)) + 0.04


@pytest.mark.parametrize(("count", "documents"), [(30, 6), (150, 300)])
def test_a_document_can_get_as_many_labels_as_those_like_it_had(invent, count, documents):
    kinds = [["wide"]] * documents + [["a"], ["b"], ["c"]] * 300
    many = [f"K{number}" for number in range(count)]
    labels = [many if kind == ["wide"] else kind for kind in kinds]
    texts = invent(kinds, own=8)
    [result] = Categorizer.train(texts, labels, jobs=1).classify(texts[:1])
    assert len(result.labels) == count


def test_a_document_can_get_more_labels_than_any_in_training_had(invent):
    rng, names = random.Random(0), [f"K{number}" for number in range(40)]
    labels = [rng.sample(names, rng.randint(1, 6)) for _ in range(1500)]
    trained, wide = Categorizer.train(invent(labels), labels, jobs=1), [names[:20], names[:1]]
    *crowded, one = trained.classify(invent([wide[0]] * 12 + [wide[1]], 1))
    assert len(crowded[0].labels) >= 18
    for many in crowded:
        assert set(many.labels) <= set(wide[0]) and len(many.labels) > 12
        assert many.status == "review" or len(many.labels) == 20
    assert np.median([len(many.labels) for many in crowded]) >= 18
    assert one.labels == wide[1]


@pytest.mark.parametrize("with_parents", [False, True])
def test_a_crowded_document_changes_no_other_answer(invent, tmp_path, with_parents):
    rng, names = random.Random(0), [f"K{number}" for number in range(40)]
    own = [rng.sample(names[1:], rng.randint(1, 3)) for _ in range(800)]
    labels = [some + ["K0"] * (with_parents and "K1" in some) for some in own] + [["K0"]] * 20
    rows = "".join(f"{name},{'K0' * (with_parents and name == 'K1')}\n" for name in names)
    (tmp_path / "t.csv").write_text(f"id,parent\n{rows}")
    trained = Categorizer.train(invent(labels), labels, topics=tmp_path / "t.csv", jobs=1)
    assert trained.model.with_ancestors == with_parents
    texts = invent([*own[:60], names[:14], ["K1"]], 1)
    texts.append("\n\n".join(invent([[name] for name in names], 2, own=12)))
    together = trained.classify(texts)
    assert min(len(together[-1].labels), len(together[-3].labels)) > 8
    assert together == [trained.classify([text])[0] for text in texts]


def test_thousands_of_rare_labels_are_ranked_by_centroids_and_names(invent, tmp_path):
    labels = [[f"K{number}"] for number in range(2100)]
    rows = "".join(f"K{number},\n" for number in range(2100))
    (tmp_path / "t.csv").write_text(f"id,name\n{rows}new,Kraftwerk\n")
    Categorizer.train(
        invent(labels * 2), labels * 2, topics=tmp_path / "t.csv", preset="fast"
    ).save(tmp_path / "m")
    trained = Categorizer.load(tmp_path / "m")
    assert trained.model.scorer.base.centroids
    assert trained.evaluate(invent(labels[:300], 1), labels[:300])["one_error"] < 0.25
    assert trained.classify(["Wasserkraftwerke"])[0].labels == ["new"]
