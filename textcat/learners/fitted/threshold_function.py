"""Elisseeff and Weston's threshold: one cut for each document, linear in its scores."""

from dataclasses import dataclass

import numpy as np

from textcat.features.shapes import check_shapes


@dataclass(frozen=True)
class ThresholdFunction:
    weights: np.ndarray
    bias: float

    def __post_init__(self) -> None:
        check_shapes(self, weights="labels")

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return (scores @ self.weights + self.bias)[:, None].astype(scores.dtype)
