"""Training the linear path: for each label, an SVM on the documents where it is in question."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from textcat.features.keys import run_starts
from textcat.features.rows import Rows, starts_of
from textcat.learners.fitted.signs import LinearPath
from textcat.learners.fitted.weights import WeightTable
from textcat.learners.margin_kernel import count_columns, solve_margin
from textcat.learners.variant import fold_shares
from textcat.parallel import thread_map
from textcat.progress import Progress, counting
from textcat.training.prepare import Prepared
from textcat.training.settings import StageSettings

PASSES = 4
LEAST_WEIGHT = 0.01
MOST_WEIGHTS = 10_000  # for one label
# A label that the network seldom names still needs to see some documents that lack it.
LEAST_DOCUMENTS = 50
# A label's use of a feature is taken as that of this many ordinary documents and its own.
SMOOTHING = 50
LEANING_POWER = 2.3
BIAS_COST = 0.2
# Up to this many weights are kept as a dense table, which is much quicker to multiply.
DENSE_WEIGHTS = 12_000_000


class Hyperplane(NamedTuple):
    columns: np.ndarray
    weights: np.ndarray
    bias: float

    @classmethod
    def pruned(cls, weights: np.ndarray) -> "Hyperplane":
        sizes = np.abs(weights[:-1])
        columns = np.flatnonzero(sizes > LEAST_WEIGHT)
        if len(columns) > MOST_WEIGHTS:
            columns = columns[np.argpartition(sizes[columns], -MOST_WEIGHTS)[-MOST_WEIGHTS:]]
        return cls(columns.astype(np.int32), weights[columns], weights[-1])


def train_linear_paths(
    data: Prepared,
    shortlists: np.ndarray,
    trained_on: Sequence[np.ndarray],
    settings: StageSettings,
    random: np.random.Generator,
    jobs: int | None,
    progress: Progress,
) -> list[LinearPath]:
    """One path for each mask of documents in `trained_on`, and last their mean."""
    rows, truth = data.rows, data.truth
    flat = shortlists.ravel()
    listed = Rows(np.arange(len(rows) + 1) * shortlists.shape[1], flat, flat >= 0, truth.width)
    carriers, suspects = truth.transposed(), listed.transposed()
    frequencies = [_frequencies(rows, np.flatnonzero(mask)) for mask in trained_on]
    randoms = random.spawn(truth.width)
    advance = counting(progress, "Training the linear path", truth.width)

    def solve(label: int) -> list[Hyperplane]:
        true, near = (
            by_label.part(slice(label, label + 1)).columns for by_label in (carriers, suspects)
        )
        extra = randoms[label].integers(len(rows), size=max(LEAST_DOCUMENTS - len(near), 0))
        members = np.sort(np.concatenate([true, near, extra], dtype=np.int64))
        members = randoms[label].permutation(members[run_starts(members)])
        signs = np.where(np.isin(members, true), np.float32(1), np.float32(-1))
        found = np.zeros((len(trained_on), rows.width + 1), np.float32)
        for mask, overall, weights in zip(trained_on, frequencies, found, strict=True):
            costs = _costs(rows, true[mask[true]], overall, int(np.count_nonzero(mask)), settings)
            costs[-1 - data.dense_width : -1] = settings.dense_cost
            kept = mask[members]
            arrays = (rows.starts, rows.columns, rows.values, members[kept], signs[kept])
            solve_margin(*arrays, costs, PASSES, weights)
        shares = fold_shares([mask[true].sum(keepdims=True) for mask in trained_on])
        advance(1)
        return [Hyperplane.pruned(weights) for weights in (*found, shares[:, 0] @ found)]

    by_fold = zip(*thread_map(solve, range(truth.width), jobs), strict=True)
    return thread_map(lambda planes: _path(planes, rows.width), by_fold, jobs)


def _frequencies(rows: Rows, documents: np.ndarray) -> np.ndarray:
    counts = np.zeros(rows.width, np.int32)
    count_columns(rows.starts, rows.columns, documents.astype(np.int64), counts)
    return counts


def _costs(
    rows: Rows, carriers: np.ndarray, overall: np.ndarray, documents: int, settings: StageSettings
) -> np.ndarray:
    """Supervised term weights: the more a feature leans to the label, the freer its weight."""
    counts = _frequencies(rows, carriers)
    used = np.flatnonzero(counts > 0)
    own, anywhere = counts[used], overall[used]
    inside = (own + SMOOTHING * (anywhere + 0.5) / documents) / (len(carriers) + SMOOTHING)
    outside = (anywhere - own + 0.5) / (documents - len(carriers) + 1)
    leaning = np.log(np.maximum(inside / outside, 1))
    costs = np.full(rows.width + 1, settings.linear_cost, np.float32)
    costs[used] *= (1 + settings.term_weights * leaning) ** LEANING_POWER
    costs[-1] = BIAS_COST
    return costs


def _path(planes: Sequence[Hyperplane], width: int) -> LinearPath:
    columns, weights, biases = zip(*planes, strict=True)
    starts = starts_of(np.array([len(some) for some in columns]))
    matrix = Rows(starts, np.concatenate(columns), np.concatenate(weights), width).transposed()
    if width * len(planes) <= DENSE_WEIGHTS:
        return LinearPath(WeightTable.of(matrix.to_scipy().toarray()), np.array(biases))
    return LinearPath(matrix, np.array(biases))
