"""Scoring any number of rows in bounded memory, with the same result whatever the batch."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from textcat.features.rows import Rows
from textcat.parallel import slices_of_matrix


def in_batches(score: Callable[[Rows], np.ndarray], rows: Rows, width: int) -> np.ndarray:
    """`width` is the cells that a row needs."""
    return np.concatenate([score(rows.part(part)) for part in slices_of_matrix(len(rows), width)])


def exact_dot(rows: Rows, matrix: np.ndarray | Rows) -> np.ndarray:
    """Summed in double precision and rounded once, so that no batch size changes a digit."""
    product = replace(rows, values=rows.values.astype(np.float64)).dot(matrix)
    return product.astype(np.float32)
