"""Numeric rows, brought to the size that learners expect."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from textcat.errors import CorpusError
from textcat.features.rows import Rows


@dataclass(frozen=True)
class Scaler:
    scales: np.ndarray
    centres: np.ndarray | None = None

    @classmethod
    def fit(cls, rows: Rows) -> Self:
        """Dense columns are standardised and sparse ones kept sparse; rows come near length 1."""
        if 2 * len(rows.values) > len(rows) * rows.width:
            dense = rows.to_dense().astype(np.float64)
            spreads = dense.std(axis=0) * rows.width**0.5
            scales = np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > 1e-30)
            return cls(scales.astype(np.float32), dense.mean(axis=0).astype(np.float32))
        peaks = np.zeros(rows.width)
        np.maximum.at(peaks, rows.columns, np.abs(rows.values))
        scales = np.divide(1, peaks, out=np.zeros_like(peaks), where=peaks > 1e-30)
        length = np.linalg.norm(rows.values * scales[rows.columns]) / len(rows) ** 0.5
        return cls((scales / (length or 1)).astype(np.float32))

    @property
    def width(self) -> int:
        return len(self.scales)

    def transform(self, rows: Rows) -> Rows:
        if rows.width != self.width:
            raise CorpusError(
                f"the rows have {rows.width} attributes, and the model was trained on {self.width}"
            )
        if self.centres is None:
            values = rows.values * self.scales.take(rows.columns)
            return Rows(rows.starts, rows.columns, values, self.width)
        return Rows.from_dense((rows.to_dense() - self.centres) * self.scales)
