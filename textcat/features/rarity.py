"""Out-of-domain detection by vocabulary: a foreign text's words are rare in the training texts.

The constants were set on Reuters stories against cooking titles, each as the other's foreign text.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from textcat.features.keys import run_starts
from textcat.features.lexicon import Lexicon
from textcat.features.rows import Rows, starts_of
from textcat.features.tokens import NUMBER, Tokens
from textcat.loops import inlined, loop, read_ahead

# Texts of a kind open alike, so an opening word is judged against the openings of others.
OPENING = 24
LENGTHS = np.array([1, 2, 4, 6, 8, 12, 16, 24, 32, 64, 128, 256])
LEAST_TEXTS = 20
# Words in over this share of the texts would make any prose look familiar, and do not count.
EVERYDAY = 0.3

# A text is foreign if its mean rarity passes that of training texts of its length by EXCESS nats,
# or by more where that would flag over FALSE_ALARMS of them.
EXCESS, FALSE_ALARMS = 1.4, 0.01
# Long texts vary so little that this many deviations are enough, down to LEAST_EXCESS.
DEVIATIONS, LEAST_EXCESS = 3.5, 0.8
# A limit lies at most this far along the way from the usual rarity to an unknown word's.
REACH = 0.6


class Slots(NamedTuple):
    """Each text's tokens. That of lexicon place `p` is slot `2(p + 1)`, or the next in the opening;
    so slots 0 and 1 are the words that the lexicon lacks.
    """

    counts: np.ndarray
    slots: np.ndarray


@inlined
def slot_of(place: np.ndarray, position: np.ndarray) -> np.ndarray:
    return 2 * place + 2 + (position < OPENING)


def word_slots(tokens: Tokens, places: np.ndarray) -> Slots:
    positions = np.arange(len(places)) - tokens.firsts[:-1].repeat(tokens.counts)
    return Slots(tokens.counts, slot_of(places, positions))


@dataclass(frozen=True)
class WordRarity:
    rarities: np.ndarray  # for each slot; 0 for numbers and everyday words
    lengths: np.ndarray
    limits: np.ndarray  # the highest ordinary mean rarity at each of those lengths

    @classmethod
    def fit(cls, parts: Sequence[Slots], lexicon: Lexicon) -> Self | None:
        counts, found = map(np.concatenate, zip(*parts, strict=True))
        slots = Rows(starts_of(counts), found, found, 2 * len(lexicon.words) + 2)
        frequencies = _frequencies(slots)
        rarities = np.log(len(slots) / (frequencies + 0.5))
        rarities[np.repeat(frequencies[::2] > EVERYDAY * len(slots), 2)] = 0
        number = 2 * lexicon.words.searchsorted(NUMBER) + 2
        rarities[number : number + 2] = 0
        slots = slots.where(rarities.take(slots.columns) > 0)
        lengths = LENGTHS[(slots.lengths() >= LENGTHS[:, None]).sum(axis=1) >= LEAST_TEXTS]
        if not len(lengths):
            return None
        # A training text is judged as a new one would be: without its own part in the counts.
        left_out = np.log(len(slots) / (np.maximum(frequencies - 1, 0) + 0.5))
        sums = np.append(0, np.cumsum(left_out.take(slots.columns)))

        def means(which: np.ndarray, length: int | np.ndarray) -> np.ndarray:
            firsts = slots.starts[:-1][which]
            return (sums[firsts + length] - sums[firsts]) / length

        # The beginnings of long texts show what short ones may be like.
        beginnings = [means(slots.lengths() >= length, length) for length in lengths]
        usual, spread = (np.array([f(some) for some in beginnings]) for f in (np.mean, np.std))
        whole = slots.lengths()[slots.lengths() > 0]
        excesses = means(slots.lengths() > 0, whole) - np.interp(whole, lengths, usual)
        excess = max(np.quantile(excesses, 1 - FALSE_ALARMS), EXCESS)
        limits = usual + np.clip(DEVIATIONS * spread, LEAST_EXCESS, excess)
        # In a small corpus most words are rare, and that limit could be past an unknown word's.
        highest = [np.quantile(some, 1 - FALSE_ALARMS) for some in beginnings]
        limits = np.minimum(limits, np.maximum(highest, usual + REACH * (rarities[0] - usual)))
        return cls(rarities.astype(np.float32), lengths, limits)

    def excess(self, tokens: Tokens, places: np.ndarray) -> np.ndarray:
        """How far each text's mean rarity is above the limit. Meaningless with no token."""
        found = np.empty(len(tokens.firsts) - 1)
        read_ahead(len(places), self.rarities)
        _excesses(tokens.firsts, places, self.rarities, self._limit_by_length, found)
        return found

    @cached_property
    def _limit_by_length(self) -> np.ndarray:
        return np.interp(np.arange(LENGTHS[-1] + 1), self.lengths, self.limits)


@loop
def _excesses(
    firsts: np.ndarray,
    places: np.ndarray,
    rarities: np.ndarray,
    limits: np.ndarray,
    out: np.ndarray,
) -> None:
    for text in range(len(out)):
        total, count = 0.0, 0
        for token in range(np.uint64(firsts[text]), np.uint64(firsts[text + 1])):
            rarity = rarities[np.uint32(slot_of(places[token], np.int64(token) - firsts[text]))]
            total, count = total + float(rarity), count + int(rarity > 0)
        out[text] = total / max(count, 1) - limits[min(count, len(limits) - 1)]


def _frequencies(slots: Rows) -> np.ndarray:
    """The texts that have each word anywhere, and those that have it in their opening."""
    cells = np.sort(slots.owners() << 32 | slots.columns)
    anywhere = cells[run_starts(cells >> 1)] & 0xFFFFFFFE
    opening = cells[cells & 1 == 1]
    once = np.concatenate([anywhere, opening[run_starts(opening)] & 0xFFFFFFFF])
    frequencies = np.bincount(once, minlength=slots.width)
    frequencies[:2] = 0
    return frequencies
