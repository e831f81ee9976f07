"""What a model says about one document."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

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


class Topics(Sequence[Topic]):
    """Reads like a list of Topic, but holds their JSON: making an object for every topic of every
    document would take as long as the network does.
    """

    __slots__ = ("rows",)

    def __init__(self, rows: list[dict[str, Any]]) -> None:
        self.rows = rows

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Topic]:
        return (Topic(*row.values()) for row in self.rows)

    def __getitem__(self, index: Any) -> Any:
        return list(self)[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Topics | list) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))


class Result(NamedTuple):
    status: Status
    labels: list[str]
    topics: Sequence[Topic]
    reason: str | None = None

    def as_json(self, id: object = None) -> dict[str, Any]:
        status, labels, topics, reason = self
        rows = topics.rows if type(topics) is Topics else [topic.as_json() for topic in topics]
        if reason is None:
            return {"id": id, "status": status, "labels": labels, "topics": rows}
        return {"id": id, "status": status, "labels": labels, "reason": reason, "topics": rows}
