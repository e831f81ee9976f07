"""A scorer that has learned nothing: it gives a text the topics that the text names."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from textcat.features.mentions import plausibility
from textcat.features.rows import Rows
from textcat.learners.interface import DenseScorer


@dataclass(frozen=True)
class NamesAlone(DenseScorer):
    calibrated: ClassVar[bool] = False

    label_count: int

    def scores(self, rows: Rows) -> np.ndarray:
        scores, found = np.zeros((len(rows), self.label_count), np.float32), rows.mentions
        if found is not None:
            scores[found.owners(), found.columns] = plausibility(found.values)
        return scores

    def thresholds(self, scores: np.ndarray) -> np.ndarray:
        return np.full(1, 0.5, np.float32)
