"""A big weight matrix at one byte a weight, of which a batch reads only the rows it needs."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from textcat.features.rows import Rows
from textcat.features.shapes import check_shapes, require
from textcat.loops import compiled, wants_compiled
from textcat.parallel import slices


class DamagedWeightsError(ValueError):
    pass


@dataclass(frozen=True)
class WeightTable:
    """Row `i` is `codes[i, :width] * scales[i]`."""

    # Checked row by row as it is read, so the model file's own checksum leaves it out.
    codes: np.ndarray = field(metadata={"checks_itself": True})
    scales: np.ndarray
    checksums: np.ndarray
    width: int

    def __post_init__(self) -> None:
        sizes = check_shapes(self, codes="rows columns", scales="rows", checksums="rows")
        require(self.codes.dtype == np.int8 and self.width <= sizes["columns"], "bad weights")

    @classmethod
    def of(cls, *blocks: np.ndarray) -> Self:
        """From float matrices that stand side by side."""
        height, width = len(blocks[0]), sum(block.shape[1] for block in blocks)
        scales = np.empty(height, np.float32)
        # Padded to a width that the processor's vectors divide.
        codes = np.zeros((height, -(-width // 32) * 32), np.int8)
        for part in slices(height, 1024):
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
        require(rows.width == len(self), "the features and their weights differ in number")
        self.check(rows.columns)
        product = np.zeros((len(rows), self.codes.shape[1]), np.float32)
        arrays = (rows.starts, rows.columns, rows.values, self.codes, self.scales, product)
        if wants_compiled(len(rows.columns) * self.width / 500 + 20 * len(rows)):
            compiled(_product_in_loops)(*arrays)
        else:
            _product_in_numpy(*arrays)
        return product[:, : self.width]

    def check(self, needed: np.ndarray | None = None) -> None:
        """Compare these rows, or all, with their checksums."""
        if self._checked.all():
            return
        if needed is None or len(needed) > len(self):
            needed = np.arange(len(self))
        for part in slices(len(needed), 4096):
            rows = needed[part][~self._checked.take(needed[part])]
            if (_checksums(self.codes.take(rows, axis=0)) != self.checksums.take(rows)).any():
                raise DamagedWeightsError("a checksum of its weights is wrong")
            self._checked[rows] = True


def _product_in_numpy(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    codes: np.ndarray,
    scales: np.ndarray,
    product: np.ndarray,
) -> None:
    for row, part in enumerate(map(slice, starts[:-1], starts[1:])):
        amounts = values[part] * scales[columns[part]]
        product[row] = (amounts[:, None] * codes[columns[part]]).sum(axis=0)


def _product_in_loops(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    codes: np.ndarray,
    scales: np.ndarray,
    product: np.ndarray,
) -> None:
    """The same sums in the same order, four terms a pass so that memory is waited for less."""
    for row in range(len(product)):
        place, end = starts[row], starts[row + 1]
        while place + 4 <= end:
            a, b, c, d = columns[place], columns[place + 1], columns[place + 2], columns[place + 3]
            of_a, of_b = values[place] * scales[a], values[place + 1] * scales[b]
            of_c, of_d = values[place + 2] * scales[c], values[place + 3] * scales[d]
            for k in range(codes.shape[1]):
                total = product[row, k] + of_a * np.float32(codes[a, k])
                total = total + of_b * np.float32(codes[b, k]) + of_c * np.float32(codes[c, k])
                product[row, k] = total + of_d * np.float32(codes[d, k])
            place += 4
        for rest in range(place, end):
            a = columns[rest]
            of_a = values[rest] * scales[a]
            for k in range(codes.shape[1]):
                product[row, k] += of_a * np.float32(codes[a, k])


def _checksums(codes: np.ndarray) -> np.ndarray:
    words = codes.view(np.uint64)
    return words @ (2 * np.arange(words.shape[1], dtype=np.uint64) + 1)
