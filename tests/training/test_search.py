"""`--preset best`, its search, and ensembles."""

import numpy as np
import pytest

from textcat import Categorizer
from textcat.features.rows import Rows
from textcat.model.file import load_model
from textcat.training.settings import choose_settings
from textcat.training.train import train_model

LABELS = [["a"], ["b"], ["c"], ["a", "c"]] * 10


def test_a_seed_fixes_the_search_whatever_the_cores(textcat, invent, tmp_path):
    rows = (f"{text},{'|'.join(some)}" for text, some in zip(invent(LABELS), LABELS, strict=True))
    (tmp_path / "c.csv").write_text("\n".join(["text,labels", *rows]))
    for jobs in (1, 2):
        textcat(*f"train c.csv --preset best --trials 3 -m {jobs} -j {jobs}".split(), cwd=tmp_path)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()
    assert load_model(tmp_path / "1").about["settings"]["trials"] == 3


@pytest.mark.parametrize("texts", [["wheat", "oil"], ["same", "same"], ["wheat", "", "oil"]])
def test_a_tiny_corpus_can_be_searched(texts):
    labels = ["a", "b", "b"][: len(texts)]
    [result] = Categorizer.train(texts, labels, preset="best", jobs=1).classify(texts[:1])
    assert result.labels and all(0 <= topic.score <= 1 for topic in result.topics)


@pytest.mark.parametrize("filled", [1, 0.2], ids=["dense", "sparse"])
def test_numeric_rows_can_be_searched(filled):
    random = np.random.default_rng(0)
    numbers = random.random((120, 8)) * (random.random((120, 8)) < filled)
    numbers[::2, 0] += 2
    rows, labels = Rows.from_dense(numbers), [["high"], ["low"]] * 60
    model = train_model(rows, labels, choose_settings("best", trials=3), jobs=1)
    assert model.about["held_out"]["micro_f1"] > 0.9


def test_the_search_keeps_the_users_own_options(invent, tmp_path):
    (tmp_path / "stop.txt").write_text("common\n")
    texts = [f"common {text}" for text in invent(LABELS)]
    options = {"stoplist": tmp_path / "stop.txt", "keep_top": 150}
    trained = Categorizer.train(texts, LABELS, preset="best", trials=3, jobs=1, **options)
    assert sum(trained.about["features"]["counts"].values()) == 150
    assert trained.classify(["common"])[0].status == "review"


@pytest.mark.parametrize("learner", ["svm", "bpmll"])
def test_the_best_preset_takes_any_learner(invent, learner):
    texts = invent(LABELS)
    trained = Categorizer.train(texts, LABELS, preset="best", learner=learner, trials=0, jobs=1)
    assert trained.evaluate(texts, LABELS)["micro_f1"] > 0.9


def test_an_ensemble_has_more_networks_and_they_differ():
    texts = [" ".join(own) for own in LABELS]
    one, two = (
        Categorizer.train(texts, LABELS, preset="best", ensemble=count).model for count in (1, 2)
    )
    one, two = (model.scorer.base.network.hidden_biases for model in (one, two))
    assert len(two) == 2 * len(one)
    assert len(np.unique(two)) > len(one)
