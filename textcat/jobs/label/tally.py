"""The counts that a run ends with."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Self

from textcat.model.results import Result

ERRORS_KEPT = 5


@dataclass
class Tally:
    statuses: dict[str, int] = field(default_factory=dict)
    topics: dict[str, int] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)  # the first few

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

    def add(self, other: "Tally") -> None:
        for counts, more in ((self.statuses, other.statuses), (self.topics, other.topics)):
            for key, count in more.items():
                counts[key] = counts.get(key, 0) + count
        self.errors = (self.errors + other.errors)[:ERRORS_KEPT]
