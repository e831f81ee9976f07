"""Finding documents that are the same, so that they share a fold."""

import numpy as np

from textcat.features.inputs import Inputs
from textcat.features.keys import SPREAD, mixed
from textcat.features.rows import Rows
from textcat.features.tokens import passage_batches, tokenize
from textcat.parallel import slices


def duplicate_groups(inputs: Inputs) -> np.ndarray:
    """One number a document: equal for equal rows, and for texts with the same tokens."""
    sums = np.zeros(len(inputs), np.uint64)
    if isinstance(inputs, Rows):
        for part in slices(len(inputs), 10_000):
            rows = inputs.part(part)
            cells = rows.columns.astype(np.uint64) << np.uint64(32) | rows.values.view(np.uint32)
            sums[part] = _run_sums(cells * SPREAD, rows.starts)
    else:
        for batch in passage_batches(inputs):
            tokens = tokenize(batch.passages)
            np.add.at(sums, batch.documents, _run_sums(tokens.keys, tokens.firsts))
    return np.unique(sums, return_inverse=True)[1]


def _run_sums(keys: np.ndarray, starts: np.ndarray) -> np.ndarray:
    running = np.zeros(len(keys) + 1, np.uint64)
    np.cumsum(mixed(keys), out=running[1:])
    return np.diff(running[starts])
