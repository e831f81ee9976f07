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

    def as_json(self) -> dict[str, Any]:
        row = {"label": self.label, "score": self.score, "threshold": self.threshold}
        if self.evidence is not None:
            row["evidence"] = [item._asdict() for item in self.evidence]
        return row


class Result(NamedTuple):
    status: Status
    labels: list[str]
    topics: list[Topic]
    reason: str | None = None

    def as_json(self, id: object) -> dict[str, Any]:
        row = {"id": id, "status": self.status, "labels": self.labels}
        if self.reason is not None:
            row["reason"] = self.reason
        row["topics"] = [topic.as_json() for topic in self.topics]
        return row
