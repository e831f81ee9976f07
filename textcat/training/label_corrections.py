"""Fitting each label's own correction to the judge, who treats all labels alike."""

import numpy as np

from textcat.learners.fitted.decision_stage import LabelCorrections, context_of
from textcat.training.logistic import fit_logistic

# Each weight is shrunk as if by this much evidence that it is 0.
BIAS_PRIOR, CONTEXT_PRIOR = 5.0, 10.0


def fit_corrections(
    labels: np.ndarray, odds: np.ndarray, true: np.ndarray, width: int, watched: np.ndarray
) -> LabelCorrections:
    """A logistic regression for each label, on top of the log-odds of its candidates."""
    context = context_of(labels, odds, watched, width)
    context = np.hstack([context, np.ones((len(context), 1), np.float32)])
    pull = np.append(np.full(len(watched), CONTEXT_PRIOR), BIAS_PRIOR)
    # A candidate with next to no chance teaches nothing unless it is true.
    cells = np.flatnonzero(((odds > -8) | true).ravel())
    cells = cells[labels.ravel()[cells].argsort(kind="stable")]
    ends = np.bincount(labels.ravel()[cells], minlength=width).cumsum()
    weights = np.zeros((width, len(pull)), np.float32)
    for label, own in enumerate(np.split(cells, ends[:-1])):
        if len(own):
            design = context[own // labels.shape[1]]
            weights[label] = fit_logistic(design, true.take(own), odds.take(own), pull)
    return LabelCorrections(weights[:, -1].copy(), watched, weights[:, :-1].T.copy())
