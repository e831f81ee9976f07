"""The two base models, a ReLU network and a one-vs-rest SVM, with their one-byte weights."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from textcat.errors import DamagedWeightsError
from textcat.features.rows import Rows
from textcat.learners.interface import DenseScorer
from textcat.loops import compiled, use_compiled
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
        # Padded to a width that the processor's vectors divide.
        codes = np.zeros((height, -(-width // 32) * 32), np.int8)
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

    def product(self, rows: Rows) -> np.ndarray:
        self.check(rows.columns)
        product = np.zeros((len(rows), self.codes.shape[1]), np.float32)
        arrays = (rows.starts, rows.columns, rows.values, self.codes, self.scales, product)
        if use_compiled():
            compiled(_product_in_loops)(*arrays)
        else:
            _product_in_numpy(*arrays)
        return product[:, : self.width]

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


def _product_in_numpy(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    codes: np.ndarray,
    scales: np.ndarray,
    product: np.ndarray,
) -> None:
    for row, part in enumerate(map(slice, starts[:-1], starts[1:])):
        amounts = values[part] * scales[columns[part]]
        product[row] = (amounts[:, None] * codes[columns[part]]).sum(axis=0)


def _product_in_loops(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    codes: np.ndarray,
    scales: np.ndarray,
    product: np.ndarray,
) -> None:
    """The same sums in the same order, four terms a pass so that memory is waited for less."""
    for row in range(len(product)):
        place, end = starts[row], starts[row + 1]
        while place + 4 <= end:
            a, b, c, d = columns[place], columns[place + 1], columns[place + 2], columns[place + 3]
            of_a, of_b = values[place] * scales[a], values[place + 1] * scales[b]
            of_c, of_d = values[place + 2] * scales[c], values[place + 3] * scales[d]
            for k in range(codes.shape[1]):
                total = product[row, k] + of_a * np.float32(codes[a, k])
                total = total + of_b * np.float32(codes[b, k]) + of_c * np.float32(codes[c, k])
                product[row, k] = total + of_d * np.float32(codes[d, k])
            place += 4
        for rest in range(place, end):
            a = columns[rest]
            of_a = values[rest] * scales[a]
            for k in range(codes.shape[1]):
                product[row, k] += of_a * np.float32(codes[a, k])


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

    def scores(self, rows: Rows) -> np.ndarray:
        scores = self._hidden(rows) @ self.outputs
        scores += self.biases
        return scores

    def scores_at(self, rows: Rows, labels: np.ndarray) -> np.ndarray:
        """Of each row's own few labels."""
        scores = self._by_label.take(labels, axis=0) @ self._hidden(rows)[:, :, None]
        return scores[:, :, 0] + self.biases.take(labels)

    def _hidden(self, rows: Rows) -> np.ndarray:
        hidden = self.inputs.product(rows)
        hidden += self.hidden_biases
        return np.maximum(hidden, 0, out=hidden)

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

    def scores(self, rows: Rows) -> np.ndarray:
        if isinstance(self.weights, WeightTable):
            return self.weights.product(rows) + self.biases
        scores = rows.dot(self.weights)
        scores += self.biases
        return scores

    def weights_at(self, features: np.ndarray, labels: np.ndarray) -> np.ndarray:
        if isinstance(self.weights, WeightTable):
            return self.weights.codes[features, labels] * self.weights.scales[features]
        found = self.weights.take(features)
        owners = found.owners()
        return np.bincount(owners, found.values * (found.columns == labels[owners]), len(labels))


def blend(network: np.ndarray, svm: np.ndarray, share: float) -> np.ndarray:
    # The network's scores spread about three times as wide as the SVM's.
    blended = svm * np.float32(3 * share)
    blended += np.float32(1 - share) * network
    return blended
