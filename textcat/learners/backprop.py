"""The networks of Zhang and Zhou (2006): BP-MLL, and BasicBP, which has another error."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from textcat.errors import CorpusError
from textcat.features.rows import Rows
from textcat.learners.backprop_kernels import train_epoch
from textcat.learners.base import COUNT, NOT_NEGATIVE, POSITIVE, Learner, Range, check_limit
from textcat.learners.fitted.tanh_networks import TanhNetworks
from textcat.learners.fitted.threshold_function import ThresholdFunction
from textcat.learners.thresholds import MOST_LABELS, fit_threshold
from textcat.parallel import thread_map
from textcat.progress import Progress

FEWEST_UNITS = 8
INITIAL_WEIGHT = 0.1


@dataclass(kw_only=True, eq=False, repr=False)
class BPMLL(Learner):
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


class Descent:
    """An estimator's networks in training, for callers that watch them epoch by epoch."""

    def __init__(self, recipe: BPMLL, rows: Rows, labels: Rows) -> None:
        self.recipe, self.rows, self.labels = recipe, rows, labels
        self.shrink = 1 - 2 * recipe.learning_rate * recipe.penalty
        if self.shrink <= 0:
            raise ValueError("learning_rate times penalty must be below 0.5")
        units = max(round(recipe.hidden_ratio * rows.width), FEWEST_UNITS)
        units = min(units, recipe.max_hidden or units)
        documents = np.arange(len(rows))
        if recipe.pairwise:
            documents = documents[(labels.lengths() > 0) & (labels.lengths() < labels.width)]
        if not len(documents):
            raise CorpusError(
                "BP-MLL learns from documents that have some labels and lack others, "
                "and there is none; add such documents, or use the svm learner"
            )

        random = np.random.default_rng(recipe.random_state)
        self.orders = [random.permutation(documents) for _ in range(recipe.ensemble)]
        self.layers = [
            (2 * random.random((recipe.ensemble, *shape), np.float32) - 1) * INITIAL_WEIGHT
            for shape in [(rows.width, units), (units,), (labels.width, units), (labels.width,)]
        ]

    def run_epoch(self, jobs: int | None = 1) -> float:
        """Return the error met along the way, without the penalty, as a mean over the networks."""
        return float(np.mean(thread_map(self._run_network, range(len(self.orders)), jobs)))

    def penalty(self) -> float:
        squares = sum(np.square(layer).sum(dtype=np.float64) for layer in self.layers)
        return self.recipe.penalty * float(squares) / len(self.orders)

    def _run_network(self, index: int) -> float:
        network = tuple(layer[index] for layer in self.layers)
        for weights in network:
            weights *= self.shrink
        return train_epoch(
            self.orders[index],
            (self.rows.starts, self.rows.columns, self.rows.values),
            (self.labels.starts, self.labels.columns),
            network,
            np.float32(self.recipe.learning_rate),
            self.recipe.pairwise,
        )

    def fitted(self) -> TanhNetworks:
        """The networks as they stand. Further epochs change their weights."""
        input_weights, hidden_bias, output_weights, output_bias = self.layers
        at_zero = ThresholdFunction(np.zeros(self.labels.width), 0.0)
        networks = TanhNetworks(input_weights, hidden_bias, output_weights, output_bias, at_zero)
        threshold = fit_threshold(lambda part: networks.scores(self.rows.part(part)), self.labels)
        return replace(networks, threshold=threshold)
