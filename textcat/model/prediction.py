"""A batch's scores and verdicts, and the results that they make."""

from typing import NamedTuple

import numpy as np

from textcat.model.assignment import passing_first
from textcat.model.results import Result, Topics, TopicTable

DECIMALS = 6

OK, EMPTY, UNKNOWN, UNFAMILIAR, UNSURE, UNSURE_OF_NONE = range(6)
VERDICTS = np.array(
    [
        ("ok", None),
        ("empty", "it has no words"),
        ("review", "the model knows none of its words"),
        ("review", "it is unlike the documents that the model was trained on"),
        ("review", "its topics are not sure enough for the precision asked for"),
        ("review", "no topic reached its threshold, but one may apply"),
    ],
    object,
)


class Prediction(NamedTuple):
    """Each is documents by labels, but `verdicts`."""

    scores: np.ndarray
    assigned: np.ndarray
    thresholds: np.ndarray
    verdicts: np.ndarray

    def results(self, names: np.ndarray, top: int) -> list[Result]:
        counts = self.assigned.sum(axis=1)
        shown = np.clip(counts, min(top, len(names)), None)
        shown[(self.verdicts == EMPTY) | (self.verdicts == UNKNOWN)] = 0
        order = passing_first(self.scores, self.assigned, int(shown.max(initial=0)))
        documents, places = np.nonzero(np.arange(order.shape[1]) < shown[:, None])
        table = self.topics(names, documents, order[documents, places])

        starts = np.cumsum(shown) - shown
        spans = zip(starts.tolist(), counts.tolist(), shown.tolist(), strict=True)
        statuses, reasons = VERDICTS[self.verdicts].T.tolist()
        return [
            Result(status, table.labels[start : start + count], Topics(table, start, size), reason)
            for (start, count, size), status, reason in zip(spans, statuses, reasons, strict=True)
        ]

    def topics(self, names: np.ndarray, documents: np.ndarray, labels: np.ndarray) -> TopicTable:
        """The topics of these cells."""
        scores, assigned, cuts = (array[documents, labels] for array in self[:3])
        scores, cuts = (array.astype(np.float64).round(DECIMALS) for array in (scores, cuts))
        # Neither rounding nor a tie may blur the rule that a topic is assigned above its threshold.
        just_under = (scores - 10.0**-DECIMALS).round(DECIMALS)
        cuts = np.where(assigned, np.minimum(cuts, just_under), np.maximum(cuts, scores))
        return TopicTable(names.take(labels).tolist(), scores, cuts)
