"""Neighbourhood rough sets with label correlations: a reconstruction of Yu, Pedrycz and Miao."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import ClassVar

import numpy as np
from scipy import sparse

from textcat.features.rows import Rows
from textcat.learners.estimator import (
    COUNT,
    NOT_NEGATIVE,
    Estimator,
    Range,
    check_limit,
    squared_lengths,
    stored,
)
from textcat.learners.scorers import RoughNeighbours
from textcat.progress import Progress

# Each new document is compared with all of them, so cross-validating costs their square.
MOST_DOCUMENTS = 100_000


@dataclass(kw_only=True, eq=False, repr=False)
class MLRS(Estimator):
    """Labels a document from its `neighbours`, and from label co-occurrence in the training set.

    A label is certain if a share `precision` of the neighbours carry it, and ruled out if that
    share lack it. Otherwise the neighbours' evidence is blended with the label's co-occurrence with
    the other candidates, which `correlation` weighs. The model keeps every training vector.
    """

    ranges: ClassVar[dict[str, Range]] = {
        "neighbours": COUNT,
        "precision": {"target_type": Real, "min_val": 0.5, "max_val": 1},
        "correlation": NOT_NEGATIVE,
    }

    neighbours: int = 20
    precision: float = 0.95
    correlation: float = 0.1
    random_state: int | None = 0

    def _learn(
        self, rows: Rows, labels: Rows, jobs: int | None, progress: Progress
    ) -> RoughNeighbours:
        check_limit(len(rows), MOST_DOCUMENTS, "documents")
        lengths = np.sqrt(squared_lengths(rows))
        unit_rows = replace(rows, values=rows.values / np.where(lengths, lengths, 1)[rows.owners()])
        labels = replace(labels, values=np.ones(len(labels.columns), np.float32))
        topics = self._topics(labels)
        label_counts, pair_counts = [], []
        for topic in range(topics.max() + 1):
            members = labels.take(np.flatnonzero(topics == topic)).to_scipy()
            together = members.T @ members
            label_counts.append(together.diagonal())
            pair_counts.append(together - sparse.diags_array(together.diagonal()))
        return RoughNeighbours(
            vectors=stored(unit_rows.to_scipy().T),
            labels=labels,
            topics=topics,
            label_counts=np.array(label_counts),
            pair_counts=Rows.from_matrix(sparse.vstack(pair_counts)),
            neighbours=min(int(self.neighbours), len(rows)),
            precision=float(self.precision),
            correlation=float(self.correlation),
        )

    def _topics(self, labels: Rows) -> np.ndarray:
        """Each document's topic: the part of the training set in which co-occurrence is counted."""
        return np.zeros(len(labels), np.int32)


@dataclass(kw_only=True, eq=False, repr=False)
class MLRSLC(MLRS):
    """The same with local correlations: within one of `topics` k-means clusters of label sets."""

    ranges: ClassVar[dict[str, Range]] = MLRS.ranges | {"topics": COUNT}

    topics: int = 5

    def _topics(self, labels: Rows) -> np.ndarray:
        from sklearn.cluster import k_means

        label_sets = {part.tobytes() for part in np.split(labels.columns, labels.starts[1:-1])}
        count = min(self.topics, len(label_sets))
        return k_means(labels.to_scipy(), count, n_init=3, random_state=self.random_state)[1]
