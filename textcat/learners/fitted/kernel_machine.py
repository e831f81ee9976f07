"""What Rank-SVM leaves behind."""

from dataclasses import dataclass

import numpy as np

from textcat.features.rows import Rows
from textcat.features.shapes import check_shapes, require
from textcat.learners.fitted.batches import exact_dot, in_batches
from textcat.learners.fitted.threshold_function import ThresholdFunction


@dataclass(frozen=True)
class KernelMachine:
    """Scores are weighted sums of a document's kernel values with the support vectors."""

    vectors: np.ndarray | Rows
    weights: np.ndarray
    gamma: float
    degree: int
    threshold: ThresholdFunction

    def __post_init__(self) -> None:
        sizes = check_shapes(self, vectors="inputs vectors", weights="vectors labels")
        require(len(self.threshold.weights) == sizes["labels"], "the threshold has other labels")

    def scores(self, rows: Rows) -> np.ndarray:
        def score(part: Rows) -> np.ndarray:
            return polynomial_kernel(part, self.vectors, self.gamma, self.degree) @ self.weights

        return in_batches(score, rows, len(self.weights))

    def thresholds(self, scores: np.ndarray) -> np.ndarray:
        return self.threshold(scores)


def polynomial_kernel(
    rows: Rows, vectors: np.ndarray | Rows, gamma: float, degree: int
) -> np.ndarray:
    """`(gamma x·v + 1) ** degree` for each row x and each column v of `vectors`."""
    base = exact_dot(rows, vectors) * np.float64(gamma) + 1
    # Squaring is several times quicker than NumPy's general power.
    while degree > 1 and degree % 2 == 0:
        base *= base
        degree //= 2
    return base if degree == 1 else base**degree
