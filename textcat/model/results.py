"""What a model says about one document."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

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
        return [{"label": name, "score": score, "threshold": cut} for name, score, cut in cells]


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
