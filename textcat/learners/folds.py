"""Dealing documents into folds, and answering each from the model that did not see it."""

import heapq
from collections.abc import Callable

import numpy as np

from textcat.learners.interface import TrainingSet
from textcat.parallel import slices, thread_map
from textcat.progress import Progress, counting

BATCH_DOCUMENTS, BATCH_SCORES = 2000, 2_000_000


class Folds:
    def __init__(self, data: TrainingSet, count: int, seed: int) -> None:
        """There are fewer than `count` if the groups are."""
        # Where nothing tells the documents apart, a copy in another fold gives nothing away.
        self.groups = data.groups if np.ptp(data.groups) else np.arange(len(data.groups))
        self.fold_of = assign_folds(len(self.groups), count, seed, self.groups)
        self.count = int(self.fold_of.max()) + 1
        self._batch = min(BATCH_DOCUMENTS, BATCH_SCORES // data.targets.width + 1)

    def training_masks(self) -> list[np.ndarray]:
        return [self.fold_of != fold for fold in range(self.count)]

    def batches(self, documents: np.ndarray) -> list[tuple[int, np.ndarray]]:
        """These documents in batches, each with the fold that holds it out."""
        held = [documents[self.fold_of[documents] == fold] for fold in range(self.count)]
        return [
            (fold, some[part])
            for fold, some in enumerate(held)
            for part in slices(len(some), self._batch)
        ]

    def out_of_fold[Answer: tuple[np.ndarray, ...]](
        self,
        answer: Callable[[int, np.ndarray], Answer],
        documents: np.ndarray,
        jobs: int | None,
        progress: Progress,
    ) -> list[np.ndarray]:
        """The documents, fold by fold; then the arrays of `answer(fold, batch)`, each joined."""
        advance = counting(progress, "Scoring held-out documents", len(documents))

        def run(batch: tuple[int, np.ndarray]) -> tuple[np.ndarray, ...]:
            found = answer(*batch)
            advance(len(batch[1]))
            return batch[1], *found

        parts = thread_map(run, self.batches(documents), jobs)
        return [np.concatenate(arrays) for arrays in zip(*parts, strict=True)]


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
