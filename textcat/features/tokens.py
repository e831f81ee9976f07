"""Texts to tokens."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise, product, repeat, starmap
from operator import add
from typing import NamedTuple

import numpy as np

from textcat.features.keys import BASE, extended, run_starts
from textcat.features.rows import starts_of
from textcat.loops import inlined, loop

# Kinds from LETTER up are parts of tokens.
GAP, OPENER, APOSTROPHE, PLUS, HASH, DOT, LETTER, MARK, DIGIT, SYMBOL, UNSPACED = range(KINDS := 11)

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
PUNCTUATION = {"'": APOSTROPHE, "+": PLUS, "#": HASH, ".": DOT, "!": SYMBOL, "?": SYMBOL}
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


# A table entry holds a character's folded form in its low bits, and one of these above them. Some
# characters fold to several, or by their neighbours, so that their text must be folded as a whole.
SEEN, IN_CONTEXT, CODE = 1 << 24, 1 << 25, (1 << 24) - 1
UNKNOWN = SEEN  # in a text's mark, where that bit is turned over
JOINING = ("HANGUL JUNGSEONG", "HANGUL JONGSEONG", "KIRAT RAI")


def _learn(codes: np.ndarray) -> None:
    """Fill in the tables for any of these characters that are new."""
    for code in set(codes[_folded.take(codes) == 0].tolist()):
        character = chr(code)
        low = fold(character)
        alone = len(low) == 1 and not any(
            unicodedata.category(one)[0] == "M" or unicodedata.name(one, "").startswith(JOINING)
            for one in (character, low)
        )
        for one in character + low:
            _kinds[ord(one)] = _kind(one)
        _folded[code] = SEEN | (ord(low) if alone else IN_CONTEXT | code)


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
_kinds, _folded = np.zeros(0x110000, np.uint8), np.zeros(0x110000, np.uint32)
_learn(np.arange(128))

NUMBER = np.uint64(ord("0") * int(BASE) % 2**64)


class Tokens(NamedTuple):
    """The tokens of some texts, in order."""

    codes: np.ndarray  # the characters of the folded texts, each text after a line break
    starts: np.ndarray
    ends: np.ndarray
    kinds: np.ndarray
    keys: np.ndarray
    firsts: np.ndarray  # the number of each text's first token, and last the number of all
    edges: np.ndarray  # where the line break before each text stands, and last where the texts end

    @property
    def counts(self) -> np.ndarray:
        return self.firsts[1:] - self.firsts[:-1]

    def owners(self) -> np.ndarray:
        """The text that each token is in."""
        return np.repeat(np.arange(len(self.counts), dtype=np.int32), self.counts)

    def spell(self, places: np.ndarray | slice = slice(None)) -> list[str]:
        text = str(self.codes.data, "utf-32-le", "surrogatepass")
        spans = zip(self.starts[places].tolist(), self.ends[places].tolist(), strict=True)
        return [text[start:end] for start, end in spans]

    def compact(self) -> Tokens:
        """For keeping: without the room that was left for more."""
        return Tokens(*(array.copy() for array in self))


def tokenize(texts: Sequence[str], symbols: bool = True, as_written: bool = False) -> Tokens:
    """Words, runs of digits (which all get one key), and single characters of unspaced scripts.

    With `symbols`, emoji, `!`, `?` and currency signs are tokens, and `c++`, `c#` and `.net` words.
    """
    written, edges = _joined(texts)
    if as_written:
        _learn(written)
        return _tokens(written.astype(np.uint32), edges, _kinds, symbols)
    codes, marks = np.empty(len(written), np.uint32), np.empty(len(texts), np.uint32)
    if _fold(written, edges, _folded, codes, marks):
        if (marks & UNKNOWN).any():
            _learn(written)
            _fold(written, edges, _folded, codes, marks)
        if len(odd := np.flatnonzero(marks & IN_CONTEXT)):
            texts = list(texts)
            for place in odd.tolist():
                texts[place] = fold(texts[place])
            written, edges = _joined(texts)
            codes = np.empty(len(written), np.uint32)
            if _fold(written, edges, _folded, codes, marks) & UNKNOWN:
                _learn(written)
                _fold(written, edges, _folded, codes, marks)
    return _tokens(codes, edges, _kinds, symbols)


def word_keys(words: Sequence[str]) -> np.ndarray:
    """The key that each would have as one token."""
    written, edges = _joined(words)
    return _tokens(written.astype(np.uint32), edges, _all_letters(), False).keys.copy()


@cache
def _all_letters() -> np.ndarray:
    table = np.full(0x110000, LETTER, np.uint8)
    table[ord("\n")] = GAP
    return table


def _joined(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Their characters, a byte each if they are ASCII; and `Tokens.edges`."""
    text = "\n".join(["", *texts, "\n"])
    sizes = map(add, map(len, texts), repeat(1))
    edges = np.fromiter(accumulate(sizes, initial=0), np.int64, len(texts) + 1)
    if text.isascii():
        return np.frombuffer(text.encode(), np.uint8), edges
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32), edges


def _tokens(codes: np.ndarray, edges: np.ndarray, table: np.ndarray, symbols: bool) -> Tokens:
    starts, ends = np.empty(len(codes), np.int32), np.empty(len(codes), np.int32)
    kinds, keys = np.empty(len(codes), np.uint8), np.empty(len(codes), np.uint64)
    firsts = np.empty(len(edges), np.int64)
    room = Tokens(codes, starts, ends, kinds, keys, firsts, edges)
    bounds, prefixes = np.empty(2 * len(codes), np.uint32), np.empty_like(keys)
    count = _scan(room, table, _transitions(symbols), bounds, prefixes)
    return Tokens(codes, starts[:count], ends[:count], kinds[:count], keys[:count], firsts, edges)


@loop
def _fold(
    written: np.ndarray, edges: np.ndarray, table: np.ndarray, codes: np.ndarray, marks: np.ndarray
) -> int:
    """Fold each character alone. A text's mark says if that will not do; returns those of all."""
    every = 0
    for text in range(len(marks)):
        mark = np.uint32(0)
        for place in range(np.uint64(edges[text]), np.uint64(edges[text + 1])):
            code = np.uint32(written[place])
            if written.itemsize == 1:
                codes[place] = code | np.uint32(32 * (ord("A") <= code <= ord("Z")))
            else:
                codes[place] = table[code] & CODE
                mark |= table[code] ^ np.uint32(SEEN)
        marks[text] = mark & (UNKNOWN | IN_CONTEXT)
        every |= int(marks[text])
    codes[len(codes) - 2] = codes[len(codes) - 1] = ord("\n")
    return every


# The tokenizer is a finite automaton. Its state says what the last character was; after a CLOSED
# token only marks belong to it.
OUTSIDE, OPENED, IN_WORD, IN_NUMBER, AFTER_PLUS, AFTER_HASH, CLOSED = range(STATES := 7)
SUFFIXED = {PLUS: AFTER_PLUS, HASH: AFTER_HASH}


def _step(state: int, kind: int, before_letter: int, symbols: bool) -> tuple[int, bool]:
    """The state after a character, and whether that goes on the token before it."""
    if state == IN_WORD:
        if kind in (LETTER, MARK) or (kind == APOSTROPHE and before_letter):
            return IN_WORD, True
        if kind in SUFFIXED and symbols and not before_letter:
            return SUFFIXED[kind], True
    if (state, kind) == (IN_NUMBER, DIGIT):
        return IN_NUMBER, True
    if state >= IN_WORD and (kind == MARK or state == SUFFIXED.get(kind)):
        return CLOSED, True
    if kind == LETTER or (kind == DOT and state == OPENED and before_letter and symbols):
        return IN_WORD, False
    if kind > LETTER and (symbols or kind != SYMBOL):
        return IN_NUMBER if kind == DIGIT else CLOSED, False
    return OPENED if kind == OPENER else OUTSIDE, False


@cache
def _transitions(symbols: bool) -> np.ndarray:
    """By the kinds of the next character and of this one, 16 each: a byte for each state. It is 8
    times the next state, plus 64 if a token ends before this character, and 64 if one begins.
    """
    table = np.zeros((2, 16, 8), np.uint8)
    for before_letter, kind, state in product(range(2), range(KINDS), range(STATES)):
        after, joins = _step(state, kind, before_letter, symbols)
        bounds = 0 if joins else (state >= IN_WORD) + (after >= IN_WORD)
        table[before_letter, kind, state] = 8 * after + 64 * bounds
    return table.view("<u8").take(np.arange(16) == LETTER, axis=0).ravel()


LONGEST = np.uint64(64)  # a longer token is read again
POWERS = np.array([pow(int(BASE), power, 2**64) for power in range(int(LONGEST) + 1)], np.uint64)
SQUARE = POWERS[2]


@loop
def _scan(
    tokens: Tokens,
    table: np.ndarray,
    transitions: np.ndarray,
    bounds: np.ndarray,
    prefixes: np.ndarray,
) -> int:
    """Fill in the tokens and return their number. Two line breaks end the codes.

    The processor cannot guess where a word ends, so there is no loop over a word's letters: its key
    comes from those of the two prefixes of the text that end on either side of it.
    """
    codes, starts, ends, kinds, keys, firsts, edges = tokens
    # Unsigned places spare the check for negative ones.
    count, one = np.uint64(0), np.uint64(1)
    for text in range(len(edges) - 1):
        first, firsts[text] = np.uint64(edges[text] + 1), count
        own = codes[first : edges[text + 1] + 2]
        for token in range(_find_bounds(own, table, transitions, bounds, prefixes) >> one):
            start, end = np.uint64(bounds[token << one]), np.uint64(bounds[token << one | one])
            kind, length = max(table[own[start]], np.uint8(LETTER)), end - start
            key = prefixes[end] - prefixes[start] * POWERS[min(length, LONGEST)]
            key = NUMBER if kind == DIGIT else key
            if (length > LONGEST) | ((kind == DIGIT) & (table[own[end - one]] == MARK)):
                key = NUMBER * np.uint64(kind == DIGIT)
                for place in range(start, end):
                    key = key if table[own[place]] == DIGIT else extended(key, own[place])
            starts[count], ends[count] = first + start, first + end
            kinds[count], keys[count], count = kind, key, count + one
    firsts[len(edges) - 1] = count
    return np.int64(count)  # type: ignore[return-value]


@inlined
def _find_bounds(
    codes: np.ndarray,
    table: np.ndarray,
    transitions: np.ndarray,
    bounds: np.ndarray,
    prefixes: np.ndarray,
) -> np.uint64:
    """Each token's start and end in turn. Every place is written down, and kept by counting."""
    count = key = earlier = prefixes[0] = np.uint64(0)
    one, state, kind = np.uint64(1), np.uint64(8 * OPENED), np.uint64(table[codes[0]])
    for place in range(len(codes) - 1):
        code, after = np.uint64(codes[np.uint64(place)]), np.uint64(place + 1)
        following = np.uint64(table[codes[after]])
        state = transitions[kind + following * np.uint64(16)] >> (state & np.uint64(63))
        bounds[count] = bounds[count + one] = place
        count, kind = count + (state >> np.uint64(6) & np.uint64(3)), following
        # This is `extended`, but from two characters back, so that no step waits for the last.
        key, earlier = earlier * SQUARE + code * BASE, key + code
        prefixes[after] = key
    return count


# Each batch reads the model's tables into the processor's cache anew, so few are best. But NumPy
# asks the system for huge pages for an array of over 4 MB, which takes longer than it saves.
BATCH_CHARACTERS = 440_000
PIECE_CHARACTERS = 200_000  # a longer document is cut up


class TextBatch(NamedTuple):
    """Texts that are tokenized together. A very long document is several."""

    texts: Sequence[str]
    documents: np.ndarray  # the number of each text's document
    opening: np.ndarray  # whether each text is its document's first
    sizes: list[int]  # of each text's document, in characters


def text_batches(texts: Sequence[str]) -> Iterator[TextBatch]:
    texts, documents = list(texts), np.arange(len(texts))
    opening = np.frombuffer(bytearray(b"\1") * len(texts), bool)  # sooner than `np.ones`
    lengths = sizes = list(map(len, texts))
    if sum(sizes) + len(sizes) <= PIECE_CHARACTERS:
        yield TextBatch(texts, documents, opening, sizes)
        return
    if max(sizes) > PIECE_CHARACTERS:
        split = [list(pieces_of(text)) for text in texts]
        texts = [piece for some in split for piece in some]
        documents, lengths = np.repeat(documents, list(map(len, split))), list(map(len, texts))
        opening, sizes = np.diff(documents, prepend=-1) > 0, np.take(sizes, documents).tolist()
    starts = starts_of(np.array(lengths) + 1)
    firsts = run_starts(starts[:-1] // BATCH_CHARACTERS).tolist()
    for part in starmap(slice, pairwise([*firsts, len(texts)])):
        yield TextBatch(texts[part], documents[part], opening[part], sizes[part])


def pieces_of(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > PIECE_CHARACTERS:
        end = start + PIECE_CHARACTERS
        end = max(text.rfind(gap, end - 1000, end) for gap in " \n\r\t") + 1 or end
        yield text[start:end]
        start = end
    yield text[start:]
