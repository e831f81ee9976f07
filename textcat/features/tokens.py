"""Texts to tokens."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise, repeat
from operator import add
from typing import Any, NamedTuple

import numpy as np

from textcat.features.keys import BASE, extended, run_starts
from textcat.features.rows import starts_of
from textcat.loops import inlined, loop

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

    def compact(self) -> "Tokens":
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
    count = _scan(room, table, symbols, np.empty(len(codes), np.uint32), np.empty_like(keys))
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


# By the kinds of a run of characters and of the next: whether it is simply one token, or none.
IS_PLAIN = np.zeros((16, 16), bool)
IS_PLAIN[[GAP, OPENER, APOSTROPHE, SUFFIX, DOT, LETTER, DIGIT]] = True
IS_PLAIN[LETTER, [APOSTROPHE, SUFFIX, MARK]] = IS_PLAIN[DIGIT, MARK] = IS_PLAIN[DOT, LETTER] = False


@loop
def _scan(
    tokens: Tokens, table: np.ndarray, symbols: bool, run_starts: np.ndarray, run_keys: np.ndarray
) -> int:
    """Fill in the tokens and return their number. Two line breaks end the codes.

    The processor cannot guess where a word ends, so most are found with no branch, as runs.
    """
    codes, starts, ends, kinds, keys, firsts, edges = tokens
    # Unsigned places spare the check for negative ones.
    count, one = np.uint64(0), np.uint64(1)
    for text in range(len(edges) - 1):
        place, last, firsts[text] = np.uint64(edges[text] + 1), np.uint64(edges[text + 1]), count
        _find_runs(codes, place, last, table, run_starts, run_keys)
        run, kind = np.uint64(0), table[codes[place]]
        while place < last:
            end = np.uint64(run_starts[run + one])
            following = table[codes[end]]
            if IS_PLAIN[kind, following]:
                starts[count], ends[count], kinds[count] = place, end, kind
                key = run_keys[run + one]
                keys[count] = NUMBER if kind == DIGIT else key
                count += np.uint64(kind >= LETTER)
                place, kind, run = end, following, run + one
                continue
            while True:
                start = place
                place, kind, keys[count] = _token_at(codes, start, table, symbols)
                starts[count], ends[count], kinds[count] = start, place, kind
                count += np.uint64(kind >= LETTER)
                while run_starts[run] < place:
                    run += one
                if run_starts[run] == place:
                    break
            kind = table[codes[place]]
    firsts[len(edges) - 1] = count
    return np.int64(count)  # type: ignore[return-value]


@inlined
def _find_runs(
    codes: np.ndarray,
    first: Any,
    last: Any,
    table: np.ndarray,
    starts: np.ndarray,
    keys: np.ndarray,
) -> None:
    """Where each run of characters of one kind starts, and the key of the run before it."""
    count, key, before = np.uint64(0), np.uint64(0), np.uint8(UNSEEN)
    for place in range(first, last):
        starts[count], keys[count], kind = place, key, table[codes[place]]
        is_new = np.uint64(kind != before)
        count, before = count + is_new, kind
        key = extended(key & (is_new - np.uint64(1)), codes[place])
    starts[count], keys[count] = last, key


@inlined
def _token_at(codes: np.ndarray, start: Any, table: np.ndarray, symbols: bool) -> tuple[Any, ...]:
    """Its end, its kind and its key. With a kind below LETTER, the character is no token."""
    one, kind = np.uint64(1), table[codes[start]]
    place, key = start + one, np.uint64(codes[start]) * BASE
    leads = kind == DOT and symbols and table[codes[start - one]] == OPENER
    if leads and table[codes[place]] == LETTER:
        kind = np.uint8(LETTER)
    if kind < LETTER or (kind == SYMBOL and not symbols):
        return place, np.uint8(GAP), key
    if kind == LETTER:
        while True:
            following = table[codes[place]]
            if not (
                LETTER <= following <= MARK
                or (following == APOSTROPHE and table[codes[place + one]] == LETTER)
            ):
                break
            key, place = extended(key, codes[place]), place + one
        if following == SUFFIX and symbols and table[codes[place + one]] != LETTER:
            for _ in range(2 if codes[place + one] == codes[place] else 1):
                key, place = extended(key, codes[place]), place + one
    elif kind == DIGIT:
        key = NUMBER
        while table[codes[place]] == DIGIT:
            place += one
    while table[codes[place]] == MARK:
        key, place = extended(key, codes[place]), place + one
    return place, kind, key


# Each batch reads the model's tables into the processor's cache anew, so few are best. But NumPy
# asks the system for huge pages for an array of over 4 MB, which takes longer than it saves.
BATCH_CHARACTERS = 440_000
PIECE_CHARACTERS = 200_000  # a longer document is cut up


class TextBatch(NamedTuple):
    """Texts that are tokenized together. A very long document is several."""

    texts: Sequence[str]
    documents: np.ndarray  # the number of each text's document
    opening: np.ndarray  # whether each text is its document's first


def text_batches(texts: Sequence[str]) -> Iterator[TextBatch]:
    texts, documents = list(texts), np.arange(len(texts))
    opening = np.frombuffer(bytearray(b"\1") * len(texts), bool)  # sooner than `np.ones`
    if sum(map(len, texts)) + len(texts) <= PIECE_CHARACTERS:
        yield TextBatch(texts, documents, opening)
        return
    if max(map(len, texts)) > PIECE_CHARACTERS:
        split = [list(pieces_of(text)) for text in texts]
        texts = [piece for some in split for piece in some]
        documents = np.repeat(documents, list(map(len, split)))
        opening = np.diff(documents, prepend=-1) > 0
    starts = starts_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    firsts = run_starts(starts[:-1] // BATCH_CHARACTERS).tolist()
    for first, last in pairwise([*firsts, len(texts)]):
        yield TextBatch(texts[first:last], documents[first:last], opening[first:last])


def pieces_of(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > PIECE_CHARACTERS:
        end = start + PIECE_CHARACTERS
        end = max(text.rfind(gap, end - 1000, end) for gap in " \n\r\t") + 1 or end
        yield text[start:end]
        start = end
    yield text[start:]
