"""Each document's best labels, and which of them are assigned."""

import math
from typing import NamedTuple

import numpy as np

from textcat.features.rows import Rows
from textcat.loops import inlined, loop

# Log-odds are kept within these, so that a probability in 32 bits is never 0 or 1.
SUREST_NO, SUREST_YES = 30.0, 15.0
VACANT = -np.inf


class Limits(NamedTuple):
    """How few and how many labels a document may get."""

    least: int = 0
    most: int | None = None


class Ranking(NamedTuple):
    """Arrays of documents by candidates. The candidates are in no particular order, and a place
    whose score is VACANT has none.
    """

    labels: np.ndarray
    scores: np.ndarray
    thresholds: np.ndarray
    # For each document, the base models' best score, where the scores above are a reranker's.
    support: np.ndarray | None = None

    @classmethod
    def of(
        cls,
        scores: np.ndarray,
        thresholds: np.ndarray | float,
        labels: np.ndarray | None = None,
        support: np.ndarray | None = None,
    ) -> Ranking:
        """Without `labels`, every label is a candidate. `thresholds` may be of any shape that
        broadcasts.
        """
        arrays = np.arange(scores.shape[1]) if labels is None else labels
        labels, thresholds = (
            array if array.shape == scores.shape else np.broadcast_to(array, scores.shape)
            for array in (arrays, np.asarray(thresholds, scores.dtype))
        )
        return cls(labels, scores, thresholds, support)

    def take(self, places: np.ndarray) -> Ranking:
        labels, scores, thresholds = (np.take_along_axis(one, places, axis=1) for one in self[:3])
        return Ranking(labels, scores, thresholds, self.support)

    def widened(self, width: int) -> Ranking:
        """A copy, with vacant places added up to this width."""
        count, known = self.labels.shape
        labels, scores, thresholds = (np.empty((count, width), own.dtype) for own in self[:3])
        labels[:, :known], scores[:, :known], thresholds[:, :known] = self[:3]
        labels[:, known:], scores[:, known:], thresholds[:, known:] = 0, VACANT, 1
        return Ranking(labels, scores, thresholds, self.support)

    def assign(self, limits: Limits) -> tuple[np.ndarray, np.ndarray]:
        """Which candidates are assigned, and the thresholds as the limits moved them."""
        scores, thresholds = np.ascontiguousarray(self.scores), np.array(self.thresholds, order="C")
        assigned, width = scores > thresholds, scores.shape[1]
        if limits.least or limits.most is not None:
            most = width if limits.most is None else limits.most
            _limit(
                np.ascontiguousarray(self.labels),
                scores,
                thresholds,
                assigned,
                min(limits.least, width),
                most,
            )
        return assigned, thresholds


@inlined
def is_ahead(labels: np.ndarray, scores: np.ndarray, one: int, other: int) -> bool:
    """Ties go to the first label, so they fall one way however the candidates are ordered."""
    return scores[one] > scores[other] or (
        scores[one] == scores[other] and labels[one] < labels[other]
    )


@loop
def _limit(
    labels: np.ndarray,
    scores: np.ndarray,
    thresholds: np.ndarray,
    assigned: np.ndarray,
    least: int,
    most: int,
) -> None:
    """Drop the worst labels above their thresholds, or add the best below them. Thresholds then
    move to halfway between the last label that is in and the first that is out.
    """
    for row in range(len(scores)):
        own, bars, chosen, count = scores[row], thresholds[row], assigned[row], 0
        for place in range(len(own)):
            count += int(chosen[place])
        surplus = count > most
        if least <= count <= most:
            continue
        for _ in range(count - most if surplus else least - count):
            pick = -1
            for place in range(len(own)):
                if chosen[place] == surplus and (
                    pick < 0 or is_ahead(labels[row], own, place, pick) != surplus
                ):
                    pick = place
            chosen[pick] = not surplus
        last, rest = np.inf, -np.inf
        for place in range(len(own)):
            if (own[place] > bars[place]) == surplus:
                if chosen[place]:
                    last = min(last, float(own[place]))
                else:
                    rest = max(rest, float(own[place]))
        between = ((last if last < np.inf else rest) + (rest if rest > -np.inf else last)) / 2
        for place in range(len(own)):
            bars[place] = (
                max(float(bars[place]), between) if surplus else min(float(bars[place]), between)
            )


def passing_first(ranking: Ranking, passing: np.ndarray, count: int) -> np.ndarray:
    """Each row's first `count` columns: those that pass, then the rest, each best first."""
    order = np.empty((len(passing), min(count, passing.shape[1])), np.int64)
    if order.size:
        _order(*map(np.ascontiguousarray, (ranking.labels, ranking.scores, passing)), order)
    return order


@loop
def _order(labels: np.ndarray, scores: np.ndarray, passing: np.ndarray, order: np.ndarray) -> None:
    for row in range(len(order)):
        order_row(labels[row], scores[row], passing[row], order[row])


@inlined
def order_row(labels: np.ndarray, scores: np.ndarray, passes: np.ndarray, best: np.ndarray) -> None:
    """`passing_first` for one row."""
    count = len(best)
    for column in range(len(passes)):
        place = min(column, count)
        while place > 0:
            other = np.uint64(best[place - 1])
            if passes[column] == passes[other]:
                if not is_ahead(labels, scores, column, other):
                    break
            elif passes[other]:
                break
            if place < count:
                best[place] = other
            place -= 1
        if place < count:
            best[place] = column


def cells_of(columns: np.ndarray, width: int) -> np.ndarray:
    """For `take`: the places of each row's columns in a flattened array of this width."""
    return columns + np.arange(0, len(columns) * width, width)[:, None]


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
        bits = np.ascontiguousarray(scores, np.float32).view(np.int32)
        _best(bits, best, np.empty((2, scores.shape[1] + 1), np.int64))
    return best


@loop
def _best(bits: np.ndarray, best: np.ndarray, room: np.ndarray) -> None:
    """By counting, which has no branch for the processor to guess wrong.

    A score and its column make one number, so there are no ties. Deal those into groups. At least
    `count` reach the `count`-th best of the groups' tops, and few others do; only those are ranked.
    """
    count, width, keys, tops = best.shape[1], bits.shape[1], room[0], room[1]
    groups = min(width, -(-2 * count // 8) * 8)
    for row in range(len(bits)):
        for column in range(width):
            size = np.int64(bits[row, column]) & 0x7FFFFFFF  # a float's sign is its first bit
            keys[column] = ((-size if bits[row, column] < 0 else size) << 32) - column
        for group in range(groups):
            tops[group] = keys[group]
        for first in range(groups, width, groups):
            for group in range(min(groups, width - first)):
                tops[group] = max(tops[group], keys[np.uint64(first + group)])
        least = np.int64(2**63 - 1)
        for group in range(groups):
            least = min(least, tops[group]) if _above(tops[:groups], tops[group]) < count else least
        kept = np.uint64(0)
        for column in range(width):
            tops[kept] = keys[column]
            kept += np.uint64(keys[column] >= least)
        for key in tops[:kept]:
            keys[np.uint64(_above(tops[:kept], key))] = key
        for place in range(count):
            best[row, place] = -keys[place] & 0xFFFFFFFF


@inlined
def _above(keys: np.ndarray, key: np.int64) -> int:
    count = 0
    for place in range(len(keys)):
        count += int(keys[place] > key)
    return count


@inlined
def logistic(odds: float) -> np.float32:
    """`sigmoid` of one number."""
    return np.float32(1 / (1 + math.exp(-min(max(float(odds), -SUREST_NO), SUREST_YES))))


def sigmoid(scores: np.ndarray) -> np.ndarray:
    found = np.exp(-np.minimum(np.maximum(scores, -SUREST_NO), SUREST_YES))
    found += 1
    return np.reciprocal(found, out=found)
