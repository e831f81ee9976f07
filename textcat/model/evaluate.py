"""Measuring a model against documents whose labels are known."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from textcat.corpus.labels import label_key
from textcat.evaluation.metrics import Metrics
from textcat.features.inputs import Inputs, slice_inputs
from textcat.features.rows import Rows, starts_of
from textcat.model.model import Model
from textcat.model.policy import AS_LEARNED, Policy
from textcat.parallel import core_count, slices
from textcat.progress import Progress, no_progress

Labels = Sequence[Sequence[str]]


class Graded(NamedTuple):
    """Some documents; and for each of them and every label, the target and the model's answer."""

    documents: slice
    targets: np.ndarray
    scores: np.ndarray
    assigned: np.ndarray


def targets_of(labels: Labels, numbers: Mapping[str, int], width: int) -> Rows:
    """The label matrix."""
    sets = [sorted({numbers[name] for name in some}) for some in labels]
    starts = starts_of(np.fromiter(map(len, sets), np.int64, len(sets)))
    columns = np.fromiter(chain.from_iterable(sets), np.int32, starts[-1])
    return Rows(starts, columns, np.ones(len(columns), np.float32), width)


def label_numbers(model: Model, labels: Labels) -> tuple[list[str], dict[str, int]]:
    """The model's labels, then any it does not know; and the place of each spelling among them."""
    names = list(model.labels)
    numbers = {name: number for number, name in enumerate(names)}
    folded = {label_key(name): number for name, number in numbers.items()}
    for name in sorted(set(chain.from_iterable(labels)) - set(numbers)):
        numbers[name] = folded.setdefault(label_key(name), len(names))
        if numbers[name] == len(names):
            names.append(name)
    return names, numbers


def measure(
    model: Model,
    inputs: Inputs,
    labels: Labels,
    policy: Policy = AS_LEARNED,
    jobs: int | None = None,
    progress: Progress = no_progress,
    watch: Callable[[Graded], None] | None = None,
) -> Metrics:
    """A true label that the model does not know ranks last, and counts as missed.

    `watch` is shown each block of documents as it is graded.
    """
    names, numbers = label_numbers(model, labels)
    metrics, unknown = Metrics(len(names)), ((0, 0), (0, len(names) - len(model.labels)))
    for part in slices(len(inputs), 4 * core_count(jobs) * model.batch_size):
        found = model.predict_all(slice_inputs(inputs, part), policy, jobs)
        targets = targets_of(labels[part], numbers, len(names))
        metrics.add(targets, found.scores, found.assigned)
        if watch:
            scores = np.pad(found.scores, unknown, constant_values=-np.inf)
            watch(Graded(part, targets.to_dense() > 0, scores, np.pad(found.assigned, unknown)))
        progress("Evaluating", part.stop, len(inputs))
    return metrics
