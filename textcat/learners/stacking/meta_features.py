"""A document's candidate labels, and the meta-features from which the reranker judges each."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from textcat.features.rows import Rows
from textcat.learners.ranking import best_labels, cells_of, sigmoid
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

    def candidates(self, rows: Rows, count: int | None = None) -> Candidates:
        """Saved rerankers take these meta-features in this order."""
        labels, score, outputs = self._scored(rows, count or self.candidate_count)
        likely, vectors = sigmoid(score + 0.5), self.label_vectors
        sizes = [
            FIRST_SIZE + 2 * len(outputs),
            *(part.size if part else 0 for part in (self.pairs, self.names)),
            0 if vectors is None else 2,
            self.mentions.size if self.mentions else 0,
            0 if self.parents is None else FAMILY_SIZE,
        ]
        found = np.empty((sum(sizes), *labels.shape), np.float32)
        spans = pairwise(accumulate(sizes, initial=0))
        first, pairs, names, similar, mentions, family = [found[slice(*span)] for span in spans]
        support, ranks = np.zeros(len(rows), np.float32), np.log1p(np.arange(labels.shape[1]))
        lengths = np.log1p(rows.lengths())
        _write_scores(
            labels, score, likely, outputs, self._log_counts, ranks, lengths, support, first
        )
        if self.pairs:
            self.pairs.write(labels, likely, self.label_counts, pairs)
        if self.names:
            self.names.write(labels, rows, names)
        if vectors is not None:
            tails = rows.starts[1:, None] + np.arange(-vectors.shape[1], 0)
            similarities = rows.values[tails] @ vectors.T
            similar[:] = similarities.take(cells_of(labels, len(vectors)))
            similar[1] -= similarities.max(axis=1, keepdims=True)
        if self.mentions:
            self.mentions.write(labels, rows.mentions, mentions)
        if self.parents is not None:
            sums = np.zeros((2, self._topic_count), np.float32)
            write_family(self.parents, labels, likely, sums, family)
        return Candidates(labels, found, support)

    def _scored(self, rows: Rows, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The candidates and their blend, best first; and base models by documents by those."""
        width, svm = len(self.label_counts), self.svm
        if self.centroids is None:
            outputs = [self.network.scores(rows), *([svm.scores(rows)] if svm else [])]
            blended = blend(outputs[0], outputs[1], svm.share) if svm else outputs[0]
            labels = self._choose(blended, rows.mentions, count)
            cells = cells_of(labels, width)
        else:
            likeness = self.centroids.scores(rows)
            chosen = self._choose(likeness, rows.mentions, count)
            own = likeness.take(cells_of(chosen, width))
            others = [svm.scores(rows).take(cells_of(chosen, width))] if svm else []
            outputs = [self.network.scores_at(rows, chosen), *others, own]
            blended = ((blend(outputs[0], outputs[1], svm.share) if svm else outputs[0]) + own) / 2
            cells = cells_of(np.argsort(-blended, axis=1, kind="stable"), chosen.shape[1])
            labels = chosen.take(cells)
        return labels, blended.take(cells), np.array([output.take(cells) for output in outputs])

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
    scores: np.ndarray,
    likely: np.ndarray,
    outputs: np.ndarray,
    log_counts: np.ndarray,
    ranks: np.ndarray,
    lengths: np.ndarray,
    support: np.ndarray,
    out: np.ndarray,
) -> None:
    """The blend, the label's frequency, its rivals' likelihood, its rank, the text's length, the
    gaps to the next and the last; then each base model's score, and its gap to that model's best.
    """
    count = labels.shape[1]
    for document in range(len(labels)):
        own, total = scores[document], np.float32(0)
        for place in range(count):
            total += likely[document, place]
        for place in range(count):
            out[0, document, place] = own[place]
            out[1, document, place] = log_counts[np.uint64(labels[document, place])]
            out[2, document, place] = total - likely[document, place]
            out[3, document, place], out[4, document, place] = ranks[place], lengths[document]
            out[5, document, place] = own[min(place + 1, count - 1)] - own[place]
            out[6, document, place] = own[place] - own[max(place - 1, 0)]
        for model in range(len(outputs)):
            best = outputs[model, document, 0]
            for place in range(count):
                best = max(best, outputs[model, document, place])
            for place in range(count):
                out[FIRST_SIZE + 2 * model, document, place] = outputs[model, document, place]
                out[FIRST_SIZE + 2 * model + 1, document, place] = (
                    outputs[model, document, place] - best
                )
            support[document] += best
