"""Texts to weighted sparse rows: words, word pairs, lead words and character n-grams."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from textcat.features.codes import code_keys
from textcat.features.keys import BASE, KeyIndex, extended, mixed
from textcat.features.lexicon import STOPPED, Lexicon
from textcat.features.mentions import NameMatcher, mentions_of
from textcat.features.rarity import WordRarity
from textcat.features.rows import Rows
from textcat.features.tokens import DIGIT, Tokens, text_batches, tokenize, word_keys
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
    punctuation: bool = False  # whether n-grams keep it


def feature_keys(block: int, keys: np.ndarray) -> np.ndarray:
    return keys >> ROOM | TAGS[block]


def occurrences(
    tokens: Tokens, terms: np.ndarray, opening: np.ndarray, config: FeatureConfig
) -> tuple[np.ndarray, np.ndarray]:
    """How many features occur in each text, repeats included, and their keys, text by text."""
    _, pairs, lead, grams = config.weights
    shortest, longest = config.gram_lengths if grams else (1, 0)
    counts = np.empty(len(opening), np.int64)
    written = code_keys(tokens) if config.codes else (terms[:0], np.zeros_like(tokens.firsts))
    room = 3 * len(terms) + len(written[0]) + 2 * len(tokens.codes) * (longest + 1 - shortest)
    keys = np.empty(room + 1, np.uint64)
    total = _occurrences(
        tokens.codes,
        tokens.starts,
        tokens.ends,
        tokens.kinds,
        terms,
        tokens.firsts,
        tokens.edges,
        *written,
        opening,
        config.lead_length if lead else 0,
        pairs > 0,
        shortest,
        longest,
        config.punctuation,
        np.empty(2 * len(tokens.codes) * bool(grams), np.uint32),
        counts,
        keys,
    )
    return counts, keys[:total]


@loop
def _occurrences(
    characters: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    kinds: np.ndarray,
    terms: np.ndarray,
    firsts: np.ndarray,
    edges: np.ndarray,
    written: np.ndarray,
    written_starts: np.ndarray,
    opening: np.ndarray,
    lead_length: int,
    pairs: bool,
    shortest_gram: int,
    longest_gram: int,
    punctuation: bool,
    plain: np.ndarray,
    counts: np.ndarray,
    keys: np.ndarray,
) -> int:
    total, one = np.uint64(0), np.uint64(1)
    for text in range(len(counts)):
        first, last, before = firsts[text], firsts[text + 1], total
        lead_end, lead_tokens = total, np.uint64(first + lead_length * int(opening[text]))
        for token in range(np.uint64(first), np.uint64(last)):
            # Written always and kept by counting, which is quicker than a branch.
            keys[total] = terms[token] >> ROOM | TAGS[WORDS]
            total += np.uint64(terms[token] != STOPPED)
            lead_end = total if token < lead_tokens else lead_end
        words_end = total
        for word in range(before, lead_end):
            keys[total], total = keys[word] | TAGS[LEAD], total + one
        for word in range(before + one, words_end if pairs else before):
            pair = mixed(keys[word - one]) + keys[word] * BASE
            keys[total], total = pair >> ROOM | TAGS[PAIRS], total + one
        for code in range(written_starts[text], written_starts[text + 1]):
            keys[total], total = written[code] >> ROOM | TAGS[WORDS], total + one

        if longest_gram and last > first:
            # N-grams are of the text with each gap made one space and each number one digit.
            plain[0], size, read = ord(" "), one, edges[text] + 1
            for later in range(first, last + 1):
                for place in range(read, starts[later] if later < last else edges[text + 1] + 1):
                    kept = punctuation and characters[place] > ord(" ")
                    plain[size] = characters[place] if kept else ord(" ")
                    size += np.uint64(kept or plain[size - one] != ord(" "))
                if later < last and kinds[later] == DIGIT:
                    plain[size], size, read = ord("0"), size + one, ends[later]
                elif later < last:
                    read = ends[later]
                    for letter in range(np.uint64(starts[later]), np.uint64(read)):
                        plain[size], size = characters[letter], size + one
            for length in range(np.uint64(shortest_gram), min(np.uint64(longest_gram), size) + one):
                count = size + one - length
                for start in range(count):
                    keys[total + start] = 0
                for step in range(length):
                    for start in range(count):
                        keys[total + start] = extended(keys[total + start], plain[start + step])
                for start in range(count):
                    keys[total + start] = keys[total + start] >> ROOM | TAGS[GRAMS]
                total += count
        counts[text] = total - before
    return np.int64(total)  # type: ignore[return-value]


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
    matcher: NameMatcher | None = None

    @property
    def width(self) -> int:
        return len(self.keys)

    @cached_property
    def index(self) -> KeyIndex:
        return KeyIndex.of(self.keys)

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
        shortest, longest = self.config.gram_lengths
        return 25 * (longest + 1 - shortest) if self.config.weights[GRAMS] else 3

    def words_of(self, rows: Rows) -> Rows:
        """Only their features that are words."""
        is_word = np.append(self._is_word, False)  # an encoder's columns come after the last
        return rows.where(is_word.take(rows.columns, mode="clip"))

    def transform(self, texts: Sequence[str]) -> Features:
        count, matches = len(texts), []
        filled, known, rarity = np.zeros(count, bool), np.zeros(count, np.int64), np.zeros(count)
        found, counts = [], np.zeros(count + 1, np.int64)
        for batch in text_batches(texts):
            tokens = tokenize(batch.texts, self.config.symbols)
            places, terms = self.lexicon.look_up(tokens)
            filled[batch.documents[tokens.counts > 0]] = True
            excess = self.rarity.excess(tokens, places)[batch.opening] if self.rarity else -np.inf
            rarity[batch.documents[batch.opening]] = excess
            lengths, keys = occurrences(tokens, terms, batch.opening, self.config)
            np.add.at(counts[1:], batch.documents, lengths)
            found.append(self.index.find(keys))
            if self.matcher:
                named = self.matcher.matches(tokens, terms, self.lexicon)
                matches.append(named._replace(texts=batch.documents[named.texts]))

        columns, starts = np.concatenate(found), counts.cumsum()
        values = np.empty(len(columns), np.float32)
        with self._counters() as counters:
            size = _weigh(
                columns, starts, values, known, counters, *self._weights, np.zeros(len(TAGS))
            )
        mentions = None
        if self.matcher:
            mentions = mentions_of(matches, (count, self.matcher.labels.width))
            known[:] = np.maximum(known, mentions.lengths() > 0)
        return Features(
            Rows(starts, columns[:size], values[:size], self.width, mentions), filled, known, rarity
        )

    @cached_property
    def _weights(self) -> tuple[np.ndarray, ...]:
        """As `_weigh` takes them."""
        idf = np.zeros(0, np.float32) if self.idf is None else self.idf
        blocks = np.array(self.config.weights if self.config.unit_length else [], np.float64)
        return idf, self._is_word, self.column_blocks, blocks

    @contextmanager
    def _counters(self) -> Iterator[np.ndarray]:
        """A zero for each feature. Making them anew would be most of the cost of a small call."""
        spare = self.__dict__.setdefault("_spare", [])
        try:
            counters = spare.pop()
        except IndexError:
            counters = np.zeros(self.width + 1, np.int32)
        yield counters
        spare.append(counters)


# 1 + log(count), for all but the largest counts.
DAMPED = 1 + np.log(np.maximum(np.arange(64), 1))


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
) -> int:
    """Turn each document's occurrences into its row, in place. -1 is an unknown feature.

    With no `idf` the values are counts. Each block is scaled to its weight, if there are any.
    """
    size = first = np.uint64(0)
    for document in range(len(known)):
        row_start, last = size, np.uint64(starts[document + 1])
        counts[0] = 1  # unknown features look as if met before, and so are left out
        for place in range(first, last):
            columns[size], counter = columns[place], np.uint32(columns[place] + 1)
            size += np.uint64(counts[counter] == 0)
            counts[counter] += 1
        first, starts[document + 1] = last, size

        # A row's features lie block by block, but for codes, which are words.
        words, block, square = 0, np.uint8(0), 0.0
        for place in range(row_start, size):
            column, counter = np.uint32(columns[place]), np.uint32(columns[place] + 1)
            count, counts[counter] = counts[counter], 0
            value = float(count)
            if len(idf):
                value = DAMPED[np.uint32(count)] if count < len(DAMPED) else 1 + math.log(value)
                value *= float(idf[column])
            if column_blocks[column] != block:
                squares[block] += square
                block, square = column_blocks[column], 0.0
            values[place], square = value, square + value * value
            words += int(is_word[column])
        known[document] = words
        squares[block] += square

        if len(block_weights):
            for each in range(len(squares)):
                squares[each] = block_weights[each] / math.sqrt(max(squares[each], 1e-30))
            for place in range(row_start, size):
                scale = squares[column_blocks[np.uint32(columns[place])]]
                values[place] = float(values[place]) * scale
        for each in range(len(squares)):
            squares[each] = 0
    return np.int64(size)  # type: ignore[return-value]
