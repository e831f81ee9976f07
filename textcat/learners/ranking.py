"""Each document's best labels, and which of them are assigned."""

from typing import NamedTuple

import numpy as np

from textcat.features.rows import Rows
from textcat.loops import loop


class Limits(NamedTuple):
    """How few and how many labels a document may get."""

    least: int = 0
    most: int | None = None


class Ranking(NamedTuple):
    """Arrays of documents by candidates. The candidates are in no particular order."""

    labels: np.ndarray
    scores: np.ndarray
    thresholds: np.ndarray
    # For each document, the base models' best score, where the scores above are a reranker's.
    support: np.ndarray | None = None

    @classmethod
    def of(
        cls, scores: np.ndarray, thresholds: np.ndarray | float, labels: np.ndarray | None = None
    ) -> "Ranking":
        """Without `labels`, every label is a candidate. `thresholds` may be of any shape that
        broadcasts.
        """
        labels = np.arange(scores.shape[1]) if labels is None else labels
        thresholds = np.broadcast_to(np.asarray(thresholds, scores.dtype), scores.shape)
        return cls(np.broadcast_to(labels, scores.shape), scores, thresholds)

    def take(self, places: np.ndarray) -> "Ranking":
        labels, scores, thresholds = (np.take_along_axis(one, places, axis=1) for one in self[:3])
        return Ranking(labels, scores, thresholds, self.support)

    def assign(self, limits: Limits) -> tuple[np.ndarray, np.ndarray]:
        """Which candidates are assigned, and the thresholds as the limits moved them."""
        scores, thresholds = self.scores, np.array(self.thresholds)
        assigned = scores > thresholds
        counts = assigned.sum(axis=1)
        wanted = np.clip(counts, min(limits.least, scores.shape[1]), limits.most)
        off = np.flatnonzero(wanted != counts)
        if len(off):
            assigned[off], thresholds[off] = _exactly(scores[off], thresholds[off], wanted[off])
        return assigned, thresholds


def _exactly(
    scores: np.ndarray, thresholds: np.ndarray, wanted: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Drop the worst labels above their thresholds, or add the best below them."""
    above = scores > thresholds
    surplus = (above.sum(axis=1) > wanted)[:, None]
    order = passing_first(scores, above, int(wanted.max()) + 1)
    assigned = np.zeros_like(above)
    np.put_along_axis(assigned, order, np.arange(order.shape[1]) < wanted[:, None], axis=1)
    last = scores.min(axis=1, keepdims=True, where=assigned & (surplus | ~above), initial=np.inf)
    rest = scores.max(axis=1, keepdims=True, where=~assigned & (above | ~surplus), initial=-np.inf)
    between = (np.where(last < np.inf, last, rest) + np.where(rest > -np.inf, rest, last)) / 2
    raised, lowered = np.maximum(thresholds, between), np.minimum(thresholds, between)
    return assigned, np.where(surplus, raised, lowered)


def passing_first(scores: np.ndarray, passing: np.ndarray, count: int) -> np.ndarray:
    """Each row's first `count` columns: those that pass, then the rest, each best first."""
    order = best_labels(scores, count)
    passes = np.take_along_axis(passing, order, axis=1)
    expected = np.arange(order.shape[1]) < passing.sum(axis=1, keepdims=True)
    # Thresholds differ by label, so now and then one that passes scores below one that does not.
    odd = np.flatnonzero((passes != expected).any(axis=1))
    order[odd] = np.lexsort((-scores[odd], ~passing[odd]))[:, :count]
    return order


def is_true(targets: Rows, labels: np.ndarray) -> np.ndarray:
    """Whether each of `labels`, documents by candidates, is one of its document's targets."""
    owners = targets.owners()
    entries, places = np.nonzero(labels[owners] == targets.columns[:, None])
    true = np.zeros(labels.shape, bool)
    true[owners[entries], places] = True
    return true


def best_labels(scores: np.ndarray, count: int) -> np.ndarray:
    """The columns of each row's `count` highest scores, best first; ties go to the first."""
    best = np.empty((len(scores), min(count, scores.shape[1])), np.int64)
    if best.size:
        _best(np.ascontiguousarray(scores, np.float32), best, np.empty(best.shape[1], np.float32))
    return best


@loop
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
