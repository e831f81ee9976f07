"""What a worker does with one batch: read it, classify it, render its rows and count them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple, Self

from textcat.categorizer import Categorizer, Policy, Result
from textcat.jobs.label.batches import TABLE_ROW, Batch
from textcat.jobs.label.outputs import Output

ERRORS_KEPT = 5


@dataclass
class RowCounts:
    """How many rows of the output have each status, topic and so on, and the first few errors."""

    statuses: dict[str, int] = field(default_factory=dict)
    topics: dict[str, int] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    file_types: dict[str, int] = field(default_factory=dict)  # by type and status: "pdf:ok"
    causes: dict[str, int] = field(default_factory=dict)  # by status and cause: "empty:it is..."

    @classmethod
    def of(cls, ids: Sequence[Any], types: Sequence[str], results: Sequence[Result]) -> Self:
        statuses: Counter[str] = Counter()
        file_types: Counter[str] = Counter()
        causes: Counter[str] = Counter()
        kinds = Counter(zip(types, [(one.status, one.reason) for one in results], strict=True))
        for (file_type, (status, reason)), count in kinds.items():
            statuses[status] += count
            file_types[f"{file_type}:{status}"] += count
            if reason:
                is_row = (file_type, status) == (TABLE_ROW, "error")
                causes[f"{status}:{'the row is malformed' if is_row else cause(reason)}"] += count
        topics = Counter(chain.from_iterable([result.labels for result in results]))
        pairs = zip(ids, results, strict=True) if statuses["error"] else ()
        errors = [
            # A malformed row's id is just its number, and its reason names the place.
            f"{id}: {result.reason}" if isinstance(id, str) else str(result.reason)
            for id, result in pairs
            if result.status == "error"
        ]
        return cls(
            dict(statuses), dict(topics), errors[:ERRORS_KEPT], dict(file_types), dict(causes)
        )

    @property
    def rows(self) -> int:
        return sum(self.statuses.values())

    def add(self, other: "RowCounts") -> None:
        for name in ("statuses", "topics", "file_types", "causes"):
            counts = getattr(self, name)
            for key, count in getattr(other, name).items():
                counts[key] = counts.get(key, 0) + count
        self.errors = (self.errors + other.errors)[:ERRORS_KEPT]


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


class LabelledBatch(NamedTuple):
    fingerprint: str
    data: bytes  # its rows, as they go into the draft
    counts: RowCounts


def label_batch(labeller: Labeller, batch: Batch) -> LabelledBatch:
    data, counts = [], RowCounts()
    for content in batch.read(labeller.ocr):
        classified = labeller.categorizer.answer(content.documents.inputs, labeller.policy, jobs=1)
        results = content.documents.results(classified)
        data.append(labeller.output.render(content, results))
        counts.add(RowCounts.of(content.ids, content.file_types, results))
    return LabelledBatch(batch.fingerprint(), b"".join(data), counts)
