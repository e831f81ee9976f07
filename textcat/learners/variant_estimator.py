"""The default model's network alone, as a scikit-learn estimator."""

from dataclasses import dataclass
from numbers import Real
from typing import ClassVar

import numpy as np

from textcat.features.rows import Rows
from textcat.learners.estimator import COUNT, NOT_NEGATIVE, POSITIVE, Estimator, Range
from textcat.learners.stacking.base_models import ReluNetwork
from textcat.learners.stacking.hyperparameters import NetworkSettings
from textcat.learners.stacking.train_network import Weights, side_by_side, train_network
from textcat.parallel import thread_map
from textcat.progress import Progress

SHARE: Range = {"target_type": Real, "min_val": 0, "max_val": 1, "include_boundaries": "left"}


@dataclass(kw_only=True, eq=False, repr=False)
class ReluBPMLL(Estimator):
    """The ReLU BP-MLL network, for rows of about unit length. Its threshold is 0."""

    ranges: ClassVar = {
        "hidden": COUNT,
        "steps": COUNT,
        "ensemble": COUNT,
        "input_rate": POSITIVE,
        "output_rate": POSITIVE,
        "input_dropout": SHARE,
        "margin": NOT_NEGATIVE,
    }

    hidden: int = 256
    steps: int = NetworkSettings.steps
    input_rate: float = NetworkSettings.input_rate
    output_rate: float = NetworkSettings.output_rate
    input_dropout: float = NetworkSettings.input_dropout
    margin: float = NetworkSettings.margin
    ensemble: int = 1
    random_state: int | None = 0

    def _learn(self, rows: Rows, labels: Rows, jobs: int | None, progress: Progress) -> ReluNetwork:
        parameters = self.get_params()
        randoms = np.random.default_rng(parameters.pop("random_state")).spawn(
            parameters.pop("ensemble")
        )
        settings = NetworkSettings(**parameters)

        def train(random: np.random.Generator) -> Weights:
            return train_network(rows, labels, np.arange(len(rows)), settings, random)

        return side_by_side(thread_map(train, randoms, jobs))
