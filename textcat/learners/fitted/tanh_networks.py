"""What BP-MLL and BasicBP leave behind."""

from dataclasses import dataclass

import numpy as np

from textcat.features.rows import Rows
from textcat.features.shapes import check_shapes, require
from textcat.learners.fitted.batches import in_batches
from textcat.learners.fitted.threshold_function import ThresholdFunction


@dataclass(frozen=True)
class TanhNetworks:
    """The mean output of one or more networks, each `tanh(tanh(xV + γ)W + θ)`."""

    input_weights: np.ndarray
    hidden_bias: np.ndarray
    output_weights: np.ndarray
    output_bias: np.ndarray
    threshold: ThresholdFunction

    def __post_init__(self) -> None:
        sizes = check_shapes(
            self,
            input_weights="networks inputs units",
            hidden_bias="networks units",
            output_weights="networks labels units",
            output_bias="networks labels",
        )
        require(sizes["networks"], "there is no network")
        require(len(self.threshold.weights) == sizes["labels"], "the threshold has other labels")

    def scores(self, rows: Rows) -> np.ndarray:
        return in_batches(self._mean_output, rows, max(self.output_weights.shape))

    def thresholds(self, scores: np.ndarray) -> np.ndarray:
        return self.threshold(scores)

    def _mean_output(self, rows: Rows) -> np.ndarray:
        total = np.zeros((len(rows), self.output_bias.shape[1]))
        for network, weights in enumerate(self.input_weights):
            hidden = np.tanh(rows.dot(weights) + self.hidden_bias[network])
            sums = hidden @ self.output_weights[network].T + self.output_bias[network]
            # In single precision, confident outputs would tie at 1.
            total += np.tanh(sums, dtype=np.float64)
        return total / len(self.input_weights)
