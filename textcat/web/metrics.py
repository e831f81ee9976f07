"""What /metrics tells Prometheus. No label's value comes from a request.

Counts are plain numbers, each raised by one thread only, and become metrics when they are asked
for: the client library's own counters take a lock for every request and topic.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import get_args

from prometheus_client import CollectorRegistry, Metric, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily

from textcat.categorizer import Categorizer, Policy, Result, Status
from textcat.jobs.drift import RecentAnswers

MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8"
SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)
MOST_TOPICS = 200  # with a series of their own
OTHER = "(other)"


class ServerMetrics:
    def __init__(self, categorizer: Categorizer, paths: Collection[str]) -> None:
        self._paths = paths
        self._requests: Counter[tuple[str, int]] = Counter()
        self._buckets: dict[str, list[int]] = defaultdict(lambda: [0] * (len(SECONDS) + 1))
        self._seconds: dict[str, float] = defaultdict(float)
        self._statuses = dict.fromkeys(get_args(Status), 0)
        self._topics: Counter[str] = Counter()
        self._reloads = {"loaded": 0, "refused": 0}
        self._is_stale = False
        self._use(categorizer)
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)

    def follow(self, categorizer: Categorizer) -> None:
        """A new model is in use. This and `count_refusal` are for the thread that loads models."""
        self._use(categorizer)
        self._reloads["loaded"] += 1
        self._is_stale = False

    def count_refusal(self) -> None:
        """The model's file has changed to something that cannot be used."""
        self._reloads["refused"] += 1
        self._is_stale = True

    def _use(self, categorizer: Categorizer) -> None:
        taught = Counter(categorizer.about["corpus"]["labels"])
        self._named = dict(taught.most_common(MOST_TOPICS))
        self._identity, self._recent = categorizer.model.identity, RecentAnswers(categorizer)

    def count_request(self, path: str, status: int, seconds: float) -> None:
        path = path if path in self._paths else OTHER
        self._requests[path, status] += 1
        self._buckets[path][bisect_left(SECONDS, seconds)] += 1
        self._seconds[path] += seconds

    def count_results(self, by: Categorizer, results: Sequence[Result], policy: Policy) -> None:
        for status, labels, _, _ in results:
            self._statuses[status] += 1
            for label in labels:
                self._topics[label if label in self._named else OTHER] += 1
        if by.model is self._recent.model:
            self._recent.add(results, policy)

    def exposition(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        requests = CounterMetricFamily(
            "textcat_requests", "Requests, by HTTP status.", labels=["path", "code"]
        )
        for (path, status), count in self._requests.items():
            requests.add_metric([path, str(status)], count)
        yield requests
        waits = HistogramMetricFamily(
            "textcat_request_duration_seconds", "Time to answer a request.", labels=["path"]
        )
        for path, counts in self._buckets.items():
            buckets = zip([*map(str, map(float, SECONDS)), "+Inf"], accumulate(counts), strict=True)
            waits.add_metric([path], list(buckets), self._seconds[path])
        yield waits
        yield _counter("documents", "Documents answered.", "status", self._statuses)
        topics = {label: self._topics[label] for label in [*self._named, OTHER]}
        yield _counter("topics", "Times that a topic was assigned.", "topic", topics)
        yield _counter("model_reloads", "Changes of the model's file.", "outcome", self._reloads)
        yield _gauge("model_info", "The model in use.", "model", {self._identity: 1})
        yield GaugeMetricFamily(
            "textcat_model_stale", "1 while the model's file cannot be used.", int(self._is_stale)
        )
        yield from self._drift()

    def _drift(self) -> Iterator[Metric]:
        yield GaugeMetricFamily(
            "textcat_drift_documents",
            "Recent documents that drift is judged by.",
            len(self._recent),
        )
        drift = self._recent.drift()
        if drift is None:
            return
        found = {"review": drift.in_review, "topics": drift.in_topics}
        yield _gauge("drift", "1 if recent documents clearly differ from training.", "kind", found)
        rates = {"recent": drift.review.share, "expected": drift.review.expected}
        yield _gauge("review_rate", "Share that needs review as unfamiliar.", "source", rates)
        yield GaugeMetricFamily(
            "textcat_topic_shift", "How far the topics' shares are from training's.", drift.shift
        )


def _counter(name: str, about: str, label: str, values: Mapping[str, float]) -> Metric:
    return _filled(CounterMetricFamily(f"textcat_{name}", about, labels=[label]), values)


def _gauge(name: str, about: str, label: str, values: Mapping[str, float]) -> Metric:
    return _filled(GaugeMetricFamily(f"textcat_{name}", about, labels=[label]), values)


def _filled(family: CounterMetricFamily | GaugeMetricFamily, values: Mapping[str, float]) -> Metric:
    for key, value in values.items():
        family.add_metric([key], float(value))
    return family
