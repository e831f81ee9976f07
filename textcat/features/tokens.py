"""Texts to tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from textcat.features.characters import (
    APOSTROPHE,
    DIGIT,
    DOT,
    GAP,
    LETTER,
    MARK,
    OPENER,
    SUFFIX,
    SYMBOL,
    code_points,
    fold,
    kinds_for,
)
from textcat.features.keys import BASE
from textcat.features.rows import starts_of
from textcat.loops import loop

NUMBER = np.uint64(ord("0") * int(BASE) % 2**64)


@dataclass(frozen=True)
class Tokens:
    """The tokens of some texts, in order."""

    text: str  # the folded texts, each after a line break
    starts: np.ndarray
    ends: np.ndarray
    kinds: np.ndarray
    keys: np.ndarray
    firsts: np.ndarray  # the number of each text's first token, and last the number of all

    @property
    def counts(self) -> np.ndarray:
        return np.diff(self.firsts)

    def owners(self) -> np.ndarray:
        """The text that each token is in."""
        return np.repeat(np.arange(len(self.counts), dtype=np.int32), self.counts)

    def spell(self, places: np.ndarray) -> list[str]:
        spans = zip(self.starts[places].tolist(), self.ends[places].tolist(), strict=True)
        return [self.text[start:end] for start, end in spans]


def tokenize(texts: Sequence[str], symbols: bool = True, as_written: bool = False) -> Tokens:
    """Words, runs of digits (which all get one key), and single characters of unspaced scripts.

    With `symbols`, emoji, `!`, `?` and currency signs are tokens, and `c++`, `c#` and `.net` words.
    """
    return _tokens(texts if as_written else list(map(fold, texts)), symbols)


def word_keys(words: Sequence[str]) -> np.ndarray:
    """The key that each would have as one token."""
    return _tokens(words, False, _all_letters()).keys


@cache
def _all_letters() -> np.ndarray:
    table = np.full(0x110000, LETTER, np.uint8)
    table[ord("\n")] = GAP
    return table


def _tokens(texts: Sequence[str], symbols: bool, table: np.ndarray | None = None) -> Tokens:
    text = "\n".join(["", *texts, "\n"])
    codes = code_points(text)
    table = kinds_for(codes) if table is None else table
    found = [np.empty(len(codes), kind) for kind in (np.int32, np.int32, np.uint8, np.uint64)]
    count = _scan(codes, table, symbols, *found)
    starts, ends, kinds, keys = (array[:count].copy() for array in found)
    edges = starts_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    return Tokens(text, starts, ends, kinds, keys, starts.searchsorted(edges.astype(np.int32)))


@loop(microseconds=1.5)
def _scan(
    codes: np.ndarray,
    table: np.ndarray,
    symbols: bool,
    starts: np.ndarray,
    ends: np.ndarray,
    kinds: np.ndarray,
    keys: np.ndarray,
) -> int:
    """Fill in the tokens and return their number. Two line breaks end `codes`."""
    count, place = 0, 1
    while place < len(codes) - 2:
        start, kind = place, table[codes[place]]
        key = np.uint64(codes[place]) * BASE
        place += 1
        if kind < LETTER:
            leads = kind == DOT and symbols and table[codes[start - 1]] == OPENER
            if not (leads and table[codes[place]] == LETTER):
                continue
            kind = np.uint8(LETTER)
        if kind == LETTER:
            while True:
                following = table[codes[place]]
                if not (
                    LETTER <= following <= MARK
                    or (following == APOSTROPHE and table[codes[place + 1]] == LETTER)
                ):
                    break
                key = (key + np.uint64(codes[place])) * BASE
                place += 1
            if following == SUFFIX and symbols and table[codes[place + 1]] != LETTER:
                for _ in range(2 if codes[place + 1] == codes[place] else 1):
                    key = (key + np.uint64(codes[place])) * BASE
                    place += 1
        elif kind == DIGIT:
            key = NUMBER
            while table[codes[place]] == DIGIT:
                place += 1
        elif kind == SYMBOL and not symbols:
            continue
        while table[codes[place]] == MARK:
            key = (key + np.uint64(codes[place])) * BASE
            place += 1
        starts[count], ends[count], kinds[count], keys[count] = start, place, kind, key
        count += 1
    return count
