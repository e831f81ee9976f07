"""Which answers can be trusted at a given rate, by how held-out answers like them fared."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from textcat.features.rows import Rows
from textcat.learners.interface import OutOfFold
from textcat.learners.ranking import is_true

POINTS = 400


@dataclass(frozen=True)
class PrecisionCurve:
    """Of the held-out answers at least this confident: how right they were, and their share."""

    confidences: np.ndarray  # falling
    precisions: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(cls, confidences: np.ndarray, right: np.ndarray, said: np.ndarray, total: int) -> Self:
        """Each answer said `said` things, of which `right` were right."""
        order = np.argsort(-confidences, kind="stable")
        falling = confidences[order]
        points = np.linspace(0, len(order) - 1, min(POINTS, len(order))).astype(int)
        # A threshold cannot part equal confidences.
        points = np.unique(np.searchsorted(-falling, -falling[points], "right") - 1)
        hits, tries = np.cumsum(right[order])[points], np.cumsum(said[order])[points]
        # Two imagined misses keep a few lucky answers from promising much.
        surely = hits / (tries + 2)
        return cls(falling[points], surely, (points + 1) / total)

    def reach(self, precision: float) -> tuple[float, float]:
        """The lowest confidence that keeps this precision, and the share of documents above it."""
        good = np.flatnonzero(self.precisions >= precision)
        if not len(good):
            return np.inf, 0.0
        return float(self.confidences[good[-1]]), float(self.shares[good[-1]])


@dataclass(frozen=True)
class PrecisionCurves:
    topics: PrecisionCurve  # answers that name topics
    none: PrecisionCurve  # answers that no topic applies

    @classmethod
    def fit(cls, answers: OutOfFold, targets: Rows) -> Self:
        true, assigned = targets.take(answers.documents), answers.assigned
        right = (is_true(true, answers.labels) & assigned).sum(axis=1)
        said, sure = assigned.sum(axis=1), confidence(answers.scores, assigned)
        named, none = said > 0, said == 0
        return cls(
            PrecisionCurve.of(sure[named], right[named], said[named], len(true)),
            PrecisionCurve.of(sure[none], true.lengths()[none] == 0, said[none] + 1, len(true)),
        )

    def trusts(self, scores: np.ndarray, assigned: np.ndarray, precision: float) -> np.ndarray:
        thresholds = [curve.reach(precision)[0] for curve in (self.topics, self.none)]
        return confidence(scores, assigned) >= np.where(assigned.any(axis=1), *thresholds)

    def outlook(self, precision: float) -> str:
        share = self.topics.reach(precision)[1]
        if share:
            share += self.none.reach(precision)[1]
            return f"Precision {precision:g} held for {share:.0%} of the held-out documents."
        best = self.topics.precisions.max(initial=0)
        return (
            f"Precision {precision:g} cannot be met: held-out documents support at most "
            f"{np.floor(best * 1000) / 1000:g}. Lower --precision, or train on more documents."
        )


def confidence(scores: np.ndarray, assigned: np.ndarray) -> np.ndarray:
    """The mean score of the assigned labels; with none, how low the best score is."""
    counts = assigned.sum(axis=1)
    means = scores.sum(axis=1, where=assigned, dtype=np.float64) / np.maximum(counts, 1)
    return np.where(counts > 0, means, -scores.max(axis=1))
