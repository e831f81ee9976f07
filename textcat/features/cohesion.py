"""Lexical cohesion: whether a text keeps to one subject.

As in TextTiling (Hearst, 1997), a change of subject shows in the words. A text's cohesion is, at
its weakest point, the share of the later words that also occur earlier.
"""

import numpy as np

from textcat.features.lexicon import STOPPED
from textcat.features.tokens import Tokens
from textcat.loops import loop

# The constants best told long Reuters training stories from joined ones. A word counts by
# how far its rarity is above this.
COMMON = np.float32(2.5)
SLOT_BITS = 12  # of the table of words met so far, in which a new word may displace an old one
SLOT_SHIFT = np.uint64(64 - SLOT_BITS)
# Nearer to either end than this share of the shortest text that is measured, words are too few.
MARGIN = 0.33


def cohesions(
    tokens: Tokens, terms: np.ndarray, places: np.ndarray, rarities: np.ndarray, shortest: int
) -> np.ndarray:
    """Of each text, or 0 if it has under `shortest` characters. See `WordRarity` for the rest."""
    found, met = np.zeros(len(tokens.firsts) - 1), np.zeros(1 << SLOT_BITS, np.uint32)
    room = np.empty((2, len(terms) + 1), np.float32)
    _cohesions(tokens, terms, places, rarities, shortest, met, *room, found)
    return found


@loop
def _cohesions(
    tokens: Tokens,
    terms: np.ndarray,
    places: np.ndarray,
    rarities: np.ndarray,
    shortest: int,
    met: np.ndarray,
    weights: np.ndarray,
    echoes: np.ndarray,
    out: np.ndarray,
) -> None:
    """A word's first token gets the weight of all its later ones as `echoes`."""
    nought = np.float32(0)
    for text in range(len(out)):
        size = tokens.edges[text + 1] - tokens.edges[text]
        if size <= shortest:
            continue
        first, last, later = np.uint64(tokens.firsts[text]), np.uint64(tokens.firsts[text + 1]), 0.0
        for token in range(first, last):
            term, slot = terms[token], terms[token] >> SLOT_SHIFT
            rarity = rarities[np.uint32(2 * places[token] + 2)]
            weight = max(rarity - COMMON, nought) * np.float32(term != STOPPED)
            is_met = (met[slot] >= first) & (terms[met[slot]] == term)
            met[slot] = origin = np.uint64(met[slot]) if is_met else np.uint64(token)
            weights[token - first], echoes[token - first] = weight, -weight
            echoes[origin - first] += weight
            later += float(weight)
        count, repeated, weakest = np.int64(last - first), 0.0, 1.0
        margin = max(int(MARGIN * count * shortest / size), 1)
        for step in range(count - margin):
            later, repeated = later - float(weights[step]), repeated + float(echoes[step])
            share = repeated / max(later, 1e-3)
            weakest = min(weakest, share if step >= margin else 1.0)
        out[text] = weakest if count > 2 * margin else 0
