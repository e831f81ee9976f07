"""The drift check, for a whole batch and for a stream of answers."""

from collections import Counter, deque
from collections.abc import Iterable, Mapping

from textcat.categorizer import Categorizer, Policy, Result
from textcat.model.drift import Drift, Tally, measure_drift

RECENT = 1000  # documents


def batch_notes(
    categorizer: Categorizer,
    policy: Policy,
    statuses: Mapping[str, int],
    causes: Mapping[str, int],
    topics: Mapping[str, int],
) -> list[str]:
    """What to tell the user of a batch, given the fields of its `RowCounts`."""
    documents = statuses.get("ok", 0) + statuses.get("review", 0)
    reasons = {cause.removeprefix("review:"): count for cause, count in causes.items()}
    tally = Tally(documents, reasons, documents * _assigns_as_learned(policy), topics)
    drift = measure_drift(categorizer.model, tally)
    return drift.notes(categorizer.topics.shown) if drift else []


class RecentAnswers:
    """The reasons and labels of one model's last answers. It holds no text."""

    def __init__(self, categorizer: Categorizer) -> None:
        self.model = categorizer.model
        self._answers: deque[tuple[str, list[str] | None]] = deque(maxlen=RECENT)

    def __len__(self) -> int:
        return len(self._answers)

    def add(self, results: Iterable[Result], policy: Policy) -> None:
        as_learned = _assigns_as_learned(policy)
        for status, labels, _, reason in results:
            if status in ("ok", "review"):
                self._answers.append((reason or "", labels if as_learned else None))

    def drift(self) -> Drift | None:
        reasons = Counter(reason for reason, _ in self._answers)
        sets = [labels for _, labels in self._answers if labels is not None]
        topics = Counter(label for labels in sets for label in labels)
        return measure_drift(self.model, Tally(len(self), reasons, len(sets), topics))


def _assigns_as_learned(policy: Policy) -> bool:
    limited = policy.min_labels or policy.max_labels or policy.exclude
    return policy.threshold is None and not limited
