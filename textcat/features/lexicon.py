"""Words to terms: stop words go, and the rest are stemmed.

The stemmer runs in training only, since its versions differ. A model stores the stem of each word
that it knows, and the endings that were cut off; a new word is a known one plus such an ending.
Failing that, it may be a common word misspelled: the two then agree once a letter is deleted from
either or both.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from textcat.features.keys import BASE, KeyIndex, place_of
from textcat.features.tokens import Tokens, word_keys
from textcat.loops import inlined, loop, read_ahead

INVERSE = np.uint64(pow(int(BASE), -1, 2**64))  # takes a letter off the end of a key
STOPPED = np.uint64(0)
LONGEST_STEMMED = 40
SHORTEST_STEM, LONGEST_ENDING = 3, 7
LEAST_USES = 2  # of an ending, by different words
# Shorter words lie too close together. Nor is the first letter ever taken to be wrong.
SHORTEST_RESPELLED = 5


@dataclass(frozen=True)
class Lexicon:
    words: np.ndarray  # sorted keys
    terms: np.ndarray  # the key of each word's stem, or STOPPED
    endings: np.ndarray | None  # sorted keys
    stemmer: str | None = None  # format 1 had no endings, and ran this Snowball stemmer instead
    deletions: np.ndarray | None = None  # sorted keys of common words, whole or less one letter
    deletion_ranks: np.ndarray | None = None  # for each, the place of its word in the next
    respelled: np.ndarray | None = None  # those words' terms, the commonest first
    any_ending: int = 0  # up to this many letters, every ending counts as one

    @classmethod
    def of(cls, words: Sequence[str], stopped: Sequence[str], stemmer: str | None) -> Self:
        """It also knows each stem as a word."""
        words = ["0", *words]
        stemmed = stems(words, stemmer)
        pairs = zip(words, stemmed, strict=True)
        uses = Counter(word[len(stem) :] for word, stem in pairs if word.startswith(stem))
        endings = [ending for ending, count in uses.items() if ending and count >= LEAST_USES]
        terms = word_keys(stemmed)
        keys, firsts = np.unique(np.append(word_keys([*stopped, *words]), terms), return_index=True)
        terms = np.concatenate([np.full(len(stopped), STOPPED), terms, terms])
        return cls(keys, terms[firsts], np.sort(word_keys(endings)) if endings else None)

    def respelling(self, words: Sequence[str]) -> Self:
        """With the misspellings of these words, which it knows. The first wins a doubtful one."""
        words = [word for word in words if len(word) >= SHORTEST_RESPELLED]
        spelled = [word[:i] + word[i + 1 :] for word in words for i in range(1, len(word) + 1)]
        terms = self.terms[self.words.searchsorted(word_keys(words))]
        keys, firsts = np.unique(word_keys(spelled), return_index=True)
        ranks = np.arange(len(words), dtype=np.int32).repeat([len(word) for word in words])
        return replace(self, deletions=keys, deletion_ranks=ranks[firsts], respelled=terms)

    @cached_property
    def _tables(self) -> Tables:
        words, endings, deletions = map(KeyIndex.of, (self.words, self.endings, self.deletions))
        respelled = self.terms[:0] if self.respelled is None else self.respelled
        ranks = np.array([len(respelled)], np.int32)
        ranks = ranks if self.deletion_ranks is None else np.append(ranks, self.deletion_ranks)
        lengths = self.any_ending, self.any_ending if self.endings is None else LONGEST_ENDING
        return Tables(words, self.terms, endings, deletions, ranks, respelled, *lengths)

    def find(self, keys: np.ndarray) -> np.ndarray:
        """The place of each word, or -1."""
        return self._tables.words.find(keys)

    def terms_of(self, tokens: Tokens) -> np.ndarray:
        return self.look_up(tokens)[1]

    def look_up(self, tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
        """Each token's place, or -1; and its term."""
        places, terms = np.empty(len(tokens.keys), np.int32), np.empty_like(tokens.keys)
        tables = self._tables
        read_ahead(len(places), *tables.deletions[:2], *tables.words[:2], self.terms)
        _look_up(tokens, tables, np.empty(len(places), np.uint32), places, terms)
        if self.stemmer:
            new = np.flatnonzero((places < 0) & (tokens.ends - tokens.starts <= LONGEST_STEMMED))
            _, firsts, repeats = np.unique(terms[new], return_index=True, return_inverse=True)
            terms[new] = word_keys(stems(tokens.spell(new[firsts]), self.stemmer))[repeats]
        return places, terms


class Tables(NamedTuple):
    """A lexicon as a loop takes it."""

    words: KeyIndex
    terms: np.ndarray
    endings: KeyIndex
    deletions: KeyIndex
    deletion_ranks: np.ndarray  # with one more first, past the end of the next, for no word
    respelled: np.ndarray
    any_ending: int
    longest_ending: int


@loop
def _look_up(
    tokens: Tokens, tables: Tables, new: np.ndarray, places: np.ndarray, terms: np.ndarray
) -> None:
    keys, count = tokens.keys, np.uint64(0)
    for token in range(len(keys)):
        places[token] = place = place_of(keys[token], tables.words)
        terms[token], new[count] = tables.terms[np.uint64(max(place, 0))], token
        count += np.uint64(place < 0)
    for token in new[:count]:
        word = tokens.codes[np.uint32(tokens.starts[token]) : np.uint32(tokens.ends[token])]
        term = _inflected(word, keys[token], tables)
        terms[token] = _respelled(word, keys[token], tables) if term == STOPPED else term


@inlined
def _inflected(word: np.ndarray, key: np.uint64, tables: Tables) -> np.uint64:
    """The term of a known word that this is with an ending, or else STOPPED."""
    if len(word) > LONGEST_STEMMED:
        return STOPPED
    head, tail, power = key, np.uint64(0), BASE
    for length in range(1, min(tables.longest_ending, len(word) - SHORTEST_STEM) + 1):
        code = np.uint64(word[np.uint64(len(word) - length)])
        head, tail, power = head * INVERSE - code, tail + code * power, power * BASE
        is_free = length <= tables.any_ending and len(word) - length > SHORTEST_STEM
        if is_free or place_of(tail, tables.endings) >= 0:
            found = place_of(head, tables.words)
            if found >= 0 and tables.terms[found] != STOPPED:
                return tables.terms[found]
    return STOPPED


@inlined
def _respelled(word: np.ndarray, key: np.uint64, tables: Tables) -> np.uint64:
    """The term of the commonest word that this may be a misspelling of, or else its own key."""
    ranks, one = tables.deletion_ranks, np.int64(1)
    best = ranks[np.uint64(place_of(key, tables.deletions) + one)]
    # The word is cut into `head`, one letter, and `tail`, from the end to the start.
    head, tail, power = key, np.uint64(0), np.uint64(1)
    for cut in range(1, len(word) if SHORTEST_RESPELLED <= len(word) <= LONGEST_STEMMED else 0):
        code = np.uint64(word[np.uint64(len(word) - cut)])
        head = head * INVERSE - code
        best = min(best, ranks[np.uint64(place_of(head * power + tail, tables.deletions) + one)])
        power *= BASE
        tail += code * power
    return tables.respelled[best] if best < len(tables.respelled) else key


def stems(words: Sequence[str], language: str | None) -> list[str]:
    if language is None:
        return list(words)
    import Stemmer

    # A stemmer is not thread-safe, and its cache only slows words that are all different.
    stemmed = Stemmer.Stemmer(language, 0).stemWords(words)
    return [stem or word for stem, word in zip(stemmed, words, strict=True)]


def stemmers() -> list[str]:
    import Stemmer

    return Stemmer.algorithms()


def best_stemmer(words: Sequence[str]) -> str | None:
    """The stemmer that merges the most of a corpus's common words: as a rule, its language's."""
    some = words[:4000]
    sizes = {name: len(set(stems(some, name))) for name in stemmers()}
    best = min(sizes, key=sizes.__getitem__)
    return best if sizes[best] < 0.97 * len(some) else None
