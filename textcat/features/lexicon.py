"""Words to terms: stop words go, and the rest are stemmed.

The stemmer runs in training only, since its versions differ. A model stores the stem of each word
that it knows, and the endings that were cut off; a new word is a known one plus such an ending.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from textcat.features.keys import BASE, KeyIndex
from textcat.features.tokens import Tokens, code_points, word_keys
from textcat.loops import loop

STOPPED = np.uint64(0)
LONGEST_STEMMED = 40
SHORTEST_STEM, LONGEST_ENDING = 3, 7
LEAST_USES = 2  # of an ending, by different words


@dataclass(frozen=True)
class Lexicon:
    words: np.ndarray  # sorted keys
    terms: np.ndarray  # the key of each word's stem, or STOPPED
    endings: np.ndarray | None  # sorted keys
    stemmer: str | None = None  # format 1 had no endings, and ran this Snowball stemmer instead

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

    @cached_property
    def _indexes(self) -> tuple[KeyIndex, KeyIndex]:
        return KeyIndex(self.words), KeyIndex(
            self.words[:0] if self.endings is None else self.endings
        )

    def places_of(self, tokens: Tokens) -> np.ndarray:
        return self._indexes[0].find(tokens.keys)

    def terms_of(self, tokens: Tokens, places: np.ndarray | None = None) -> np.ndarray:
        """`places` spares the look-up, for a caller who has made it."""
        places = self.places_of(tokens) if places is None else places
        terms = self.terms.take(places)
        new = np.flatnonzero(places < 0)
        terms[new] = tokens.keys[new]
        new = new[tokens.ends[new] - tokens.starts[new] <= LONGEST_STEMMED]
        if self.stemmer and len(new):
            _, firsts, repeats = np.unique(terms[new], return_index=True, return_inverse=True)
            terms[new] = word_keys(stems(tokens.spell(new[firsts]), self.stemmer))[repeats]
        elif self.endings is not None and len(new):
            parts = np.zeros((2, len(new) * LONGEST_ENDING), np.uint64)
            _split(tokens.starts[new], tokens.ends[new], code_points(tokens.text), *parts)
            bases, endings = map(KeyIndex.find, self._indexes, parts)
            fits = np.flatnonzero((bases >= 0) & (endings >= 0))
            fits = fits[self.terms[bases[fits]] != STOPPED]
            terms[new[fits // LONGEST_ENDING]] = self.terms[bases[fits]]  # the last one stays
        return terms


@loop
def _split(
    starts: np.ndarray, ends: np.ndarray, codes: np.ndarray, bases: np.ndarray, endings: np.ndarray
) -> None:
    """The keys of both parts of each word, cut in LONGEST_ENDING ways, the shortest ending last."""
    for word in range(len(starts)):
        key = np.uint64(0)
        for cut in range(starts[word] + 1, ends[word]):
            key = (key + np.uint64(codes[cut - 1])) * BASE
            if cut - starts[word] >= SHORTEST_STEM and ends[word] - cut <= LONGEST_ENDING:
                ending = np.uint64(0)
                for place in range(cut, ends[word]):
                    ending = (ending + np.uint64(codes[place])) * BASE
                cell = (word + 1) * LONGEST_ENDING - (ends[word] - cut)
                bases[cell], endings[cell] = key, ending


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
