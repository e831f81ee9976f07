"""The kinds of feature that a text has: words, word pairs, lead words and character n-grams."""

from dataclasses import dataclass

import numpy as np

from textcat.features.characters import DIGIT, code_points
from textcat.features.keys import BASE, SPREAD
from textcat.features.lexicon import STOPPED
from textcat.features.shapes import require
from textcat.features.tokens import Tokens
from textcat.loops import loop

WORDS, PAIRS, LEAD, GRAMS = range(4)
BLOCK_NAMES = ("words", "word pairs", "lead words", "character n-grams")
# A feature's key opens with its block's number, so a sorted vocabulary lies block by block.
ROOM, BLOCK_SHIFT = np.uint64(2), np.uint64(62)
TAGS = np.arange(len(BLOCK_NAMES), dtype=np.uint64) << BLOCK_SHIFT


@dataclass(frozen=True)
class Recipe:
    """Which features to make, and what each block counts for. A block of weight 0 is not made."""

    symbols: bool = True
    weights: tuple[float, ...] = (1.0, 0.0, 0.0, 0.0)
    lead_length: int = 0
    gram_lengths: tuple[int, int] = (3, 3)  # the shortest and the longest
    unit_length: bool = True  # False leaves the raw counts

    def __post_init__(self) -> None:
        shortest, longest = self.gram_lengths
        known = len(self.weights) == len(BLOCK_NAMES) and 2 <= shortest <= longest <= 16
        require(known, "the recipe for features is not one that textcat knows")


def feature_keys(block: int, keys: np.ndarray) -> np.ndarray:
    return keys >> ROOM | TAGS[block]


def occurrences(
    tokens: Tokens, terms: np.ndarray, opening: np.ndarray, recipe: Recipe
) -> tuple[np.ndarray, np.ndarray]:
    """How many features occur in each text, repeats included, and their keys, text by text."""
    _, pairs, lead, grams = recipe.weights
    shortest, longest = recipe.gram_lengths
    codes = code_points(tokens.text if grams else "")
    counts = np.empty(len(opening), np.int64)
    keys = np.empty(3 * len(terms) + 2 * len(codes) * (longest + 1 - shortest), np.uint64)
    total = _occurrences(
        terms,
        tokens.firsts,
        tokens.starts,
        tokens.ends,
        tokens.kinds,
        codes,
        pairs > 0,
        opening * (recipe.lead_length if lead else 0),
        shortest,
        longest,
        np.empty(2 * len(codes), np.uint32),
        counts,
        keys,
    )
    return counts, keys[:total]


@loop(microseconds=6)
def _occurrences(
    terms: np.ndarray,
    firsts: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    kinds: np.ndarray,
    codes: np.ndarray,
    pairs: bool,
    lead_lengths: np.ndarray,
    shortest_gram: int,
    longest_gram: int,
    plain: np.ndarray,
    counts: np.ndarray,
    keys: np.ndarray,
) -> int:
    total = 0
    for text in range(len(counts)):
        first, last, before = firsts[text], firsts[text + 1], total
        lead_words = 0
        for token in range(first, last):
            # Written always and kept by counting, which is quicker than a branch.
            keys[total] = terms[token] >> ROOM | TAGS[WORDS]
            total += int(terms[token] != STOPPED)
            if token - first < lead_lengths[text]:
                lead_words = total - before
        words = total - before
        for word in range(before, before + lead_words):
            keys[total] = keys[word] | TAGS[LEAD]
            total += 1
        for word in range(before + 1, before + words if pairs else 0):
            # `keys.mixed`, spelled out since a loop cannot call it.
            pair = (keys[word - 1] ^ keys[word - 1] >> np.uint64(29)) * SPREAD + keys[word] * BASE
            keys[total] = pair >> ROOM | TAGS[PAIRS]
            total += 1

        if len(codes) and last > first:
            # N-grams are of the text with each gap made one space and each number one digit.
            size = 0
            for token in range(first, last):
                if token == first or starts[token] > ends[token - 1]:
                    plain[size] = ord(" ")
                    size += 1
                number = kinds[token] == DIGIT
                for place in range(starts[token], starts[token] + 1 if number else ends[token]):
                    plain[size] = ord("0") if number else codes[place]
                    size += 1
            plain[size] = ord(" ")
            for start in range(size + 2 - shortest_gram):
                key = np.uint64(0)
                for length in range(1, min(longest_gram, size + 1 - start) + 1):
                    key = (key + np.uint64(plain[start + length - 1])) * BASE
                    if length >= shortest_gram:
                        keys[total] = key >> ROOM | TAGS[GRAMS]
                        total += 1
        counts[text] = total - before
    return total
