import numpy as np
import pytest

from textcat.errors import CorpusError
from textcat.features.rows import Rows
from textcat.learners.backprop import BPMLL, BasicBP, Descent, pairwise_error, tanh_in_place
from textcat.learners.thresholds import best_thresholds, fit_threshold


def double_sum(outputs, truth):
    return np.mean([np.exp(false - true) for true in outputs[truth] for false in outputs[~truth]])


def squares(outputs, truth):
    return ((outputs - np.where(truth, 1, -1)) ** 2).sum() / 2


def forward(layers, x):
    input_weights, hidden_bias, output_weights, output_bias = layers
    return np.tanh(np.tanh(x @ input_weights + hidden_bias) @ output_weights.T + output_bias)


def some_labels(random, count):
    return random.permutation(count) < random.integers(1, count)


def test_the_quick_tanh_is_tanh():
    values = np.append(np.linspace(-12, 12, 100_001), [-1e30, 1e30]).astype(np.float32)
    expected = np.tanh(values, dtype=np.float64)
    tanh_in_place(values)
    np.testing.assert_allclose(values, expected, rtol=0, atol=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_the_factored_error_is_the_double_sum(seed):
    random = np.random.default_rng(seed)
    truth = some_labels(random, random.integers(2, 40))
    outputs = random.uniform(-1, 1, len(truth)).astype(np.float32)
    signs = np.where(truth, 1, -1).astype(np.float32)
    error = pairwise_error(outputs, signs, np.empty_like(outputs))
    assert error == pytest.approx(double_sum(outputs, truth), rel=1e-5)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("learner", "error_of"), [(BPMLL, double_sum), (BasicBP, squares)])
def test_a_step_follows_the_finite_difference_gradient(learner, error_of, seed):
    random = np.random.default_rng(seed)
    x, truth = random.normal(size=7) * (random.random(7) < 0.6), some_labels(random, 5)
    recipe = learner(learning_rate=1, penalty=0, random_state=seed)
    descent = Descent(recipe, Rows.from_matrix(x[None]), Rows.from_matrix(truth[None] * 1))
    for layer in descent.layers:
        layer *= 5
    before = [layer[0].astype(np.float64) for layer in descent.layers]

    assert descent.run_epoch() == pytest.approx(error_of(forward(before, x), truth), rel=1e-5)
    for weights, after in zip(before, descent.layers, strict=True):
        for place, weight in np.ndenumerate(weights.copy()):
            errors = []
            for nudge in (1e-6, -1e-6, 0):
                weights[place] = weight + nudge
                errors.append(error_of(forward(before, x), truth))
            slope = (errors[0] - errors[1]) / 2e-6
            assert weight - after[0][place] == pytest.approx(slope, abs=2e-5)


@pytest.mark.parametrize(("options", "kept"), [({}, 0.95), ({"penalty": 0.1}, 0.99)])
def test_only_the_penalty_moves_the_weights_of_an_absent_word(options, kept):
    descent = Descent(BPMLL(**options), Rows.from_matrix(np.eye(2, 3)), Rows.from_matrix(np.eye(2)))
    before = descent.layers[0][0, 2].copy()
    descent.run_epoch()
    np.testing.assert_allclose(descent.layers[0][0, 2], kept * before, rtol=1e-6)


@pytest.mark.parametrize(
    ("learner", "inputs", "units"),
    [
        (BPMLL(), 600, 120),
        (BPMLL(), 10, 8),
        (BPMLL(), 5000, 192),
        (BasicBP(max_hidden=None), 103, 412),
    ],
)
def test_the_hidden_layer_follows_the_inputs(learner, inputs, units):
    learner.set_params(epochs=1).fit(np.eye(2, inputs), np.eye(2))
    assert learner.fitted_.hidden_bias.shape == (1, units)


def test_an_ensemble_is_the_mean_of_different_networks():
    x = np.random.default_rng(0).normal(size=(30, 4))
    learner = BPMLL(ensemble=3, epochs=5).fit(x, np.c_[x[:, :2] > 0, x[:, 0] <= 0])
    layers = list(vars(learner.fitted_).values())[:4]
    outputs = [forward(network, x) for network in zip(*layers, strict=True)]
    assert np.abs(outputs[0] - outputs[1]).max() > 1e-3
    np.testing.assert_allclose(learner.raw_scores(x), np.mean(outputs, axis=0), atol=1e-5)


def test_documents_with_no_pair_of_labels_are_not_enough():
    with pytest.raises(CorpusError, match="some labels and lack others"):
        BPMLL().fit(np.eye(2), [[1, 1], [0, 0]])


def test_the_best_cut_is_the_middle_of_the_best_interval():
    scores = np.tile([0.9, -0.5, 0.1], (3, 1))
    truth = np.array([[1, 0, 0], [0, 0, 0], [1, 1, 1]], bool)
    assert best_thresholds(scores, truth) == pytest.approx([0.5, 1.0, -0.6])


def test_no_cut_makes_fewer_mistakes_than_the_best():
    random = np.random.default_rng(0)
    scores, truth = random.integers(0, 5, (200, 6)).astype(float), random.random((200, 6)) < 0.4

    def mistakes(cuts):
        return np.where(truth, scores <= cuts, scores >= cuts).sum(axis=1)

    fewest = np.min([mistakes(cut) for cut in np.arange(-0.5, 5, 0.5)], axis=0)
    np.testing.assert_array_equal(mistakes(best_thresholds(scores, truth)[:, None]), fewest)


def test_the_threshold_function_is_the_least_squares_fit():
    random = np.random.default_rng(0)
    scores, truth = random.uniform(-1, 1, (80, 4)), random.random((80, 4)) < 0.4
    terms = np.c_[scores, np.ones(80)]
    expected = terms @ np.linalg.lstsq(terms, best_thresholds(scores, truth))[0]
    threshold = fit_threshold(scores.__getitem__, Rows.from_matrix(truth * 1))
    np.testing.assert_allclose(threshold(scores)[:, 0], expected, atol=1e-5)
