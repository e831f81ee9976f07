"""The default model's network: its error, its training step, and its estimator."""

import inspect

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import approx_fprime
from sklearn.datasets import make_multilabel_classification
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, normalize

from textcat.learners.stacking.train_network import BIAS_INPUT, Room, pairwise_error, train_steps
from textcat.learners.variant_estimator import ReluBPMLL

sides = st.lists(st.floats(-8, 8, width=32), max_size=6)
COUNTS, LABELS = make_multilabel_classification(200, 60, n_classes=4, length=80, random_state=0)


def literal_error(true, false):
    """The paper's double sum, with a label of score 0 on both sides, inside a logarithm."""
    return np.log(sum(np.exp(-(high - low)) for high in [0, *true] for low in [0, *false]))


def factored_error(true, false):
    scores = np.array([*true, *false], np.float32)
    gradient = np.empty_like(scores)
    return pairwise_error(scores, len(true), gradient), gradient


@given(sides, sides)
def test_the_error_and_its_gradient_match_the_double_sum(true, false):
    error, gradient = factored_error(true, false)
    assert error == pytest.approx(literal_error(true, false), abs=1e-4)
    if true or false:
        slopes = approx_fprime(true + false, lambda s: literal_error(*np.split(s, [len(true)])))
        np.testing.assert_allclose(gradient, slopes, atol=1e-4)


def test_huge_scores_do_not_overflow():
    error, gradient = factored_error([-500, 500], [500, -500])
    assert error == pytest.approx(1000)
    assert gradient == pytest.approx([-1, 0, 1, 0])


class Step:
    """One document of features 1 and 3 and labels 0 and 2, and a small random network."""

    def __init__(self, labels):
        random = np.random.default_rng(0)
        shapes = {"inputs": (6, 8), "outputs": (labels, 8), "biases": (labels,)}
        self.weights = {name: random.normal(0, 0.5, shape) for name, shape in shapes.items()}
        self.margins = random.uniform(0, 0.5, labels)
        self.row = np.array([0, 0.6, 0, 0.8, 0, BIAS_INPUT])

    def error(self, inputs, outputs, biases):
        scores = outputs @ np.maximum(self.row @ inputs, 0) + biases - self.margins
        return literal_error(scores[[0, 2]], np.delete(scores, [0, 2]))

    def slopes(self, name):
        def error(flat):
            return self.error(**self.weights | {name: flat.reshape(self.weights[name].shape)})

        return approx_fprime(self.weights[name].ravel(), error)

    def taken(self, negatives, state=0):
        """How far a step moves each weight, in learning rates."""
        labels = len(self.margins)
        weights = {name: array.astype(np.float32) for name, array in self.weights.items()}
        # With such large sums AdaGrad is plain descent, here at a rate of 1.
        arguments = {
            **weights,
            "starts": np.array([0, 2]),
            "columns": np.array([1, 3], np.int32),
            "values": self.row[[1, 3]].astype(np.float32),
            "label_starts": np.array([0, 2]),
            "labels": np.array([0, 2], np.int32),
            "order": np.array([0]),
            "paces": np.ones(1, np.float32),
            "rivals": np.zeros((1, 0), np.int32),
            "by_frequency": np.arange(labels, dtype=np.int32),
            "margins": self.margins.astype(np.float32),
            "input_sums": np.full(6, 1e6, np.float32),
            "output_sums": np.full(labels, 1e6, np.float32),
            "input_rate": 1e3,
            "output_rate": 1e3,
            "dropout": 0.0,
            "negatives": negatives,
            "state": np.uint64(state),
        }
        arguments["room"] = Room.of(weights["inputs"], weights["outputs"])
        train_steps(*map(arguments.get, inspect.signature(train_steps).parameters))
        return {name: (self.weights[name] - weights[name]).ravel() for name in weights}


def test_a_step_descends_the_gradient():
    step = Step(labels=5)
    for name, moved in step.taken(negatives=5).items():
        assert np.abs(moved).max() > 0.01
        np.testing.assert_allclose(moved, step.slopes(name), atol=1e-4)


def test_sampled_false_labels_estimate_the_whole_gradient():
    step = Step(labels=100)
    states = np.random.default_rng(0).integers(2**63, size=2000)
    moves = np.array([step.taken(40, state)["biases"] for state in states])
    assert (np.abs(moves) > 1e-5).sum(axis=1).max() <= 40
    np.testing.assert_allclose(moves.mean(axis=0), step.slopes("biases"), rtol=0.25, atol=1e-3)


def test_sparse_equals_dense_whatever_the_threads():
    rows = normalize(COUNTS)
    scores = [
        ReluBPMLL(hidden=16, ensemble=2).fit(X, LABELS, jobs=jobs).decision_function(X)
        for X, jobs in ((rows, 1), (sparse.csr_array(rows), 2))
    ]
    np.testing.assert_array_equal(*scores)


def test_it_works_in_a_pipeline_and_a_grid_search():
    pipeline = make_pipeline(Normalizer(), ReluBPMLL())
    search = GridSearchCV(pipeline, {"relubpmll__hidden": [1, 32]}, scoring="f1_micro", cv=2)
    search.fit(sparse.csr_array(COUNTS), LABELS)
    assert search.best_params_ == {"relubpmll__hidden": 32}
    assert search.best_score_ > f1_score(LABELS, np.ones_like(LABELS), average="micro")
