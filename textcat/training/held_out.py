"""Answers for documents that the answering model had not seen, and what they show."""

from typing import NamedTuple

import numpy as np

from textcat.evaluation.metrics import RANKING_METRICS, Tally
from textcat.features.rows import Rows
from textcat.model.review import PrecisionCurve, TrackRecord, confidence
from textcat.parallel import slices_of_matrix


class HeldOut(NamedTuple):
    """Only each document's best labels are kept, so that its size does not grow with theirs."""

    documents: np.ndarray
    labels: np.ndarray  # documents by candidates, as are the next two
    scores: np.ndarray
    assigned: np.ndarray

    @classmethod
    def join(cls, parts: "list[HeldOut]") -> "HeldOut":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def metrics(self, truth: Rows) -> dict[str, float]:
        """All of `evaluate`'s but those that need the rank of every label."""
        tally = Tally(truth.width)
        for part in slices_of_matrix(len(self.documents), truth.width):
            true = truth.take(self.documents[part]).to_dense() > 0
            scores, assigned = np.full(true.shape, -np.inf, np.float32), np.zeros_like(true)
            np.put_along_axis(scores, self.labels[part], self.scores[part], axis=1)
            np.put_along_axis(assigned, self.labels[part], self.assigned[part], axis=1)
            tally.add(true, scores, assigned)
        partial = set(RANKING_METRICS) - {"one_error"}
        return {name: value for name, value in tally.overall().items() if name not in partial}

    def log_losses(self, truth: Rows) -> np.ndarray:
        """In document order. A true label that is no candidate had one chance in a thousand."""
        true = truth.take(self.documents)
        right = is_true(true, self.labels)
        chances = np.maximum(np.where(right, self.scores, 1 - self.scores), 0.001)
        missed = true.lengths() - right.sum(axis=1)
        return (-np.log(chances).sum(axis=1) - missed * np.log(0.001))[self.documents.argsort()]

    def track_record(self, truth: Rows) -> TrackRecord:
        true = truth.take(self.documents)
        right = (is_true(true, self.labels) & self.assigned).sum(axis=1)
        said, sure = self.assigned.sum(axis=1), confidence(self.scores, self.assigned)
        named, none = said > 0, said == 0
        return TrackRecord(
            PrecisionCurve.of(sure[named], right[named], said[named], len(true)),
            PrecisionCurve.of(sure[none], true.lengths()[none] == 0, said[none] + 1, len(true)),
        )


def is_true(truth: Rows, labels: np.ndarray) -> np.ndarray:
    """Whether each of `labels`, documents by candidates, is one of its document's."""
    owners = truth.owners()
    entries, places = np.nonzero(labels[owners] == truth.columns[:, None])
    true = np.zeros(labels.shape, bool)
    true[owners[entries], places] = True
    return true
