"""A document's candidate labels, and the meta-features from which the reranker judges each."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from textcat.features.rows import Rows
from textcat.learners.ranking import best_labels, cells_of, logistic
from textcat.learners.stacking.base_models import Centroids, OneVsRestSVM, ReluNetwork, blend
from textcat.learners.stacking.label_evidence import (
    FAMILY_SIZE,
    LabelNames,
    LabelPairs,
    MentionRecord,
    write_family,
)
from textcat.loops import loop

FIRST_SIZE = 7  # the meta-features of the blend
LOG_RANKS = np.log1p(np.arange(256))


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
    mentions: MentionRecord | None = None
    parents: np.ndarray | None = None  # see `TrainingSet.parents`
    centroids: Centroids | None = None  # if there are any, they alone choose the candidates

    @cached_property
    def _log_counts(self) -> np.ndarray:
        return np.log1p(self.label_counts)

    @cached_property
    def _topic_count(self) -> int:
        """Of labels and headings."""
        return max(len(self.label_counts), 0 if self.parents is None else self.parents.max() + 1)

    def all_scores(self, rows: Rows) -> np.ndarray:
        """Of every label, roughly."""
        return (self.centroids or self.network).scores(rows)

    @cached_property
    def _parts(self) -> list[slice]:
        """Where each part's meta-features lie. Saved rerankers take them in this order."""
        sizes = [
            FIRST_SIZE + 2 * (1 + bool(self.svm) + bool(self.centroids)),
            *(part.size if part else 0 for part in (self.pairs, self.names)),
            0 if self.label_vectors is None else 2,
            self.mentions.size if self.mentions else 0,
            0 if self.parents is None else FAMILY_SIZE,
        ]
        return [slice(*span) for span in pairwise(accumulate(sizes, initial=0))]

    def candidates(self, rows: Rows, count: int | None = None) -> Candidates:
        labels, *scores = self._scored(rows, count or self.candidate_count)
        first, pairs, names, similar, mentions, family = self._parts
        found = np.empty((family.stop, *labels.shape), np.float32)
        likely, support = np.empty(labels.shape, np.float32), np.empty(len(labels), np.float32)
        _write_scores(labels, *scores, rows.starts, self._log_counts, likely, support, found[first])
        if self.pairs:
            self.pairs.write(labels, likely, self.label_counts, found[pairs])
        if self.names:
            self.names.write(labels, rows, found[names])
        if (vectors := self.label_vectors) is not None:
            tails = rows.starts[1:, None] + np.arange(-vectors.shape[1], 0)
            similarities = (rows.values[tails][:, None] @ vectors.T)[:, 0]
            found[similar] = similarities.take(cells_of(labels, len(vectors)))
            found[similar][1] -= similarities.max(axis=1, keepdims=True)
        if self.mentions:
            self.mentions.write(labels, rows.mentions, found[mentions])
        if self.parents is not None:
            sums = np.zeros((2, self._topic_count), np.float32)
            write_family(self.parents, labels, likely, sums, found[family])
        return Candidates(labels, found, support)

    def _scored(self, rows: Rows, count: int) -> tuple[np.ndarray, ...]:
        """The candidates, best first; their places in the rest; the blend, and each base model's
        scores, as one array of those by documents by places.
        """
        width, svm = len(self.label_counts), self.svm
        if self.centroids is None:
            scores = np.empty((2 + bool(svm), len(rows), width), np.float32)
            network = self.network.scores(rows, scores[1])
            if svm:
                blend(network, svm.scores(rows, scores[2]), svm.share, scores[0])
            else:
                scores[0] = network
            labels = self._choose(scores[0], rows.mentions, count)
            return labels, labels, scores
        likeness = self.centroids.scores(rows)
        chosen = self._choose(likeness, rows.mentions, count)
        own = likeness.take(cells_of(chosen, width))
        others = [svm.scores(rows).take(cells_of(chosen, width))] if svm else []
        outputs = [self.network.scores_at(rows, chosen), *others, own]
        blended = ((blend(outputs[0], outputs[1], svm.share) if svm else outputs[0]) + own) / 2
        places = np.argsort(-blended, axis=1, kind="stable")
        return chosen.take(cells_of(places, chosen.shape[1])), places, np.array([blended, *outputs])

    def _choose(self, scores: np.ndarray, mentions: Rows | None, count: int) -> np.ndarray:
        """The best labels, best first. Up to a third are there for being mentioned."""
        labels = best_labels(scores, count)
        room = count // 3
        if self.mentions is None or mentions is None or not room or count >= scores.shape[1]:
            return labels
        documents = mentions.owners()
        new = np.flatnonzero((labels[documents, :-room] != mentions.columns[:, None]).all(axis=1))
        new = new[np.lexsort((-self.mentions.promise(mentions)[new], documents[new]))]
        turns = np.arange(len(new)) - documents[new].searchsorted(documents[new])
        new = new[turns < room]
        # The mentioned come first; then the best of the rest fill what is left.
        wanted = np.full((len(labels), room), -1)
        wanted[documents[new], turns[turns < room]] = mentions.columns[new]
        labels[(labels[:, :, None] == wanted[:, None, :]).any(axis=2)] = -1
        both = np.hstack([wanted, labels])
        labels = both.take(
            cells_of(np.argsort(both < 0, axis=1, kind="stable")[:, :count], count + room)
        )
        order = np.argsort(-scores.take(cells_of(labels, scores.shape[1])), axis=1, kind="stable")
        return labels.take(cells_of(order, count))


@loop
def _write_scores(
    labels: np.ndarray,
    places: np.ndarray,
    scores: np.ndarray,
    starts: np.ndarray,
    log_counts: np.ndarray,
    likely: np.ndarray,
    support: np.ndarray,
    out: np.ndarray,
) -> None:
    """The blend, the label's frequency, its rivals' likelihood, its rank, the text's length, the
    gaps to the next and the last; then each base model's score, and its gap to that model's best.
    """
    count = labels.shape[1]
    for document in range(len(labels)):
        own, total = out[0, document], np.float32(0)
        length, support[document] = math.log1p(float(starts[document + 1] - starts[document])), 0
        for place in range(count):
            own[place] = scores[0, document, np.uint64(places[document, place])]
            likely[document, place] = logistic(own[place] + np.float32(0.5))
            total += likely[document, place]
        for place in range(count):
            rank = LOG_RANKS[place] if place < len(LOG_RANKS) else math.log1p(place)
            out[1, document, place] = log_counts[np.uint64(labels[document, place])]
            out[2, document, place] = total - likely[document, place]
            out[3, document, place], out[4, document, place] = rank, length
            out[5, document, place] = own[min(place + 1, count - 1)] - own[place]
            out[6, document, place] = own[place] - own[max(place - 1, 0)]
        for model in range(1, len(scores)):
            theirs, best = out[FIRST_SIZE + 2 * model - 2, document], np.float32(-np.inf)
            for place in range(count):
                theirs[place] = scores[model, document, np.uint64(places[document, place])]
                best = max(best, theirs[place])
            for place in range(count):
                out[FIRST_SIZE + 2 * model - 1, document, place] = theirs[place] - best
            support[document] += best
