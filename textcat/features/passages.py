"""Cutting long texts into passages."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from textcat.features.tokens import Tokens, tokenize
from textcat.loops import inlined, loop

LONG = 6.5  # passages, in a text that is worth cutting
# Where to cut, best first; `*` is any character. Blank lines are looked for further than the rest.
MARKS = ("\n\n", "\n\r", "\n ", "\n\t", ".\n", ".\r", ". ", "。*", "।*", "\n*", " *")
BREAKS, BLANK_LINES, ANY = np.array([list(map(ord, it)) for it in MARKS], np.uint32), 2, ord("*")

Span = tuple[int, int]


class PassageRule(NamedTuple):
    length: int  # in characters
    cohesion: float = 1.0  # a long text with more than this is judged whole

    @property
    def long(self) -> int:
        return int(LONG * self.length)

    def spans(self, text: str) -> list[Span]:
        """Its passages; or the whole, if it is not long."""
        if len(text) <= self.long:
            return [(0, len(text))]
        tokens = tokenize([text], as_written=True)
        edges = cut(tokens, tokens.keys, np.zeros(1, np.int64), self.length).tokens.edges
        return list(pairwise((edges - np.arange(len(edges))).tolist()))


class Cut(NamedTuple):
    tokens: Tokens  # with a text for each passage
    terms: np.ndarray
    texts: np.ndarray  # that each passage is from


def cut(tokens: Tokens, terms: np.ndarray, texts: np.ndarray, length: int) -> Cut:
    """The passages of these texts, whose words need not be read or looked up again."""
    most = len(tokens.codes) // (length // 4) + len(texts) + 1
    codes, edges = np.empty(len(tokens.codes) + most, np.uint32), np.empty((2, most), np.int64)
    room = Tokens._make([codes, *map(np.empty_like, tokens[1:5]), *edges])
    found = Cut(room, np.empty_like(terms), np.empty(most, np.int64))
    count = _cut(tokens, terms, texts, length, found)
    sizes = (room.edges[count] + 2, *[size := room.firsts[count]] * 4, count + 1, count + 1)
    passages = Tokens._make(array[:end] for array, end in zip(room, sizes, strict=True))
    return Cut(passages, found.terms[:size], found.texts[:count])


@inlined
def _end_of_passage(codes: np.ndarray, start: int, length: int) -> int:
    end = start + length
    for mark in range(len(BREAKS)):
        one, after, is_blank = BREAKS[mark, 0], BREAKS[mark, 1], mark < BLANK_LINES
        first = start + length // 4 if is_blank else end - length // 4
        here = codes[first : end + (length // 2 if is_blank else length // 4)]
        nearest, beyond = np.int32(len(here)), np.int32(len(here))
        for place in range(len(here) - 1):  # with no branch, many are tried at a time
            fits = (here[place] == one) & ((here[place + 1] == after) | (after == ANY))
            nearest = min(nearest, np.int32(place) if fits else beyond)
        if nearest < beyond:
            return first + int(nearest) + 1 + int(after != ANY)
    return end


@loop
def _cut(tokens: Tokens, terms: np.ndarray, texts: np.ndarray, length: int, out: Cut) -> int:
    count, size, written, passages = 0, np.uint64(0), 0, out.tokens
    for text in texts:
        start, last = tokens.edges[text] + 1, tokens.edges[text + 1]
        token, beyond = np.uint64(tokens.firsts[text]), np.uint64(tokens.firsts[text + 1])
        while start < last:
            end, shift = last, written + 1 - start
            if last - start > 1.5 * length:
                end = _end_of_passage(tokens.codes, start, length)
            passages.firsts[count], passages.edges[count], out.texts[count] = size, written, text
            while token < beyond and tokens.starts[token] < end:
                passages.starts[size] = tokens.starts[token] + shift
                passages.ends[size], end = tokens.ends[token] + shift, max(end, tokens.ends[token])
                passages.kinds[size], passages.keys[size] = tokens.kinds[token], tokens.keys[token]
                out.terms[size], size, token = (
                    terms[token],
                    size + np.uint64(1),
                    token + np.uint64(1),
                )
            passages.codes[written], copy = ord("\n"), passages.codes[written + 1 :]
            for place, code in enumerate(tokens.codes[start:end]):
                copy[np.uint64(place)] = code
            start, written, count = end, end + shift, count + 1
    passages.firsts[count], passages.edges[count] = size, written
    passages.codes[written] = passages.codes[written + 1] = ord("\n")
    return count
