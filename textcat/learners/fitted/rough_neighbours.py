"""What MLRS and MLRS-LC leave behind, and their rule for a new document."""

from dataclasses import dataclass, replace

import numpy as np

from textcat.features.rows import Rows
from textcat.features.shapes import check_shapes, require
from textcat.learners.fitted.batches import exact_dot, in_batches

# Keeps a share such as 1/10 from missing 1 - 0.9 by a rounding error.
SLACK = 1e-6


@dataclass(frozen=True)
class RoughNeighbours:
    """Scores lie in three bands, each ordered by the label's probability.

    Above `precision`: in the label's lower approximation. Below `1 - precision`: outside its upper
    approximation. Between them: the boundary, where the probability decides.
    """

    vectors: np.ndarray | Rows  # a unit-length column for each training document
    labels: Rows
    topics: np.ndarray  # each training document's
    label_counts: np.ndarray  # in each topic
    pair_counts: Rows  # row `topic * labels + j`: how often each other label occurs with `j`
    neighbours: int
    precision: float
    correlation: float

    def __post_init__(self) -> None:
        sizes = check_shapes(
            self,
            vectors="inputs documents",
            labels="documents labels",
            topics="documents",
            label_counts="topics labels",
            pair_counts="rows labels",
        )
        require(sizes["rows"] == self.label_counts.size, "pair_counts does not match the topics")
        require(np.isin(self.topics, np.arange(sizes["topics"])).all(), "a topic is unknown")
        require(1 <= self.neighbours <= sizes["documents"], "neighbours is out of range")

    def scores(self, rows: Rows) -> np.ndarray:
        return in_batches(self._score_batch, rows, max(len(self.labels), self.labels.width))

    def thresholds(self, scores: np.ndarray) -> np.ndarray:
        return np.full(1, 0.5)

    def _score_batch(self, rows: Rows) -> np.ndarray:
        nearness = self._neighbourhoods(rows)
        inclusion = self._label_shares(replace(nearness, values=np.ones_like(nearness.values)))
        evidence = self._label_shares(nearness)
        doubt = 1 - self.precision
        certain, candidate = inclusion >= self.precision - SLACK, inclusion > doubt + SLACK
        probability = self._with_correlations(evidence, candidate, self._topics_of(nearness))
        floor = np.select([certain, candidate], [self.precision, doubt], 0)
        return floor + probability * np.where(candidate & ~certain, self.precision - doubt, doubt)

    def _neighbourhoods(self, rows: Rows) -> Rows:
        """Each row's neighbours by cosine, weighted by their lead over the nearest outsider.

        All that tie for the last place are in; none with a cosine of 0 or less is.
        """
        # A row's own length scales all its products alike, and so changes no share.
        products = exact_dot(rows, self.vectors)
        last = np.partition(products, -self.neighbours, axis=1)[:, -self.neighbours, None]
        inside = (products >= last) & (products > 0)
        owners, documents = np.nonzero(inside)
        nearness = products[owners, documents].astype(np.float64)
        products[owners, documents] = 0
        nearness -= products.max(axis=1)[owners]
        return Rows.from_cells(owners, documents, nearness, (len(rows), len(self.labels)))

    def _label_shares(self, weights: Rows) -> np.ndarray:
        owners = weights.owners()
        shares = weights.values / np.bincount(owners, weights.values)[owners]
        return exact_dot(replace(weights, values=shares), self.labels).astype(np.float64)

    def _topics_of(self, nearness: Rows) -> np.ndarray:
        """The topic that holds the most weight of each neighbourhood."""
        votes = np.zeros((len(nearness), len(self.label_counts)))
        np.add.at(votes, (nearness.owners(), self.topics[nearness.columns]), nearness.values)
        return votes.argmax(axis=1)

    def _with_correlations(
        self, evidence: np.ndarray, candidate: np.ndarray, topics: np.ndarray
    ) -> np.ndarray:
        """A weighted mean of a label's evidence and of P(label | j) for each other candidate j."""
        counts = self.label_counts[topics]
        weights = self.correlation * evidence * (candidate & (counts > 0))
        owners, labels = np.nonzero(weights)
        witnesses = Rows.from_cells(
            owners,
            topics[owners] * self.labels.width + labels,
            weights[owners, labels] / counts[owners, labels],
            (len(evidence), len(self.pair_counts)),
        )
        others = weights.sum(axis=1, keepdims=True) - weights
        return (evidence + exact_dot(witnesses, self.pair_counts)) / (1 + others)
