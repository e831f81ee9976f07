"""A document's candidate labels, and the meta-features from which the reranker judges each."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from textcat.features.keys import KeyIndex, mixed
from textcat.features.rows import Rows
from textcat.learners.ranking import best_labels, sigmoid
from textcat.learners.stacking.base_models import OneVsRestSVM, ReluNetwork, blend
from textcat.parallel import slices

# Co-occurrence is looked up with this many of a document's best labels.
LEADERS = 4


@dataclass(frozen=True)
class LabelPairs:
    """How many training documents carry each pair of labels."""

    keys: np.ndarray  # sorted `_pair_keys`
    counts: np.ndarray  # for each key, and a last 0 for any other pair
    companions: np.ndarray  # for each label, the other labels that its documents have on average
    documents: int

    @classmethod
    def fit(cls, targets: Rows) -> Self:
        matrix = targets.to_scipy()
        both = (matrix.T @ matrix).tocoo()
        others = both.row != both.col
        firsts, seconds, counts = both.row[others], both.col[others], both.data[others]
        keys = _pair_keys(firsts, seconds)
        order = keys.argsort()
        usual = counts.sum() / max(len(targets.columns), 1)
        companions = np.bincount(firsts, counts, targets.width) + usual
        companions /= targets.column_counts() + 1
        padded = np.append(counts[order], 0).astype(np.float32)
        return cls(keys[order], padded, companions.astype(np.float32), len(targets))

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex(self.keys)

    def meta_features(
        self, labels: np.ndarray, counts: np.ndarray, probabilities: np.ndarray
    ) -> list[np.ndarray]:
        # Each array below is leaders by documents by candidates.
        leaders, leader_counts, likely = (
            array.T[:LEADERS, :, None] for array in (labels, counts, probabilities)
        )
        keys = _pair_keys(np.ascontiguousarray(leaders), labels)
        together = self.counts.take(self._index.find(keys.ravel())).reshape(keys.shape)
        expected = leader_counts * counts / self.documents
        lift = np.log((together + 0.5) / (expected + 0.5)) * (leaders != labels)
        implies = together / (counts + 2)
        return [
            (together / (leader_counts + 2) * likely).max(axis=0),
            (implies * likely).max(axis=0),
            (implies * (1 - likely)).max(axis=0),
            (lift * likely).sum(axis=0),
            self.companions.take(labels),
        ]


def _pair_keys(firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    return mixed((firsts.astype(np.int64) << 32 | seconds).view(np.uint64))


class NameMatches(NamedTuple):
    """One entry for each document and label whose name shows in it."""

    documents: np.ndarray
    labels: np.ndarray
    own: np.ndarray  # the share of the name's words that occur
    completed: np.ndarray  # the same, counting longer words that begin with them
    lead: np.ndarray  # the same, in the document's lead
    weight: np.ndarray  # of those words in the document's row

    @classmethod
    def find(cls, rows: Rows, cues: Rows) -> "NameMatches":
        label_count, lengths = cues.width // 3, cues.lengths()
        # An encoder's columns lie past the last cue.
        places = np.flatnonzero(np.append(lengths > 0, False).take(rows.columns, mode="clip"))
        found = cues.take(rows.columns[places])
        places = np.repeat(places, found.lengths())
        runs, labels = np.divmod(found.columns, label_count)
        documents = rows.starts.searchsorted(places, "right") - 1
        cells, entry = np.unique(documents * label_count + labels, return_inverse=True)
        own, longer, lead = (np.bincount(entry, found.values * (runs == run)) for run in range(3))
        weight = np.bincount(entry, found.values * rows.values[places] * (runs < 2))
        own, completed, lead = np.minimum([own, own + longer, lead], 1)
        return cls(cells // label_count, cells % label_count, own, completed, lead, weight)

    def kinds(self) -> np.ndarray:
        """Two rows: whether the whole name occurs, and whether any part or completion does."""
        return np.stack([self.own > 0.99, self.completed > 0])


@dataclass(frozen=True)
class LabelNames:
    """Where labels' names show, and how well each kind of match found its label in training."""

    cues: Rows
    precision: np.ndarray  # `NameMatches.kinds` by labels
    recall: np.ndarray

    @classmethod
    def fit(
        cls, rows: Rows, targets: Rows, cues: Rows, masks: list[np.ndarray]
    ) -> list["LabelNames"]:
        """One for each mask of documents."""
        width, found = targets.width, []
        for part in slices(len(rows), 10_000):
            some, true = NameMatches.find(rows.part(part), cues), targets.part(part)
            cells = some.documents * width + some.labels
            right = np.isin(cells, true.owners() * width + true.columns, assume_unique=True)
            found.append((some.documents + part.start, some.labels, right, some.kinds().T))
        documents, labels, right, kinds = map(np.concatenate, zip(*found, strict=True))

        def among(mask: np.ndarray) -> LabelNames:
            shown, hits = (
                np.array([np.bincount(labels, kind & chosen, width) for kind in kinds.T])
                for chosen in (mask[documents], mask[documents] & right)
            )
            counts = targets.take(np.flatnonzero(mask)).column_counts()
            precision, recall = (hits + 0.5) / (shown + 1.5), (hits + 0.5) / (counts + 1)
            return cls(cues, precision.astype(np.float32), recall.astype(np.float32))

        return list(map(among, masks))

    def meta_features(self, labels: np.ndarray, rows: Rows) -> list[np.ndarray]:
        found = NameMatches.find(rows, self.cues)
        entries, places = np.nonzero(labels[found.documents] == found.labels[:, None])

        def by_candidate(values: np.ndarray) -> np.ndarray:
            spread = np.zeros((len(values), *labels.shape), np.float32)
            spread[:, found.documents[entries], places] = values[:, entries]
            return spread

        amounts = by_candidate(np.stack([found.own, found.completed, found.lead, found.weight]))
        kinds = by_candidate(found.kinds())
        present = self.precision.take(labels, axis=1) * kinds
        absent = self.recall.take(labels, axis=1) * (1 - kinds)
        rivals = present[0].sum(axis=1, keepdims=True) - present[0]
        return [*amounts, *present, *absent, rivals]


class Candidates(NamedTuple):
    labels: np.ndarray  # documents by candidates, best first
    meta_features: np.ndarray  # meta-features by documents by candidates; the blend comes first
    support: np.ndarray  # for each document, the sum of the base models' best scores


@dataclass(frozen=True)
class BaseModels:
    """All that the reranker draws on. A part that is None adds no meta-features."""

    network: ReluNetwork
    svm: OneVsRestSVM | None
    pairs: LabelPairs | None
    names: LabelNames | None
    label_vectors: np.ndarray | None  # in the encoder's space
    label_counts: np.ndarray  # in training
    candidate_count: int

    def candidates(self, rows: Rows, count: int | None = None) -> Candidates:
        """Saved rerankers take these meta-features in this order."""
        outputs = [self.network.scores(rows)]
        blended = outputs[0]
        if self.svm:
            outputs.append(self.svm.scores(rows))
            blended = blend(outputs[0], outputs[1], self.svm.share)
        labels = best_labels(blended, count or self.candidate_count)
        cells = labels + np.arange(len(rows))[:, None] * blended.shape[1]
        score, counts = blended.take(cells), self.label_counts.take(labels)
        likely = sigmoid(score + 0.5)

        found = [score, np.log1p(counts), likely.sum(axis=1, keepdims=True) - likely]
        found += [np.log1p(np.arange(labels.shape[1])), np.log1p(rows.lengths())[:, None]]
        found += [np.diff(score, append=score[:, -1:]), np.diff(score, prepend=score[:, :1])]
        support = np.zeros(len(rows), np.float32)
        for output in outputs:
            own = output.take(cells)
            best = own.max(axis=1, keepdims=True)
            found += [own, own - best]
            support += best[:, 0]
        if self.pairs:
            found += self.pairs.meta_features(labels, counts, likely)
        if self.names:
            found += self.names.meta_features(labels, rows)
        if self.label_vectors is not None:
            tails = rows.starts[1:, None] + np.arange(-self.label_vectors.shape[1], 0)
            similarities = rows.values[tails] @ self.label_vectors.T
            own = similarities.take(cells)
            found += [own, own - similarities.max(axis=1, keepdims=True)]
        stacked = np.empty((len(found), *labels.shape), np.float32)
        for place, values in enumerate(found):
            stacked[place] = values
        return Candidates(labels, stacked, support)
