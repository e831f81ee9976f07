"""What a model file gives away, and what it depends on."""

import random
import sys

import numpy as np
import pytest
from safetensors.numpy import load_file

from textcat import Categorizer
from textcat.features.tokens import word_keys
from textcat.features.vectorizer import WORDS, feature_keys

TOPICS = {
    "billing": "refund refunds refunded charge charged charging invoice invoices paying",
    "login": "password passwords reset resetting locked locks signing accounts account",
}


def corpus(count):
    rng, labels = random.Random(0), [*TOPICS] * (count // 2)
    words = [rng.sample(TOPICS[label].split(), 3) for label in labels]
    return [f"the {a} and {b} of this is in my {c}" for a, b, c in words], labels


@pytest.mark.parametrize("options", [{}, {"preset": "fast"}, {"learner": "svm"}])
def test_a_name_in_one_document_cannot_be_confirmed(tmp_path, options):
    texts, labels = corpus(1000)
    texts[0] += " for Mrs Quillfeather, on Quillfeather's card 48151623, says Mr Lockings"
    trained = Categorizer.train(texts, labels, jobs=1, **options)
    trained.save(tmp_path / "model")
    arrays = [array for array in load_file(tmp_path / "model").values() if array.dtype == np.uint64]
    stored = np.concatenate(arrays)

    def confirmed(word):
        keys = word_keys([word])
        return np.isin([*keys, *feature_keys(WORDS, keys)], stored).any()

    assert confirmed("refund")
    assert not any(
        map(confirmed, ["quillfeather", "quillfeath", "quillfeather's", "lockings", "qui"])
    )
    assert not trained.model.features(["Quillfea"]).rows.lengths().any()


def test_new_forms_of_a_word_are_known_without_a_stemmer(monkeypatch, tmp_path):
    Categorizer.train(*corpus(60), jobs=1).save(tmp_path / "model")
    monkeypatch.setitem(sys.modules, "Stemmer", None)
    results = Categorizer.load(tmp_path / "model").classify(["refunding", "locking", "invoiced"])
    assert [result.labels for result in results] == [["billing"], ["login"], ["billing"]]
