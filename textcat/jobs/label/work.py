"""What a worker does with one batch: read it, classify it, render its rows and count them."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from textcat.categorizer import Answers, Categorizer, Policy
from textcat.features.keys import run_starts
from textcat.features.rows import ranges
from textcat.jobs.label.batches import TABLE_ROW, Batch, BatchContent
from textcat.jobs.label.held_rows import HeldBatch
from textcat.jobs.label.outputs import Output
from textcat.model.hierarchy import Family

if TYPE_CHECKING:
    from textcat.jobs.label.decisions import Decisions

ERRORS_KEPT = 5

AnyBatch = Batch | HeldBatch


@dataclass
class RowCounts:
    """How many rows of the output have each status, topic and so on, and the first few errors."""

    statuses: dict[str, int] = field(default_factory=dict)
    topics: dict[str, int] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    file_types: dict[str, int] = field(default_factory=dict)  # by type and status: "pdf:ok"
    causes: dict[str, int] = field(default_factory=dict)  # by status and cause: "empty:it is..."
    by_people: int = 0

    @classmethod
    def of(cls, content: BatchContent, answers: Answers, family: Family) -> Self:
        statuses: Counter[str] = Counter()
        file_types: Counter[str] = Counter()
        causes: Counter[str] = Counter()
        for (file_type, verdict), count in _pair_counts(content.file_types, answers.verdicts):
            status, reason = answers.outcomes[verdict]
            statuses[status] += count
            file_types[f"{file_type}:{status}"] += count
            if reason:
                is_row = (file_type, status) == (TABLE_ROW, "error")
                causes[f"{status}:{'the row is malformed' if is_row else cause(reason)}"] += count
        ids, unread = content.ids, content.documents.unread
        errors = [
            # A malformed row's id is just its number, and its reason names the place.
            f"{ids[place]}: {one.reason}" if isinstance(ids[place], str) else str(one.reason)
            for place, one in unread.items()
            if one.status == "error"
        ]
        topics = _topic_counts(answers, family)
        people = content.added.get("decided_by", []).count("person")
        first = errors[:ERRORS_KEPT]
        return cls(dict(statuses), topics, first, dict(file_types), dict(causes), people)

    @property
    def rows(self) -> int:
        return sum(self.statuses.values())

    def add(self, other: RowCounts) -> None:
        for name in ("statuses", "topics", "file_types", "causes"):
            counts = getattr(self, name)
            for key, count in getattr(other, name).items():
                counts[key] = counts.get(key, 0) + count
        self.errors = (self.errors + other.errors)[:ERRORS_KEPT]
        self.by_people += other.by_people


def _pair_counts(
    file_types: list[str], verdicts: np.ndarray
) -> Iterable[tuple[tuple[str, int], int]]:
    if file_types.count(TABLE_ROW) < len(file_types):
        return Counter(zip(file_types, verdicts.tolist(), strict=True)).items()
    counts = enumerate(np.bincount(verdicts).tolist())
    return [((TABLE_ROW, verdict), count) for verdict, count in counts if count]


def _topic_counts(answers: Answers, family: Family) -> dict[str, int]:
    """The rows that have each topic, or one below it."""
    found = family.matrix.take(answers.topics.labels[ranges(answers.starts[:-1], answers.assigned)])
    rows = np.arange(len(answers.assigned)).repeat(answers.assigned)[found.owners()]
    cells = np.sort(rows * found.width + found.columns)
    counts = np.bincount(cells[run_starts(cells)] % found.width)
    return {family.ids[topic]: int(counts[topic]) for topic in np.flatnonzero(counts).tolist()}


def cause(reason: str) -> str:
    """A reason without what is particular to one document."""
    general = re.split("[:;] ", reason, maxsplit=1)[0].replace("pages has", "pages have")
    return re.sub(r"line [\d,]*\d", "a line", re.sub(r"[\d,]+ of [\d,]+", "some", general))


@dataclass(frozen=True)
class Labeller:
    categorizer: Categorizer
    policy: Policy
    output: Output
    ocr: str | None = None
    decisions: Decisions | None = None


class LabelledBatch(NamedTuple):
    fingerprint: str
    data: bytes  # its rows, as they go into the draft
    counts: RowCounts


def label_batch(labeller: Labeller, batch: AnyBatch) -> LabelledBatch:
    data, counts, categorizer = [], RowCounts(), labeller.categorizer
    family = (labeller.decisions or categorizer.model).family
    for content in batch.read(labeller.ocr):
        with categorizer.answering(content.documents.inputs, labeller.policy) as given:
            answers = content.documents.answers(given)
            if labeller.decisions:
                content, answers = _with_decisions(content, answers, labeller.decisions)
            data.append(labeller.output.render(content, answers))
        counts.add(RowCounts.of(content, answers, family))
    return LabelledBatch(batch.fingerprint(), b"".join(data), counts)


def _with_decisions(
    content: BatchContent, answers: Answers, decisions: Decisions
) -> tuple[BatchContent, Answers]:
    from textcat.jobs.label.decisions import confidences

    decided = decisions.of(content.texts)
    sure = np.where(list(map(bool, decided)), 1, confidences(answers)).round(3)
    added = {
        "decided_by": ["person" if one else "model" for one in decided],
        "confidence": sure.tolist(),
        "asked": [one.asked if one else "" for one in decided],
        **content.added,
    }
    return content._replace(added=added), decisions.overrule(answers, decided)
