"""Training the one-vs-rest SVM: for each label, on the documents where it is in question.

A label costs only as much as its own documents and their features do.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from textcat.features.keys import run_starts
from textcat.features.rows import Rows, Sparse, starts_of
from textcat.learners.stacking.base_models import OneVsRestSVM, WeightTable
from textcat.learners.stacking.hyperparameters import SVMSettings
from textcat.loops import inlined, training_loop
from textcat.parallel import slices, thread_map
from textcat.progress import Progress, counting

# These were set on the training folds of four public corpora.
PASSES = 4
LEAST_WEIGHT = 0.01
# Only the largest weights are kept: so many for one label, and for all labels together.
MOST_WEIGHTS, ALL_WEIGHTS = 10_000, 4_400_000
# A label that the network seldom names still needs to see some documents that lack it.
LEAST_DOCUMENTS = 50
# A label's use of a feature is taken as that of this many ordinary documents and its own.
SMOOTHING = 50
RATIO_POWER = 2.3
BIAS_COST = 0.2
# Up to this many weights are kept as a dense table, which is much quicker to multiply.
DENSE_WEIGHTS = 12_000_000


class FoldView(NamedTuple):
    """What one fold's base models learn from."""

    targets: Rows
    weights: np.ndarray  # for each row; 0 leaves it out


class Hyperplane(NamedTuple):
    columns: np.ndarray
    weights: np.ndarray
    bias: float


def train_svms(
    rows: Rows,
    views: Sequence[FoldView],
    shortlists: np.ndarray,
    dense_width: int,
    settings: SVMSettings,
    random: np.random.Generator,
    jobs: int | None,
    progress: Progress,
) -> list[OneVsRestSVM]:
    """One SVM for each view, and last their mean. `shortlists` has each row's likeliest labels."""
    width, flat = views[0].targets.width, shortlists.ravel()
    near = Rows(np.arange(len(rows) + 1) * shortlists.shape[1], flat, flat >= 0, width).transposed()
    labelled = [view.targets.transposed() for view in views]
    shares = np.array([view.weights for view in views], np.float32)
    presence = Rows(rows.starts, rows.columns, np.ones_like(rows.values), rows.width)
    overall = np.ascontiguousarray(shares @ presence.to_scipy())
    costs = np.full(rows.width, settings.cost, np.float32)
    costs[rows.width - dense_width :] = settings.dense_cost
    sizes = np.sqrt(views[0].targets.column_counts() + 1)
    most = np.minimum(ALL_WEIGHTS * sizes / sizes.sum(), MOST_WEIGHTS).astype(int)
    advance, documents = counting(progress, "Training SVMs", width), shares.sum(axis=1)

    def solve(task: tuple[slice, np.random.Generator]) -> list[list[Hyperplane]]:
        (labels, random), found, places = task, [], np.full(rows.width, -1, np.int32)
        for label in range(labels.start, labels.stop):
            trues, others = [_row(one, label) for one in labelled], _row(near, label)
            extra = random.integers(len(rows), size=max(LEAST_DOCUMENTS - len(others), 0))
            ordered = np.sort(np.concatenate([*trues, others, extra], dtype=np.int64))
            ordered = ordered[run_starts(ordered)]
            signs, order = (
                np.full((len(views), len(ordered)), -1, np.float32),
                random.permutation(len(ordered)),
            )
            for own, true in zip(signs, trues, strict=True):
                own[ordered.searchsorted(true)] = 1
            members, signs = ordered[order], signs.take(order, axis=1)
            features, local = _gathered(rows, members, places)
            solved = np.zeros((len(views) + 1, len(features) + 1), np.float32)
            _solve(
                local,
                signs,
                shares.take(members, axis=1),
                overall.take(features, axis=1),
                documents,
                costs.take(features),
                (features < rows.width - dense_width) * np.float32(settings.term_weights),
                np.empty(len(features) + 1, np.float32),
                np.empty((3, len(members)), np.float32),
                solved,
            )
            kept = _largest(solved[:, :-1], most[label])
            found.append(
                [
                    Hyperplane(features[own], it[:-1][own], it[-1])
                    for it, own in zip(solved, kept, strict=True)
                ]
            )
        advance(len(found))
        return found

    parts = slices(width, width // 64 + 1)
    solved = thread_map(solve, zip(parts, random.spawn(len(parts)), strict=True), jobs)
    by_fold = zip(*(planes for part in solved for planes in part), strict=True)
    return thread_map(lambda planes: _joined(planes, rows.width), by_fold, jobs)


def _row(rows: Rows, number: int) -> np.ndarray:
    return rows.columns[rows.starts[number] : rows.starts[number + 1]]


def _largest(weights: np.ndarray, most: int) -> np.ndarray:
    sizes = np.abs(weights)
    if most >= sizes.shape[1]:
        return sizes > LEAST_WEIGHT
    return sizes > np.maximum(np.partition(sizes, -most - 1)[:, -most - 1, None], LEAST_WEIGHT)


def _joined(planes: Sequence[Hyperplane], width: int) -> OneVsRestSVM:
    columns, weights, biases = zip(*planes, strict=True)
    starts = starts_of(np.array([len(some) for some in columns]))
    matrix = Rows(starts, np.concatenate(columns), np.concatenate(weights), width).transposed()
    if width * len(planes) <= DENSE_WEIGHTS:
        return OneVsRestSVM(WeightTable.of(matrix.to_scipy().toarray()), np.array(biases))
    return OneVsRestSVM(matrix, np.array(biases))


def _gathered(rows: Rows, members: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, Sparse]:
    """The features that the `members` rows have, and those rows with their features so numbered.

    `places` is all -1, before and after.
    """
    starts = starts_of(rows.starts[members + 1] - rows.starts[members]).astype(np.uint64)
    own = Sparse(starts, np.empty(starts[-1], np.uint32), np.empty(starts[-1], np.float32))
    features = np.empty(len(places) + 1, np.int32)
    return features[: _gather(rows.arrays, members, places, features, own)], own


@training_loop
def _gather(
    rows: Sparse, members: np.ndarray, places: np.ndarray, features: np.ndarray, own: Sparse
) -> int:
    (starts, columns, values), (_, own_columns, own_values), count, size = rows, own, 0, 0
    for row in members:
        # Unsigned places spare the check for negative ones.
        for place in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            column = np.uint32(columns[place])
            is_new, features[count] = places[column] < 0, column
            places[column] = count if is_new else places[column]
            own_columns[size], own_values[size] = places[column], values[place]
            count, size = count + is_new, size + 1
    for i in range(count):
        places[features[i]] = -1
    return count


@training_loop
def _solve(
    rows: Sparse,
    signs: np.ndarray,
    shares: np.ndarray,
    overall: np.ndarray,
    documents: np.ndarray,
    least_costs: np.ndarray,
    term_weights: np.ndarray,
    costs: np.ndarray,
    room: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Add to the zeros in `weights`: a row for each fold, and last their mean; the bias ends each.

    `signs` and `shares` are folds by rows, and `overall` counts each feature's `documents`.
    """
    (starts, columns, _), (folds, width), seen = rows, overall.shape, np.float32(0)
    for fold in range(folds):
        # Supervised term weights: the more a feature goes with the label, the less it is penalised.
        costs[:], positives = 0, np.float32(0)
        for row in range(signs.shape[1]):
            if signs[fold, row] > 0:
                positives += shares[fold, row]
                for place in range(starts[row], starts[row + 1]):
                    costs[columns[place]] += shares[fold, row]
        for feature in range(width):
            own, anywhere, costs[feature] = (
                costs[feature],
                overall[fold, feature],
                least_costs[feature],
            )
            if own > 0:
                inside = (own + SMOOTHING * (anywhere + 0.5) / documents[fold]) / (
                    positives + SMOOTHING
                )
                outside = (max(anywhere - own, 0) + 0.5) / (documents[fold] - positives + 1)
                if inside > outside:
                    raised = 1 + term_weights[feature] * np.log(np.float32(inside / outside))
                    costs[feature] *= np.float32(raised) ** np.float32(RATIO_POWER)
        costs[width] = BIAS_COST
        _solve_margin(rows, signs[fold], shares[fold], costs, room, weights[fold])
        # A fold that never saw the label must not vote it down.
        seen += positives + np.float32(1e-3)
        for feature in range(width + 1):
            weights[folds, feature] += (positives + np.float32(1e-3)) * weights[fold, feature]
    for feature in range(width + 1):
        weights[folds, feature] /= seen


@inlined
def _solve_margin(
    rows: Sparse,
    signs: np.ndarray,
    shares: np.ndarray,
    costs: np.ndarray,
    room: np.ndarray,
    weights: np.ndarray,
) -> None:
    """A squared-hinge linear SVM, by dual coordinate descent over rows that come shuffled.

    Each feature has its own cost C: the higher, the freer its weight. `weights` comes in as zeros.
    Both have the bias last. `shares` weighs each row.
    """
    (starts, columns, values), duals, curves, resting = rows, room[0], room[1], room[2]
    for i in range(len(signs)):
        duals[i] = curves[i] = resting[i] = 0
    for sweep in range(PASSES):
        for i in range(len(signs)):
            if resting[i] or shares[i] == 0:
                continue
            score = weights[-1]
            for place in range(starts[i], starts[i + 1]):
                score += values[place] * weights[columns[place]]
            diagonal = np.float32(0.5) / shares[i]
            slope = signs[i] * score - np.float32(1) + diagonal * duals[i]
            if slope >= 0 and duals[i] == 0:
                # A row well outside the margin stays there.
                resting[i] = slope > (0.1 if sweep else 0.4)
                continue
            if curves[i] == 0:
                curve = diagonal + costs[-1]
                for place in range(starts[i], starts[i + 1]):
                    curve += values[place] * values[place] * costs[columns[place]]
                curves[i] = curve
            dual = max(duals[i] - slope / curves[i], np.float32(0))
            change = (dual - duals[i]) * signs[i]
            duals[i] = dual
            weights[-1] += change * costs[-1]
            for place in range(starts[i], starts[i + 1]):
                weights[columns[place]] += change * values[place] * costs[columns[place]]
