"""Sparse rows that need only NumPy, so that classifying one file never imports SciPy."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np

# Up to this many rows, NumPy multiplies them sooner than SciPy could be imported.
FEW_ROWS = 64


@dataclass(frozen=True)
class Rows:
    """A CSR matrix: row `i` holds `values[starts[i]:starts[i + 1]]` in the matching `columns`."""

    starts: np.ndarray  # int64
    columns: np.ndarray  # int32
    values: np.ndarray  # float32
    width: int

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
    def stack(cls, parts: Sequence["Rows"]) -> Self:
        return cls(
            starts_of(np.concatenate([part.lengths() for part in parts])),
            np.concatenate([part.columns for part in parts]),
            np.concatenate([part.values for part in parts]),
            parts[0].width,
        )

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.width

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

    def take(self, rows: np.ndarray) -> "Rows":
        lengths = self.starts[rows + 1] - self.starts[rows]
        places = ranges(self.starts[rows], lengths)
        return Rows(starts_of(lengths), self.columns[places], self.values[places], self.width)

    def transposed(self) -> "Rows":
        return Rows.from_matrix(self.to_scipy().T)

    def where(self, kept: np.ndarray) -> "Rows":
        """Only the stored values in this mask."""
        places = np.flatnonzero(kept)
        starts = places.searchsorted(self.starts)
        return Rows(starts, self.columns.take(places), self.values.take(places), self.width)

    def part(self, which: slice) -> "Rows":
        """Consecutive rows, with no copy of their values."""
        first, last, _ = which.indices(len(self))
        stored = slice(self.starts[first], self.starts[last])
        starts = self.starts[first : last + 1] - stored.start
        return Rows(starts, self.columns[stored], self.values[stored], self.width)

    def dot(self, matrix: "np.ndarray | Rows") -> np.ndarray:
        """The dense product with a matrix that has `width` rows."""
        if len(self) > FEW_ROWS:
            if isinstance(matrix, Rows):
                return (self.to_scipy() @ matrix.to_scipy()).toarray()
            return self.to_scipy() @ matrix
        if isinstance(matrix, Rows):
            product = np.zeros((len(self), matrix.width), np.float32)
        else:
            product = np.zeros((len(self), matrix.shape[1]), np.result_type(self.values, matrix))
        for row, (first, last) in enumerate(pairwise(self.starts.tolist())):
            columns, values = self.columns[first:last], self.values[first:last]
            if isinstance(matrix, Rows):
                terms = matrix.take(columns)
                weights = np.repeat(values, terms.lengths()) * terms.values
                product[row] = np.bincount(terms.columns, weights, matrix.width)
            else:
                product[row] = values @ matrix[columns]
        return product


def starts_of(lengths: np.ndarray) -> np.ndarray:
    """Where consecutive runs of these lengths start, and where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def ranges(firsts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`range(first, first + length)` for each pair, joined."""
    starts = starts_of(lengths)
    return np.arange(starts[-1]) + np.repeat(firsts - starts[:-1], lengths)
