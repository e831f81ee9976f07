"""Cutting long texts into passages."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from textcat.features.tokens import Tokens, tokenize
from textcat.loops import inlined, loop

# A passage is as long as the median training text, and a text this many times longer is cut up.
SHORTEST_PASSAGE, LONG = 200, 3.25
# Where to cut, best first; `*` is any character. Blank lines are looked for further than the rest.
MARKS = ("\n\n", "\n\r", "\n ", "\n\t", ".\n", ".\r", ". ", "。*", "।*", "\n*", " *")
BREAKS, BLANK_LINES, ANY = np.array([list(map(ord, it)) for it in MARKS], np.uint32), 2, ord("*")

Span = tuple[int, int]


def passage_length(texts: Sequence[str]) -> int:
    lengths = [len(texts[index]) for index in range(0, len(texts), len(texts) // 2000 + 1)]
    return max(int(np.median(lengths)), SHORTEST_PASSAGE)


def spans_of(text: str, length: int | None) -> list[Span]:
    """Its passages; or the whole, if it is not long."""
    if not length or len(text) <= LONG * length:
        return [(0, len(text))]
    tokens = tokenize([text], as_written=True)
    starts = cut(tokens, tokens.keys, np.zeros(1, np.int64), length).tokens.text_starts
    return list(pairwise([*(starts - 1).tolist(), len(text)]))


class Cut(NamedTuple):
    tokens: Tokens  # with a text for each passage
    terms: np.ndarray
    texts: np.ndarray  # that each passage is from


def cut(tokens: Tokens, terms: np.ndarray, texts: np.ndarray, length: int) -> Cut:
    """The passages of these texts. Their words need not be read or looked up again."""
    room = len(tokens.codes) // (length // 4) + len(texts) + 1
    arrays = *map(np.empty_like, tokens[1:5]), *np.empty((3, room), np.int64)
    empty = Tokens._make([tokens.codes, *arrays])
    found = Cut(empty, np.empty_like(terms), np.empty(room, np.int64))
    count = _cut(tokens, terms, texts, length, found)
    size = empty.firsts[count]
    sizes = (len(tokens.codes), size, size, size, size, count + 1, count, count)
    passages = Tokens._make(array[:end] for array, end in zip(empty, sizes, strict=True))
    return Cut(passages, found.terms[:size], found.texts[:count])


@inlined
def _end_of_passage(codes: np.ndarray, start: int, length: int) -> int:
    end = start + length
    for mark in range(len(BREAKS)):
        one, next_one, is_blank = BREAKS[mark, 0], BREAKS[mark, 1], mark < BLANK_LINES
        first = start + length // 4 if is_blank else end - length // 4
        last = end + (length // 2 if is_blank else length // 4) - 1
        found = np.uint32(0)
        for place in range(np.uint64(first), np.uint64(last)):  # with no branch, many at a time
            fits = (codes[place + np.uint64(1)] == next_one) | (next_one == ANY)
            found = np.uint32(found | ((codes[place] == one) & fits))
        for at in range(first, last if found else first):
            if codes[at] == one and (codes[at + 1] == next_one or next_one == ANY):
                return at + 1 + int(next_one != ANY)
    return end


@loop
def _cut(tokens: Tokens, terms: np.ndarray, texts: np.ndarray, length: int, out: Cut) -> int:
    count, size, passages = 0, 0, out.tokens
    for text in texts:
        start, last = tokens.text_starts[text], tokens.text_ends[text]
        first, token, beyond = tokens.firsts[text], tokens.firsts[text], tokens.firsts[text + 1]
        while start < last:
            end = last
            if last - start > 1.5 * length:
                end = _end_of_passage(tokens.codes, start, length)
            passages.firsts[count], out.texts[count] = size + token - first, text
            while token < beyond and tokens.starts[token] < end:
                end, token = max(end, tokens.ends[token]), token + 1
            passages.text_starts[count], passages.text_ends[count] = start, end
            start, count = end, count + 1
        for step in range(np.uint64(beyond - first)):
            old, new = np.uint64(first) + step, np.uint64(size) + step
            passages.starts[new], passages.ends[new] = tokens.starts[old], tokens.ends[old]
            passages.kinds[new], passages.keys[new] = tokens.kinds[old], tokens.keys[old]
            out.terms[new] = terms[old]
        size += beyond - first
    passages.firsts[count] = size
    return count
