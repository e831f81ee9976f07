"""Dealing documents into folds."""

import heapq

import numpy as np


def assign_folds(count: int, folds: int, seed: int, groups: np.ndarray | None = None) -> np.ndarray:
    """Each document's fold, at random and as evenly as the groups allow.

    Documents with the same number in `groups` share a fold. A fold is empty only if there are
    fewer groups than folds.
    """
    _, group_of, sizes = np.unique(
        np.arange(count) if groups is None else groups, return_inverse=True, return_counts=True
    )
    order = np.random.default_rng(seed).permutation(len(sizes))
    order = order[np.argsort(-sizes[order], kind="stable")]

    # Largest group first, each to the fold that is then the emptiest.
    loads = [(0, fold) for fold in range(folds)]
    chosen = []
    for size in sizes[order].tolist():
        load, fold = loads[0]
        heapq.heapreplace(loads, (load + size, fold))
        chosen.append(fold)

    fold_of_group = np.empty(len(sizes), np.int64)
    fold_of_group[order] = chosen
    return fold_of_group[group_of]
