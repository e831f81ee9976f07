"""Features that follow how a corpus is written: emoticons, and misspellings."""

import random

import pytest

from textcat import Categorizer


def test_an_emoticon_can_decide_the_label():
    rng, faces = random.Random(0), {"glad": [":)", ")))"], "sad": [":(", "((("]}
    words, labels = ["завтра", "будет", "опять", "школа", "дома", "дождь"], ["glad", "sad"] * 60
    texts = [" ".join(rng.sample(words, 3)) + rng.choice(faces[label]) for label in labels]
    results = Categorizer.train(texts[:80], labels[:80]).classify(texts[80:])
    assert [result.labels for result in results] == [[label] for label in labels[80:]]


@pytest.fixture(scope="module")
def long_texts():
    """So long that the model has no character n-grams."""
    rng, labels = random.Random(0), ["wheat", "coffee", "copper"] * 30
    filler = ["".join(rng.choices("jqxzvk", k=5)) for _ in range(30)]
    texts = [" ".join([label, *rng.choices(filler, k=60)]) for label in labels]
    return Categorizer.train(texts, labels), " ".join(filler)


@pytest.mark.parametrize("typed", ["weat", "wheet", "whaet", "wheatt", "cofee", "coper", "copepr"])
def test_a_misspelling_keeps_its_topic(long_texts, typed):
    model, filler = long_texts
    meant = {"w": "wheat", "f": "coffee", "p": "copper"}[typed[0] if typed[0] == "w" else typed[2]]
    wrong, right = model.classify([f"{typed} {filler}", f"{meant} {filler}"])
    assert wrong.topics == right.topics and right.labels == [meant]
