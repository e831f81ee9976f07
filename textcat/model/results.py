"""What a model says about documents: arrays for a batch, and a result for each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any, Literal, NamedTuple

import numpy as np

from textcat.learners.ranking import VACANT, order_row
from textcat.loops import loop
from textcat.model.verdicts import STATUSES_AND_REASONS, Verdict

SCALE = 1_000_000  # scores are given to six decimals

Status = Literal["ok", "review", "empty", "skipped", "error"]


class Evidence(NamedTuple):
    text: str
    weight: float


class Passage(NamedTuple):
    start: int  # in characters
    end: int
    text: str


class Topic(NamedTuple):
    label: str
    score: float
    threshold: float
    evidence: list[Evidence] | None = None
    word_share: float | None = None  # of the score, where an encoder accounts for the rest
    name: str | None = None  # where the label has one
    passage: Passage | None = None  # of a long text, if the evidence is from there

    def as_json(self) -> dict[str, Any]:
        row = {name: value for name, value in self._asdict().items() if value is not None}
        if self.evidence is not None:
            row["evidence"] = [item._asdict() for item in self.evidence]
        if self.passage:
            row["passage"] = self.passage._asdict()
        return row


@dataclass
class TopicTable:
    """The topics of a batch's results, in columns."""

    labels: np.ndarray  # their numbers among `ids`
    scores: np.ndarray  # in millionths, as are the thresholds
    thresholds: np.ndarray
    ids: np.ndarray
    names: Mapping[str, str]

    def label_ids(self) -> list[str]:
        return self.ids.take(self.labels).tolist()

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        scores, thresholds = (self.scores / SCALE).tolist(), (self.thresholds / SCALE).tolist()
        cells = zip(self.label_ids(), scores, thresholds, strict=True)
        rows = [{"label": label, "score": score, "threshold": bar} for label, score, bar in cells]
        for row in rows if self.names else ():
            if name := self.names.get(row["label"]):
                row["name"] = name
        return rows


class Topics(Sequence[Topic]):
    """Reads like a list of Topic, but is a span of a table: making an object for every topic of
    every document would take as long as the network does.
    """

    __slots__ = ("_end", "_start", "_table")

    def __init__(self, table: TopicTable, start: int, end: int) -> None:
        self._table, self._start, self._end = table, start, end

    def as_json(self) -> list[dict[str, Any]]:
        return self._table.rows[self._start : self._end]

    def __len__(self) -> int:
        return self._end - self._start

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


class Answers(NamedTuple):
    """A batch's results, in columns. A document's topics lie together, the assigned ones first."""

    verdicts: np.ndarray
    starts: np.ndarray  # of each document's topics, and last where they end
    assigned: np.ndarray  # how many of its topics are
    topics: TopicTable
    outcomes: np.ndarray = STATUSES_AND_REASONS  # of each verdict

    def results(self) -> list[Result]:
        table, starts = self.topics, self.starts.tolist()
        ids, ends = table.label_ids(), (self.starts[:-1] + self.assigned).tolist()
        labels = map(ids.__getitem__, map(slice, starts, ends, strict=False))
        topics = map(Topics, repeat(table), starts, starts[1:])
        statuses, reasons = self.outcomes.take(self.verdicts, axis=0).T.tolist()
        # Result's own constructor is Python, and would take as long as the rest.
        return list(
            map(tuple.__new__, repeat(Result), zip(statuses, labels, topics, reasons, strict=True))
        )


class Prediction(NamedTuple):
    """A batch's scores: a row for each document, and a column for each candidate."""

    labels: np.ndarray
    scores: np.ndarray
    thresholds: np.ndarray
    assigned: np.ndarray
    verdicts: np.ndarray  # one for each document

    def answers(self, top: int, ids: np.ndarray, names: Mapping[str, str]) -> Answers:
        """The assigned topics, and the next best up to `top`."""
        count, width = self.scores.shape
        top, counts = min(top, width), np.empty(count, np.int64)
        room = count * top + int(np.count_nonzero(self.assigned))
        starts, cells = np.empty(count + 1, np.int64), np.empty((3, room), np.int64)
        whole = Prediction(*map(np.ascontiguousarray, self))
        size = _gather(whole, top, np.empty(width, np.int64), counts, starts, cells)
        table = TopicTable(cells[0, :size], cells[1, :size], cells[2, :size], ids, names)
        return Answers(self.verdicts, starts, counts, table)


@loop
def _gather(
    prediction: Prediction,
    top: int,
    order: np.ndarray,
    counts: np.ndarray,
    starts: np.ndarray,
    cells: np.ndarray,
) -> int:
    labels, scores, thresholds, assigned, verdicts = prediction
    starts[0] = size = 0
    for document in range(len(counts)):
        count = 0
        for place in range(len(order)):
            count += int(assigned[document, place])
        is_blank = verdicts[document] == Verdict.EMPTY or verdicts[document] == Verdict.UNKNOWN
        shown, counts[document] = order[: 0 if is_blank else max(count, top)], count
        order_row(labels[document], scores[document], assigned[document], shown)
        for place in shown:
            if not scores[document, place] > VACANT:
                continue
            score = int(np.rint(min(max(float(scores[document, place]), -1e12), 1e12) * SCALE))
            bar = int(np.rint(min(max(float(thresholds[document, place]), -1e12), 1e12) * SCALE))
            # Neither rounding nor a tie may blur that a topic is assigned above its threshold.
            cells[2, size] = min(bar, score - 1) if assigned[document, place] else max(bar, score)
            cells[0, size], cells[1, size], size = labels[document, place], score, size + 1
        starts[document + 1] = size
    return size
