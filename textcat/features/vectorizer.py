"""Texts to weighted sparse rows: words, word pairs, lead words and character n-grams."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from textcat.features.codes import code_keys
from textcat.features.keys import BASE, SPREAD, KeyIndex
from textcat.features.lexicon import STOPPED, Lexicon
from textcat.features.rarity import WordRarity, word_slots
from textcat.features.rows import Rows, starts_of
from textcat.features.tokens import DIGIT, Tokens, code_points, passage_batches, tokenize, word_keys
from textcat.loops import loop

WORDS, PAIRS, LEAD, GRAMS = range(4)
BLOCK_NAMES = ("words", "word pairs", "lead words", "character n-grams")
# A feature's key opens with its block's number, so a sorted vocabulary lies block by block.
ROOM, BLOCK_SHIFT = np.uint64(2), np.uint64(62)
TAGS = np.arange(len(BLOCK_NAMES), dtype=np.uint64) << BLOCK_SHIFT


@dataclass(frozen=True)
class FeatureConfig:
    """Which features to make, and what each block counts for. A block of weight 0 is not made."""

    symbols: bool = True
    weights: tuple[float, ...] = (1.0, 0.0, 0.0, 0.0)
    lead_length: int = 0
    gram_lengths: tuple[int, int] = (3, 3)  # the shortest and the longest
    unit_length: bool = True  # False leaves the raw counts
    codes: bool = False  # whether numbers and codes, as written, are words too


def feature_keys(block: int, keys: np.ndarray) -> np.ndarray:
    return keys >> ROOM | TAGS[block]


def occurrences(
    tokens: Tokens, terms: np.ndarray, opening: np.ndarray, config: FeatureConfig
) -> tuple[np.ndarray, np.ndarray]:
    """How many features occur in each text, repeats included, and their keys, text by text."""
    _, pairs, lead, grams = config.weights
    shortest, longest = config.gram_lengths
    characters = code_points(tokens.text if grams else "")
    counts = np.empty(len(opening), np.int64)
    written = code_keys(tokens) if config.codes else (terms[:0], np.zeros_like(tokens.firsts))
    room = 3 * len(terms) + len(written[0]) + 2 * len(characters) * (longest + 1 - shortest)
    keys = np.empty(room, np.uint64)
    total = _occurrences(
        terms,
        tokens.firsts,
        tokens.starts,
        tokens.ends,
        tokens.kinds,
        characters,
        *written,
        pairs > 0,
        opening * (config.lead_length if lead else 0),
        shortest,
        longest,
        np.empty(2 * len(characters), np.uint32),
        counts,
        keys,
    )
    return counts, keys[:total]


@loop
def _occurrences(
    terms: np.ndarray,
    firsts: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    kinds: np.ndarray,
    characters: np.ndarray,
    written: np.ndarray,
    written_starts: np.ndarray,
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
        for code in range(written_starts[text], written_starts[text + 1]):
            keys[total] = written[code] >> ROOM | TAGS[WORDS]
            total += 1

        if len(characters) and last > first:
            # N-grams are of the text with each gap made one space and each number one digit.
            size = 0
            for token in range(first, last):
                if token == first or starts[token] > ends[token - 1]:
                    plain[size] = ord(" ")
                    size += 1
                number = kinds[token] == DIGIT
                for place in range(starts[token], starts[token] + 1 if number else ends[token]):
                    plain[size] = ord("0") if number else characters[place]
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


# These are features, but a text of nothing else has no word in it.
NON_WORDS = ("0", "!", "?", "$")


class Features(NamedTuple):
    rows: Rows
    filled: np.ndarray  # whether each document has any token
    known_words: np.ndarray  # how many different words of the vocabulary it has
    rarity: np.ndarray  # above 0 if its words are unlike the training texts': `WordRarity.excess`


@dataclass(frozen=True)
class Vectorizer:
    config: FeatureConfig
    lexicon: Lexicon
    keys: np.ndarray  # sorted; a feature's place is its column
    idf: np.ndarray | None  # None weighs by plain counts
    rarity: WordRarity | None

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

    @property
    def python_microseconds(self) -> int:
        """What a character costs in uncompiled loops. With n-grams, each one makes a feature."""
        return 25 if self.config.weights[GRAMS] else 3

    def words_of(self, rows: Rows) -> Rows:
        """Only their features that are words."""
        is_word = np.append(self._is_word, False)  # an encoder's columns come after the last
        return rows.where(is_word.take(rows.columns, mode="clip"))

    def transform(self, texts: Sequence[str]) -> Features:
        filled, known = np.zeros(len(texts), bool), np.zeros(len(texts), np.int64)
        rarity = np.full(len(texts), -np.inf)
        found, counts = [np.zeros(0, np.int32)], np.zeros(len(texts), np.int64)
        for batch in passage_batches(texts):
            tokens = tokenize(batch.passages, self.config.symbols)
            places = self.lexicon.places_of(tokens)
            filled[batch.documents[tokens.counts > 0]] = True
            if self.rarity:
                excess = self.rarity.excess(word_slots(tokens, places))
                rarity[batch.documents[batch.opening]] = excess[batch.opening]
            terms = self.lexicon.terms_of(tokens, places)
            lengths, keys = occurrences(tokens, terms, batch.opening, self.config)
            np.add.at(counts, batch.documents, lengths)
            found.append(self.index.find(keys))

        columns, starts = np.concatenate(found), starts_of(counts)
        values = np.empty(len(columns), np.float32)
        weights = np.array(self.config.weights if self.config.unit_length else [], np.float64)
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
        return Features(rows, filled, known, rarity)


@loop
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
        words = 0
        for place in range(row_start, size):
            column = np.uint32(columns[place])
            value = float(counts[column])
            counts[column] = 0
            if len(idf):
                value = (1 + math.log(value) if value > 1 else value) * float(idf[column])
            values[place] = value
            squares[column_blocks[column]] += value * value
            words += int(is_word[column])
        known[document] = words

        if len(block_weights):
            for block in range(len(squares)):
                squares[block] = block_weights[block] / math.sqrt(max(squares[block], 1e-30))
            for place in range(row_start, size):
                scale = squares[column_blocks[np.uint32(columns[place])]]
                values[place] = float(values[place]) * scale
