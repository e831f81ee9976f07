import numpy as np
import pytest

from textcat.learners.stacking.hyperparameters import RerankerSettings
from textcat.learners.stacking.train_reranker import _layers, fit_reranker, reranker_gradient


@pytest.mark.parametrize("seed", range(3))
def test_the_gradient_is_the_slope_of_the_loss(seed):
    rng = np.random.default_rng(seed)
    rows, true, weights = rng.normal(size=(20, 3)), rng.random(20) < 0.4, rng.normal(size=21)

    def loss(flat):
        model = _layers(flat, 4)
        odds = np.maximum(rows @ model.hidden + model.hidden_biases, 0) @ model.outputs + flat[-1]
        squares = (model.hidden**2).sum() + (model.outputs**2).sum()
        return np.logaddexp(0, np.where(true, -odds, odds)).mean() + 0.1 * squares / 2

    gradient = np.zeros(21)
    slopes = _layers(gradient, 4), gradient[-1:]
    reranker_gradient(_layers(weights, 4), weights[-1], rows, true, 0.1, *slopes)
    steps = 1e-6 * np.eye(21)
    expected = [(loss(weights + step) - loss(weights - step)) / 2e-6 for step in steps]
    assert gradient == pytest.approx(expected, abs=1e-4)


def test_it_learns_what_no_line_can_part():
    features = np.random.default_rng(0).normal(size=(2, 4000)).astype(np.float32)
    true = features[0] * features[1] > 0
    reranker = fit_reranker(features, true, RerankerSettings(), 0)
    assert np.mean((reranker.log_odds(features) > 0) == true) > 0.95
