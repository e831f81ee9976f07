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


class Result(NamedTuple):
    status: Status
    labels: list[str]
    topics: list[Topic]
    reason: str | None = None

    def as_json(self, id: object = None) -> dict[str, Any]:
        row = {"id": id, "status": self.status, "labels": self.labels}
        if self.reason is not None:
            row["reason"] = self.reason
        row["topics"] = [
            {"label": label, "score": score, "threshold": threshold}
            if evidence is None
            else {
                "label": label,
                "score": score,
                "threshold": threshold,
                "evidence": [item._asdict() for item in evidence],
            }
            for label, score, threshold, evidence in self.topics
        ]
        return row
