"""What a model says about documents: arrays for a batch, and a result for each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from textcat.learners.ranking import passing_first

DECIMALS = 6

Status = Literal["ok", "review", "empty", "skipped", "error"]


class Evidence(NamedTuple):
    text: str
    weight: float


class Topic(NamedTuple):
    label: str
    score: float
    threshold: float
    evidence: list[Evidence] | None = None
    word_share: float | None = None  # of the score, where an encoder accounts for the rest

    def as_json(self) -> dict[str, Any]:
        row = {name: value for name, value in self._asdict().items() if value is not None}
        if self.evidence is not None:
            row["evidence"] = [item._asdict() for item in self.evidence]
        return row


@dataclass
class TopicTable:
    """The topics of a batch's results, in columns."""

    labels: list[str]
    scores: np.ndarray
    thresholds: np.ndarray

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        cells = zip(self.labels, self.scores.tolist(), self.thresholds.tolist(), strict=True)
        return [{"label": name, "score": score, "threshold": bar} for name, score, bar in cells]


class Topics(Sequence[Topic]):
    """Reads like a list of Topic, but is a span of a table: making an object for every topic of
    every document would take as long as the network does.
    """

    __slots__ = ("_size", "_start", "_table")

    def __init__(self, table: TopicTable, start: int, size: int) -> None:
        self._table, self._start, self._size = table, start, size

    def as_json(self) -> list[dict[str, Any]]:
        return self._table.rows[self._start : self._start + self._size]

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Topic]:
        return (Topic(**row) for row in self.as_json())

    def __getitem__(self, index: Any) -> Any:
        return list(self)[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Topics | list) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy must not carry other documents' topics with it."""
        return list, (list(self),)


class Result(NamedTuple):
    status: Status
    labels: list[str]
    topics: Sequence[Topic]
    reason: str | None = None

    def as_json(self, id: object = None) -> dict[str, Any]:
        status, labels, topics, reason = self
        rows = topics.as_json() if type(topics) is Topics else [topic.as_json() for topic in topics]
        if reason is None:
            return {"id": id, "status": status, "labels": labels, "topics": rows}
        return {"id": id, "status": status, "labels": labels, "reason": reason, "topics": rows}


class Verdict(IntEnum):
    """Why a document has its status."""

    OK = 0
    EMPTY = 1
    UNKNOWN = 2
    FOREIGN = 3
    UNSURE = 4
    UNSURE_OF_NONE = 5
    NO_TOPIC_FITS = 6
    NEAR_EMPTY = 7
    ONE_WORD = 8


STATUSES_AND_REASONS = np.array(
    [
        ("ok", None),
        ("empty", "it has no words"),
        ("review", "the model knows none of its words"),
        ("review", "it is unlike the documents that the model was trained on"),
        ("review", "its topics are not sure enough for the precision asked for"),
        ("review", "no topic reached its threshold, but one may apply"),
        ("review", "it fits none of the model's topics well"),
        ("review", "the model knows too few of its words"),
        ("review", "its topic rests on one word, in a text unlike the training documents"),
    ],
    object,
)


class Prediction(NamedTuple):
    """A batch's answers as arrays: a row for each document, and a column for each candidate."""

    labels: np.ndarray
    scores: np.ndarray
    thresholds: np.ndarray
    assigned: np.ndarray
    verdicts: np.ndarray  # one for each document

    def results(self, names: np.ndarray, top: int) -> list[Result]:
        counts = self.assigned.sum(axis=1)
        shown = np.clip(counts, min(top, len(names)), None)
        shown[(self.verdicts == Verdict.EMPTY) | (self.verdicts == Verdict.UNKNOWN)] = 0
        order = passing_first(self.scores, self.assigned, int(shown.max(initial=0)))
        documents, places = np.nonzero(np.arange(order.shape[1]) < shown[:, None])
        table = self.topics(names, documents, order[documents, places])

        starts = np.cumsum(shown) - shown
        spans = zip(starts.tolist(), counts.tolist(), shown.tolist(), strict=True)
        statuses, reasons = STATUSES_AND_REASONS[self.verdicts].T.tolist()
        return [
            Result(status, table.labels[start : start + count], Topics(table, start, size), reason)
            for (start, count, size), status, reason in zip(spans, statuses, reasons, strict=True)
        ]

    def topics(self, names: np.ndarray, documents: np.ndarray, places: np.ndarray) -> TopicTable:
        """The topics in these cells."""
        labels, scores, thresholds, assigned = (array[documents, places] for array in self[:4])
        scores, shown = (array.astype(np.float64).round(DECIMALS) for array in (scores, thresholds))
        # Neither rounding nor a tie may blur the rule that a topic is assigned above its threshold.
        just_under = (scores - 10.0**-DECIMALS).round(DECIMALS)
        shown = np.where(assigned, np.minimum(shown, just_under), np.maximum(shown, scores))
        return TopicTable(names.take(labels).tolist(), scores, shown)
