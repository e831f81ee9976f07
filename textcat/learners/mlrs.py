"""Neighbourhood rough sets with label correlations: a reconstruction of Yu, Pedrycz and Miao."""

from dataclasses import replace
from numbers import Real
from typing import ClassVar

import numpy as np
from scipy import sparse

from textcat.features.rows import Rows
from textcat.learners.base import COUNT, NOT_NEGATIVE, Learner, Range
from textcat.learners.fitted.rough_neighbours import RoughNeighbours
from textcat.learners.storage import squared_lengths, stored
from textcat.parallel import Progress


class MLRSLC(Learner):
    """Labels a document from its `neighbours`, and from label co-occurrence within its topic.

    A label is certain if a share `precision` of the neighbours carry it, and ruled out if that
    share lack it. Otherwise the neighbours' evidence is blended with the label's co-occurrence with
    the other candidates, which `correlation` weighs. Co-occurrence is counted within each of
    `topics` clusters of label sets. The model keeps every training vector.
    """

    ranges: ClassVar[dict[str, Range]] = {
        "neighbours": COUNT,
        "precision": {"target_type": Real, "min_val": 0.5, "max_val": 1},
        "correlation": NOT_NEGATIVE,
        "topics": COUNT,
    }

    def __init__(
        self,
        *,
        neighbours: int = 20,
        precision: float = 0.95,
        correlation: float = 0.1,
        topics: int = 5,
        random_state: int | None = 0,
    ) -> None:
        self.neighbours = neighbours
        self.precision = precision
        self.correlation = correlation
        self.topics = topics
        self.random_state = random_state

    def _learn(
        self, rows: Rows, labels: Rows, jobs: int | None, progress: Progress
    ) -> RoughNeighbours:
        lengths = np.sqrt(squared_lengths(rows))
        unit_rows = replace(rows, values=rows.values / np.where(lengths, lengths, 1)[rows.owners()])
        labels = replace(labels, values=np.ones(len(labels.columns), np.float32))
        topics = self._cluster(labels)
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

    def _cluster(self, labels: Rows) -> np.ndarray:
        """Each document's topic, by k-means on the label sets."""
        label_sets = {part.tobytes() for part in np.split(labels.columns, labels.starts[1:-1])}
        count = min(self.topics, len(label_sets))
        if count == 1:
            return np.zeros(len(labels), np.int32)
        from sklearn.cluster import k_means

        return k_means(labels.to_scipy(), count, n_init=3, random_state=self.random_state)[1]


class MLRS(MLRSLC):
    """The same with one topic: co-occurrence is counted over the whole training set."""

    topics = 1

    def __init__(
        self,
        *,
        neighbours: int = 20,
        precision: float = 0.95,
        correlation: float = 0.1,
        random_state: int | None = 0,
    ) -> None:
        self.neighbours = neighbours
        self.precision = precision
        self.correlation = correlation
        self.random_state = random_state
