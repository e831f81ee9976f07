"""Words to terms: stop words go, and the rest are stemmed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import Stemmer

from textcat.features.keys import KeyIndex
from textcat.features.tokens import Tokens, word_keys

STOPPED = np.uint64(0)
LONGEST_STEMMED = 40


@dataclass(frozen=True)
class Lexicon:
    """The term of each stop word and common word. Any other word is stemmed when it is met."""

    words: np.ndarray  # sorted keys
    terms: np.ndarray  # the key of each word's stem, or STOPPED
    stemmer: str | None  # a Snowball language; None leaves other words as they are

    @classmethod
    def of(cls, words: Sequence[str], stopped: Sequence[str], stemmer: str | None) -> Self:
        words = ["0", *words]
        terms = np.append(np.full(len(stopped), STOPPED), word_keys(stems(words, stemmer)))
        keys, firsts = np.unique(word_keys([*stopped, *words]), return_index=True)
        return cls(keys, terms[firsts], stemmer)

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex(self.words)

    def places_of(self, tokens: Tokens) -> np.ndarray:
        return self._index.find(tokens.keys)

    def terms_of(self, tokens: Tokens, places: np.ndarray | None = None) -> np.ndarray:
        """`places` spares the look-up, for a caller who has made it."""
        places = self.places_of(tokens) if places is None else places
        terms = self.terms.take(places)
        new = np.flatnonzero(places < 0)
        terms[new] = tokens.keys[new]
        if self.stemmer and len(new):
            new = new[tokens.ends[new] - tokens.starts[new] <= LONGEST_STEMMED]
            _, firsts, repeats = np.unique(terms[new], return_index=True, return_inverse=True)
            terms[new] = word_keys(stems(tokens.spell(new[firsts]), self.stemmer))[repeats]
        return terms


def stems(words: Sequence[str], language: str | None) -> list[str]:
    if language is None:
        return list(words)
    # A stemmer is not thread-safe, and its cache only slows words that are all different.
    stemmed = Stemmer.Stemmer(language, 0).stemWords(words)
    return [stem or word for stem, word in zip(stemmed, words, strict=True)]


def best_stemmer(words: Sequence[str]) -> str | None:
    """The stemmer that merges the most of a corpus's common words: as a rule, its language's."""
    some = words[:4000]
    sizes = {name: len(set(stems(some, name))) for name in Stemmer.algorithms()}
    best = min(sizes, key=sizes.__getitem__)
    return best if sizes[best] < 0.97 * len(some) else None
