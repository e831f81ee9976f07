"""Measuring a model against documents whose labels are known."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from textcat.corpus.labels import label_key
from textcat.evaluation.metrics import Tally
from textcat.features.inputs import Inputs, slice_inputs
from textcat.model.model import Model
from textcat.model.policy import AS_LEARNED, Policy
from textcat.parallel import core_count, slices
from textcat.progress import Progress, no_progress


class Graded(NamedTuple):
    """Some documents by all labels."""

    documents: slice
    truth: np.ndarray
    scores: np.ndarray
    assigned: np.ndarray


def label_numbers(
    model: Model, labels: Sequence[Sequence[str]]
) -> tuple[list[str], dict[str, int]]:
    """The model's labels, then any it does not know; and the place of each spelling among them."""
    names = list(model.labels)
    numbers = {name: number for number, name in enumerate(names)}
    folded = {label_key(name): number for name, number in numbers.items()}
    for name in sorted(set(chain.from_iterable(labels)) - set(numbers)):
        numbers[name] = folded.setdefault(label_key(name), len(names))
        if numbers[name] == len(names):
            names.append(name)
    return names, numbers


def grade(
    model: Model,
    inputs: Inputs,
    labels: Sequence[Sequence[str]],
    policy: Policy = AS_LEARNED,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> Iterator[Graded]:
    """A true label that the model does not know ranks last, and counts as missed."""
    names, numbers = label_numbers(model, labels)
    unknown = ((0, 0), (0, len(names) - len(model.labels)))
    for part in slices(len(inputs), 4 * core_count(jobs) * model.batch_size):
        scores, assigned, *_ = model.predict(slice_inputs(inputs, part), policy, jobs)
        truth = np.zeros((len(scores), len(names)), bool)
        rows = [row for row, some in enumerate(labels[part]) for _ in some]
        truth[rows, [numbers[name] for some in labels[part] for name in some]] = True
        scores = np.pad(scores, unknown, constant_values=-np.inf)
        yield Graded(part, truth, scores, np.pad(assigned, unknown))
        progress("Evaluating", part.stop, len(inputs))


def tally_model(
    model: Model,
    inputs: Inputs,
    labels: Sequence[Sequence[str]],
    policy: Policy = AS_LEARNED,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> tuple[list[str], Tally]:
    names, _ = label_numbers(model, labels)
    tally = Tally(len(names))
    for _, *cells in grade(model, inputs, labels, policy, jobs, progress):
        tally.add(*cells)
    return names, tally
