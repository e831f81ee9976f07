"""64-bit keys that stand for words and features, and finding them in a stored list.

Saved models hold these keys: changing how they are made changes the model format.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from textcat.features.characters import code_points
from textcat.features.rows import starts_of

BASE = 0x9E3779B97F4A7C15
SPREAD = np.uint64(0xD6E8FEB86659FD93)


def span_keys(codes: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The key of each `codes[start:end]`, from one running sum of `code * BASE**place`."""
    powers, inverses = _powers(len(codes).bit_length())
    sums = np.zeros(len(codes) + 1, np.uint64)
    np.multiply(codes, powers[: len(codes)], out=sums[1:])
    np.cumsum(sums, out=sums)
    return (sums.take(ends) - sums.take(starts)) * inverses.take(starts)


def word_keys(words: Sequence[str]) -> np.ndarray:
    edges = starts_of(np.fromiter(map(len, words), np.int64, len(words)))
    return span_keys(code_points("".join(words)), edges[:-1], edges[1:])


def mixed(keys: np.ndarray) -> np.ndarray:
    """Keys scrambled one to one, so that sums of them do not collide."""
    return (keys ^ (keys >> np.uint64(29))) * SPREAD


def distinct(keys: np.ndarray) -> np.ndarray:
    """One place for each different key, in key order. Quicker than `np.unique`'s stable sort."""
    order = keys.argsort()
    return order[run_starts(keys.take(order))]


def run_starts(ordered: np.ndarray) -> np.ndarray:
    changes = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=changes[1:])
    return np.flatnonzero(changes)


@cache
def _powers(bits: int) -> tuple[np.ndarray, np.ndarray]:
    powers = np.full(1 << bits, BASE, np.uint64).cumprod()
    inverses = np.full(1 << bits, pow(BASE, -1, 2**64), np.uint64)
    inverses[0] = 1
    return powers, inverses.cumprod()


class KeyIndex:
    """Finds keys in a sorted array, by going straight to those with the same leading bits."""

    def __init__(self, keys: np.ndarray) -> None:
        bits = len(keys).bit_length() + 1
        self._shift = np.uint64(64 - bits)
        slots = (keys >> self._shift).astype(np.int64)
        self._firsts = starts_of(np.bincount(slots, minlength=1 << bits)).astype(np.int32)
        # The largest key stops every search.
        self._keys = np.append(keys, np.uint64(2**64 - 1))

    def find(self, keys: np.ndarray) -> np.ndarray:
        """The place of each key, or -1."""
        places = self._firsts.take((keys >> self._shift).view(np.int64))
        found = self._keys.take(places)
        behind = np.flatnonzero(found < keys)
        while len(behind):
            places[behind] += 1
            found[behind] = further = self._keys.take(places[behind])
            behind = behind[further < keys[behind]]
        return np.where(found == keys, places, -1)
