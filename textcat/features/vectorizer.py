"""Texts to weighted sparse rows over a stored vocabulary."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from textcat.features.chunks import chunks
from textcat.features.familiarity import Familiarity, word_slots
from textcat.features.keys import KeyIndex
from textcat.features.lexicon import Lexicon
from textcat.features.recipe import (
    BLOCK_SHIFT,
    GRAMS,
    TAGS,
    WORDS,
    Recipe,
    feature_keys,
    occurrences,
)
from textcat.features.rows import Rows, starts_of
from textcat.features.shapes import require
from textcat.features.tokens import tokenize, word_keys
from textcat.loops import expect, loop

# These are features, but a text of nothing else has no word in it.
NON_WORDS = ("0", "!", "?", "$")


class Features(NamedTuple):
    rows: Rows
    filled: np.ndarray  # whether each document has any token
    known: np.ndarray  # whether any is a word of the vocabulary
    strange: np.ndarray  # whether it is unlike the training texts


@dataclass(frozen=True)
class Vectorizer:
    recipe: Recipe
    lexicon: Lexicon
    keys: np.ndarray  # sorted; a feature's place is its column
    idf: np.ndarray | None  # None weighs by plain counts
    familiarity: Familiarity | None

    def __post_init__(self) -> None:
        fit = self.keys.dtype == np.uint64 and self.keys.ndim == 1
        fit &= self.idf is None or self.idf.shape == self.keys.shape
        if self.familiarity:
            fit &= len(self.familiarity.rarities) == 2 * len(self.lexicon.words) + 2
        require(fit, "the vocabulary's parts do not fit together")

    @property
    def width(self) -> int:
        return len(self.keys)

    @cached_property
    def index(self) -> KeyIndex:
        return KeyIndex(self.keys)

    @cached_property
    def column_blocks(self) -> np.ndarray:
        return (self.keys >> BLOCK_SHIFT).astype(np.uint8)

    @cached_property
    def _is_word(self) -> np.ndarray:
        non_words = feature_keys(WORDS, word_keys(NON_WORDS))
        return (self.column_blocks == WORDS) & (self.keys != non_words[:, None]).all(axis=0)

    def transform(self, texts: Sequence[str]) -> Features:
        # With n-grams, every character makes a feature.
        expect(microseconds=(25 if self.recipe.weights[GRAMS] else 3) * sum(map(len, texts)))
        filled, known, strange = np.zeros((3, len(texts)), bool)
        found, counts = [np.zeros(0, np.int32)], np.zeros(len(texts), np.int64)
        for chunk in chunks(texts):
            tokens = tokenize(chunk.passages, self.recipe.symbols)
            places = self.lexicon.places_of(tokens)
            filled[chunk.documents[tokens.counts > 0]] = True
            if self.familiarity:
                odd = self.familiarity.is_strange(word_slots(tokens, places))
                strange[chunk.documents[odd & chunk.opening]] = True
            terms = self.lexicon.terms_of(tokens, places)
            lengths, keys = occurrences(tokens, terms, chunk.opening, self.recipe)
            np.add.at(counts, chunk.documents, lengths)
            found.append(self.index.find(keys))

        columns, starts = np.concatenate(found), starts_of(counts)
        values = np.empty(len(columns), np.float32)
        weights = np.array(self.recipe.weights if self.recipe.unit_length else [], np.float64)
        _weigh(
            columns,
            starts,
            values,
            known,
            np.zeros(self.width + 1, np.int32),
            np.zeros(0, np.float32) if self.idf is None else self.idf,
            self._is_word,
            self.column_blocks,
            weights,
            np.zeros(len(TAGS)),
        )
        rows = Rows(starts, columns[: starts[-1]].copy(), values[: starts[-1]].copy(), self.width)
        return Features(rows, filled, known, strange)


@loop(microseconds=4)
def _weigh(
    columns: np.ndarray,
    starts: np.ndarray,
    values: np.ndarray,
    known: np.ndarray,
    counts: np.ndarray,
    idf: np.ndarray,
    is_word: np.ndarray,
    column_blocks: np.ndarray,
    block_weights: np.ndarray,
    squares: np.ndarray,
) -> None:
    """Turn each document's occurrences into its row, in place. -1 is an unknown feature.

    With no `idf` the values are counts. Each block is scaled to its weight, if there are any.
    """
    size = first = 0
    for document in range(len(known)):
        row_start = size
        counts[-1] = 1  # unknown features look as if met before, and so are left out
        for place in range(first, starts[document + 1]):
            column = columns[place]
            columns[size] = column
            size += int(counts[column] == 0)
            counts[column] += 1
        first, starts[document + 1] = starts[document + 1], size

        for block in range(len(squares)):
            squares[block] = 0
        any_word = False
        for place in range(row_start, size):
            column = np.uint32(columns[place])
            value = float(counts[column])
            counts[column] = 0
            if len(idf):
                value = (1 + math.log(value) if value > 1 else value) * float(idf[column])
            values[place] = value
            squares[column_blocks[column]] += value * value
            any_word |= is_word[column]
        known[document] = any_word

        if len(block_weights):
            for block in range(len(squares)):
                squares[block] = block_weights[block] / math.sqrt(max(squares[block], 1e-30))
            for place in range(row_start, size):
                scale = squares[column_blocks[np.uint32(columns[place])]]
                values[place] = float(values[place]) * scale
