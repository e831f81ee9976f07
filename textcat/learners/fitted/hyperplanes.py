"""What the baseline SVM leaves behind."""

from dataclasses import dataclass

import numpy as np

from textcat.features.rows import Rows
from textcat.features.shapes import check_shapes
from textcat.learners.fitted.batches import exact_dot


@dataclass(frozen=True)
class Hyperplanes:
    weights: np.ndarray | Rows
    bias: np.ndarray

    def __post_init__(self) -> None:
        check_shapes(self, weights="inputs labels", bias="labels")

    def scores(self, rows: Rows) -> np.ndarray:
        return exact_dot(rows, self.weights) + self.bias

    def thresholds(self, scores: np.ndarray) -> np.ndarray:
        return np.zeros(1)
