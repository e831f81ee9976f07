"""64-bit keys that stand for words and features, and finding them in a stored list.

Saved models hold these keys: changing how they are made changes the model format.
"""

from typing import NamedTuple

import numpy as np

from textcat.loops import inlined, loop, read_ahead

# A string's key starts at 0 and becomes `(key + code point) * BASE` for each character.
BASE = np.uint64(0x9E3779B97F4A7C15)
SPREAD = np.uint64(0xD6E8FEB86659FD93)


@inlined
def extended(key: np.uint64, code: np.uint32) -> np.uint64:
    return (key + np.uint64(code)) * BASE


@inlined
def mixed(keys: np.ndarray) -> np.ndarray:
    """Keys scrambled one to one, so that sums of them do not collide."""
    return (keys ^ (keys >> np.uint64(29))) * SPREAD


def distinct(keys: np.ndarray) -> np.ndarray:
    """One place for each different key, in key order. Quicker than `np.unique`'s stable sort."""
    order = keys.argsort()
    return order[run_starts(keys.take(order))]


def distinct_pairs(documents: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    places = distinct(keys + documents * SPREAD)
    return documents.take(places), keys.take(places)


def run_starts(ordered: np.ndarray) -> np.ndarray:
    changes = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=changes[1:])
    return np.flatnonzero(changes)


class KeyIndex(NamedTuple):
    """Finds keys in a sorted array, by going straight to those with the same leading bits."""

    keys: np.ndarray  # with two more at the end, so large that they stop every search
    firsts: np.ndarray  # for each value of the leading bits
    shift: np.uint64

    @classmethod
    def of(cls, keys: np.ndarray | None) -> KeyIndex:
        keys = np.zeros(0, np.uint64) if keys is None else keys
        # Features' keys crowd into some quarters of the range, and the fullest decides.
        fullest = np.bincount((keys >> np.uint64(62)).astype(np.int64), minlength=1).max()
        bits = int(fullest).bit_length() + 3
        slots = (keys >> np.uint64(64 - bits)).astype(np.int64)
        firsts = np.zeros((1 << bits) + 1, np.uint32)
        np.cumsum(np.bincount(slots, minlength=1 << bits), out=firsts[1:])
        return cls(np.append(keys, np.full(2, 2**64 - 1, np.uint64)), firsts, np.uint64(64 - bits))

    def find(self, keys: np.ndarray) -> np.ndarray:
        """The place of each key, or -1."""
        places = np.empty(len(keys), np.int32)
        read_ahead(len(keys), self.firsts, self.keys)
        _find(np.ascontiguousarray(keys), self, places)
        return places


@inlined
def place_of(key: np.uint64, index: KeyIndex) -> np.int64:
    keys, place = index.keys, np.uint64(index.firsts[key >> index.shift])
    # The first step is the likeliest, and the processor cannot guess it: take it by adding.
    place += np.uint64(keys[place] < key)
    while keys[place] < key:
        place += np.uint64(1)
    # Likewise with no branch: all bits are set, giving -1, unless the key is there.
    return np.int64(place) | (np.int64(keys[place] == key) - 1)


@loop
def _find(wanted: np.ndarray, index: KeyIndex, places: np.ndarray) -> None:
    for i in range(len(wanted)):
        places[i] = place_of(wanted[i], index)
