"""A document's likeliest labels, and the signs for and against each of them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from textcat.features.rows import Rows
from textcat.features.shapes import require
from textcat.learners.fitted.label_names import LabelNames, name_signs
from textcat.learners.fitted.label_pairs import LabelPairs, pair_signs
from textcat.learners.fitted.network import ReluNetwork
from textcat.learners.fitted.ranking import best_labels, sigmoid
from textcat.learners.fitted.weights import WeightTable


@dataclass(frozen=True)
class LinearPath:
    """One linear classifier a label. Its weights are sparse when labels are many."""

    weights: WeightTable | Rows
    biases: np.ndarray
    say: float = 0.5  # its share of the score that picks candidates

    def __post_init__(self) -> None:
        require(self.weights.width == len(self.biases), "the linear path's parts do not fit")

    def scores(self, rows: Rows) -> np.ndarray:
        if isinstance(self.weights, Rows):
            return rows.dot(self.weights) + self.biases
        return self.weights.product(rows) + self.biases


class Candidates(NamedTuple):
    network_scores: np.ndarray  # documents by all labels
    labels: np.ndarray  # documents by candidates, best first
    signs: np.ndarray  # signs by documents by candidates; the first is the combined score


@dataclass(frozen=True)
class Witnesses:
    """All that the decision stage consults. A part that is None gives no signs."""

    network: ReluNetwork
    linear: LinearPath | None
    pairs: LabelPairs | None
    names: LabelNames | None
    meanings: np.ndarray | None  # each label's vector in the encoder's block
    label_counts: np.ndarray
    candidate_count: int

    def __post_init__(self) -> None:
        labels = len(self.network.biases)
        fit = len(self.label_counts) == labels and 0 < self.candidate_count <= labels
        require(fit, "the decision stage's parts do not fit together")

    def candidates(self, rows: Rows) -> Candidates:
        network_scores = self.network.scores(rows)
        paths, combined = [network_scores], network_scores
        if self.linear:
            paths.append(self.linear.scores(rows))
            combined = blend(network_scores, paths[1], self.linear.say)
        labels = best_labels(combined, self.candidate_count)
        cells = labels + np.arange(len(rows))[:, None] * combined.shape[1]
        score, counts = combined.take(cells), self.label_counts.take(labels)
        chance = sigmoid(score + 0.5)

        signs = [score, np.log1p(counts), chance.sum(axis=1, keepdims=True) - chance]
        signs += [np.log1p(np.arange(labels.shape[1])), np.log1p(rows.lengths())[:, None]]
        signs += [np.diff(score, append=score[:, -1:]), np.diff(score, prepend=score[:, :1])]
        for path in paths:
            own = path.take(cells)
            signs += [own, own - own.max(axis=1, keepdims=True)]
        if self.pairs:
            signs += pair_signs(self.pairs, labels, counts, chance)
        if self.names:
            signs += name_signs(self.names, labels, rows)
        if self.meanings is not None:
            signs += _meaning_signs(self.meanings, cells, rows)
        stacked = np.empty((len(signs), *labels.shape), np.float32)
        for place, sign in enumerate(signs):
            stacked[place] = sign
        return Candidates(network_scores, labels, stacked)


def blend(network: np.ndarray, linear: np.ndarray, say: float) -> np.ndarray:
    # The network's scores spread about three times as wide as the linear path's.
    return (1 - say) * network + 3 * say * linear


def _meaning_signs(meanings: np.ndarray, cells: np.ndarray, rows: Rows) -> list[np.ndarray]:
    vectors = rows.values[rows.starts[1:, None] + np.arange(-meanings.shape[1], 0)]
    similarities = vectors @ meanings.T
    own = similarities.take(cells)
    return [own, own - similarities.max(axis=1, keepdims=True)]
