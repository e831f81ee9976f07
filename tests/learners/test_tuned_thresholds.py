"""The papers' learners with defaults for text, and a threshold that is chosen on folds."""

import numpy as np
import pytest

from textcat.features.rows import Rows
from textcat.learners.catalog import LEARNERS
from textcat.learners.thresholds import best_f1_threshold
from textcat.model.evaluate import measure
from textcat.model.file import load_model, save_model
from textcat.training.settings import choose_settings
from textcat.training.train import fit

RIVALS = [name for name in LEARNERS if name not in ("bpmll", "svm")]


def invent(count, seed):
    """Short texts, with two of 20 labels each, and as much noise as signal."""
    random, texts, labels = np.random.default_rng(seed), [], []
    words = ["".join(word) for word in np.random.default_rng(0).choice([*"bcdfgklmnpt"], (260, 5))]
    for _ in range(count):
        own = random.choice(20, 2, replace=False)
        signal = np.repeat(3 * own, 2) + random.integers(3, size=4)
        chosen = [*signal, *random.integers(60, 260, 4)]
        texts.append(" ".join(words[at] for at in random.permutation(chosen)))
        labels.append([f"label{at}" for at in own])
    return texts, labels


def train(name, corpus, held_out=0):
    settings = choose_settings(learner=name)
    return fit(*corpus, settings, held_out=held_out, jobs=1).model


@pytest.mark.parametrize("name", RIVALS)
def test_each_learner_labels_new_texts_and_is_saved_whole(name, tmp_path):
    model, (texts, labels) = train(name, invent(150, 1)), invent(200, 2)
    f1 = measure(model, texts, labels).overall()["micro_f1"]
    assert f1 > 0.8
    save_model(model, tmp_path / "model")
    assert load_model(tmp_path / "model").classify(texts) == model.classify(texts)


def test_the_model_is_the_same_however_much_is_held_out(monkeypatch):
    monkeypatch.setattr("textcat.learners.papers.TUNING_DOCUMENTS", 40)
    texts, _ = corpus = invent(150, 1)
    assert train("mlrs", corpus).classify(texts) == train("mlrs", corpus, 150).classify(texts)


@pytest.mark.parametrize("name", RIVALS)
def test_a_handful_of_documents_is_learned(name):
    texts = ["wheat crop", "wheat harvest", "crop harvest", "oil well", "oil barrel", "barrel well"]
    labels = [["grain"]] * 3 + [["crude"]] * 3
    assert [result.labels for result in train(name, (texts, labels)).classify(texts)] == labels


def test_the_paper_preset_keeps_the_papers_settings():
    corpus = invent(40, 1)
    machine = fit(*corpus, choose_settings("paper", learner="ranksvm")).model.scorer
    assert machine.degree == 8 and machine.label_thresholds is None
    assert (
        len(fit(*corpus, choose_settings("paper", learner="adtboost")).model.scorer.parents) == 50
    )


def test_dense_attributes_keep_the_papers_kernel():
    values = np.random.default_rng(0).normal(size=(40, 3))
    labels = [["high" if row[0] > 0 else "low"] for row in values]
    assert train("ranksvm", (Rows.from_dense(values), labels)).scorer.scorer.degree == 8


@pytest.mark.parametrize("seed", range(10))
def test_no_threshold_has_a_higher_f1(seed):
    random = np.random.default_rng(seed)
    scores = random.integers(8, size=(10, 4)).astype(np.float32)
    true = random.random(scores.shape) < scores / 8

    def f1(threshold):
        assigned = scores > threshold
        return (assigned & true).sum() / (assigned.sum() + true.sum() + 3)

    assert f1(best_f1_threshold(scores, true, true.sum() + 3)) == max(map(f1, range(-1, 8)))
