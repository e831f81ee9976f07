"""Texts to tokens, a block of texts at a time, in whole-array steps."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from textcat.features import characters as kind
from textcat.features.characters import code_points, fold, kinds_of
from textcat.features.keys import span_keys, word_keys
from textcat.features.rows import starts_of

# Big enough to hide NumPy's cost per call, small enough to stay in the processor's cache.
BLOCK_CHARACTERS = 200_000
NUMBER = word_keys(["0"])[0]
# After these, a dot belongs to the word that follows it.
OPENS_A_WORD = np.zeros(128, bool)
OPENS_A_WORD[list(b" \t\r\n([{/,;:\"'`*")] = True


@dataclass(frozen=True)
class Tokens:
    """The tokens of some texts, in order."""

    text: str  # the folded texts, joined
    kinds: np.ndarray  # of each character of `text`
    edges: np.ndarray  # where each text starts in `text`
    starts: np.ndarray
    ends: np.ndarray
    keys: np.ndarray
    counts: np.ndarray  # tokens in each text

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
    folded = texts if as_written else [fold(text) for text in texts]
    text = "\n".join(["", *folded, "\n"])
    edges = starts_of(np.fromiter(map(len, folded), np.int64, len(folded)) + 1)
    codes = code_points(text)
    kinds = kinds_of(codes)
    _join_punctuation(codes, kinds, symbols)

    before, after = kinds[:-1], kinds[1:]
    goes_on = (before == after) & (after < kind.SYMBOL)
    if not text.isascii():
        goes_on |= (after == kind.MARK) & (before >= kind.LETTER)
    starts = np.flatnonzero((after >= kind.LETTER) & ~goes_on) + 1
    ends = np.flatnonzero((before >= kind.LETTER) & ~goes_on) + 1
    keys = span_keys(codes, starts, ends)
    keys[kinds.take(starts) == kind.DIGIT] = NUMBER
    return Tokens(text, kinds, edges, starts, ends, keys, np.diff(starts.searchsorted(edges)))


def _join_punctuation(codes: np.ndarray, kinds: np.ndarray, symbols: bool) -> None:
    """Turn the marks and punctuation that belong to a word into letters."""
    if codes.dtype != np.uint8:
        marks = np.flatnonzero(kinds == kind.MARK)
        # Each mark belongs to the character before its run of marks.
        bases = np.maximum.accumulate(np.where(kinds[marks - 1] == kind.MARK, 0, marks - 1))
        kinds[marks[kinds[bases] == kind.LETTER]] = kind.LETTER
    places = np.flatnonzero((kinds > kind.GAP) & (kinds < kind.LETTER))
    own = kinds[places]
    follows, precedes = kinds[places - 1] == kind.LETTER, kinds[places + 1] == kind.LETTER
    joined = (own == kind.APOSTROPHE) & follows & precedes
    if symbols:
        joined |= (own == kind.DOT) & precedes & OPENS_A_WORD.take(codes[places - 1], mode="clip")
        suffix = (own == kind.SUFFIX) & follows & ~precedes
        joined |= suffix
        doubled = places[suffix & (codes[places + 1] == codes[places])] + 1
        kinds[doubled] = kind.LETTER
    else:
        kinds[kinds == kind.SYMBOL] = kind.GAP
    kinds[places[joined]] = kind.LETTER


@dataclass(frozen=True)
class Block:
    """Pieces of text that are tokenized together. Only a very long document has several."""

    pieces: list[str]
    documents: np.ndarray  # the number of each piece's document
    opening: np.ndarray  # whether each piece is its document's first


def blocks(texts: Iterable[str]) -> Iterator[Block]:
    pieces: list[str] = []
    places: list[tuple[int, int]] = []
    size = 0
    for number, text in enumerate(texts):
        start = 0
        while True:
            end = len(text)
            if end - start > BLOCK_CHARACTERS:
                end = start + BLOCK_CHARACTERS
                end = max(text.rfind(gap, end - 1000, end) for gap in " \n\r\t") + 1 or end
            pieces.append(text[start:end])
            places.append((number, start))
            size += end - start + 1
            if size >= BLOCK_CHARACTERS:
                yield _block(pieces, places)
                pieces, places, size = [], [], 0
            if (start := end) == len(text):
                break
    if pieces:
        yield _block(pieces, places)


def _block(pieces: list[str], places: list[tuple[int, int]]) -> Block:
    documents, starts = np.array(places).T
    return Block(pieces, documents, starts == 0)
