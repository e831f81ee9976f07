"""A learner's measurements over several folds, data sets or runs."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

Figures = dict[str, list[float]]


def gather(samples: Iterable[Mapping[str, float]]) -> Figures:
    figures: Figures = {}
    for sample in samples:
        for name, value in sample.items():
            figures.setdefault(name, []).append(value)
    return figures


def means(figures: Mapping[str, Sequence[float]]) -> dict[str, float]:
    return {name: float(np.mean(values)) for name, values in figures.items()}


def deviations(figures: Mapping[str, Sequence[float]]) -> dict[str, float]:
    return {name: float(np.std(values, ddof=1)) for name, values in figures.items()}
