"""Training the linear path: for each label, an SVM on the documents where it is in question."""

from collections.abc import Sequence

import numpy as np

from textcat.features.rows import Rows, starts_of
from textcat.learners.fitted.signs import LinearPath
from textcat.learners.fitted.weights import WeightTable
from textcat.learners.variant import fold_shares
from textcat.parallel import Progress, counting, thread_map

PASSES = 5
LEAST_WEIGHT = 0.02
# A label that the network seldom names still needs to see some documents that lack it.
LEAST_DOCUMENTS = 50
# Up to this many weights are kept as a dense table, which is much quicker to multiply.
DENSE_WEIGHTS = 12_000_000


def train_linear_paths(
    rows: Rows,
    truth: Rows,
    shortlists: np.ndarray,
    trained_on: Sequence[np.ndarray],
    cost: float,
    random: np.random.Generator,
    jobs: int | None,
    progress: Progress,
) -> list[LinearPath]:
    """One path for each mask of documents in `trained_on`, and last their mean."""
    from textcat.learners.variant_kernels import solve_margin

    carriers = truth.to_scipy().tocsc()
    flat = shortlists.ravel()
    suspects = Rows(np.arange(len(rows) + 1) * shortlists.shape[1], flat, flat >= 0, truth.width)
    by_label = suspects.to_scipy().tocsc()
    randoms = random.spawn(truth.width)
    advance = counting(progress, "Training the linear path", truth.width)

    def solve(label: int) -> list[tuple[np.ndarray, np.ndarray]]:
        true, near = (
            m.indices[m.indptr[label] : m.indptr[label + 1]] for m in (carriers, by_label)
        )
        extra = randoms[label].integers(len(rows), size=max(LEAST_DOCUMENTS - len(near), 0))
        members = randoms[label].permutation(_union(true, near, extra))
        signs = np.where(np.isin(members, true), np.float32(1), np.float32(-1))
        found = []
        for mask in trained_on:
            weights, kept = np.zeros(rows.width + 1, np.float32), mask[members]
            arrays = (rows.starts, rows.columns, rows.values, members[kept], signs[kept])
            solve_margin(*arrays, cost, PASSES, weights)
            found.append(weights)
        counts = [mask[true].sum(keepdims=True) for mask in trained_on]
        found.append(fold_shares(counts)[:, 0] @ found)
        advance(1)
        return [_pruned(weights) for weights in found]

    by_fold = zip(*thread_map(solve, range(truth.width), jobs), strict=True)
    return thread_map(lambda labels: _path(labels, rows.width), by_fold, jobs)


def _union(*parts: np.ndarray) -> np.ndarray:
    ordered = np.sort(np.concatenate(parts, dtype=np.int64))
    return ordered[np.diff(ordered, prepend=-1) > 0]


def _pruned(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places and values of the weights that matter. The bias, which is last, always does."""
    places = np.append(np.flatnonzero(np.abs(weights[:-1]) > LEAST_WEIGHT), len(weights) - 1)
    return places.astype(np.int32), weights[places]


def _path(labels: Sequence[tuple[np.ndarray, np.ndarray]], width: int) -> LinearPath:
    places, values = zip(*labels, strict=True)
    starts = starts_of(np.array([len(part) for part in places]))
    matrix = Rows(starts, np.concatenate(places), np.concatenate(values), width + 1).to_scipy()
    biases = np.array([part[-1] for part in values])
    weights = Rows.from_matrix(matrix.T).part(slice(0, width))
    if width * len(labels) <= DENSE_WEIGHTS:
        return LinearPath(WeightTable.of(weights.to_scipy().toarray()), biases)
    return LinearPath(weights, biases)
