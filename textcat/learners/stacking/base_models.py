"""The two base models, a ReLU network and a one-vs-rest SVM, with their one-byte weights."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from textcat.errors import DamagedWeightsError
from textcat.features.rows import Rows, Sparse
from textcat.learners.interface import DenseScorer
from textcat.loops import loop, padded, read_ahead, weighted_sum
from textcat.parallel import slices


@dataclass(frozen=True)
class WeightTable:
    """A matrix quantized to a byte a weight: row `i` is `codes[i, :width] * scales[i]`.

    Each row has its own checksum, so that a short run reads and checks only the rows it needs.
    """

    codes: np.ndarray
    scales: np.ndarray
    checksums: np.ndarray
    width: int

    @classmethod
    def of(cls, *blocks: np.ndarray) -> Self:
        """From float matrices that stand side by side."""
        height, width = len(blocks[0]), sum(block.shape[1] for block in blocks)
        scales = np.empty(height, np.float32)
        codes = np.zeros((height, padded(width)), np.int8)
        for part in slices(height, 1024):
            weights = np.hstack([block[part] for block in blocks])
            scales[part] = np.maximum(np.abs(weights).max(axis=1) / 127, 1e-20)
            codes[part, :width] = np.rint(weights / scales[part, None])
        table = cls(codes, scales, _checksums(codes), width)
        table._checked[:] = True
        return table

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.codes), self.width

    @cached_property
    def _checked(self) -> np.ndarray:
        """Which rows are; and last, whether all are."""
        return np.zeros(len(self.codes) + 1, bool)

    def product(self, rows: Rows, biases: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """With a bias added to each column."""
        self.check(rows.columns)
        product = np.empty((len(rows), self.width), np.float32) if out is None else out
        room = np.empty(self.codes.shape[1] + len(rows.columns), np.float32)
        read_ahead(len(rows.columns), self.codes, self.scales)
        _product(rows.arrays, self.codes, self.scales, biases, room, product)
        return product

    def check(self, needed: np.ndarray | None = None) -> None:
        """Compare these rows, or all, with their checksums."""
        if self._checked[-1]:
            return
        if needed is None or len(needed) > len(self.codes):
            needed = np.arange(len(self.codes))
        for part in slices(len(needed), 4096):
            rows = needed[part][~self._checked.take(needed[part])]
            if (_checksums(self.codes.take(rows, axis=0)) != self.checksums.take(rows)).any():
                raise DamagedWeightsError("a checksum of its weights is wrong")
            self._checked[rows] = True
        self._checked[-1] = self._checked[:-1].all()


@loop
def _product(
    rows: Sparse,
    codes: np.ndarray,
    scales: np.ndarray,
    biases: np.ndarray,
    room: np.ndarray,
    product: np.ndarray,
) -> None:
    sums, amounts = room[: codes.shape[1]], room[codes.shape[1] :]
    for row in range(len(product)):
        first, last = rows.starts[row], rows.starts[row + 1]
        columns, values = rows.columns[first:last], rows.values[first:last]
        for term in range(len(columns)):
            amounts[term] = values[term] * scales[np.uint32(columns[term])]
        weighted_sum(codes, 0, columns, amounts, sums)
        for column in range(len(biases)):
            product[row, column] = sums[column] + biases[column]


@loop
def _output_layer(
    hidden: np.ndarray,
    weights: np.ndarray,
    biases: np.ndarray,
    active: np.ndarray,
    room: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Of the units that are above 0, which are about half."""
    sums, amounts = room[: weights.shape[1]], room[weights.shape[1] :]
    for row in range(len(scores)):
        count = np.uint64(0)
        for unit in range(hidden.shape[1]):
            active[count], amounts[count] = unit, hidden[row, unit]
            count += np.uint64(hidden[row, unit] > 0)
        weighted_sum(weights, 0, active[:count], amounts, sums)
        for label in range(len(biases)):
            scores[row, label] = sums[label] + biases[label]


def _checksums(codes: np.ndarray) -> np.ndarray:
    words = codes.view(np.uint64)
    return words @ (2 * np.arange(words.shape[1], dtype=np.uint64) + 1)


@dataclass(frozen=True)
class ReluNetwork(DenseScorer):
    """Its error ranks true labels above a label that always scores 0, and the rest below."""

    inputs: WeightTable  # features by hidden units
    hidden_biases: np.ndarray
    outputs: np.ndarray  # hidden units by labels
    biases: np.ndarray

    def scores(self, rows: Rows, out: np.ndarray | None = None) -> np.ndarray:
        hidden, weights = self.inputs.product(rows, self.hidden_biases), self._padded
        scores = np.empty((len(rows), len(self.biases)), np.float32) if out is None else out
        room = np.empty(len(weights), np.int32), np.empty(sum(weights.shape), np.float32)
        _output_layer(hidden, weights, self.biases, *room, scores)
        return scores

    def scores_at(self, rows: Rows, labels: np.ndarray) -> np.ndarray:
        """Of each row's own few labels."""
        hidden = np.maximum(self.inputs.product(rows, self.hidden_biases), 0)
        scores = self._by_label.take(labels, axis=0) @ hidden[:, :, None]
        return scores[:, :, 0] + self.biases.take(labels)

    @cached_property
    def _padded(self) -> np.ndarray:
        weights = np.zeros((len(self.outputs), padded(len(self.biases))), np.float32)
        weights[:, : len(self.biases)] = self.outputs
        return weights

    @cached_property
    def _by_label(self) -> np.ndarray:
        return np.ascontiguousarray(self.outputs.T)


@dataclass(frozen=True)
class Centroids(DenseScorer):
    """A row's likeness to each label's mean row. Only labels that share a feature cost anything."""

    weights: Rows  # features by labels
    bias: float

    def scores(self, rows: Rows) -> np.ndarray:
        scores = rows.dot(self.weights)
        scores += np.float32(self.bias)
        return scores


@dataclass(frozen=True)
class OneVsRestSVM:
    """One linear classifier a label. Its weights are sparse when labels are many."""

    weights: WeightTable | Rows
    biases: np.ndarray
    share: float = 0.5  # its weight in `blend`

    def scores(self, rows: Rows, out: np.ndarray | None = None) -> np.ndarray:
        if isinstance(self.weights, WeightTable):
            return self.weights.product(rows, self.biases, out)
        scores = rows.dot(self.weights)
        return np.add(scores, self.biases, out=scores if out is None else out)

    def weights_at(self, features: np.ndarray, labels: np.ndarray) -> np.ndarray:
        if isinstance(self.weights, WeightTable):
            return self.weights.codes[features, labels] * self.weights.scales[features]
        found = self.weights.take(features)
        owners = found.owners()
        return np.bincount(owners, found.values * (found.columns == labels[owners]), len(labels))


def blend(
    network: np.ndarray, svm: np.ndarray, share: float, out: np.ndarray | None = None
) -> np.ndarray:
    out = np.empty(network.shape, np.float32) if out is None else out
    _blend(network, svm, share, out)
    return out


@loop
def _blend(network: np.ndarray, svm: np.ndarray, share: float, out: np.ndarray) -> None:
    # The network's scores spread about three times as wide as the SVM's.
    of_network, of_svm = np.float32(1 - share), np.float32(3 * share)
    for row in range(len(out)):
        for label in range(out.shape[1]):
            out[row, label] = svm[row, label] * of_svm + of_network * network[row, label]
