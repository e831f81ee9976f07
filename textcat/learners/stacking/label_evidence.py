"""What is known of a candidate label besides its scores: the labels that it goes with, whether the
text names it, and how its family fares. Each writes its meta-features into an array of
meta-features by documents by candidates.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from textcat.features.keys import KeyIndex, mixed, place_of
from textcat.features.mentions import LENGTH, WHOLE, plausibility
from textcat.features.rows import Rows, Sparse
from textcat.loops import inlined, loop
from textcat.parallel import slices

# Co-occurrence is looked up with this many of a document's best labels.
LEADERS = 4
NEGLIGIBLE = 1e-7  # a leader this unlikely is not worth a logarithm
WHOLE_NAME = 0.99  # of its words


@dataclass(frozen=True)
class LabelPairs:
    """How many training documents carry each pair of labels."""

    size: ClassVar[int] = 5

    keys: np.ndarray  # sorted `_pair_key`s
    counts: np.ndarray  # for each key, and a last 0 for any other pair
    companions: np.ndarray  # for each label, the other labels that its documents have on average
    documents: int

    @classmethod
    def fit(cls, targets: Rows) -> Self:
        matrix = targets.to_scipy()
        both = (matrix.T @ matrix).tocoo()
        others = both.row != both.col
        firsts, seconds, counts = both.row[others], both.col[others], both.data[others]
        keys = _pair_key(firsts.astype(np.uint64), seconds.astype(np.uint64))
        order = keys.argsort()
        usual = counts.sum() / max(len(targets.columns), 1)
        companions = np.bincount(firsts, counts, targets.width) + usual
        companions /= targets.column_counts() + 1
        padded = np.append(counts[order], 0).astype(np.float32)
        return cls(keys[order], padded, companions.astype(np.float32), len(targets))

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex.of(self.keys)

    def write(
        self, labels: np.ndarray, likely: np.ndarray, label_counts: np.ndarray, out: np.ndarray
    ) -> None:
        tables = self._index, self.counts, label_counts, self.companions
        _pairs(labels, likely, *tables, max(self.documents, 1), out)


@inlined
def _pair_key(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return mixed(first << np.uint64(32) | second)


@loop
def _pairs(
    labels: np.ndarray,
    likely: np.ndarray,
    index: KeyIndex,
    pair_counts: np.ndarray,
    label_counts: np.ndarray,
    companions: np.ndarray,
    documents: int,
    out: np.ndarray,
) -> None:
    two, half = np.float32(2), np.float32(0.5)
    for document in range(len(labels)):
        for place in range(labels.shape[1]):
            label = np.uint64(labels[document, place])
            count, follows = label_counts[label], np.float32(0)
            implies = implies_absent = lifts = follows
            for rank in range(min(LEADERS, labels.shape[1])):
                leader, chance = np.uint64(labels[document, rank]), likely[document, rank]
                together = pair_counts[place_of(_pair_key(leader, label), index)]
                follows = max(follows, together / (label_counts[leader] + two) * chance)
                implies = max(implies, together * chance)
                implies_absent = max(implies_absent, together * (np.float32(1) - chance))
                expected = label_counts[leader] * count / np.float32(documents)
                lift = (together + half) / (expected + half)
                if rank != place and chance > NEGLIGIBLE:
                    lifts += np.float32(math.log(lift)) * chance
            out[3, document, place] = lifts
            out[0, document, place], out[4, document, place] = follows, companions[label]
            out[1, document, place] = implies / (count + two)
            out[2, document, place] = implies_absent / (count + two)


@dataclass(frozen=True)
class LabelNames:
    """Which words of labels' names show, and how well that found each label in training."""

    size: ClassVar[int] = 9

    cues: Rows  # see `name_cues`
    precision: np.ndarray  # by labels: where the whole name shows, then where any part does
    recall: np.ndarray

    @classmethod
    def fit(cls, rows: Rows, targets: Rows, cues: Rows, masks: list[np.ndarray]) -> list[Self]:
        """One for each mask of documents."""
        width, chosen = targets.width, np.array(masks, np.float32)
        spelled = cues.to_scipy()[:, : 2 * width]
        shown, hits = np.zeros((2, len(masks), 2, width))
        for part in slices(len(rows), 5000):
            shares = rows.part(part).to_scipy()[:, : len(cues)].sign() @ spelled
            own, longer = shares[:, :width], shares[:, width:]
            for kind, found in enumerate((own > WHOLE_NAME, own + longer > 0)):
                shown[:, kind] += chosen[:, part] @ found
                hits[:, kind] += chosen[:, part] @ found.multiply(targets.part(part).to_scipy())
        precision = (hits + 0.5) / (shown + 1.5)
        recall = (hits + 0.5) / ((chosen @ targets.to_scipy())[:, None] + 1)
        return [cls(cues, *pair) for pair in np.stack([precision, recall], 1).astype(np.float32)]

    def write(self, labels: np.ndarray, rows: Rows, out: np.ndarray) -> None:
        places = np.zeros(self.precision.shape[1], np.int32)
        room = places, np.empty(len(rows.columns) + 1, np.uint32)
        _names(labels, rows.arrays, *self._tables, self.precision, self.recall, *room, out)

    @cached_property
    def _tables(self) -> tuple[Sparse, np.ndarray]:
        """And which features are cues. One more stands for all of an encoder's."""
        return self.cues.arrays, np.append(self.cues.lengths() > 0, False)


@loop
def _names(
    labels: np.ndarray,
    rows: Sparse,
    name_cues: Sparse,
    is_cue: np.ndarray,
    precision: np.ndarray,
    recall: np.ndarray,
    places: np.ndarray,
    entries: np.ndarray,
    out: np.ndarray,
) -> None:
    """The share of the name's words that occur; the same with longer words that begin with them;
    the same in the lead; their weight in the row; and how far each kind of match can be trusted.
    """
    (starts, columns, values), (cue_starts, cues, shares) = rows, name_cues
    width, one, zero = len(places), np.float32(1), np.float32(0)
    for document in range(len(labels)):
        for place in range(labels.shape[1]):
            places[np.uint64(labels[document, place])] = place + 1
            for run in range(4):
                out[run, document, place] = 0
        count, last = np.uint64(0), np.uint32(len(is_cue) - 1)
        for entry in range(np.uint64(starts[document]), np.uint64(starts[document + 1])):
            entries[count] = entry
            count += np.uint64(is_cue[min(np.uint32(columns[entry]), last)])
        for entry in entries[:count]:
            column = np.uint32(columns[entry])
            for cue in range(cue_starts[column], cue_starts[column + np.uint32(1)]):
                run = int(cues[cue] >= width) + int(cues[cue] >= 2 * width)
                place = places[cues[cue] - run * width] - 1
                if place >= 0:
                    out[run, document, place] += shares[cue]
                    out[3, document, place] += shares[cue] * values[entry] if run < 2 else zero
        rivals = zero
        for place in range(labels.shape[1]):
            label, own = np.uint64(labels[document, place]), out[0, document, place]
            places[label], completed = 0, own + out[1, document, place]
            out[0, document, place], out[1, document, place] = min(own, one), min(completed, one)
            out[2, document, place] = min(out[2, document, place], one)
            for kind, shows in enumerate((own > np.float32(WHOLE_NAME), completed > zero)):
                out[4 + kind, document, place] = precision[kind, label] if shows else zero
                out[6 + kind, document, place] = zero if shows else recall[kind, label]
            rivals += out[4, document, place]
        for place in range(labels.shape[1]):
            out[8, document, place] = rivals - out[4, document, place]


@dataclass(frozen=True)
class MentionRecord:
    """How well a mention of each label found it in training."""

    size: ClassVar[int] = 10

    precision: np.ndarray  # by labels: for a whole name, then for a part
    recall: np.ndarray

    @classmethod
    def fit(cls, mentions: Rows, targets: Rows, masks: list[np.ndarray]) -> list[MentionRecord]:
        """One for each mask of documents."""
        width, documents = targets.width, mentions.owners()
        cells = documents * width + mentions.columns
        right = np.isin(cells, targets.owners() * width + targets.columns, assume_unique=True)
        kinds = (mentions.values[:, WHOLE] == 0) * width + mentions.columns

        def among(mask: np.ndarray) -> MentionRecord:
            shown, hits = (
                np.bincount(kinds, chosen, 2 * width).reshape(2, width)
                for chosen in (mask[documents], mask[documents] & right)
            )
            counts = targets.take(np.flatnonzero(mask)).column_counts()
            # A label that is seldom mentioned is taken to be like the others that are.
            rare = (shown > 0) & (shown < 10)
            usual = ((hits * rare).sum(axis=1) + 0.5) / ((shown * rare).sum(axis=1) + 1.5)
            precision = (hits + 2 * usual[:, None]) / (shown + 2)
            recall = (hits.sum(axis=0) + 0.5) / (counts + 1)
            return cls(precision.astype(np.float32), recall.astype(np.float32))

        return list(map(among, masks))

    def promise(self, mentions: Rows) -> np.ndarray:
        """For each mention, roughly how likely it is to be right."""
        partial = (mentions.values[:, WHOLE] == 0).astype(int)
        return self.precision[partial, mentions.columns] * plausibility(mentions.values)

    def write(self, labels: np.ndarray, mentions: Rows | None, out: np.ndarray) -> None:
        found = by_candidate(labels, mentions).transpose(2, 0, 1)
        whole, partial, earliness, exact, quality, length = found
        precision = self.precision[(whole == 0).astype(int), labels] * (quality > 0)
        out[:6] = np.log1p(whole), np.log1p(partial), earliness, exact, quality, np.log1p(length)
        out[6:8] = np.sqrt(precision), np.log1p(50 * precision)
        out[8] = self.recall.take(labels) * (quality == 0)
        out[9] = precision.sum(axis=1, keepdims=True) - precision


def by_candidate(labels: np.ndarray, mentions: Rows | None) -> np.ndarray:
    """Documents by candidates by what is known of a mention; zeros where there is none."""
    found = np.zeros((*labels.shape, LENGTH + 1), np.float32)
    if mentions is not None:
        documents = mentions.owners()
        entries, places = np.nonzero(labels[documents] == mentions.columns[:, None])
        found[documents[entries], places] = mentions.values[entries]
    return found


FAMILY_SIZE = 4


@loop
def write_family(
    parents: np.ndarray, labels: np.ndarray, likely: np.ndarray, sums: np.ndarray, out: np.ndarray
) -> None:
    """How likely a candidate's parents, children and siblings are, and whether a label is its
    parent. `sums` has two rows of zeros, with a column for each label and heading.
    """
    for document in range(len(labels)):
        own, chances = labels[document], likely[document]
        for place in range(len(own)):
            sums[0, own[place]] = chances[place]
            for parent in parents[:, own[place]]:
                sums[1, parent] += chances[place] if parent >= 0 else np.float32(0)
        for place in range(len(own)):
            above = beside = np.float32(0)
            for parent in parents[:, own[place]]:
                if parent >= 0:
                    above = max(above, sums[0, parent])
                    beside = max(beside, sums[1, parent] - chances[place])
            out[0, document, place], out[1, document, place] = above, sums[1, own[place]]
            out[2, document, place] = beside
            out[3, document, place] = 0 <= parents[0, own[place]] < parents.shape[1]
        for label in own:
            sums[0, label] = 0
            for parent in parents[:, label]:
                sums[1, parent] = 0
