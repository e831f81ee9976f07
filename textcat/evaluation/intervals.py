"""Confidence intervals for the difference between two models' metrics on the same documents.

They come from the delete-a-group jackknife: the documents are dealt into groups, and
the difference is worked out again without each group. Unlike a bootstrap of the documents, it needs
only counts, so its memory does not grow with the corpus.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from textcat.evaluation.metrics import Metrics
from textcat.evaluation.significance import LEVEL
from textcat.features.rows import Rows

GROUPS = 100
# Fewer documents than this can easily all differ alike, and would give an interval of no width.
LEAST_GROUPS = 10


class Interval(NamedTuple):
    value: float
    low: float | None  # None if there are too few different documents
    high: float | None

    @property
    def is_clear(self) -> bool:
        """Whether it leaves out zero, by more than rounding."""
        return self.low is not None and self.high is not None and max(self.low, -self.high) > 1e-12


def deal(copies: np.ndarray) -> np.ndarray:
    """A group for each document. Copies are one piece of evidence, so they share one."""
    distinct, numbers = np.unique(copies, return_inverse=True)
    return np.random.default_rng(0).permutation(len(distinct))[numbers] % GROUPS


class GroupedMetrics:
    """Metrics that can leave out any one group of the documents."""

    def __init__(self, groups: np.ndarray, label_count: int, ancestors: Rows | None = None) -> None:
        self._groups, self._shape = groups, (label_count, ancestors)
        self._totals = np.zeros((groups.max() + 1, len(_Summable(*self._shape).totals())))

    def add(
        self, documents: slice, targets: np.ndarray, scores: np.ndarray, assigned: np.ndarray
    ) -> None:
        """The arrays are those documents by all labels."""
        groups = self._groups[documents]
        for group in np.unique(groups):
            own, metrics = groups == group, _Summable(*self._shape)
            metrics.add(Rows.from_dense(targets[own]), scores[own], assigned[own])
            self._totals[group] += metrics.totals()

    def overall(self) -> dict[str, float]:
        return _Summable(*self._shape).overall_of(self._totals.sum(axis=0))

    def without_each_group(self) -> list[dict[str, float]]:
        metrics, whole = _Summable(*self._shape), self._totals.sum(axis=0)
        return [metrics.overall_of(whole - group) for group in self._totals]


def differences(old: GroupedMetrics, new: GroupedMetrics) -> dict[str, Interval]:
    """`new` less `old`, for each metric that both have."""
    before, after = old.overall(), new.overall()
    replicates = list(zip(old.without_each_group(), new.without_each_group(), strict=True))
    count, found = len(replicates), {}
    for name in (name for name in after if name in before and name != "documents"):
        value = after[name] - before[name]
        error = np.std([later[name] - earlier[name] for earlier, later in replicates])
        if count >= LEAST_GROUPS:
            margin = float(stdtrit(count - 1, 1 - LEVEL / 2) * np.sqrt(count - 1) * error)
            found[name] = Interval(value, value - margin, value + margin)
        else:
            found[name] = Interval(value, None, None)
    return found


class _Summable(Metrics):
    """Gives and takes all that `overall` depends on as one vector, which adds up over documents."""

    def totals(self) -> np.ndarray:
        counts = self.documents, self._ranked_documents, self._family_hits, self._family_cases
        by_label = self._support, self._predicted, self._hits
        return np.concatenate([counts, list(self._sums.values()), *by_label])

    def overall_of(self, totals: np.ndarray) -> dict[str, float]:
        counts, sums, by_label = np.split(totals, [4, 4 + len(self._sums)])
        self.documents, self._ranked_documents, self._family_hits, self._family_cases = counts
        self._sums = dict(zip(self._sums, sums, strict=True))
        self._support, self._predicted, self._hits = by_label.reshape(3, -1)
        return self.overall()
