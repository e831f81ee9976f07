"""Working through rows a block at a time, so that memory does not grow with their number."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from textcat.features.rows import Rows

BLOCK_CELLS = 1 << 21


def blocks(count: int, width: int) -> Iterator[np.ndarray]:
    """The row numbers of each block, given how many cells a row will need."""
    step = BLOCK_CELLS // max(width, 1) + 1
    # No rows are one empty block, so that the result still has its shape.
    for start in range(0, max(count, 1), step):
        yield np.arange(start, min(start + step, count))


def in_blocks(score: Callable[[Rows], np.ndarray], rows: Rows, width: int) -> np.ndarray:
    return np.concatenate([score(rows.take(block)) for block in blocks(len(rows), width)])


def exact_dot(rows: Rows, matrix: np.ndarray | Rows) -> np.ndarray:
    """Summed in double precision and rounded once, so that no batch size changes a digit."""
    product = replace(rows, values=rows.values.astype(np.float64)).dot(matrix)
    return product.astype(np.float32)


def squared_lengths(rows: Rows) -> np.ndarray:
    return np.bincount(rows.owners(), np.square(rows.values, dtype=np.float64), len(rows))
