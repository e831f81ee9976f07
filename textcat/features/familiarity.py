"""Telling when a text is unlike the training texts: its words are rarer there than theirs are."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from textcat.features.keys import run_starts
from textcat.features.rows import Rows, starts_of
from textcat.features.tokens import NUMBER, Tokens

# Texts of a kind open alike, so an opening word is judged against the openings of others.
OPENING = 24
LENGTHS = np.array([1, 2, 4, 6, 8, 12, 16, 24, 32, 64, 128, 256])
LEAST_TEXTS = 20
# Words in over this share of the texts would make any prose look familiar, and do not count.
EVERYDAY = 0.3

# How far a text's mean rarity, in nats, may pass that of training texts of its length: as far as
# all but FALSE_ALARMS of them do and at least EXCESS, unless that is over DEVIATIONS.
FALSE_ALARMS, EXCESS, DEVIATIONS, LEAST_EXCESS = 0.01, 1.4, 3.5, 0.8
REACH = 0.6


def word_slots(tokens: Tokens, places: np.ndarray) -> Rows:
    """Each text's words but its numbers. A word of lexicon place `p` is column `2(p + 1)`,
    or the next one in the opening; so columns 0 and 1 are the words that the lexicon lacks.
    """
    words = np.flatnonzero(tokens.keys != NUMBER)
    starts = words.searchsorted(starts_of(tokens.counts))
    opening = np.arange(len(words)) < np.repeat(starts[:-1] + OPENING, np.diff(starts))
    slots = 2 * places.take(words) + 2 + opening
    return Rows(starts, slots, slots, 0)


@dataclass(frozen=True)
class Familiarity:
    rarities: np.ndarray  # for each column of `word_slots`; 0 for everyday words
    lengths: np.ndarray
    cuts: np.ndarray  # the highest ordinary mean rarity at each of those lengths

    @classmethod
    def fit(cls, slots: Rows, lexicon_size: int) -> Self | None:
        frequencies = _frequencies(slots, lexicon_size)
        rarities = np.log(len(slots) / (frequencies + 0.5))
        rarities[np.repeat(frequencies[::2] > EVERYDAY * len(slots), 2)] = 0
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
        cuts = usual + np.clip(DEVIATIONS * spread, LEAST_EXCESS, excess)
        # In a small corpus most words are rare, and such a cut could lie beyond an unknown word's.
        highest = [np.quantile(some, 1 - FALSE_ALARMS) for some in beginnings]
        cuts = np.minimum(cuts, np.maximum(highest, usual + REACH * (rarities[0] - usual)))
        return cls(rarities.astype(np.float32), lengths, cuts)

    def is_strange(self, slots: Rows) -> np.ndarray:
        rarities = self.rarities.take(slots.columns)
        sums = np.diff(np.append(0, np.cumsum(rarities, dtype=np.float64))[slots.starts])
        lengths = np.diff(np.flatnonzero(rarities > 0).searchsorted(slots.starts))
        return sums > lengths * np.interp(lengths, self.lengths, self.cuts)


def _frequencies(slots: Rows, lexicon_size: int) -> np.ndarray:
    """The texts that have each word anywhere, and those that have it in their opening."""
    cells = np.sort(slots.owners() << 32 | slots.columns)
    anywhere = cells[run_starts(cells >> 1)] & 0xFFFFFFFE
    opening = cells[cells & 1 == 1]
    once = np.concatenate([anywhere, opening[run_starts(opening)] & 0xFFFFFFFF])
    frequencies = np.bincount(once, minlength=2 * lexicon_size + 2)
    frequencies[:2] = 0
    return frequencies
