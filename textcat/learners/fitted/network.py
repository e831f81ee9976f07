"""The forward pass of the default model's network."""

from dataclasses import dataclass

import numpy as np

from textcat.features.rows import Rows
from textcat.features.shapes import check_shapes, require
from textcat.learners.fitted.weights import WeightTable


@dataclass(frozen=True)
class ReluNetwork:
    inputs: WeightTable  # features by hidden units
    hidden_biases: np.ndarray
    outputs: np.ndarray  # hidden units by labels
    biases: np.ndarray

    def __post_init__(self) -> None:
        sizes = check_shapes(self, hidden_biases="units", outputs="units labels", biases="labels")
        require(sizes["units"] == self.inputs.width, "the network's layers do not fit together")

    def scores(self, rows: Rows) -> np.ndarray:
        hidden = self.inputs.product(rows) + self.hidden_biases
        scores = np.maximum(hidden, 0, out=hidden) @ self.outputs
        scores += self.biases
        return scores

    def thresholds(self, scores: np.ndarray) -> np.ndarray:
        """The error ranks true labels above a label that always scores 0, and the rest below."""
        return np.zeros(1, np.float32)
