"""What the papers' learners leave behind: plain arrays, and the rule that scores a document.

They stand apart from their trainers so that loading a model imports neither scikit-learn nor numba.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from textcat.features.rows import Rows
from textcat.learners.interface import DenseScorer
from textcat.parallel import slices_of_matrix


@dataclass(frozen=True)
class ThresholdFunction:
    """Elisseeff and Weston's threshold: one for each document, linear in its scores."""

    weights: np.ndarray
    bias: float

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return (scores @ self.weights + self.bias)[:, None].astype(scores.dtype)


class ThresholdedScorer(DenseScorer):
    threshold: ThresholdFunction

    def thresholds(self, scores: np.ndarray) -> np.ndarray:
        return self.threshold(scores)


@dataclass(frozen=True)
class TunedThreshold(DenseScorer):
    """Another scorer's scores, under thresholds that were chosen out of fold."""

    scorer: DenseScorer
    tuned: np.ndarray  # one for each label

    @property
    def label_thresholds(self) -> np.ndarray:  # type: ignore[override]
        return self.tuned

    def scores(self, rows: Rows) -> np.ndarray:
        return self.scorer.scores(rows)

    def thresholds(self, scores: np.ndarray) -> np.ndarray:
        return self.tuned


@dataclass(frozen=True)
class TanhNetworks(ThresholdedScorer):
    """The mean output of one or more networks, each `tanh(tanh(xV + γ)W + θ)`."""

    input_weights: np.ndarray
    hidden_bias: np.ndarray
    output_weights: np.ndarray
    output_bias: np.ndarray
    threshold: ThresholdFunction

    def scores(self, rows: Rows) -> np.ndarray:
        return in_batches(self._mean_output, rows, max(self.output_weights.shape))

    def _mean_output(self, rows: Rows) -> np.ndarray:
        total = np.zeros((len(rows), self.output_bias.shape[1]))
        for network, weights in enumerate(self.input_weights):
            hidden = np.tanh(rows.dot(weights) + self.hidden_bias[network])
            sums = hidden @ self.output_weights[network].T + self.output_bias[network]
            # In single precision, confident outputs would tie at 1.
            total += np.tanh(sums, dtype=np.float64)
        return total / len(self.input_weights)


@dataclass(frozen=True)
class RuleTree(DenseScorer):
    """An alternating decision tree: a document's scores add up the votes of the nodes it reaches.

    Every document reaches node 0. One that reaches node `parents[r]` goes on to node `2r + 1` if
    `signs[r] * x[columns[r]] > splits[r]`, and else to node `2r + 2`. Stumps all hang from node 0.
    """

    parents: np.ndarray
    columns: np.ndarray
    signs: np.ndarray
    splits: np.ndarray
    votes: np.ndarray

    def scores(self, rows: Rows) -> np.ndarray:
        return in_batches(self._add_votes, rows, len(self.votes))

    def _add_votes(self, rows: Rows) -> np.ndarray:
        used, slots = np.unique(self.columns, return_inverse=True)
        wanted = np.isin(rows.columns, used)
        table = np.zeros((len(used), len(rows)), np.float32)
        places = np.searchsorted(used, rows.columns[wanted]), rows.owners()[wanted]
        table[places] = rows.values[wanted]
        holds = self.signs[:, None] * table[slots] > self.splits[:, None]

        reached = np.ones((len(self.votes), len(rows)), bool)
        reached[1::2], reached[2::2] = holds, ~holds
        for rule in np.flatnonzero(self.parents):
            reached[2 * rule + 1 : 2 * rule + 3] &= reached[self.parents[rule]]
        return reached.T.astype(np.float64) @ self.votes


@dataclass(frozen=True)
class KernelMachine(ThresholdedScorer):
    """Rank-SVM: scores are weighted sums of a document's kernel values with the support vectors."""

    vectors: np.ndarray | Rows
    weights: np.ndarray
    gamma: float
    degree: int
    threshold: ThresholdFunction

    def scores(self, rows: Rows) -> np.ndarray:
        def score(part: Rows) -> np.ndarray:
            return polynomial_kernel(part, self.vectors, self.gamma, self.degree) @ self.weights

        return in_batches(score, rows, len(self.weights))


def polynomial_kernel(
    rows: Rows, vectors: np.ndarray | Rows, gamma: float, degree: int
) -> np.ndarray:
    """`(gamma x·v + 1) ** degree` for each row x and each column v of `vectors`."""
    base = exact_dot(rows, vectors) * np.float64(gamma) + 1
    # Squaring is several times quicker than NumPy's general power.
    while degree > 1 and degree % 2 == 0:
        base *= base
        degree //= 2
    return base if degree == 1 else base**degree


@dataclass(frozen=True)
class Hyperplanes(DenseScorer):
    """A linear SVM for each label."""

    weights: np.ndarray | Rows
    bias: np.ndarray

    def scores(self, rows: Rows) -> np.ndarray:
        return exact_dot(rows, self.weights) + self.bias


# Keeps a share such as 1/10 from missing 1 - 0.9 by a rounding error.
SLACK = 1e-6


@dataclass(frozen=True)
class RoughNeighbours(DenseScorer):
    """MLRS: scores lie in three bands, each ordered by the label's probability.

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

    def thresholds(self, scores: np.ndarray) -> np.ndarray:
        return np.full(1, 0.5)

    def scores(self, rows: Rows) -> np.ndarray:
        return in_batches(self._score_batch, rows, max(len(self.labels), self.labels.width))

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
        conditions = Rows.from_cells(
            owners,
            topics[owners] * self.labels.width + labels,
            weights[owners, labels] / counts[owners, labels],
            (len(evidence), len(self.pair_counts)),
        )
        others = weights.sum(axis=1, keepdims=True) - weights
        return (evidence + exact_dot(conditions, self.pair_counts)) / (1 + others)


def in_batches(score: Callable[[Rows], np.ndarray], rows: Rows, width: int) -> np.ndarray:
    """Score in bounded memory. `width` is the cells that a row needs."""
    return np.concatenate([score(rows.part(part)) for part in slices_of_matrix(len(rows), width)])


def exact_dot(rows: Rows, matrix: np.ndarray | Rows) -> np.ndarray:
    """Summed in double precision and rounded once, so that no batch size changes a digit."""
    product = replace(rows, values=rows.values.astype(np.float64)).dot(matrix)
    return product.astype(np.float32)
