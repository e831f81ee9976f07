"""From the signs of a document's candidates to a calibrated probability for every label."""

from dataclasses import dataclass

import numpy as np

from textcat.features.rows import Rows
from textcat.learners.fitted.shapes import check_shapes
from textcat.learners.fitted.signs import Witnesses, sigmoid


@dataclass(frozen=True)
class Judge:
    """A small network that all labels share: signs in, log-odds out. It may have no hidden unit."""

    direct: np.ndarray  # a weight for each sign
    hidden: np.ndarray  # signs by units
    hidden_biases: np.ndarray
    outputs: np.ndarray
    bias: float

    def __post_init__(self) -> None:
        check_shapes(
            self, direct="signs", hidden="signs units", hidden_biases="units", outputs="units"
        )

    def log_odds(self, signs: np.ndarray) -> np.ndarray:
        flat = signs.reshape(len(signs), -1)
        odds = self.direct @ flat + np.float32(self.bias)
        # In pieces that stay in the processor's cache.
        for start in range(0, flat.shape[1], 2048):
            hidden = flat[:, start : start + 2048].T @ self.hidden
            hidden += self.hidden_biases
            odds[start : start + 2048] += np.maximum(hidden, 0, out=hidden) @ self.outputs
        return odds.reshape(signs.shape[1:])


@dataclass(frozen=True)
class DecisionStage:
    witnesses: Witnesses
    judge: Judge
    offsets: np.ndarray  # each label's own correction to the log-odds
    cuts: np.ndarray

    def __post_init__(self) -> None:
        check_shapes(self, offsets="labels", cuts="labels")

    def scores(self, rows: Rows) -> np.ndarray:
        """Labels that are not candidates come after those that are, in the network's order."""
        scores, labels, signs = self.witnesses.candidates(rows)
        chances = sigmoid(self.judge.log_odds(signs) + self.offsets.take(labels))
        if labels.shape[1] < scores.shape[1]:
            np.put_along_axis(scores, labels, -np.inf, axis=1)
            scores -= scores.max(axis=1, keepdims=True)
            np.exp(np.maximum(scores, -50, out=scores), out=scores)
            scores *= np.minimum(chances.min(axis=1, keepdims=True), 0.05) / 2
        np.put_along_axis(scores, labels, chances, axis=1)
        return scores

    def thresholds(self, scores: np.ndarray) -> np.ndarray:
        return self.cuts
