"""Texts to weighted sparse rows over a stored vocabulary."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from textcat.features.blocks import BLOCK_SHIFT, WORDS, Recipe, feature_keys, occurrences
from textcat.features.familiarity import Familiarity, word_slots
from textcat.features.keys import KeyIndex, run_starts, word_keys
from textcat.features.lexicon import Lexicon
from textcat.features.rows import Rows
from textcat.features.tokens import blocks, tokenize

# These are features, but a text of nothing else has no word in it.
NON_WORDS = feature_keys(WORDS, word_keys(["0", "!", "?", "$"]))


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
        if self.idf is not None and self.idf.shape != self.keys.shape:
            raise ValueError("the vocabulary and its weights differ in length")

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
        return (self.column_blocks == WORDS) & (self.keys != NON_WORDS[:, None]).all(axis=0)

    def transform(self, texts: Sequence[str]) -> Features:
        filled, strange = np.zeros((2, len(texts)), bool)
        cells, counts = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
        for block in blocks(texts):
            tokens = tokenize(block.pieces, self.recipe.symbols)
            places = self.lexicon.places_of(tokens)
            filled[block.documents[tokens.counts > 0]] = True
            if self.familiarity:
                odd = self.familiarity.is_strange(word_slots(tokens, places))
                strange[block.documents[odd & block.opening]] = True
            terms = self.lexicon.terms_of(tokens, places)
            # A cell is a document's number above a column. An unknown feature makes it -1.
            found = [
                (block.documents << 32).take(owners) | self.index.find(keys)
                for owners, keys in occurrences(tokens, terms, block.opening, self.recipe)
            ]
            ordered = np.concatenate(found)
            ordered = np.sort(ordered[ordered >= 0])
            firsts = run_starts(ordered)
            cells.append(ordered.take(firsts))
            counts.append(np.diff(firsts, append=len(ordered)))
        rows = self._weigh(*_merged(cells, counts), len(texts))
        words = np.flatnonzero(self._is_word.take(rows.columns))
        return Features(rows, filled, np.diff(words.searchsorted(rows.starts)) > 0, strange)

    def _weigh(self, cells: np.ndarray, counts: np.ndarray, height: int) -> Rows:
        """Scale each block of each row to the length that the recipe gives it."""
        rows, columns = cells >> 32, cells.astype(np.int32)
        values = counts.astype(np.float32)
        if self.idf is not None:
            values = (1 + np.log(values)) * self.idf.take(columns)
        if self.recipe.unit_length:
            weights = np.array(self.recipe.weights)
            groups = rows * len(weights) + self.column_blocks.take(columns)
            firsts = run_starts(groups)
            lengths = np.sqrt(np.add.reduceat(values * values, firsts))
            scales = (weights[groups[firsts] % len(weights)] / lengths).astype(np.float32)
            values *= np.repeat(scales, np.diff(firsts, append=len(groups)))
        return Rows(rows.searchsorted(np.arange(height + 1)), columns, values, self.width)


def _merged(cells: list[np.ndarray], counts: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Join the blocks' counts, adding up those of a document that spans several."""
    all_cells, all_counts = np.concatenate(cells), np.concatenate(counts)
    if (all_cells[1:] > all_cells[:-1]).all():
        return all_cells, all_counts
    merged, repeats = np.unique(all_cells, return_inverse=True)
    return merged, np.bincount(repeats, all_counts)
