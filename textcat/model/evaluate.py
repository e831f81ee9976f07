"""Measuring a model against documents whose labels are known."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from textcat.corpus.labels import label_key
from textcat.errors import CorpusError
from textcat.evaluation.metrics import Metrics
from textcat.features.inputs import Inputs, fingerprint, slice_inputs
from textcat.features.rows import Rows, starts_of
from textcat.model.hierarchy import Family
from textcat.model.model import Model
from textcat.model.policy import AS_LEARNED, Policy
from textcat.parallel import core_count, slices
from textcat.progress import Progress, no_progress

# On this many documents, under this share of the held-out error is too good to be true.
TELLING_DOCUMENTS, SUSPECT_ERROR = 100, 1 / 3

Labels = Sequence[Sequence[str]]


class Graded(NamedTuple):
    """Some documents; and for each of them and every label, the target and the model's answer."""

    documents: slice
    targets: np.ndarray
    scores: np.ndarray
    assigned: np.ndarray
    thresholds: np.ndarray  # only for the labels that the model knows


class Evaluation(NamedTuple):
    overall: dict[str, float]
    per_topic: dict[str, dict[str, Any]]  # commonest first
    notes: list[str]

    def as_json(self, copies_left_out: int) -> dict[str, Any]:
        return {**self.overall, "copies_left_out": copies_left_out, "per_topic": self.per_topic}

    def topics_seen(self) -> dict[str, dict[str, Any]]:
        """Those that are true of some document, or were assigned to one."""
        return {
            name: row for name, row in self.per_topic.items() if row["support"] or row["predicted"]
        }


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
    labels = model.topics.resolved(labels, model.with_ancestors)
    names, numbers = label_numbers(model, labels)
    family = Family.of(names, model.topics).matrix if model.topics.parents else None
    metrics, unknown = Metrics(len(names), family), ((0, 0), (0, len(names) - len(model.labels)))
    for part in slices(len(inputs), 4 * core_count(jobs) * model.batch_size):
        found = model.predict_all(slice_inputs(inputs, part), policy, jobs)
        targets = targets_of(labels[part], numbers, len(names))
        metrics.add(targets, found.scores, found.assigned)
        if watch:
            scores = np.pad(found.scores, unknown, constant_values=-np.inf)
            assigned = np.pad(found.assigned, unknown)
            watch(Graded(part, targets.to_dense() > 0, scores, assigned, found.thresholds))
        progress("Evaluating", part.stop, len(inputs))
    return metrics


def evaluate(
    model: Model,
    inputs: Inputs,
    labels: Labels,
    policy: Policy = AS_LEARNED,
    jobs: int | None = None,
    progress: Progress = no_progress,
    watch: Callable[[Graded], None] | None = None,
) -> Evaluation:
    """`measure`, by topic too, with checks that these documents can tell the model's quality."""
    labels = model.topics.resolved(labels, model.with_ancestors)
    names, _ = label_numbers(model, labels)
    metrics = measure(model, inputs, labels, policy, jobs, progress, watch)
    columns = {metric: values.tolist() for metric, values in metrics.per_label().items()}
    support, known = columns["support"], len(model.labels)
    if any(support[known:]) and not any(support[:known]):
        raise CorpusError(
            f"the corpus's labels, such as '{names[known]}', are none of the model's, such as "
            f"'{names[0]}'; check -m and --label-column"
        )
    notes = []
    if unknown := names[known:]:
        listed = ", ".join(unknown[:5]) + (", ..." if len(unknown) > 5 else "")
        notes.append(f"Topics that the model does not know count as missed: {listed}")
    overall = metrics.overall()
    if doubt := _doubt_of_novelty(model, inputs, labels, overall["micro_f1"]):
        notes.append(doubt)
    order = sorted(range(len(names)), key=lambda label: -support[label])
    per_topic = {names[i]: {metric: values[i] for metric, values in columns.items()} for i in order}
    for label, row in per_topic.items():
        row |= {"name": name} if (name := model.topics.names.get(label)) else {}
    return Evaluation(overall, per_topic, notes)


def _doubt_of_novelty(model: Model, inputs: Inputs, labels: Labels, micro_f1: float) -> str | None:
    """A note if the model was, or seems to have been, trained on this corpus."""
    trained = model.about.get("corpus", {})
    if trained.get("documents") == len(inputs) and trained["fingerprint"] == fingerprint(
        inputs, labels
    ):
        return "The model was trained on these very documents: new ones will score lower."
    expected = (model.about.get("held_out") or {}).get("micro_f1", 1)
    if len(inputs) >= TELLING_DOCUMENTS and 1 - micro_f1 < SUSPECT_ERROR * (1 - expected):
        return (
            f"This is far above the model's held-out micro-F1 of {expected:.2f}: "
            "if it was trained on these documents, new ones will score lower."
        )
    return None
