"""Training the one-vs-rest SVM: for each label, on the documents where it is in question."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from textcat.compiling import kernel
from textcat.features.keys import run_starts
from textcat.features.rows import Rows, starts_of
from textcat.learners.interface import TrainingSet
from textcat.learners.stacking.base_models import OneVsRestSVM, WeightTable
from textcat.learners.stacking.hyperparameters import SVMSettings
from textcat.learners.stacking.train_network import fold_shares
from textcat.parallel import thread_map
from textcat.progress import Progress, counting

# These were set on the training folds of four public corpora.
PASSES = 4
LEAST_WEIGHT = 0.01
MOST_WEIGHTS = 10_000  # for one label
# A label that the network seldom names still needs to see some documents that lack it.
LEAST_DOCUMENTS = 50
# A label's use of a feature is taken as that of this many ordinary documents and its own.
SMOOTHING = 50
RATIO_POWER = 2.3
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


def train_svms(
    data: TrainingSet,
    shortlists: np.ndarray,
    trained_on: Sequence[np.ndarray],
    settings: SVMSettings,
    random: np.random.Generator,
    jobs: int | None,
    progress: Progress,
) -> list[OneVsRestSVM]:
    """One SVM for each mask of documents in `trained_on`, and last their mean."""
    rows, targets = data.rows, data.targets
    flat = shortlists.ravel()
    listed = Rows(np.arange(len(rows) + 1) * shortlists.shape[1], flat, flat >= 0, targets.width)
    labelled, shortlisted = targets.transposed(), listed.transposed()
    shares = data.weights
    frequencies = [_frequencies(rows, np.flatnonzero(mask), shares) for mask in trained_on]
    totals = [float(shares[mask].sum()) for mask in trained_on]
    randoms = random.spawn(targets.width)
    advance = counting(progress, "Training SVMs", targets.width)

    def solve(label: int) -> list[Hyperplane]:
        true, near = (
            by_label.part(slice(label, label + 1)).columns for by_label in (labelled, shortlisted)
        )
        extra = randoms[label].integers(len(rows), size=max(LEAST_DOCUMENTS - len(near), 0))
        members = np.sort(np.concatenate([true, near, extra], dtype=np.int64))
        members = randoms[label].permutation(members[run_starts(members)])
        signs = np.where(np.isin(members, true), np.float32(1), np.float32(-1))
        found = np.zeros((len(trained_on), rows.width + 1), np.float32)
        for mask, overall, total, weights in zip(
            trained_on, frequencies, totals, found, strict=True
        ):
            positives = true[mask[true]]
            own = _frequencies(rows, positives, shares)
            costs = _costs(own, float(shares[positives].sum()), overall, total, settings)
            costs[-1 - data.dense_width : -1] = settings.dense_cost
            kept = mask[members]
            arrays = (rows.starts, rows.columns, rows.values, members[kept], signs[kept])
            solve_margin(*arrays, shares, costs, PASSES, weights)
        mean = fold_shares([mask[true].sum(keepdims=True) for mask in trained_on])
        advance(1)
        return [Hyperplane.pruned(weights) for weights in (*found, mean[:, 0] @ found)]

    by_fold = zip(*thread_map(solve, range(targets.width), jobs), strict=True)
    return thread_map(lambda planes: _joined(planes, rows.width), by_fold, jobs)


def _frequencies(rows: Rows, documents: np.ndarray, shares: np.ndarray) -> np.ndarray:
    counts = np.zeros(rows.width, np.float32)
    count_columns(rows.starts, rows.columns, documents.astype(np.int64), shares, counts)
    return counts


def _costs(
    counts: np.ndarray,
    positives: float,
    overall: np.ndarray,
    documents: float,
    settings: SVMSettings,
) -> np.ndarray:
    """Supervised term weights: the more a feature goes with the label, the less it is penalised."""
    used = np.flatnonzero(counts > 0)
    own, anywhere = counts[used], overall[used]
    inside = (own + SMOOTHING * (anywhere + 0.5) / documents) / (positives + SMOOTHING)
    outside = (np.maximum(anywhere - own, 0) + 0.5) / (documents - positives + 1)
    log_ratio = np.log(np.maximum(inside / outside, 1))
    costs = np.full(len(counts) + 1, settings.cost, np.float32)
    costs[used] *= (1 + settings.term_weights * log_ratio) ** RATIO_POWER
    costs[-1] = BIAS_COST
    return costs


def _joined(planes: Sequence[Hyperplane], width: int) -> OneVsRestSVM:
    columns, weights, biases = zip(*planes, strict=True)
    starts = starts_of(np.array([len(some) for some in columns]))
    matrix = Rows(starts, np.concatenate(columns), np.concatenate(weights), width).transposed()
    if width * len(planes) <= DENSE_WEIGHTS:
        return OneVsRestSVM(WeightTable.of(matrix.to_scipy().toarray()), np.array(biases))
    return OneVsRestSVM(matrix, np.array(biases))


@kernel
def solve_margin(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    members: np.ndarray,
    signs: np.ndarray,
    shares: np.ndarray,
    costs: np.ndarray,
    passes: int,
    weights: np.ndarray,
) -> None:
    """A squared-hinge linear SVM on the `members` rows, by dual coordinate descent.

    Each feature has its own cost C: the higher, the freer its weight. `weights` comes in as zeros.
    Both have the bias last. `members` comes shuffled, and `shares` weighs each row.
    """
    duals = np.zeros(len(members), np.float32)
    resting = np.zeros(len(members), np.uint8)
    for sweep in range(passes):
        for i in range(len(members)):
            if resting[i]:
                continue
            # Unsigned places spare the check for negative ones.
            first, last = np.uint64(starts[members[i]]), np.uint64(starts[members[i] + 1])
            score = weights[-1]
            for place in range(first, last):
                score += values[place] * weights[np.uint32(columns[place])]
            diagonal = np.float32(0.5) / shares[members[i]]
            slope = signs[i] * score - np.float32(1) + diagonal * duals[i]
            if slope >= 0 and duals[i] == 0:
                # A row well outside the margin stays there.
                resting[i] = slope > (0.1 if sweep else 0.4)
                continue
            curve = diagonal + costs[-1]
            for place in range(first, last):
                curve += values[place] * values[place] * costs[np.uint32(columns[place])]
            dual = max(duals[i] - slope / curve, np.float32(0))
            change = (dual - duals[i]) * signs[i]
            duals[i] = dual
            weights[-1] += change * costs[-1]
            for place in range(first, last):
                column = np.uint32(columns[place])
                weights[column] += change * values[place] * costs[column]


@kernel
def count_columns(
    starts: np.ndarray,
    columns: np.ndarray,
    members: np.ndarray,
    shares: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Add each member's share to the counts of its columns, without the copy that NumPy makes."""
    for row in members:
        for place in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            counts[np.uint32(columns[place])] += shares[row]
