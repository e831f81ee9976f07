"""Fitting the papers' threshold function, or one threshold on out-of-fold scores."""

from collections.abc import Callable

import numpy as np

from textcat.features.rows import Rows
from textcat.learners.scorers import ThresholdFunction
from textcat.parallel import slices_of_matrix

# The fit holds a matrix of labels by labels.
MOST_LABELS = 10_000
# Where the best interval has no end, the threshold lies this far beyond the last score.
OPEN_END = 0.1
# Too little to move a threshold, but enough that outputs which barely vary get no huge weight.
RIDGE = 1e-6


def best_thresholds(scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """For each document, the middle of the best interval: that with the fewest mistakes."""
    order = np.argsort(scores, axis=1)
    ascending = np.take_along_axis(scores, order, axis=1)
    edges = np.hstack(
        [ascending[:, :1] - 2 * OPEN_END, ascending, ascending[:, -1:] + 2 * OPEN_END]
    )
    # Raising the threshold past a true label adds a mistake; past a false one, it mends one.
    steps = np.where(np.take_along_axis(targets, order, axis=1), 1.0, -1.0)
    mistakes = np.pad(steps.cumsum(axis=1), ((0, 0), (1, 0)))
    mistakes[edges[:, 1:] == edges[:, :-1]] = np.inf
    documents, best = np.arange(len(scores)), mistakes.argmin(axis=1)
    return (edges[documents, best] + edges[documents, best + 1]) / 2


def fit_threshold(scores_of: Callable[[slice], np.ndarray], labels: Rows) -> ThresholdFunction:
    """Least squares from scores to best thresholds. `scores_of` scores some of the documents."""
    size = labels.width + 1
    products, moments = np.zeros((size, size)), np.zeros(size)
    for part in slices_of_matrix(len(labels), size):
        scores = scores_of(part)
        terms = np.hstack([scores, np.ones((len(scores), 1))])
        products += terms.T @ terms
        moments += best_thresholds(scores, labels.part(part).to_dense() > 0) @ terms
    products[np.diag_indices(labels.width)] += RIDGE * len(labels)
    solution = np.linalg.solve(products, moments)
    return ThresholdFunction(solution[:-1], float(solution[-1]))


def best_f1_threshold(scores: np.ndarray, true: np.ndarray, support: int) -> float:
    """The one threshold for all `scores` that gives the highest micro-F1, midway between two.

    `true` marks the scores of true labels. `support` counts those, and any that were not scored.
    """
    order = np.argsort(-scores, axis=None)
    falling = scores.ravel()[order].astype(np.float64)
    below = np.append(falling[1:], falling[-1] - 2 * OPEN_END)
    f1 = np.cumsum(true.ravel()[order]) / (np.arange(1, len(order) + 1) + support)
    best = np.where(falling > below, f1, -1).argmax()
    return float(falling[best] + below[best]) / 2
