"""Sparse rows that need only NumPy, so that classifying one file never imports SciPy."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

# Past this many multiplications, SciPy's product repays the time it takes to import.
SCIPY_WORK = 2_000_000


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

    def to_scipy(self) -> Any:
        from scipy import sparse

        # With 64-bit starts SciPy would copy the columns to match.
        starts = self.starts.astype(np.int32) if len(self.columns) < 2**31 else self.starts
        return sparse.csr_array((self.values, self.columns, starts), (len(self), self.width))

    def to_dense(self) -> np.ndarray:
        dense = np.zeros((len(self), self.width), np.float32)
        dense[self.owners(), self.columns] = self.values
        return dense

    def __len__(self) -> int:
        return len(self.starts) - 1

    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    def owners(self) -> np.ndarray:
        """The row of each stored value."""
        return np.repeat(np.arange(len(self)), self.lengths())

    def take(self, rows: np.ndarray) -> "Rows":
        lengths = self.starts[rows + 1] - self.starts[rows]
        places = ranges(self.starts[rows], lengths)
        return Rows(starts_of(lengths), self.columns[places], self.values[places], self.width)

    def dot(self, matrix: "np.ndarray | Rows") -> np.ndarray:
        """The dense product with a matrix that has `width` rows."""
        if isinstance(matrix, Rows):
            return self._dot_sparse(matrix)
        if len(self.values) * matrix.shape[1] > SCIPY_WORK:
            return self.to_scipy() @ matrix
        product = np.zeros((len(self), matrix.shape[1]), np.result_type(self.values, matrix))
        filled = self.lengths() > 0
        terms = matrix[self.columns] * self.values[:, None]
        product[filled] = np.add.reduceat(terms, self.starts[:-1][filled])
        return product

    def _dot_sparse(self, matrix: "Rows") -> np.ndarray:
        work = matrix.starts[self.columns + 1] - matrix.starts[self.columns]
        if work.sum() * 10 > SCIPY_WORK:
            return (self.to_scipy() @ matrix.to_scipy()).toarray()
        terms = matrix.take(self.columns)
        cells = np.repeat(self.owners() * matrix.width, work) + terms.columns
        sums = np.bincount(
            cells, np.repeat(self.values, work) * terms.values, len(self) * matrix.width
        )
        return sums.astype(np.float32).reshape(len(self), matrix.width)


def starts_of(lengths: np.ndarray) -> np.ndarray:
    """Where consecutive runs of these lengths start, and where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def ranges(firsts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`range(first, first + length)` for each pair, joined."""
    starts = starts_of(lengths)
    return np.arange(starts[-1]) + np.repeat(firsts - starts[:-1], lengths)
