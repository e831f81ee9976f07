import math
import random
import unicodedata
from itertools import product

import numpy as np
import pytest

from textcat import Categorizer
from textcat.model.file import load_model

ABC = [["ant"], ["bee"], ["cow"]]
SMALL = {
    "two documents": (["wheat crop", "oil well"], [["a"], ["b"]]),
    "two that share a word": (["the wheat", "the oil"], [["a"], ["b"]]),
    "identical texts": (["the same text"] * 12, [["a"], ["b"], ["a", "b"]] * 4),
    "every label everywhere": (["ox elk", "elk yak", "yak ox"], [["a", "b"]] * 3),
    "one example each": ([f"common {c * 4}" for c in "abcdefgh"], [[c] for c in "abcdefgh"]),
    "mostly blank": (["", "", "", "wheat", "wheat oil"], [["a"], ["b"], [], ["a"], ["b"]]),
    "one labelled": (["ox elk", "elk yak", "yak ox", "ox"], [["a", "b"], [], [], []]),
    "numbers": (["1 2", "3", "4 5 6", "7"], [["a"], ["b"]] * 2),
}
# The published error needs a document with a true and a false label, and refuses these.
NO_PAIRS = {"every label everywhere", "one labelled"}


def answers(categorizer, texts):
    return [sorted(result.labels) for result in categorizer.classify(texts)]


@pytest.mark.parametrize(
    ("shape", "preset"),
    [*product(SMALL, ["default", "fast"]), *product(sorted(SMALL.keys() - NO_PAIRS), ["paper"])],
)
def test_a_tiny_corpus_trains_and_never_ends_in_nan(shape, preset, tmp_path):
    texts, labels = SMALL[shape]
    Categorizer.train(texts, labels, preset=preset).save(tmp_path / "model")
    model = load_model(tmp_path / "model")
    prediction = model.predict_all(texts)
    assert np.isfinite([prediction.scores, prediction.thresholds]).all()
    quality = model.about["held_out"]
    assert all(math.isfinite(quality[name]) for name in quality.keys() - {"method"})


@pytest.mark.parametrize("shape", ["two documents", "two that share a word", "one example each"])
def test_one_example_is_enough_to_know_it_again(shape):
    texts, labels = SMALL[shape]
    assert answers(Categorizer.train(texts, labels), texts) == labels


def test_thirty_documents_are_learned_from_and_gibberish_gets_nothing(invent):
    labels = [*ABC, ["ant", "bee"], ["bee", "cow"]] * 6
    trained = Categorizer.train(invent(labels), labels)
    assert trained.evaluate(invent(labels, 1), labels)["micro_f1"] > 0.85
    assert answers(trained, ["qqq zzzz", invent([["unheard"]], shared=0)[0]]) == [[], []]


def test_a_label_with_one_example_is_learned_beside_common_ones(invent):
    labels = [*ABC * 30, ["rare"]]
    texts = invent(labels, own=6)
    assert answers(Categorizer.train(texts, labels), texts[-1:]) == [["rare"]]


@pytest.mark.parametrize(
    "names",
    [
        ["1", "2", "007"],
        ["http://example.org/p1", "http://example.org/p2#", "<https://example.org/>"],
        ["c++", "c#", "c"],
        ["the", "---", "😀"],
        ["小麦", "a b, c", "x" * 500],
    ],
)
def test_any_names_will_do_for_labels(invent, names):
    trained = Categorizer.train(invent(ABC * 15), [[name] for name in names] * 15)
    assert answers(trained, invent(ABC * 3, 1)) == [[name] for name in names] * 3


@pytest.mark.parametrize(
    ("alphabet", "gap"),
    [
        ("的一是不了人我在有他这中大来上国个到说们为子和你地出道也时年", ""),
        ("あいうえおかがきぎくけこアイウエオパピプ東京日本語", ""),
        ([*"กขคงจชดตทนบปมยรลวสหอ", "กิ", "น้", "มุ"], ""),
        (["क", "कि", "ता", "ब", "हिं", "दी", "न्", "मे", "रा", "सु"], " "),
        ("ابتثجحخدذرزسشصضطعغفقكلمنهوي", " "),
        ("aeioéèêñüçåőžtnrs", " "),
    ],
    ids=["Chinese", "Japanese", "Thai", "Hindi", "Arabic", "accents"],
)
def test_any_script_is_learned_however_its_accents_are_stored(invent, alphabet, gap):
    labels = ABC * 25
    trained = Categorizer.train(invent(labels, 0, alphabet, gap), labels)
    texts = invent(labels, 1, alphabet, gap)
    assert trained.evaluate(texts, labels)["micro_f1"] > 0.9
    results = trained.classify(texts)
    assert sum(result.status == "ok" for result in results) > 0.9 * len(texts)
    assert trained.classify([unicodedata.normalize("NFD", text) for text in texts]) == results


def test_symbols_alone_can_tell_labels_apart(invent):
    signs = ["c", "c++", "c#", "net", ".net", "😀", "😡"]
    labels = [[f"L{n}"] for n in range(len(signs))] * 12

    def texts(seed):
        return list(
            map("{} {}".format, invent(labels, seed, own=0, shared=2), signs * 12, strict=True)
        )

    assert Categorizer.train(texts(0), labels).evaluate(texts(1), labels)["micro_f1"] > 0.95


def test_a_single_label_corpus_gives_exactly_one_unless_told_otherwise(invent):
    trained = Categorizer.train(invent(ABC * 20), ABC * 20)
    texts = invent([["ant", "bee"], ["ant", "bee", "cow"], []] * 10, 1, shared=12)
    assert {len(labels) for labels in answers(trained, texts)} == {1}
    assert {len(result.labels) for result in trained.classify(texts, min_labels=2)} == {2}


def test_none_is_a_learned_answer(invent):
    labels = [*ABC, []] * 30
    trained = Categorizer.train(invent(labels), labels)
    results = trained.classify(invent([[]] * 20, 1))
    assert sum((result.status, result.labels) == ("ok", []) for result in results) >= 18
    assert answers(trained, invent(ABC, 1)) == ABC


def test_labels_outside_the_candidates_rank_below_them_in_the_networks_order(invent, tmp_path):
    rng = random.Random(0)
    labels = [[f"L{n}" for n in rng.sample(range(60), 2)] for _ in range(300)]
    Categorizer.train(invent(labels), labels).save(tmp_path / "model")
    model, texts = load_model(tmp_path / "model"), invent(labels[:30], 1)
    base, rows = model.scorer.base, model.features(texts).rows
    network, candidates = base.network.scores(rows), base.candidates(rows).labels
    for scores, raw, chosen in zip(
        model.predict_all(texts).scores, network, candidates, strict=True
    ):
        rest = np.setdiff1d(np.arange(60), chosen)
        assert scores[rest].max() < scores[chosen].min()
        assert (np.diff(scores[rest[np.argsort(raw[rest])]]) >= 0).all()


def test_more_labels_than_the_network_scores_in_a_step(invent):
    labels = [[f"L{n}"] for n in range(1100)]
    trained = Categorizer.train(invent(labels * 3, own=6), labels * 3, preset="fast")
    assert trained.evaluate(invent(labels, 1, own=6), labels)["micro_f1"] > 0.9
