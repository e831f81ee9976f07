"""Texts to tokens."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from textcat.features.keys import BASE, run_starts
from textcat.features.rows import starts_of
from textcat.loops import loop

# Kinds from LETTER up are parts of tokens.
UNSEEN, GAP, OPENER, APOSTROPHE, SUFFIX, DOT, LETTER, MARK, DIGIT, SYMBOL, UNSPACED = range(11)

UNSPACED_SCRIPTS = (
    "CJK",
    "IDEOGRAPHIC",
    "HIRAGANA",
    "KATAKANA",
    "BOPOMOFO",
    "YI ",
    "THAI",
    "LAO",
    "KHMER",
    "MYANMAR",
    "TIBETAN",
)
PUNCTUATION = {"'": APOSTROPHE, "+": SUFFIX, "#": SUFFIX, ".": DOT, "!": SYMBOL, "?": SYMBOL}
# After one of these, a dot belongs to the word that follows it.
PUNCTUATION |= dict.fromkeys(' \t\r\n([{/,;:"`*', OPENER)
# Soft hyphens, joiners, direction marks, variation selectors and skin tones change no word.
INVISIBLE = re.compile("[\xad\u0640\u200c-\u200f\u2060\ufe00-\ufe0f\ufeff\U0001f3fb-\U0001f3ff]")


def fold(text: str) -> str:
    """Lower case, and one spelling for whatever Unicode can write in several."""
    if text.isascii():
        return text.lower()
    text = unicodedata.normalize("NFKC", INVISIBLE.sub("", text)).casefold()
    # Folding a Turkish capital İ leaves a second dot behind.
    return unicodedata.normalize("NFC", text).replace("’", "'").replace("i\u0307", "i")


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def kinds_for(codes: np.ndarray) -> np.ndarray:
    """A table from code point to kind, with an entry for each of these."""
    if codes.max(initial=0) > 127:
        rare = codes[codes > 127]
        for code in set(rare[_kinds.take(rare) == UNSEEN].tolist()):
            _kinds[code] = _kind(chr(code))
    return _kinds


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if INVISIBLE.match(character):
        return MARK  # met only in text that is kept as written
    if category[0] == "L":
        return UNSPACED if unicodedata.name(character, "").startswith(UNSPACED_SCRIPTS) else LETTER
    # Emoji newer than this Python's Unicode tables have no category yet.
    if category in ("So", "Sc") or "\U0001f000" <= character <= "\U0001faff":
        return GAP if character == "\ufffd" else SYMBOL
    return {"M": MARK, "N": DIGIT}.get(category[0]) or PUNCTUATION.get(character, GAP)


# Beyond ASCII, filled in as characters are met: all of Unicode would take longer than a cold start.
_kinds = np.zeros(0x110000, np.uint8)
_kinds[:128] = [_kind(chr(code)) for code in range(128)]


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


@loop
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


# Big enough to hide the cost of each call, small enough to stay in the processor's cache.
BATCH_CHARACTERS = 200_000


@dataclass(frozen=True)
class PassageBatch:
    """Passages of text that are tokenized together. Only a very long document has several."""

    passages: list[str]
    documents: np.ndarray  # the number of each passage's document
    opening: np.ndarray  # whether each passage is its document's first


def passage_batches(texts: Sequence[str]) -> Iterator[PassageBatch]:
    passages, documents = list(texts), np.arange(len(texts))
    if max(map(len, passages), default=0) > BATCH_CHARACTERS:
        split = [list(passages_of(text)) for text in passages]
        passages = [passage for some in split for passage in some]
        documents = np.repeat(documents, list(map(len, split)))
    opening = np.diff(documents, prepend=-1) > 0
    starts = starts_of(np.fromiter(map(len, passages), np.int64, len(passages)) + 1)
    firsts = run_starts(starts[:-1] // BATCH_CHARACTERS).tolist()
    for first, last in pairwise([*firsts, len(passages)]):
        yield PassageBatch(passages[first:last], documents[first:last], opening[first:last])


def passages_of(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > BATCH_CHARACTERS:
        end = start + BATCH_CHARACTERS
        end = max(text.rfind(gap, end - 1000, end) for gap in " \n\r\t") + 1 or end
        yield text[start:end]
        start = end
    yield text[start:]
