"""The fitted main model: a calibrated probability for each of a document's candidate labels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from textcat.features.mentions import plausibility
from textcat.features.rows import Rows
from textcat.learners.ranking import Ranking, cells_of, logistic, passing_first, sigmoid
from textcat.learners.stacking.label_evidence import by_candidate
from textcat.learners.stacking.meta_features import BaseModels
from textcat.loops import TILE, loop, padded, weighted_sum

# A label that is no candidate scores at most this, and at most half of the worst candidate.
OUTSIDER = 0.025
# A document with over this share of its candidates assigned may have more labels than there are
# candidates, and gets twice as many.
CROWDED = 2 / 3
NONE = np.zeros(0, np.int64)
FEW_CANDIDATES = 5
BLOCK = 8 * TILE  # candidates whose meta-features stay in the processor's cache


@dataclass(frozen=True)
class Reranker:
    """A small network that all labels share: meta-features in, log-odds out.

    With no hidden unit it is a logistic regression.
    """

    direct: np.ndarray  # a weight for each meta-feature
    hidden: np.ndarray  # meta-features by units
    hidden_biases: np.ndarray
    outputs: np.ndarray
    bias: float

    def log_odds(self, meta_features: np.ndarray) -> np.ndarray:
        flat = meta_features.reshape(len(meta_features), -1)
        inputs, count = flat.shape
        if inputs != len(self.direct):
            raise ValueError("its reranker was made for other meta-features")
        if count % TILE or not flat.flags.c_contiguous:
            flat, given = np.zeros((len(flat), padded(count)), np.float32), flat
            flat[:, :count] = given
        odds, sums = np.empty(flat.shape[1], np.float32), np.empty(BLOCK, np.float32)
        _log_odds(flat, *self._tables, sums, odds)
        return odds[:count].reshape(meta_features.shape[1:])

    @cached_property
    def _tables(self) -> tuple[Any, ...]:
        """As `_log_odds` takes them."""
        arrays = self.direct, self.hidden.T, self.hidden_biases, self.outputs
        inputs, bias = np.arange(len(self.direct), dtype=np.int32), np.float32(self.bias)
        return inputs, *(np.ascontiguousarray(array, np.float32) for array in arrays), bias


@loop
def _log_odds(
    meta_features: np.ndarray,
    inputs: np.ndarray,
    direct: np.ndarray,
    hidden: np.ndarray,
    biases: np.ndarray,
    outputs: np.ndarray,
    bias: float,
    room: np.ndarray,
    all_odds: np.ndarray,
) -> None:
    for first in range(0, len(all_odds), BLOCK):
        odds = all_odds[first : first + BLOCK]
        sums = room[: len(odds)]
        weighted_sum(meta_features, first, inputs, direct, odds)
        for unit in range(len(hidden)):
            weighted_sum(meta_features, first, inputs, hidden[unit], sums)
            shift, weight = biases[unit], outputs[unit]
            for candidate in range(len(odds)):
                odds[candidate] += max(sums[candidate] + shift, np.float32(0)) * weight
        for candidate in range(len(odds)):
            odds[candidate] += bias


@dataclass(frozen=True)
class LabelCorrections:
    """What each label adds to the reranker's log-odds, given how likely some common labels are."""

    biases: np.ndarray
    context_labels: np.ndarray  # those labels; there may be none
    weights: np.ndarray  # context labels by labels

    @classmethod
    def of_biases(cls, biases: np.ndarray) -> Self:
        return cls(biases, np.zeros(0, int), np.zeros((0, len(biases)), np.float32))

    def probabilities(self, labels: np.ndarray, odds: np.ndarray) -> np.ndarray:
        if len(self.context_labels):
            context = context_of(labels, odds, self.context_labels, len(self.biases))
            odds = odds + (self.weights.T[labels] * context[:, None]).sum(axis=2)
        scores = np.empty(odds.shape, np.float32)
        _corrected(labels, odds, self.biases, scores)
        return scores


@loop
def _corrected(labels: np.ndarray, odds: np.ndarray, biases: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(labels)):
        for place in range(labels.shape[1]):
            out[row, place] = logistic(odds[row, place] + biases[np.uint64(labels[row, place])])


def context_of(labels: np.ndarray, odds: np.ndarray, chosen: np.ndarray, width: int) -> np.ndarray:
    """Documents by `chosen` labels: the square root of its probability, if it is a candidate."""
    places = np.full(width, -1)
    places[chosen] = np.arange(len(chosen))
    context = np.zeros((len(labels), len(chosen) + 1), np.float32)
    np.put_along_axis(context, places[labels], np.sqrt(sigmoid(odds)), axis=1)
    return context[:, :-1]


@dataclass(frozen=True)
class StackedModel:
    calibrated: ClassVar[bool] = True

    base: BaseModels
    reranker: Reranker
    corrections: LabelCorrections
    label_thresholds: np.ndarray
    # The labels that a mention is enough for, since nothing could teach the reranker better.
    by_name: np.ndarray | None = None
    widens: bool = True  # whether a crowded document gets more candidates

    def rank(self, rows: Rows, count: int, threshold: float | None = None) -> Ranking:
        return self._rank(rows, count, threshold, self.base.candidate_count)

    def rank_roughly(self, rows: Rows) -> Ranking:
        return self._reranked(rows, max(FEW_CANDIDATES, self.base.candidate_count // 3))

    def _reranked(self, rows: Rows, candidates: int) -> Ranking:
        labels, meta_features, support = self.base.candidates(rows, candidates)
        scores = self.corrections.probabilities(labels, self.reranker.log_odds(meta_features))
        if self.by_name is not None:
            named = plausibility(by_candidate(labels, rows.mentions)) * self.by_name[labels]
            scores = np.maximum(scores, named, dtype=np.float32)
        return Ranking(labels, scores, self.label_thresholds.take(labels), support)

    def _rank(self, rows: Rows, count: int, threshold: float | None, candidates: int) -> Ranking:
        labels, scores, thresholds, support = self._reranked(rows, candidates)
        every = len(self.label_thresholds)
        crowded = _crowded(scores > thresholds) if self.widens else NONE
        low = threshold is not None and threshold < OUTSIDER
        if candidates >= every:
            cells = cells_of(labels.argsort(axis=1), every)
            labels, scores, thresholds = (
                array.take(cells) for array in (labels, scores, thresholds)
            )
        elif count > candidates or low:
            scores, labels = self._with_outsiders(rows, labels, scores), np.arange(every)
            thresholds = self.label_thresholds
            if len(crowded):
                scores[crowded] = self._rank(rows.take(crowded), every, None, 2 * candidates).scores
        elif len(crowded):
            wider = self._rank(rows.take(crowded), count, threshold, 2 * candidates)
            narrow = Ranking(labels, scores, thresholds)
            labels, scores, thresholds, _ = _replaced(narrow, crowded, wider)
        if threshold is None and scores.shape == thresholds.shape == labels.shape:
            return Ranking(labels, scores, thresholds, support)
        return Ranking.of(scores, thresholds if threshold is None else threshold, labels, support)

    def raw_scores(self, rows: Rows, labels: np.ndarray) -> np.ndarray:
        return self.base.network.raw_scores(rows, labels)

    def contributions(self, rows: Rows, labels: np.ndarray) -> np.ndarray:
        svm = self.base.svm
        return rows.values * (svm.weights_at(rows.columns, labels[rows.owners()]) if svm else 0)

    def _with_outsiders(self, rows: Rows, labels: np.ndarray, inside: np.ndarray) -> np.ndarray:
        """Every label's score. The others come after the candidates, in the network's order."""
        scores = self.base.all_scores(rows)
        np.put_along_axis(scores, labels, -np.inf, axis=1)
        scores -= scores.max(axis=1, keepdims=True)
        np.exp(np.maximum(scores, -50, out=scores), out=scores)
        scores *= np.minimum(inside.min(axis=1, keepdims=True) / 2, OUTSIDER)
        np.put_along_axis(scores, labels, inside, axis=1)
        return scores


def _crowded(passing: np.ndarray) -> np.ndarray:
    most = CROWDED * passing.shape[1]
    if int(np.count_nonzero(passing)) <= most:
        return NONE
    return np.flatnonzero(passing.sum(axis=1) > most)


def _replaced(ranking: Ranking, rows: np.ndarray, wider: Ranking) -> Ranking:
    """With these rows from `wider`, and only as many more places as those need."""
    passing = wider.scores > wider.thresholds
    width = int(passing.sum(axis=1).max(initial=ranking.labels.shape[1]))
    ranking = ranking.widened(width)
    kept = wider.take(passing_first(wider, passing, width))
    ranking.labels[rows], ranking.scores[rows], ranking.thresholds[rows] = kept[:3]
    return ranking
