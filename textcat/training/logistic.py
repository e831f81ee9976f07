"""Logistic regression on top of given log-odds.

scikit-learn's takes no such offset, and the fast preset could not afford to import it.
"""

import numpy as np

from textcat.learners.fitted.ranking import sigmoid


def fit_logistic(
    design: np.ndarray, true: np.ndarray, offsets: np.ndarray, pull: np.ndarray
) -> np.ndarray:
    """By Newton's method, with each weight pulled toward 0 as hard as `pull` says."""
    weights = np.zeros(design.shape[1], np.float32)
    for _ in range(25):
        chances = sigmoid(offsets + design @ weights)
        slope = design.T @ (chances - true) + pull * weights
        curve = design.T @ (design * (chances * (1 - chances))[:, None]) + np.diag(pull)
        step = np.linalg.solve(curve, slope)
        weights -= step / max(size := np.abs(step).max(), 1)
        if size < 0.05:
            break
    return weights
