"""Sparse rows that need only NumPy, so that classifying one file never imports SciPy."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from textcat.loops import loop, use_compiled

# Up to this many rows, NumPy multiplies them sooner than SciPy could be imported.
FEW_ROWS = 64


class Sparse(NamedTuple):
    """`Rows` as a loop takes them."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray


@dataclass(frozen=True)
class Rows:
    """A CSR matrix: row `i` holds `values[starts[i]:starts[i + 1]]` in the matching `columns`."""

    starts: np.ndarray  # int64
    columns: np.ndarray  # int32
    values: np.ndarray  # float32
    width: int
    # Where the rows are texts: the labels that each names. See `mentions.py`.
    mentions: Rows | None = None

    @classmethod
    def one_each(cls, columns: np.ndarray, width: int) -> Self:
        count = len(columns)
        return cls.from_cells(np.arange(count), columns, np.ones(count), (count, width))

    @classmethod
    def from_matrix(cls, matrix: Any) -> Self:
        """From a dense array or any SciPy sparse matrix."""
        from scipy import sparse

        csr = sparse.csr_array(matrix)
        if not csr.has_canonical_format:
            csr = csr.copy()
            csr.sum_duplicates()
        return cls(
            csr.indptr.astype(np.int64),
            csr.indices.astype(np.int32, copy=False),
            csr.data.astype(np.float32, copy=False),
            int(csr.shape[1]),
        )

    @classmethod
    def from_cells(
        cls, rows: np.ndarray, columns: np.ndarray, values: np.ndarray, shape: tuple[int, int]
    ) -> Self:
        """From entries that are already in row order."""
        starts = starts_of(np.bincount(rows, minlength=shape[0]))
        return cls(starts, columns.astype(np.int32), values.astype(np.float32), shape[1])

    @classmethod
    def from_dense(cls, dense: np.ndarray) -> Self:
        rows, columns = np.nonzero(dense)
        return cls.from_cells(rows, columns, dense[rows, columns], dense.shape)

    @classmethod
    def stack(cls, parts: Sequence[Rows]) -> Self:
        mentions = [part.mentions for part in parts if part.mentions is not None]
        return cls(
            starts_of(np.concatenate([part.lengths() for part in parts])),
            np.concatenate([part.columns for part in parts]),
            np.concatenate([part.values for part in parts]),
            parts[0].width,
            cls.stack(mentions) if mentions else None,
        )

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.width

    @property
    def arrays(self) -> Sparse:
        return Sparse(self.starts, self.columns, self.values)

    def to_scipy(self) -> Any:
        from scipy import sparse

        # With 64-bit starts SciPy would copy the columns to match.
        starts = self.starts.astype(np.int32) if len(self.columns) < 2**31 else self.starts
        return sparse.csr_array((self.values, self.columns, starts), self.shape)

    def to_dense(self) -> np.ndarray:
        dense = np.zeros(self.shape, np.float32)
        dense[self.owners(), self.columns] = self.values
        return dense

    def __len__(self) -> int:
        return len(self.starts) - 1

    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    def owners(self) -> np.ndarray:
        """The row of each stored value."""
        return np.repeat(np.arange(len(self)), self.lengths())

    def column_counts(self) -> np.ndarray:
        return np.bincount(self.columns, minlength=self.width)

    def take(self, rows: np.ndarray) -> Rows:
        lengths = self.starts[rows + 1] - self.starts[rows]
        places = ranges(self.starts[rows], lengths)
        mentions = None if self.mentions is None else self.mentions.take(rows)
        columns, values = self.columns[places], self.values[places]
        return Rows(starts_of(lengths), columns, values, self.width, mentions)

    def transposed(self) -> Rows:
        return Rows.from_matrix(self.to_scipy().T)

    def where(self, kept: np.ndarray) -> Rows:
        """Only the stored values in this mask."""
        places = np.flatnonzero(kept)
        starts = places.searchsorted(self.starts)
        return Rows(starts, self.columns.take(places), self.values.take(places), self.width)

    def part(self, which: slice) -> Rows:
        """Consecutive rows, with no copy of their values."""
        first, last, _ = which.indices(len(self))
        stored = slice(self.starts[first], self.starts[last])
        starts = self.starts[first : last + 1] - stored.start
        mentions = None if self.mentions is None else self.mentions.part(which)
        return Rows(starts, self.columns[stored], self.values[stored], self.width, mentions)

    def dot(self, matrix: np.ndarray | Rows) -> np.ndarray:
        """The dense product with a matrix that has `width` rows."""
        if isinstance(matrix, Rows):
            product = np.zeros((len(self), matrix.width), np.float32)
            multiply = _product_in_loops if use_compiled() else _product_in_numpy
            multiply(self.arrays, matrix.arrays, product)
            return product
        if len(self) > FEW_ROWS:
            return self.to_scipy() @ matrix
        product = np.zeros((len(self), matrix.shape[1]), np.result_type(self.values, matrix))
        for row, (first, last) in enumerate(pairwise(self.starts.tolist())):
            product[row] = self.values[first:last] @ matrix[self.columns[first:last]]
        return product


def _product_in_numpy(ours: Sparse, theirs: Sparse, product: np.ndarray) -> None:
    for row in range(len(product)):
        for place in range(ours.starts[row], ours.starts[row + 1]):
            part = slice(*theirs.starts[ours.columns[place] :][:2])
            product[row, theirs.columns[part]] += ours.values[place] * theirs.values[part]


@loop
def _product_in_loops(ours: Sparse, theirs: Sparse, product: np.ndarray) -> None:
    for row in range(len(product)):
        sums = product[row]
        for place in range(ours.starts[row], ours.starts[row + 1]):
            column, value = ours.columns[place], ours.values[place]
            # Unsigned places spare the check for negative ones.
            for at in range(np.uint64(theirs.starts[column]), np.uint64(theirs.starts[column + 1])):
                sums[np.uint32(theirs.columns[at])] += value * theirs.values[at]


def starts_of(lengths: np.ndarray) -> np.ndarray:
    """Where consecutive runs of these lengths start, and where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def ranges(firsts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`range(first, first + length)` for each pair, joined."""
    starts = starts_of(lengths)
    return np.arange(starts[-1]) + np.repeat(firsts - starts[:-1], lengths)
