"""The compiled solver of the default model's linear path."""

import numpy as np

from textcat.compiling import kernel


@kernel
def solve_margin(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    members: np.ndarray,
    signs: np.ndarray,
    costs: np.ndarray,
    passes: int,
    weights: np.ndarray,
) -> None:
    """A squared-hinge linear SVM on the `members` rows, by dual coordinate descent.

    Each feature has its own cost C: the higher, the freer its weight. `weights` comes in as zeros.
    Both have the bias last. `members` comes shuffled.
    """
    duals = np.zeros(len(members), np.float32)
    resting = np.zeros(len(members), np.uint8)
    half = np.float32(0.5)
    for sweep in range(passes):
        for i in range(len(members)):
            if resting[i]:
                continue
            # Unsigned places spare the check for negative ones.
            first, last = np.uint64(starts[members[i]]), np.uint64(starts[members[i] + 1])
            score = weights[-1]
            for place in range(first, last):
                score += values[place] * weights[np.uint32(columns[place])]
            slope = signs[i] * score - np.float32(1) + half * duals[i]
            if slope >= 0 and duals[i] == 0:
                # A row well outside the margin stays there.
                resting[i] = slope > (0.1 if sweep else 0.4)
                continue
            curve = half + costs[-1]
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
    starts: np.ndarray, columns: np.ndarray, members: np.ndarray, counts: np.ndarray
) -> None:
    """Add to `counts` the columns of the `members` rows, without the copy that NumPy would make."""
    for row in members:
        for place in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            counts[np.uint32(columns[place])] += 1
