"""Choosing thresholds from held-out probabilities."""

import numpy as np

from textcat.features.rows import Rows
from textcat.model.assignment import Limits, assign
from textcat.training.held_out import is_true

# A label's own F1 counts for half, against that of rare labels as a whole, at this many cases.
SHRINKAGE = 4
# A label with few documents gains more from a hit than its F1 so far suggests.
OWN_SHARE = 0.8
LOWEST_CUT, HIGHEST_CUT = 0.05, 0.5


def choose_cuts(
    labels: np.ndarray, chances: np.ndarray, truth: Rows, macro_weight: float
) -> np.ndarray:
    """The cut for each label that maximises micro-F1 plus `macro_weight` times macro-F1.

    With calibrated probabilities, the best cut for an F1 is half of that F1. So each label's is a
    mean of half the micro-F1 and half its own, weighted by how far one answer moves each.
    """
    true, support = is_true(truth, labels), truth.column_counts()
    order = np.argsort(-chances.ravel())
    hits = np.cumsum(true.ravel()[order])
    micro = (2 * hits / (np.arange(1, len(order) + 1) + support.sum())).max(initial=0)

    assigned = chances > micro / 2
    own_hits = np.bincount(labels[assigned & true], minlength=truth.width)
    cases = np.bincount(labels[assigned], minlength=truth.width) + support
    rarity = 1 / (cases + 1) ** 2
    rare = 2 * (own_hits @ rarity) / max(cases @ rarity, 1e-9)
    own = (2 * own_hits + SHRINKAGE * rare) / (cases + SHRINKAGE)
    say = macro_weight * support.mean() / np.maximum(support, 1)
    cuts = (micro + OWN_SHARE * say * own) / (1 + say) / 2
    return cuts.clip(LOWEST_CUT, HIGHEST_CUT).astype(np.float32)


def choose_limits(
    labels: np.ndarray, chances: np.ndarray, cuts: np.ndarray, truth: Rows, sizes: np.ndarray
) -> Limits:
    """Where every training document has a label, so does every answer if that raises F1.

    `cuts` is shaped like `chances`. `sizes` counts the labels of every training document.
    """
    if sizes.min() == 0:
        return Limits()
    if sizes.max() == 1:
        return Limits(1, 1)
    true = is_true(truth, labels)

    def f1(limits: Limits) -> float:
        assigned = assign(chances, cuts, limits)[0]
        return 2 * (assigned & true).sum() / (assigned.sum() + len(truth.columns))

    return Limits(1) if f1(Limits(1)) > f1(Limits()) + 0.002 else Limits()
