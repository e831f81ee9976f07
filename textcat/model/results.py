"""What a model says about one document."""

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
        return row | {"evidence": [item._asdict() for item in self.evidence or ()]}


class Result(NamedTuple):
    status: Status
    labels: list[str]
    topics: list[Topic]
    reason: str | None = None

    def as_json(self, id: object = None) -> dict[str, Any]:
        row = {"id": id, "status": self.status, "labels": self.labels}
        if self.reason is not None:
            row["reason"] = self.reason
        # Spelled out, since `label` does this five times for every document.
        row["topics"] = [
            {"label": topic[0], "score": topic[1], "threshold": topic[2]}
            if topic[3] is None
            else topic.as_json()
            for topic in self.topics
        ]
        return row
