"""Precision, recall and calibration over every pair of a document and a topic."""

from typing import NamedTuple

import numpy as np

# A score is counted under the first 20 bits of its float32: over three digits, on any scale.
DROPPED_BITS = 12
CURVE_POINTS = 300
BANDS = 10
# Nearly all pairs have a probability under this, and would make any model look calibrated.
NEGLIGIBLE = 0.05


class CalibrationBin(NamedTuple):
    score: float  # the mean
    true_share: float
    pairs: int


class ScoreCounts:
    """How many pairs, and how many true ones, got each score."""

    def __init__(self) -> None:
        self._pairs, self._true = np.zeros((2, 1 << (32 - DROPPED_BITS)), np.int64)

    def add(self, targets: np.ndarray, scores: np.ndarray) -> None:
        # Adding zero makes -0.0 the same as 0.0.
        keys = np.add(scores, 0, dtype=np.float32).view(np.uint32) >> DROPPED_BITS
        self._pairs += np.bincount(keys.ravel(), minlength=len(self._pairs))
        self._true += np.bincount(keys[targets], minlength=len(self._true))

    def precision_recall(self) -> list[tuple[float, float]]:
        """Recall and precision as one threshold for all topics falls."""
        _, pairs, true = self._falling()
        hits, tries = np.cumsum(true), np.cumsum(pairs)
        if not true.any():
            return []
        points = np.unique(np.searchsorted(hits, np.linspace(1, hits[-1], CURVE_POINTS)))
        recalls, precisions = hits[points] / self._true.sum(), hits[points] / tries[points]
        return list(zip(recalls.tolist(), precisions.tolist(), strict=True))

    def bands(self, probabilities: bool) -> list[CalibrationBin]:
        """Equally wide bands of score, without the empty ones."""
        scores, pairs, true = self._falling()
        if probabilities:
            pairs, true = pairs * (scores > NEGLIGIBLE), true * (scores > NEGLIGIBLE)
        edges = np.histogram_bin_edges(scores, BANDS, (0, 1) if probabilities else None)
        sizes, hits, sums = (
            np.histogram(scores, edges, weights=weights)[0].tolist()
            for weights in (pairs, true, pairs * scores)
        )
        found = zip(sums, hits, sizes, strict=True)
        return [
            CalibrationBin(total / size, hit / size, size) for total, hit, size in found if size
        ]

    def _falling(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        keys = np.flatnonzero(self._pairs).astype(np.uint32)
        scores = (keys << DROPPED_BITS).view(np.float32).astype(np.float64)
        # A topic that the model does not know scores minus infinity: no threshold reaches it.
        order = np.argsort(-scores)[: np.isfinite(scores).sum()]
        return scores[order], self._pairs[keys[order]], self._true[keys[order]]


def calibration_error(bands: list[CalibrationBin]) -> float:
    gaps = sum(abs(band.score - band.true_share) * band.pairs for band in bands)
    return gaps / max(sum(band.pairs for band in bands), 1)
