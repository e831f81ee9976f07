"""Training the default model's BP-MLL variant: ReLU units, a logarithmic error, AdaGrad."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from textcat.features.rows import Rows
from textcat.learners.fitted.network import ReluNetwork
from textcat.learners.fitted.weights import WeightTable
from textcat.learners.variant_kernels import BIAS_INPUT, train_steps
from textcat.parallel import slices

# A kernel call is this short so that Ctrl-C and the progress bar get their turn.
STEPS_A_CALL = 10_000


@dataclass(frozen=True)
class NetworkSettings:
    hidden: int = 64
    steps: int = 35_000  # aimed at, within the bounds on epochs
    label_steps: int = 50  # more for each label
    least_epochs: int = 2
    most_epochs: int = 30
    input_rate: float = 0.5
    output_rate: float = 0.08
    input_dropout: float = 0.2
    margin: float = 0.3  # rare labels must win by this times log(commonest count / their count)
    negatives: int = 1024  # with more labels than this, false ones are sampled

    def epochs(self, documents: int, labels: int) -> int:
        steps = self.steps + self.label_steps * labels
        return min(max(round(steps / documents), self.least_epochs), self.most_epochs)


class Weights(NamedTuple):
    inputs: np.ndarray
    hidden_biases: np.ndarray
    outputs: np.ndarray  # labels by hidden units
    biases: np.ndarray
    label_counts: np.ndarray  # among the documents trained on


def train_network(
    rows: Rows,
    truth: Rows,
    members: np.ndarray,
    settings: NetworkSettings,
    random: np.random.Generator,
    advance: Callable[[int], None] = lambda steps: None,
) -> Weights:
    """Train on the rows numbered in `members`, telling `advance` of the steps as they are taken."""
    counts = truth.take(members).column_counts()
    seen, width = np.maximum(counts, 1), settings.hidden
    margins = (settings.margin * np.log(seen.max() / seen)).astype(np.float32)
    inputs = np.zeros((rows.width + 1, width), np.float32)
    # The random output layer and hidden bias are enough to tell the units apart.
    inputs[-1] = random.uniform(0, 0.2, width)
    outputs = random.normal(0, 1.5 / width**0.5, (truth.width, width)).astype(np.float32)
    biases = (np.log(seen / len(members)) / 2 + margins).astype(np.float32)
    input_sums = np.full(len(inputs), 20 / width, np.float32)
    output_sums = np.full(truth.width, 0.1, np.float32)
    by_frequency = np.argsort(-counts, kind="stable").astype(np.int32)

    order = np.concatenate(
        [random.permutation(members) for _ in range(settings.epochs(len(members), truth.width))]
    )
    paces = np.linspace(1, 0, len(order), endpoint=False, dtype=np.float32)
    for part in slices(len(order), STEPS_A_CALL):
        train_steps(
            rows.starts,
            rows.columns,
            rows.values,
            truth.starts,
            truth.columns,
            order[part],
            paces[part],
            by_frequency,
            margins,
            inputs,
            outputs,
            biases,
            input_sums,
            output_sums,
            float(settings.input_rate),
            float(settings.output_rate),
            float(settings.input_dropout),
            settings.negatives,
            random.integers(2**63, dtype=np.uint64),
        )
        advance(len(order[part]))
    return Weights(inputs[:-1], BIAS_INPUT * inputs[-1], outputs, biases, counts)


def side_by_side(networks: Sequence[Weights]) -> ReluNetwork:
    """One wide network that scores the mean of these."""
    shares = fold_shares([network.label_counts for network in networks])
    outputs = [network.outputs.T * share for network, share in zip(networks, shares, strict=True)]
    return ReluNetwork(
        WeightTable.of(*(network.inputs for network in networks)),
        np.concatenate([network.hidden_biases for network in networks]),
        np.ascontiguousarray(np.vstack(outputs)),
        (shares * [network.biases for network in networks]).sum(axis=0),
    )


def fold_shares(label_counts: Sequence[np.ndarray]) -> np.ndarray:
    """Each fold model's say on each label. One that never saw a label must not vote it down."""
    counts = np.array(label_counts, np.float32) + 1e-3
    return counts / counts.sum(axis=0)
