"""The kinds of feature that a text has: words, word pairs, lead words and character n-grams."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from textcat.features import characters as kind
from textcat.features.characters import code_points
from textcat.features.keys import mixed, span_keys
from textcat.features.lexicon import STOPPED
from textcat.features.rows import ranges, starts_of
from textcat.features.tokens import Tokens

WORDS, PAIRS, LEAD, GRAMS = range(4)
BLOCK_NAMES = ("words", "word pairs", "lead words", "character n-grams")
# A feature's key opens with its block's number, so a sorted vocabulary lies block by block.
BLOCK_SHIFT = np.uint64(62)


@dataclass(frozen=True)
class Recipe:
    """Which features to make, and what each block counts for. A block of weight 0 is not made."""

    symbols: bool = True
    weights: tuple[float, ...] = (1.0, 0.0, 0.0, 0.0)
    lead_length: int = 0
    gram_length: int = 0
    unit_length: bool = True  # False leaves the raw counts


def feature_keys(block: int, keys: np.ndarray) -> np.ndarray:
    return (keys >> np.uint64(2)) | (np.uint64(block) << BLOCK_SHIFT)


def pair_keys(firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    return feature_keys(PAIRS, mixed(firsts) + seconds)


def occurrences(
    tokens: Tokens, terms: np.ndarray, opening: np.ndarray, recipe: Recipe
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each block: the text and the key of every feature that occurs."""
    kept = np.flatnonzero(terms != STOPPED)
    owners, terms = tokens.owners().take(kept), terms.take(kept)
    yield owners, feature_keys(WORDS, terms)
    if recipe.weights[PAIRS]:
        within = owners[:-1] == owners[1:]
        yield owners[1:][within], pair_keys(terms[:-1], terms[1:])[within]
    if recipe.weights[LEAD]:
        lead_ends = starts_of(tokens.counts)[:-1] + recipe.lead_length * opening
        early = np.flatnonzero(kept < lead_ends.take(owners))
        yield owners.take(early), feature_keys(LEAD, terms.take(early))
    if recipe.weights[GRAMS]:
        yield _grams(tokens, recipe.gram_length)


def _grams(tokens: Tokens, length: int) -> tuple[np.ndarray, np.ndarray]:
    """N-grams of the text with each gap made one space and each number one digit."""
    codes = code_points(tokens.text).copy()
    gap, digit = tokens.kinds < kind.LETTER, tokens.kinds == kind.DIGIT
    codes[gap], codes[digit] = ord(" "), ord("0")
    repeated = (gap[1:] & gap[:-1]) | (digit[1:] & digit[:-1])
    places = np.flatnonzero(np.append(True, ~repeated))
    # Each text lies between two spaces, which it shares with its neighbours.
    spaces = places.searchsorted(tokens.edges, "right") - 1
    counts = np.maximum(np.diff(spaces) + 2 - length, 0)
    starts = ranges(spaces[:-1], counts)
    keys = span_keys(codes.take(places), starts, starts + length)
    return np.repeat(np.arange(len(counts), dtype=np.int32), counts), feature_keys(GRAMS, keys)
