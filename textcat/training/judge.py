"""Fitting the judge, which turns a candidate's signs into a probability."""

import warnings
from collections.abc import Sequence

import numpy as np

from textcat.learners.fitted.decision_stage import Judge
from textcat.training.logistic import fit_logistic
from textcat.training.settings import StageSettings

# With fewer true or false candidates than this, hidden units learn only noise.
LEAST_FOR_HIDDEN = 250
# And with fewer than this, the score has to serve as the log-odds as it is.
LEAST_FOR_FITTING = 5
BATCH = 512
PENALTY = 20
SCHEDULE = ((0.015, 0.7), (0.002, 0.3))


def fit_judge(signs: np.ndarray, true: np.ndarray, stage: StageSettings, seed: int) -> Judge:
    """`signs` is signs by candidates."""
    if min(true.sum(), (~true).sum()) < LEAST_FOR_FITTING:
        return _linear(np.eye(1, len(signs) + 1)[0])
    centres = signs.mean(axis=1, dtype=np.float64).astype(np.float32)
    spreads = np.maximum(signs.std(axis=1), 0.05)
    standard = np.ascontiguousarray((signs.T - centres) / spreads)
    if stage.hidden and min(true.sum(), (~true).sum()) >= LEAST_FOR_HIDDEN:
        judge = _network(standard, true, stage, seed)
    else:
        judge = _logistic(standard, true, spreads[0], centres[0])
    direct, weights = judge.direct / spreads, judge.hidden / spreads[:, None]
    return Judge(
        direct,
        np.ascontiguousarray(weights),
        judge.hidden_biases - centres @ weights,
        judge.outputs,
        float(judge.bias - centres @ direct),
    )


def _network(signs: np.ndarray, true: np.ndarray, stage: StageSettings, seed: int) -> Judge:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    batch = min(BATCH, len(signs))
    network = MLPClassifier(
        (stage.hidden,),
        alpha=PENALTY * batch / len(signs),
        batch_size=batch,
        warm_start=True,
        random_state=seed,
    )
    # scikit-learn's Adam keeps one rate, and at the first one its last steps are mostly noise.
    for rate, share in SCHEDULE:
        epochs = int(np.clip(round(share * stage.updates * batch / len(signs)), 1, 200 * share))
        network.set_params(learning_rate_init=rate, max_iter=epochs, n_iter_no_change=epochs)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(signs, true)
    (weights, outputs), (biases, bias) = network.coefs_, network.intercepts_
    return Judge(np.zeros(signs.shape[1], np.float32), weights, biases, outputs[:, 0], bias[0])


def _logistic(signs: np.ndarray, true: np.ndarray, spread: float, centre: float) -> Judge:
    """Starts from the first sign, the score, as the log-odds, which keeps a tiny corpus safe."""
    design = np.hstack([signs, np.ones((len(signs), 1), np.float32)])
    start, pull = np.zeros(design.shape[1], np.float32), np.full(design.shape[1], 10.0)
    start[[0, -1]], pull[[0, -1]] = (spread, centre), 1
    return _linear(start + fit_logistic(design, true, design @ start, pull))


def _linear(weights: np.ndarray) -> Judge:
    """From a weight for each sign, and last the bias."""
    none = np.zeros(0, np.float32)
    hidden = np.zeros((len(weights) - 1, 0), np.float32)
    return Judge(weights[:-1].astype(np.float32), hidden, none, none, weights[-1])


def mean_judge(judges: Sequence[Judge]) -> Judge:
    return Judge(
        np.mean([judge.direct for judge in judges], axis=0),
        np.hstack([judge.hidden for judge in judges]),
        np.concatenate([judge.hidden_biases for judge in judges]),
        np.concatenate([judge.outputs for judge in judges]) / len(judges),
        float(np.mean([judge.bias for judge in judges])),
    )
