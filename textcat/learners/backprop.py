"""The networks of Zhang and Zhou (2006): BP-MLL, and BasicBP, which has another error."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from textcat.compiling import inner_kernel, kernel
from textcat.errors import CorpusError
from textcat.features.rows import Rows
from textcat.learners.estimator import COUNT, NOT_NEGATIVE, POSITIVE, Estimator, Range, check_limit
from textcat.learners.scorers import TanhNetworks, ThresholdFunction
from textcat.learners.thresholds import MOST_LABELS, fit_threshold
from textcat.parallel import thread_map
from textcat.progress import Progress

FEWEST_UNITS = 8
INITIAL_WEIGHT = 0.1


@dataclass(kw_only=True, eq=False, repr=False)
class BPMLL(Estimator):
    """One hidden layer, tanh on both, trained a document at a time on the pairwise error.

    The hidden layer has `hidden_ratio` units for each input, but at least 8 and at most
    `max_hidden`. The error of the whole set includes `penalty` times the sum of all squared
    weights, so each epoch shrinks them by `2 * learning_rate * penalty`: 5% by default, and 1% with
    the paper's 0.1. `ensemble` networks are averaged, and share one threshold function.
    """

    pairwise: ClassVar[bool] = True
    ranges: ClassVar[dict[str, Range]] = {
        "hidden_ratio": POSITIVE,
        "max_hidden": COUNT,
        "epochs": COUNT,
        "learning_rate": POSITIVE,
        "penalty": NOT_NEGATIVE,
        "ensemble": COUNT,
    }

    hidden_ratio: float = 0.2
    max_hidden: int | None = 192
    epochs: int = 100
    learning_rate: float = 0.05
    penalty: float = 0.5
    ensemble: int = 1
    random_state: int | None = 0

    def _learn(
        self, rows: Rows, labels: Rows, jobs: int | None, progress: Progress
    ) -> TanhNetworks:
        check_limit(labels.width, MOST_LABELS, "labels")
        descent = Descent(self, rows, labels)
        for epoch in range(self.epochs):
            progress("Training", epoch, self.epochs)
            descent.run_epoch(jobs)
        return descent.fitted()


@dataclass(kw_only=True, eq=False, repr=False)
class BasicBP(BPMLL):
    """The same network with squared error against 1 and -1.

    The paper's settings are `max_hidden=None, epochs=1500`.
    """

    pairwise = False

    hidden_ratio: float = 4
    # The paper's own. At BP-MLL's 0.5, labels with few documents are never learned.
    penalty: float = 0.1


class Descent:
    """An estimator's networks in training, for callers that watch them epoch by epoch."""

    def __init__(self, estimator: BPMLL, rows: Rows, labels: Rows) -> None:
        self.estimator, self.rows, self.labels = estimator, rows, labels
        self.shrink = 1 - 2 * estimator.learning_rate * estimator.penalty
        if self.shrink <= 0:
            raise ValueError("learning_rate times penalty must be below 0.5")
        units = max(round(estimator.hidden_ratio * rows.width), FEWEST_UNITS)
        units = min(units, estimator.max_hidden or units)
        documents = np.arange(len(rows))
        if estimator.pairwise:
            documents = documents[(labels.lengths() > 0) & (labels.lengths() < labels.width)]
        if not len(documents):
            raise CorpusError(
                "BP-MLL learns from documents that have some labels and lack others, "
                "and there is none; add such documents, or use the svm learner"
            )

        random = np.random.default_rng(estimator.random_state)
        self.orders = [random.permutation(documents) for _ in range(estimator.ensemble)]
        self.layers = [
            (2 * random.random((estimator.ensemble, *shape), np.float32) - 1) * INITIAL_WEIGHT
            for shape in [(rows.width, units), (units,), (labels.width, units), (labels.width,)]
        ]

    def run_epoch(self, jobs: int | None = 1) -> float:
        """Return the error met along the way, without the penalty, as a mean over the networks."""
        return float(np.mean(thread_map(self._run_network, range(len(self.orders)), jobs)))

    def penalty(self) -> float:
        squares = sum(np.square(layer).sum(dtype=np.float64) for layer in self.layers)
        return self.estimator.penalty * float(squares) / len(self.orders)

    def _run_network(self, index: int) -> float:
        network = tuple(layer[index] for layer in self.layers)
        for weights in network:
            weights *= self.shrink
        return train_epoch(
            self.orders[index],
            (self.rows.starts, self.rows.columns, self.rows.values),
            (self.labels.starts, self.labels.columns),
            network,
            np.float32(self.estimator.learning_rate),
            self.estimator.pairwise,
        )

    def fitted(self) -> TanhNetworks:
        """The networks as they stand. Further epochs change their weights."""
        input_weights, hidden_bias, output_weights, output_bias = self.layers
        at_zero = ThresholdFunction(np.zeros(self.labels.width), 0.0)
        networks = TanhNetworks(input_weights, hidden_bias, output_weights, output_bias, at_zero)
        threshold = fit_threshold(lambda part: networks.scores(self.rows.part(part)), self.labels)
        return replace(networks, threshold=threshold)


ONE = np.float32(1)
# Lambert's continued fraction for tanh, cut after 12 terms: x P(x²) / Q(x²), highest power first.
NUMERATOR = np.array(
    [2.46652683e-10, 2.37403208e-7, 5.81163053e-5, 4.9689441e-3, 0.144927536, 1], "f4"
)
DENOMINATOR = np.array(
    [3.16221389e-12, 9.49612831e-9, 4.27325774e-6, 6.10221205e-4, 0.0310559006, 0.47826087, 1], "f4"
)
SATURATION = np.float32(8)


@inner_kernel
def tanh_in_place(values: np.ndarray) -> None:
    """Within 1e-6 of the library's tanh, which cannot use vector instructions."""
    for index in range(len(values)):
        x = min(max(values[index], -SATURATION), SATURATION)
        above = below = np.float32(0)
        for coefficient in NUMERATOR:
            above = above * (x * x) + coefficient
        for coefficient in DENOMINATOR:
            below = below * (x * x) + coefficient
        values[index] = min(max(x * above / below, -ONE), ONE)


@inner_kernel
def pairwise_error(outputs: np.ndarray, signs: np.ndarray, slopes: np.ndarray) -> float:
    """BP-MLL's error, with its derivative by each output left in `slopes`.

    `signs` is 1 for a true label and -1 for a false one. The sum of exp(false - true) over all
    pairs is a product of two sums, and so costs one pass over the labels.
    """
    true_sum = false_sum = 0.0
    true_count = 0
    for label in range(len(outputs)):
        slopes[label] = np.exp(-signs[label] * outputs[label])
        if signs[label] > 0:
            true_sum += slopes[label]
            true_count += 1
        else:
            false_sum += slopes[label]
    pairs = true_count * (len(outputs) - true_count)
    for label in range(len(outputs)):
        slopes[label] *= -false_sum / pairs if signs[label] > 0 else true_sum / pairs
    return true_sum * false_sum / pairs


@inner_kernel
def squared_error(outputs: np.ndarray, signs: np.ndarray, slopes: np.ndarray) -> float:
    """BasicBP's error, likewise: halved, so that a step is the usual delta rule."""
    error = 0.0
    for label in range(len(outputs)):
        slopes[label] = outputs[label] - signs[label]
        error += slopes[label] ** 2 / 2
    return error


@kernel
def train_epoch(
    order: np.ndarray,
    rows: tuple[np.ndarray, np.ndarray, np.ndarray],
    labels: tuple[np.ndarray, np.ndarray],
    network: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    rate: np.float32,
    pairwise: bool,
) -> float:
    """Take a gradient step for each document in `order`, and return the sum of their errors."""
    starts, columns, values = rows
    label_starts, label_columns = labels
    input_weights, hidden_bias, output_weights, output_bias = network
    label_count, units = output_weights.shape
    hidden, hidden_steps = np.empty(units, np.float32), np.empty(units, np.float32)
    outputs, signs = np.empty(label_count, np.float32), np.empty(label_count, np.float32)
    slopes = np.empty(label_count, np.float32)
    error = 0.0

    for document in order:
        for unit in range(units):
            hidden[unit] = hidden_bias[unit]
            hidden_steps[unit] = 0
        for place in range(starts[document], starts[document + 1]):
            column, value = columns[place], values[place]
            for unit in range(units):
                hidden[unit] += value * input_weights[column, unit]
        tanh_in_place(hidden)
        for label in range(label_count):
            total = output_bias[label]
            for unit in range(units):
                total += hidden[unit] * output_weights[label, unit]
            outputs[label] = total
            signs[label] = -1
        tanh_in_place(outputs)

        for place in range(label_starts[document], label_starts[document + 1]):
            signs[label_columns[place]] = 1
        if pairwise:
            error += pairwise_error(outputs, signs, slopes)
        else:
            error += squared_error(outputs, signs, slopes)

        for label in range(label_count):
            step = -rate * slopes[label] * (ONE - outputs[label] * outputs[label])
            output_bias[label] += step
            for unit in range(units):
                hidden_steps[unit] += step * output_weights[label, unit]
            # Joined, these loops would round differently when their arrays happen to lie close.
            for unit in range(units):
                output_weights[label, unit] += step * hidden[unit]
        for unit in range(units):
            hidden_steps[unit] *= ONE - hidden[unit] * hidden[unit]
            hidden_bias[unit] += hidden_steps[unit]
        for place in range(starts[document], starts[document + 1]):
            column, value = columns[place], values[place]
            for unit in range(units):
                input_weights[column, unit] += value * hidden_steps[unit]
    return error
