"""An endless vocabulary."""

from typing import NamedTuple

import numpy as np

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aiou"]
CHUNK = 20_000  # documents generated at once


class Document(NamedTuple):
    text: str
    labels: tuple[str, ...]


def coin(number: int) -> str:
    """A different word for each number. No stemmer or stop-list has a rule for it."""
    word, number = "", number + len(SYLLABLES)
    while number:
        number, digit = divmod(number, len(SYLLABLES))
        word += SYLLABLES[digit]
    return word + "k"


def coin_all(numbers: np.ndarray) -> np.ndarray:
    distinct, places = np.unique(numbers, return_inverse=True)
    return np.array(list(map(coin, distinct.tolist())), object)[places]


def zipf_ranks(random: np.random.Generator, count: int, exponent: float, head: float) -> np.ndarray:
    """Ranks from 0, with odds of about (head + rank) ** -exponent. New ones never stop coming."""
    return np.minimum(head * random.pareto(exponent - 1, count), 1e15).astype(np.int64)
