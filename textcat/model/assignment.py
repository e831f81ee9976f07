"""From scores to assigned labels."""

from dataclasses import dataclass

import numpy as np

from textcat.learners.fitted.ranking import best_labels
from textcat.model.policy import Policy


@dataclass(frozen=True)
class Limits:
    """How few and how many labels a document may get."""

    least: int = 0
    most: int | None = None

    def under(self, policy: Policy) -> "Limits":
        """What the user asks for wins: a cut of their own sets the learned limits aside."""
        learned = self if policy.threshold is None else Limits()
        least = learned.least if policy.min_labels is None else policy.min_labels
        if policy.max_labels is not None:
            return Limits(min(least, policy.max_labels), policy.max_labels)
        return Limits(least, learned.most and max(learned.most, least))


def assign(scores: np.ndarray, cuts: np.ndarray, limits: Limits) -> tuple[np.ndarray, np.ndarray]:
    """Which labels are assigned, and the cuts as the limits moved them for each document."""
    cuts = np.array(np.broadcast_to(cuts, scores.shape), scores.dtype)
    assigned = scores > cuts
    counts = assigned.sum(axis=1)
    wanted = np.clip(counts, min(limits.least, scores.shape[1]), limits.most)
    off = np.flatnonzero(wanted != counts)
    if len(off):
        assigned[off], cuts[off] = _exactly(scores[off], cuts[off], wanted[off])
    return assigned, cuts


def _exactly(
    scores: np.ndarray, cuts: np.ndarray, wanted: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Drop the worst labels above their cuts, or add the best below them."""
    above = scores > cuts
    surplus = (above.sum(axis=1) > wanted)[:, None]
    order = passing_first(scores, above, int(wanted.max()) + 1)
    assigned = np.zeros_like(above)
    np.put_along_axis(assigned, order, np.arange(order.shape[1]) < wanted[:, None], axis=1)
    last = scores.min(axis=1, keepdims=True, where=assigned & (surplus | ~above), initial=np.inf)
    rest = scores.max(axis=1, keepdims=True, where=~assigned & (above | ~surplus), initial=-np.inf)
    between = (np.where(last < np.inf, last, rest) + np.where(rest > -np.inf, rest, last)) / 2
    return assigned, np.where(surplus, np.maximum(cuts, between), np.minimum(cuts, between))


def passing_first(scores: np.ndarray, passing: np.ndarray, count: int) -> np.ndarray:
    """Each row's first `count` labels: those that pass, then the rest, each best first."""
    order = best_labels(scores, count)
    passes = np.take_along_axis(passing, order, axis=1)
    expected = np.arange(order.shape[1]) < passing.sum(axis=1, keepdims=True)
    # Cuts differ by label, so now and then one that passes scores below one that does not.
    odd = np.flatnonzero((passes != expected).any(axis=1))
    order[odd] = np.lexsort((-scores[odd], ~passing[odd]))[:, :count]
    return order
