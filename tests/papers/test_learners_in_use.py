"""The papers' learners in a model file, behind the commands, and on real data."""

import json

import numpy as np
import pytest
from sklearn.metrics import label_ranking_average_precision_score as average_precision
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import MultiLabelBinarizer

from textcat.corpus.read import read_corpus
from textcat.features.inputs import inputs_of
from textcat.learners.catalog import LEARNERS, make_estimator
from textcat.learners.folds import assign_folds
from textcat.learners.mlrs import MLRS
from textcat.model.file import load_model, save_model
from textcat.training.settings import choose_settings
from textcat.training.train import fit


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("kind", ["sample", "small_yeast"])
def test_a_saved_model_answers_as_it_did(learner, kind, request, tmp_path):
    corpus = read_corpus(request.getfixturevalue(kind))
    inputs = inputs_of(corpus)
    model = fit(inputs, corpus.labels, choose_settings("paper", learner=learner)).model
    save_model(model, tmp_path / "model")
    results = load_model(tmp_path / "model").classify(inputs)
    assert results == model.classify(inputs)
    pairs = zip(results, corpus.labels, strict=True)
    assert np.mean([result.topics[0].label in true for result, true in pairs if true]) > 0.7


@pytest.mark.parametrize("words", [["ranksvm"], ["basicbp", "--ensemble", 2]])
def test_the_commands_serve_a_learner(textcat, sample, stories, tmp_path, words):
    model = ["-m", tmp_path / "model.textcat"]
    textcat("train", sample, *model, "--learner", *words)
    assert json.loads(textcat("evaluate", sample, *model, "--json").stdout)["one_error"] < 0.3
    story = sorted(stories.glob("*.txt"))[0]
    classified = json.loads(textcat("classify", story, *model, "--json").stdout)
    labelled = json.loads(textcat("label", story, *model, "-o", "-").stdout)
    assert classified["topics"] == labelled["topics"] != []


def test_rough_sets_beat_a_plain_vote_of_the_same_neighbours(data):
    wins = {"mlrs": 0, "mlrs-lc": 0}
    for name in ("yeast", "emotions", "medical", "enron", "bibtex-train"):
        corpus = read_corpus(data / "mulan" / f"{name}.arff")
        x, truth = corpus.matrix, MultiLabelBinarizer().fit_transform(corpus.labels)
        held = assign_folds(len(truth), 3, seed=0) == 0
        search = NearestNeighbors(n_neighbors=MLRS.neighbours, metric="cosine").fit(x[~held])
        nearest = search.kneighbors(x[held], return_distance=False)
        # Ties would count against the vote, so the commoner label takes them.
        votes = truth[~held][nearest].sum(axis=1) + truth[~held].mean(axis=0)
        plain = average_precision(truth[held], votes)
        for learner in wins:
            fitted = make_estimator(learner, seed=0).fit(x[~held], truth[~held])
            rough = average_precision(truth[held], fitted.decision_function(x[held]))
            print(f"{name}: {learner} {rough:.3f}, plain vote {plain:.3f}")
            wins[learner] += rough > plain
    assert min(wins.values()) >= 3, wins
