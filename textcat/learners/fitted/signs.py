"""A document's likeliest labels, and the signs for and against each of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from textcat.features.keys import KeyIndex, mixed
from textcat.features.rows import Rows
from textcat.learners.fitted.network import ReluNetwork
from textcat.learners.fitted.shapes import require
from textcat.learners.fitted.weights import WeightTable
from textcat.loops import loop

# Co-occurrence is looked up with this many of a document's best labels.
LEADERS = 4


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


@dataclass(frozen=True)
class LabelPairs:
    """How many training documents carry each pair of labels."""

    keys: np.ndarray  # sorted `label_pair_keys`
    counts: np.ndarray  # for each key, and a last 0 for any other pair
    companions: np.ndarray  # for each label, the other labels that its documents have on average
    documents: int

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex(self.keys)

    def together(self, firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        keys = label_pair_keys(firsts, seconds)
        return self.counts.take(self._index.find(keys.ravel())).reshape(keys.shape)


def label_pair_keys(firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    return mixed((firsts.astype(np.int64) << 32 | seconds).view(np.uint64))


@dataclass(frozen=True)
class LabelNames:
    """Where labels' names show, and how well that marked each label in training.

    The statistics have two rows: for the whole name, and for any part or completion of it.
    """

    cues: Rows
    precision: np.ndarray
    recall: np.ndarray


class NameHits(NamedTuple):
    """One entry for each document and label whose name shows in it."""

    documents: np.ndarray
    labels: np.ndarray
    own: np.ndarray  # the share of the name's words that occur
    completed: np.ndarray  # the same, counting longer words that begin with them
    lead: np.ndarray
    weight: np.ndarray  # of those words in the document's row

    def marks(self) -> np.ndarray:
        """Matches the rows of `LabelNames`."""
        return np.stack([self.own > 0.99, self.completed > 0])


def name_hits(rows: Rows, cues: Rows) -> NameHits:
    label_count, lengths = cues.width // 3, cues.lengths()
    # An encoder's columns lie past the last cue.
    places = np.flatnonzero(np.append(lengths > 0, False).take(rows.columns, mode="clip"))
    found = cues.take(rows.columns[places])
    places = np.repeat(places, found.lengths())
    runs, labels = np.divmod(found.columns, label_count)
    documents = rows.starts.searchsorted(places, "right") - 1
    cells, entry = np.unique(documents * label_count + labels, return_inverse=True)
    own, longer, lead = (np.bincount(entry, found.values * (runs == run)) for run in range(3))
    weight = np.bincount(entry, found.values * rows.values[places] * (runs < 2))
    shares = np.minimum([own, own + longer, lead], 1)
    return NameHits(
        cells // label_count, cells % label_count, shares[0], shares[1], shares[2], weight
    )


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
            signs += _pair_signs(self.pairs, labels, counts, chance)
        if self.names:
            signs += _name_signs(self.names, labels, rows)
        if self.meanings is not None:
            signs += _meaning_signs(self.meanings, cells, rows)
        stacked = np.empty((len(signs), *labels.shape), np.float32)
        for place, sign in enumerate(signs):
            stacked[place] = sign
        return Candidates(network_scores, labels, stacked)


def blend(network: np.ndarray, linear: np.ndarray, say: float) -> np.ndarray:
    # The network's scores spread about three times as wide as the linear path's.
    return (1 - say) * network + 3 * say * linear


def _pair_signs(
    pairs: LabelPairs, labels: np.ndarray, counts: np.ndarray, chance: np.ndarray
) -> list[np.ndarray]:
    # Each array below is leaders by documents by candidates.
    leaders, leader_counts, likely = (a.T[:LEADERS, :, None] for a in (labels, counts, chance))
    together = pairs.together(np.ascontiguousarray(leaders), labels)
    expected = leader_counts * counts / pairs.documents
    attraction = np.log((together + 0.5) / (expected + 0.5)) * (leaders != labels)
    implies = together / (counts + 2)
    return [
        (together / (leader_counts + 2) * likely).max(axis=0),
        (implies * likely).max(axis=0),
        (implies * (1 - likely)).max(axis=0),
        (attraction * likely).sum(axis=0),
        pairs.companions.take(labels),
    ]


def _name_signs(names: LabelNames, labels: np.ndarray, rows: Rows) -> list[np.ndarray]:
    hits = name_hits(rows, names.cues)
    entries, places = np.nonzero(labels[hits.documents] == hits.labels[:, None])

    def by_candidate(values: np.ndarray) -> np.ndarray:
        spread = np.zeros((len(values), *labels.shape), np.float32)
        spread[:, hits.documents[entries], places] = values[:, entries]
        return spread

    amounts = by_candidate(np.stack([hits.own, hits.completed, hits.lead, hits.weight]))
    marks = by_candidate(hits.marks())
    present = names.precision.take(labels, axis=1) * marks
    absent = names.recall.take(labels, axis=1) * (1 - marks)
    rivals = present[0].sum(axis=1, keepdims=True) - present[0]
    return [*amounts, *present, *absent, rivals]


def _meaning_signs(meanings: np.ndarray, cells: np.ndarray, rows: Rows) -> list[np.ndarray]:
    vectors = rows.values[rows.starts[1:, None] + np.arange(-meanings.shape[1], 0)]
    similarities = vectors @ meanings.T
    own = similarities.take(cells)
    return [own, own - similarities.max(axis=1, keepdims=True)]


def best_labels(scores: np.ndarray, count: int) -> np.ndarray:
    """The columns of each row's `count` highest scores, best first; ties go to the first."""
    best = np.empty((len(scores), min(count, scores.shape[1])), np.int64)
    if best.size:
        _best(np.ascontiguousarray(scores, np.float32), best, np.empty(best.shape[1], np.float32))
    return best


@loop(microseconds=0.5)
def _best(scores: np.ndarray, best: np.ndarray, tops: np.ndarray) -> None:
    count = len(tops)
    for row in range(len(scores)):
        for column in range(scores.shape[1]):
            score = scores[row, column]
            if column >= count and score <= tops[count - 1]:
                continue
            place = min(column, count - 1)
            while place > 0 and tops[place - 1] < score:
                tops[place], best[row, place] = tops[place - 1], best[row, place - 1]
                place -= 1
            tops[place], best[row, place] = score, column


def sigmoid(scores: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(scores, -30, 15)))
