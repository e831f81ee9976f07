"""A model's quality where some of its documents were put to people for being hard.

Those are learned from, but only the others can say how the model does on a usual document.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from textcat.evaluation.metrics import Metrics, out_of_fold_metrics
from textcat.features.rows import Rows
from textcat.learners.interface import OutOfFold
from textcat.learners.ranking import is_true
from textcat.model.review import wilson_interval

# Fewer documents than this can neither check guessed labels nor measure a model.
MEASURABLE = 20
STANDARD_ERRORS = 1.96  # a 95% interval
# The saved model knows more than any fold's: all the answers, and guesses for the very documents
# that it will label. On three corpora's piles it made 8% to 48% fewer errors than was estimated.
# So the top of the interval allows for this many fewer.
FEWER_ERRORS = 0.3
WEAKEST = 8


def fair_part(answers: OutOfFold, chosen: np.ndarray) -> OutOfFold | None:
    """The answers for documents that were not `chosen`, if there are enough."""
    kept = ~chosen[answers.documents]
    if kept.sum() < MEASURABLE:
        return None
    documents, labels, scores, assigned = (array[kept] for array in answers[:4])
    support = None if answers.support is None else answers.support[kept]
    return OutOfFold(documents, labels, scores, assigned, support)


def fair_quality(fair: OutOfFold, targets: Rows) -> dict[str, Any]:
    true = targets.take(fair.documents)
    hits = (is_true(true, fair.labels) & fair.assigned).sum(axis=1)
    low, high = f1_interval(hits, true.lengths() + fair.assigned.sum(axis=1))
    interval = [low, high + FEWER_ERRORS * (1 - high)]
    return {**out_of_fold_metrics(fair, targets), "micro_f1_interval": interval}


def micro_f1(said: Sequence[Sequence[str]], true: Sequence[Sequence[str]]) -> float:
    pairs = [({*own}, {*right}) for own, right in zip(said, true, strict=True)]
    hits = sum(len(own & right) for own, right in pairs)
    return 2 * hits / max(sum(len(own) + len(right) for own, right in pairs), 1)


def f1_interval(hits: np.ndarray, sizes: np.ndarray) -> list[float]:
    """For micro-F1, from each document's right topics, and its true plus its assigned ones.

    It is Wilson's interval, for as many yes-or-no trials as would vary as much. A bootstrap's
    would be too narrow near 1, and have no width at all while no answer is wrong.
    """
    total = max(sizes.sum(), 1)
    f1 = 2 * hits.sum() / total
    variance = ((2 * hits - f1 * sizes) ** 2).sum() / total**2
    trials = min(f1 * (1 - f1) / variance, total) if variance else np.count_nonzero(sizes) or 1
    return [float(end) for end in wilson_interval(f1 * trials, trials, STANDARD_ERRORS)]


def weakest_labels(answers: OutOfFold, targets: Rows) -> list[tuple[int, float]]:
    """The labels with the lowest F1, and that F1. Random documents alone are too few for this, so
    it counts all, and is lower than it would be on usual ones.
    """
    metrics = Metrics(targets.width)
    metrics.add(targets.take(answers.documents), answers.scores, answers.assigned, answers.labels)
    found = metrics.per_label()
    order = np.lexsort((-found["support"], found["f1"]))
    order = order[(found["support"][order] > 0) & (found["f1"][order] < 1)][:WEAKEST]
    return [(label, float(found["f1"][label])) for label in order.tolist()]
