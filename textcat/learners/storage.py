"""Training vectors and weights, on their way into a model."""

from typing import Any

import numpy as np

from textcat.features.rows import Rows

# Past this share of stored values, the dense product is the quicker.
DENSE_SHARE = 0.25


def stored(matrix: Any) -> np.ndarray | Rows:
    """A SciPy sparse matrix, in the form that `Rows.dot` multiplies best."""
    if matrix.nnz > DENSE_SHARE * matrix.shape[0] * matrix.shape[1]:
        return np.ascontiguousarray(matrix.toarray(), np.float32)
    return Rows.from_matrix(matrix)


def squared_lengths(rows: Rows) -> np.ndarray:
    return np.bincount(rows.owners(), np.square(rows.values, dtype=np.float64), len(rows))
