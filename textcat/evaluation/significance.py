"""The papers' way of ordering learners: paired t-tests, and a point for each one won."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from textcat.evaluation.metrics import LOSSES, PAPER_METRICS

LEVEL = 0.05

Samples = Mapping[str, Sequence[float]]
"""A learner's values of each metric: one for each fold, or for each data set."""


class PairedTest(NamedTuple):
    metric: str
    first: str
    second: str
    p_value: float
    winner: str | None  # None where the difference is not significant

    @property
    def loser(self) -> str:
        return self.second if self.winner == self.first else self.first


def paired_p_value(first: Sequence[float], second: Sequence[float]) -> float:
    """Two-tailed. Samples that are equal give 1, and those a constant apart give 0."""
    gaps = np.subtract(first, second)
    if np.allclose(gaps, 0, atol=1e-12):
        return 1.0
    error = gaps.std(ddof=1) / np.sqrt(len(gaps))
    return float(2 * stdtr(len(gaps) - 1, -abs(gaps.mean()) / error)) if error else 0.0


def paired_tests(samples: Mapping[str, Samples], metrics: Sequence[str]) -> list[PairedTest]:
    """For each metric, a test of each pair of learners that have it."""
    tests = []
    for metric in metrics:
        values = {learner: own[metric] for learner, own in samples.items() if metric in own}
        for first, second in combinations(values, 2):
            p_value = paired_p_value(values[first], values[second])
            first_is_lower = np.mean(values[first]) < np.mean(values[second])
            better = first if first_is_lower == (metric in LOSSES) else second
            winner = better if p_value < LEVEL else None
            tests.append(PairedTest(metric, first, second, p_value, winner))
    return tests


def total_order(learners: Sequence[str], tests: Sequence[PairedTest]) -> dict[str, int]:
    """Each learner's wins less its losses on the papers' five metrics, best first."""
    points = dict.fromkeys(learners, 0)
    for test in tests:
        if test.winner is not None and test.metric in PAPER_METRICS:
            points[test.winner] += 1
            points[test.loser] -= 1
    return dict(sorted(points.items(), key=lambda item: -item[1]))
