"""Texts to weighted sparse rows: words, word pairs, lead words and character n-grams."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from textcat.features.codes import code_keys
from textcat.features.cohesion import cohesions
from textcat.features.keys import BASE, KeyIndex, extended, mixed, run_starts
from textcat.features.lexicon import STOPPED, Lexicon
from textcat.features.mentions import Matches, NameMatcher, mentions_of
from textcat.features.passages import PassageRule, cut
from textcat.features.rarity import WordRarity
from textcat.features.rows import Rows
from textcat.features.tokens import DIGIT, Tokens, text_batches, tokenize, word_keys
from textcat.loops import loop

WORDS, PAIRS, LEAD, GRAMS = range(4)
BLOCK_NAMES = ("words", "word pairs", "lead words", "character n-grams")
# A feature's key opens with its block's number, so a sorted vocabulary lies block by block.
ROOM, BLOCK_SHIFT = np.uint64(2), np.uint64(62)
TAGS = np.arange(len(BLOCK_NAMES), dtype=np.uint64) << BLOCK_SHIFT
NO_CODES = np.zeros(0, np.uint64), np.zeros(0, np.int64)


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
    counts, plain = np.empty(len(opening), np.int64), 2 * len(tokens.codes) * bool(grams)
    written, starts = code_keys(tokens) if config.codes else NO_CODES
    keys = np.empty(3 * len(terms) + len(written) + plain * (longest + 1 - shortest) + 1, np.uint64)
    lead_length = config.lead_length if lead else 0
    blocks = lead_length, pairs > 0, shortest, longest, config.punctuation
    room = np.empty(plain, np.uint32), counts, keys
    return counts, keys[: _occurrences(tokens, terms, written, starts, opening, *blocks, *room)]


@loop
def _occurrences(
    tokens: Tokens,
    terms: np.ndarray,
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
    characters, starts, ends, kinds, _, firsts, edges = tokens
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
        if len(written):
            for code in written[written_starts[text] : written_starts[text + 1]]:
                keys[total], total = code >> ROOM | TAGS[WORDS], total + one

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


class Passages(NamedTuple):
    documents: np.ndarray  # that each is from
    rows: Rows


class Features(NamedTuple):
    rows: Rows
    filled: np.ndarray  # whether each document has any token
    known_words: np.ndarray  # how many different words of the vocabulary it has
    rarity: np.ndarray  # above 0 if its words are unlike the training texts': `WordRarity.excess`
    passages: Passages | None = None  # of the long documents that do not hold together


Found = tuple[tuple[np.ndarray, ...], Matches | None]
"""Each text's row and its count of occurrences, their columns or -1; and the names that occur."""


def _joined(parts: Sequence[tuple[np.ndarray, ...]]) -> Iterable[np.ndarray]:
    return map(np.concatenate, zip(*parts, strict=True)) if len(parts) > 1 else parts[0]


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
        return 25 * (longest + 1 - shortest) if self.config.weights[GRAMS] else 5

    def words_of(self, rows: Rows) -> Rows:
        """Only their features that are words."""
        is_word = np.append(self._is_word, False)  # an encoder's columns come after the last
        return rows.where(is_word.take(rows.columns, mode="clip"))

    def transform(self, texts: Sequence[str], rule: PassageRule | None = None) -> Features:
        found, facts, passages, owners, count = [], [], [], [], 0
        for batch in text_batches(texts):
            tokens = tokenize(batch.texts, self.config.symbols)
            places, terms = self.lexicon.look_up(tokens)
            found.append(self._find(tokens, terms, batch.opening, batch.documents))
            filled = tokens.firsts[1:] > tokens.firsts[:-1]
            rarity = self.rarity.excess(tokens, places) if self.rarity else filled - np.inf
            facts.append((batch.documents, filled, rarity))
            if rule and max(batch.sizes, default=0) > rule.long:
                long = np.array(batch.sizes) > rule.long
                cohesion = self.cohesions(tokens, terms, places, rule)
                loose = (long & (cohesion <= rule.cohesion)).nonzero()[0]
                if len(loose):
                    parts = cut(tokens, terms, loose, rule.length)
                    rows = np.arange(count, count := count + len(parts.texts))
                    passages.append(self._find(parts.tokens, parts.terms, rows >= 0, rows))
                    owners.append(batch.documents[parts.texts])

        documents, filled, rarity = _joined(facts)
        if len(documents) > len(texts):  # some were read in pieces
            firsts = run_starts(documents)
            filled, rarity = np.logical_or.reduceat(filled, firsts), rarity[firsts]
        whole, known = self._weighed(found, len(texts))
        if not passages:
            return Features(whole, filled, known, rarity)
        of_passages = Passages(np.concatenate(owners), self._weighed(passages, count)[0])
        return Features(whole, filled, known, rarity, of_passages)

    def cohesions(
        self, tokens: Tokens, terms: np.ndarray, places: np.ndarray, rule: PassageRule
    ) -> np.ndarray:
        if not self.rarity or rule.cohesion >= 1:
            return np.zeros(len(tokens.firsts) - 1)
        return cohesions(tokens, terms, places, self.rarity.rarities, rule.long)

    def _find(
        self, tokens: Tokens, terms: np.ndarray, opening: np.ndarray, rows: np.ndarray
    ) -> Found:
        """`rows` has the row that each text goes to."""
        lengths, keys = occurrences(tokens, terms, opening, self.config)
        matches = self.matcher.matches(tokens, terms, self.lexicon) if self.matcher else None
        if matches:
            matches = matches._replace(texts=rows[matches.texts])
        return (rows, lengths, self.index.find(keys)), matches

    def _weighed(self, found: list[Found], count: int) -> tuple[Rows, np.ndarray]:
        """`count` rows, and the known words of each."""
        rows, lengths, columns = _joined([arrays for arrays, _ in found])
        if len(rows) > count:
            lengths = np.add.reduceat(lengths, run_starts(rows))
        starts, known = np.empty(count + 1, np.int64), np.empty(count, np.int64)
        values, mentions = np.empty(len(columns), np.float32), None
        try:
            room = self._spare_room.pop()
        except IndexError:
            room = np.zeros(self.width + 1, np.int32), np.zeros(len(TAGS))
        factors = self._usual_frequencies
        if len(columns) >= len(factors) and lengths.max() >= len(factors):
            factors = self._frequencies(lengths.max())
        size = _weigh(lengths, starts, columns, values, known, factors, *room, *self._weights)
        self._spare_room.append(room)
        if self.matcher:
            matches = [some for _, some in found if some]
            mentions = mentions_of(matches, (count, self.matcher.labels.width))
            known = np.maximum(known, mentions.lengths() > 0)
        return Rows(starts, columns[:size], values[:size], len(self.keys), mentions), known

    def _frequencies(self, most: int) -> np.ndarray:
        """What a feature is worth for each number of occurrences, up to `most`."""
        counts = np.arange(most + 1, dtype=np.float64)
        return counts if self.idf is None else 1 + np.log(np.maximum(counts, 1))

    @cached_property
    def _usual_frequencies(self) -> np.ndarray:
        return self._frequencies(4096)

    @cached_property
    def _weights(self) -> tuple[np.ndarray, ...]:
        """As `_weigh` takes them."""
        idf = np.ones(self.width, np.float32) if self.idf is None else self.idf
        blocks = np.array(self.config.weights if self.config.unit_length else [], np.float64)
        return idf, self._is_word, self.column_blocks, blocks

    @cached_property
    def _spare_room(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Zeros for each feature and block. Making them anew would be most of a small call."""
        return []


@loop
def _weigh(
    lengths: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    known: np.ndarray,
    frequencies: np.ndarray,
    counts: np.ndarray,
    squares: np.ndarray,
    idf: np.ndarray,
    is_word: np.ndarray,
    column_blocks: np.ndarray,
    block_weights: np.ndarray,
) -> int:
    """Turn each document's occurrences into its row, in place. -1 is an unknown feature.

    Each block is scaled to its weight, if there are any.
    """
    starts[0] = size = first = np.uint64(0)
    for document in range(len(known)):
        row_start, last = size, first + np.uint64(lengths[document])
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
            value, counts[counter] = frequencies[np.uint32(counts[counter])] * float(idf[column]), 0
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
