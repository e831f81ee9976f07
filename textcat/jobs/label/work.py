"""What a worker does with one batch: read it, classify it, render its rows and count them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple, Self

from textcat.categorizer import Categorizer, Policy, Result
from textcat.jobs.label.batches import Batch
from textcat.jobs.label.outputs import Output

ERRORS_KEPT = 5


@dataclass
class RowCounts:
    """How many rows of the output have each status and each topic, and the first few errors."""

    statuses: dict[str, int] = field(default_factory=dict)
    topics: dict[str, int] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, ids: Sequence[Any], results: Sequence[Result]) -> Self:
        statuses: Counter[str] = Counter([result.status for result in results])
        topics = Counter(chain.from_iterable([result.labels for result in results]))
        pairs = zip(ids, results, strict=True) if statuses["error"] else ()
        errors = [
            # A malformed row's id is just its number, and its reason names the place.
            f"{id}: {result.reason}" if isinstance(id, str) else str(result.reason)
            for id, result in pairs
            if result.status == "error"
        ]
        return cls(dict(statuses), dict(topics), errors[:ERRORS_KEPT])

    @property
    def rows(self) -> int:
        return sum(self.statuses.values())

    def add(self, other: "RowCounts") -> None:
        for counts, more in ((self.statuses, other.statuses), (self.topics, other.topics)):
            for key, count in more.items():
                counts[key] = counts.get(key, 0) + count
        self.errors = (self.errors + other.errors)[:ERRORS_KEPT]


@dataclass(frozen=True)
class Labeller:
    categorizer: Categorizer
    policy: Policy
    output: Output


class LabelledBatch(NamedTuple):
    fingerprint: str
    data: bytes  # its rows, as they go into the draft
    counts: RowCounts


def label_batch(labeller: Labeller, batch: Batch) -> LabelledBatch:
    content = batch.read()
    classified = labeller.categorizer.answer(content.documents.inputs, labeller.policy, jobs=1)
    results = content.documents.results(classified)
    data = labeller.output.render(content, results)
    return LabelledBatch(batch.fingerprint(), data, RowCounts.of(content.ids, results))
