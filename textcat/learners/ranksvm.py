"""Elisseeff and Weston's kernel ranking machine."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from textcat.compiling import kernel
from textcat.features.rows import Rows, starts_of
from textcat.learners.estimator import (
    COUNT,
    NOT_NEGATIVE,
    POSITIVE,
    Estimator,
    Range,
    check_limit,
    squared_lengths,
    stored,
)
from textcat.learners.scorers import KernelMachine, polynomial_kernel
from textcat.learners.thresholds import MOST_LABELS, fit_threshold
from textcat.parallel import slices_of_matrix
from textcat.progress import Progress

# The kernel matrix takes 4 bytes for each pair of documents; a pass may read it once per label.
MOST_DOCUMENTS = 15_000
MOST_PASS_WORK = 2e10


@dataclass(kw_only=True, eq=False, repr=False)
class RankSVM(Estimator):
    """Puts each true label of a document a margin above each false one, at cost `C` for failing.

    The kernel is `(x·y / m + 1) ** degree`, with m the rows' mean squared length; its constant term
    stands in for the biases. The dual problem is solved by coordinate ascent, until every margin is
    within `tolerance` of optimal or for `max_passes`. The model keeps its support vectors.
    The BP-MLL paper's settings are `C=1, degree=8`.
    """

    ranges: ClassVar[dict[str, Range]] = {
        "C": POSITIVE,
        "degree": COUNT,
        "tolerance": NOT_NEGATIVE,
        "max_passes": COUNT,
    }

    # On tf-idf rows, degree 8 makes each document resemble only itself. These did best of degrees
    # 1 to 3 and C from 1 to 100, on held-out training documents of four corpora.
    C: float = 30.0
    degree: int = 2
    tolerance: float = 0.01
    max_passes: int = 100
    random_state: int | None = 0

    def _learn(
        self, rows: Rows, labels: Rows, jobs: int | None, progress: Progress
    ) -> KernelMachine:
        count, most = len(rows), min(MOST_DOCUMENTS, int((MOST_PASS_WORK / labels.width) ** 0.5))
        check_limit(labels.width, MOST_LABELS, "labels")
        check_limit(count, most, f"documents with {labels.width:,} labels")
        gamma = 1 / float(squared_lengths(rows).mean() or 1)
        vectors, gram = stored(rows.to_scipy().T), np.empty((count, count), np.float32)
        for part in slices_of_matrix(count, count):
            progress("Comparing documents", part.start, count)
            gram[part] = polynomial_kernel(rows.part(part), vectors, gamma, self.degree)

        weights, scores = self._solve(gram, labels, progress)
        support = np.flatnonzero(weights.any(axis=1))
        return KernelMachine(
            vectors=stored(rows.take(support).to_scipy().T),
            weights=weights[support],
            gamma=gamma,
            degree=int(self.degree),
            threshold=fit_threshold(lambda part: scores[part].astype(np.float64), labels),
        )

    def _solve(
        self, gram: np.ndarray, labels: Rows, progress: Progress
    ) -> tuple[np.ndarray, np.ndarray]:
        """The training documents' weights and scores."""
        targets = labels.to_dense() > 0
        pair_counts = labels.lengths() * (labels.width - labels.lengths())
        pair_starts = starts_of(pair_counts)
        multipliers, weights = np.zeros(pair_starts[-1]), np.zeros(targets.shape)
        scores = np.zeros(targets.T.shape, np.float32)
        random = np.random.default_rng(self.random_state)
        for done in range(self.max_passes):
            progress("Training", done, self.max_passes)
            order = random.permutation(np.flatnonzero(pair_counts))
            state = pair_starts, multipliers, weights, scores
            if not ascend(order, gram, targets, *state, float(self.C), float(self.tolerance)):
                break
        return weights, scores.T


# Pairs of one document share labels, so they settle together, cheaply, before it touches the rest.
SWEEPS = 3


@kernel
def ascend(
    order: np.ndarray,
    gram: np.ndarray,
    targets: np.ndarray,
    pair_starts: np.ndarray,
    multipliers: np.ndarray,
    weights: np.ndarray,
    scores: np.ndarray,
    cost: float,
    tolerance: float,
) -> float:
    """Improve each document's multipliers, and return the worst violation of optimality met.

    There is a multiplier for each (true label, false label) pair of a document. Its `weights` for a
    label add those where that label is true, less those where it is false. `scores`, labels by
    documents, is kept equal to `(gram @ weights).T`.
    """
    label_count = targets.shape[1]
    own_scores, changes = np.empty(label_count), np.empty(label_count)
    worst = 0.0
    for document in order:
        ceiling = cost / (pair_starts[document + 1] - pair_starts[document])
        own_kernel = gram[document, document]
        own_scores[:], changes[:] = scores[:, document], 0
        for _ in range(SWEEPS):
            pair = pair_starts[document] - 1
            for true in range(label_count):
                if not targets[document, true]:
                    continue
                for false in range(label_count):
                    if targets[document, false]:
                        continue
                    pair += 1
                    shortfall = 1 - (own_scores[true] - own_scores[false])
                    old = multipliers[pair]
                    new = min(max(old + shortfall / (2 * own_kernel), 0.0), ceiling)
                    if new == old or abs(shortfall) <= tolerance:
                        continue
                    worst = max(worst, abs(shortfall))
                    multipliers[pair] = new
                    changes[true] += new - old
                    changes[false] -= new - old
                    own_scores[true] += (new - old) * own_kernel
                    own_scores[false] -= (new - old) * own_kernel

        for label in range(label_count):
            if changes[label] != 0:
                weights[document, label] += changes[label]
                change = np.float32(changes[label])
                for other in range(len(gram)):
                    scores[label, other] += change * gram[document, other]
    return worst
