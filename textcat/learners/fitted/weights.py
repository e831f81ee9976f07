"""A big weight matrix at one byte a weight, of which a batch reads only the rows it needs."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from textcat.errors import ModelError
from textcat.features.rows import Rows


@dataclass(frozen=True)
class WeightTable:
    """Row `i` is `codes[i, :width] * scales[i]`."""

    # Checked row by row as it is read, so the model file's own checksum leaves it out.
    codes: np.ndarray = field(metadata={"checks_itself": True})
    scales: np.ndarray
    checksums: np.ndarray
    width: int

    def __post_init__(self) -> None:
        if not (len(self.codes),) == self.scales.shape == self.checksums.shape:
            raise ValueError("a weight table's parts differ in length")

    @classmethod
    def of(cls, *blocks: np.ndarray) -> Self:
        """From float matrices that stand side by side."""
        height, width = len(blocks[0]), sum(block.shape[1] for block in blocks)
        scales = np.empty(height, np.float32)
        codes = np.zeros((height, -(-width // 8) * 8), np.int8)
        for start in range(0, height, 1024):
            part = slice(start, start + 1024)
            weights = np.hstack([block[part] for block in blocks])
            scales[part] = np.maximum(np.abs(weights).max(axis=1) / 127, 1e-20)
            codes[part, :width] = np.rint(weights / scales[part, None])
        return cls(codes, scales, _checksums(codes), width)

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def _checked(self) -> np.ndarray:
        return np.zeros(len(self), bool)

    def product(self, rows: Rows) -> np.ndarray:
        needed = np.zeros(len(self), bool)
        needed[rows.columns] = True
        used = np.flatnonzero(needed)
        self.check(used)
        places = np.empty(len(self), np.int32)
        places[used] = np.arange(len(used))
        values = rows.values * self.scales.take(rows.columns)
        narrow = Rows(rows.starts, places.take(rows.columns), values, len(used))
        return narrow.dot(self.codes.take(used, axis=0).astype(np.float32))[:, : self.width]

    def check(self, rows: np.ndarray) -> None:
        rows = rows[~self._checked[rows]]
        if (_checksums(self.codes.take(rows, axis=0)) != self.checksums[rows]).any():
            raise ModelError("the model file is damaged (bad weights); restore it or train again")
        self._checked[rows] = True


def _checksums(codes: np.ndarray) -> np.ndarray:
    words = codes.view(np.uint64)
    return words @ (2 * np.arange(words.shape[1], dtype=np.uint64) + 1)
