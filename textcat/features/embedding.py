"""A pretrained encoder's sentence vectors, as one more block of features."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from textcat.features.rows import Rows

if TYPE_CHECKING:
    from textcat.features.encoder.encoder import Encoder


@dataclass(frozen=True)
class Embedding:
    encoder: Encoder
    centre: np.ndarray  # the training texts' mean vector
    scale: float

    @classmethod
    def fit(cls, encoder: Encoder, vectors: np.ndarray, weight: float) -> Self:
        """The block's length will be `weight`, on average."""
        spread = float(vectors.var(axis=0, dtype=np.float64).sum()) ** 0.5
        return cls(encoder, vectors.mean(axis=0), weight / max(spread, 0.1))

    @property
    def width(self) -> int:
        return len(self.centre)

    def appended(self, rows: Rows, vectors: np.ndarray) -> Rows:
        """Every row ends with all of the block's columns, zeros included."""
        starts = rows.starts + np.arange(len(rows) + 1) * self.width
        tails = starts[1:, None] + np.arange(-self.width, 0)
        own = np.ones(starts[-1], bool)
        own[tails] = False
        columns, values = np.empty(len(own), np.int32), np.empty(len(own), np.float32)
        columns[own], columns[tails] = rows.columns, rows.width + np.arange(self.width)
        values[own], values[tails] = rows.values, (vectors - self.centre) * self.scale
        return Rows(starts, columns, values, rows.width + self.width, rows.mentions)
