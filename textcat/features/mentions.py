"""Mentions: where a topic's name or a synonym stands in a text, in any inflection or compound."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from textcat.features.keys import BASE, KeyIndex, mixed, run_starts
from textcat.features.lexicon import LONGEST_STEMMED, STOPPED, Lexicon
from textcat.features.rows import Rows, starts_of
from textcat.features.tokens import LETTER, Tokens, tokenize
from textcat.loops import loop

# What is known of each label that a text mentions: the columns of `Rows.mentions.values`.
WHOLE, PARTIAL, EARLINESS, EXACT, QUALITY, LENGTH = range(6)

LONGEST_NAME = 12  # tokens
MOST_NAMESAKES = 8
SHORTEST_PART, SHORTEST_REST = 4, 3  # of a compound, in letters
LONG_PART = 7  # a part this long is seldom there by chance
LONGEST_INFLECTION = 2  # letters, after such a part at the end of a compound
QUALIFIER = re.compile(r"\s*[(<\[].*?[)>\]]\s*$")  # as in "Mercury (planet)"
# How far a form can be trusted to mean its topic. These are rules of thumb.
SYNONYM, QUALIFIED, ACRONYM = 0.8, 0.5, 0.3


class NameForm(NamedTuple):
    text: str
    label: int
    quality: float


def name_forms(names: Sequence[Sequence[str]]) -> list[NameForm]:
    """`names` has each label's name, then its synonyms. Codes and single letters are no names."""
    forms = []
    for label, own in enumerate(names):
        for place, name in enumerate(own):
            bare = QUALIFIER.sub("", name) or name
            quality = (SYNONYM if place else 1) * (QUALIFIED if bare != name else 1)
            quality *= ACRONYM if bare.isupper() and len(bare) < SHORTEST_PART else 1
            if re.search(r"[^\W\d_]{2}|[^\x00-\u2e7f]", bare):
                spellings = dict.fromkeys([bare, bare.replace("-", "")])
                forms += [NameForm(spelling, label, quality) for spelling in spellings]
    return forms


class Matches(NamedTuple):
    texts: np.ndarray
    labels: np.ndarray
    values: np.ndarray  # matches by the columns above


@dataclass(frozen=True)
class NameMatcher:
    keys: np.ndarray  # sorted: of the terms of each name, and of each beginning of one
    labels: Rows  # keys by labels: the quality of the form
    spellings: np.ndarray  # sorted: of the words of each name, as they are written

    @classmethod
    def of(cls, forms: Sequence[NameForm], lexicon: Lexicon, label_count: int) -> Self:
        tokens = tokenize([form.text for form in forms])
        terms = lexicon.terms_of(tokens)
        kept = terms != STOPPED
        lengths = np.bincount(tokens.owners()[kept], minlength=len(forms))
        firsts, both = starts_of(lengths)[:-1], np.stack([terms[kept], tokens.keys[kept]])
        keys, beginnings = np.zeros((2, len(forms)), np.uint64), [terms[:0]]
        for step in range(min(int(lengths.max(initial=0)), LONGEST_NAME)):
            going = np.flatnonzero(lengths > step)
            keys[:, going] = _extended(keys[:, going], both[:, firsts[going] + step])
            beginnings.append(keys[0, going])
        known, usable = (
            np.unique(np.concatenate(beginnings)),
            (lengths > 0) & (lengths <= LONGEST_NAME),
        )

        best: dict[tuple[int, int], float] = {}
        for place in np.flatnonzero(usable).tolist():
            cell = int(known.searchsorted(keys[0, place])), forms[place].label
            best[cell] = max(best.get(cell, 0), forms[place].quality)
        namesakes = Counter(row for row, _ in best)
        cells = sorted(
            (*cell, it) for cell, it in best.items() if namesakes[cell[0]] <= MOST_NAMESAKES
        )
        rows, labels, qualities = np.array(cells, float).reshape(-1, 3).T
        rows = rows.astype(np.int64)
        # Topics of one name share the trust in it, the better forms taking more.
        qualities *= qualities / np.bincount(rows, qualities, len(known))[rows]
        table = Rows.from_cells(rows, labels, qualities, (len(known), label_count))
        return cls(known, table, np.unique(keys[1, usable]))

    @cached_property
    def _indexes(self) -> tuple[KeyIndex, KeyIndex]:
        return KeyIndex.of(self.keys), KeyIndex.of(self.spellings)

    def matches(self, tokens: Tokens, terms: np.ndarray, lexicon: Lexicon) -> Matches:
        owners = tokens.owners()
        found = zip(
            self._phrases(tokens, terms, owners), self._compounds(tokens, lexicon), strict=True
        )
        firsts, names, whole, exact, lengths = map(np.concatenate, found)
        named = self.labels.take(names)
        earliness = 1 / (1 + (firsts - tokens.firsts[owners[firsts]]) / 8)
        values = np.stack([whole, ~whole, earliness, exact, whole, lengths], axis=1)
        values = values.astype(np.float32).repeat(named.lengths(), axis=0)
        values[:, QUALITY] = named.values
        return Matches(owners[firsts].repeat(named.lengths()), named.columns, values)

    def _phrases(self, tokens: Tokens, terms: np.ndarray, owners: np.ndarray) -> list[np.ndarray]:
        """For each: its first token, its key's place, whether no longer name holds it, whether it
        is spelled as the name is, and its length.
        """
        words = np.append(np.flatnonzero(terms != STOPPED), len(terms))
        owners, both = np.append(owners, -1), np.stack([terms, tokens.keys])
        firsts = np.arange(len(words) - 1)
        keys, found = np.zeros((2, len(firsts)), np.uint64), []
        for step in range(LONGEST_NAME):
            keys = _extended(keys, both[:, words[firsts + step]])
            names = self._indexes[0].find(keys[0])
            ends = (names >= 0) & (self.labels.starts[names + 1] > self.labels.starts[names])
            found.append((firsts[ends], firsts[ends] + step, names[ends], keys[1, ends]))
            going = (names >= 0) & (owners[words[firsts + step + 1]] == owners[words[firsts]])
            firsts, keys = firsts[going], keys[:, going]
            if not len(firsts):
                break
        firsts, lasts, names, written = map(np.concatenate, zip(*found, strict=True))
        order = np.lexsort((-lasts, firsts))
        whole = np.empty(len(order), bool)
        whole[order] = lasts[order] > np.append(-1, np.maximum.accumulate(lasts[order]))[:-1]
        firsts, lasts = words[firsts], words[lasts]
        lengths = np.where(whole, tokens.ends[lasts] - tokens.starts[firsts], SHORTEST_PART)
        return [firsts, names, whole, self._indexes[1].find(written) >= 0, lengths]

    def _compounds(self, tokens: Tokens, lexicon: Lexicon) -> list[np.ndarray]:
        """The same for one-word names that begin or end a longer word, or are written as two."""
        room = (2 + LONGEST_INFLECTION) * len(tokens.codes)
        keys, firsts, lengths = np.empty(room, np.uint64), *np.empty((2, room), np.int32)
        spans = tokens.starts, tokens.ends, tokens.kinds, tokens.keys
        count = _word_parts(*spans, tokens.codes, keys, firsts, lengths)
        places = lexicon.find(keys[:count])
        known = np.flatnonzero(places >= 0)
        names = self._indexes[0].find(_extended(np.uint64(0), lexicon.terms[places[known]]))
        known, names = known[names >= 0], names[names >= 0]
        once = np.unique(firsts[known].astype(np.int64) << 32 | names, return_index=True)[1]
        firsts, lengths, names = firsts[known[once]], lengths[known[once]], names[once]
        whole = lengths > tokens.ends[firsts] - tokens.starts[firsts]
        return [firsts, names, whole, np.zeros_like(whole), lengths]


def _extended(keys: np.ndarray | np.uint64, words: np.ndarray) -> np.ndarray:
    return mixed(keys + words) * BASE


@loop
def _word_parts(
    starts: np.ndarray,
    ends: np.ndarray,
    kinds: np.ndarray,
    words: np.ndarray,
    codes: np.ndarray,
    keys: np.ndarray,
    tokens: np.ndarray,
    lengths: np.ndarray,
) -> int:
    """The keys of each word's beginnings and ends, and of the word joined to the next."""
    count = 0
    for token in range(len(starts)):
        start, size = starts[token], ends[token] - starts[token]
        if kinds[token] != LETTER or size > LONGEST_STEMMED:
            continue
        head, tail, power = np.uint64(0), np.uint64(0), BASE
        for length in range(1, size + 1 - SHORTEST_REST):
            head = (head + np.uint64(codes[start + length - 1])) * BASE
            tail += np.uint64(codes[start + size - length]) * power
            power *= BASE
            for key in (head, tail):
                keys[count], tokens[count], lengths[count] = key, token, length
                count += int(length >= SHORTEST_PART)
        for dropped in range(1, LONGEST_INFLECTION + 1):
            tail, power = np.uint64(0), BASE
            for length in range(1, size - dropped + 1 - SHORTEST_REST):
                tail += np.uint64(codes[start + size - dropped - length]) * power
                keys[count], tokens[count], lengths[count], power = (
                    tail,
                    token,
                    length,
                    power * BASE,
                )
                count += int(length >= LONG_PART)
        after = token + 1
        adjoins = after < len(starts) and starts[after] == start + size + 1
        if adjoins and kinds[after] == LETTER and codes[start + size] != ord("\n"):
            key = words[token]
            for place in range(starts[after], ends[after]):
                key = (key + np.uint64(codes[place])) * BASE
            keys[count], tokens[count], lengths[count] = key, token, ends[after] - start - 1
            count += int(min(size, ends[after] - starts[after]) >= SHORTEST_REST)
    return count


def mentions_of(parts: Sequence[Matches], shape: tuple[int, int]) -> Rows:
    """Documents by labels. Matches of one label are counted, and the best of the rest kept."""
    documents, labels, values = map(np.concatenate, zip(*parts, strict=True))
    cells = documents.astype(np.int64) * shape[1] + labels
    order = cells.argsort(kind="stable")
    firsts, values = run_starts(cells[order]), values[order]
    merged = np.maximum.reduceat(values, firsts)
    merged[:, :EARLINESS] = np.add.reduceat(values[:, :EARLINESS], firsts)
    return Rows.from_cells(documents[order[firsts]], labels[order[firsts]], merged, shape)


def plausibility(values: np.ndarray) -> np.ndarray:
    """A score from 0 to 1 for each mention, where no example says better. Above a half it is
    a whole name or a long part of a compound, and means one topic.
    """
    count = values[..., WHOLE] + values[..., PARTIAL] / 2 + values[..., EARLINESS]
    clear = (values[..., WHOLE] > 0) | (values[..., LENGTH] >= LONG_PART)
    return (0.25 + 0.35 * clear + 0.3 * count / (count + 2)) * np.sqrt(values[..., QUALITY])
