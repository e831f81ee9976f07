"""Scoring any number of rows in bounded memory, with the same result whatever the batch."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from textcat.features.rows import Rows
from textcat.parallel import slices

BLOCK_CELLS = 1 << 21


def blocks(count: int, width: int) -> list[slice]:
    """`width` is the cells that a row needs. There is always a block, if only an empty one."""
    return slices(count, BLOCK_CELLS // max(width, 1) + 1) or [slice(0, 0)]


def in_blocks(score: Callable[[Rows], np.ndarray], rows: Rows, width: int) -> np.ndarray:
    return np.concatenate([score(rows.part(block)) for block in blocks(len(rows), width)])


def exact_dot(rows: Rows, matrix: np.ndarray | Rows) -> np.ndarray:
    """Summed in double precision and rounded once, so that no batch size changes a digit."""
    product = replace(rows, values=rows.values.astype(np.float64)).dot(matrix)
    return product.astype(np.float32)
