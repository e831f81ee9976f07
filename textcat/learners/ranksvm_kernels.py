"""One pass of coordinate ascent on the Rank-SVM's dual problem."""

import numpy as np

from textcat.compiling import kernel

# Pairs of one document share labels, so they settle together, cheaply, before it touches the rest.
SWEEPS = 3


@kernel
def ascend(
    order: np.ndarray,
    gram: np.ndarray,
    truth: np.ndarray,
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
    label_count = truth.shape[1]
    own_scores, changes = np.empty(label_count), np.empty(label_count)
    worst = 0.0
    for document in order:
        ceiling = cost / (pair_starts[document + 1] - pair_starts[document])
        own_kernel = gram[document, document]
        own_scores[:], changes[:] = scores[:, document], 0
        for _ in range(SWEEPS):
            pair = pair_starts[document] - 1
            for true in range(label_count):
                if not truth[document, true]:
                    continue
                for false in range(label_count):
                    if truth[document, false]:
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
