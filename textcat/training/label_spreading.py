"""Improving guesses for many documents at once: neighbours should agree, and each label should
come about as often as it is known to.

The constants were set on the training parts of CLINC150, Banking77, Reuters and cooking titles.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from textcat.features.rows import Rows, Sparse
from textcat.learners.ranking import best_labels
from textcat.loops import training_loop
from textcat.parallel import slices, thread_map

NEIGHBOURS = 15
SHARPNESS = 3  # a link weighs its cosine to this power
FROM_NEIGHBOURS = 0.85  # the rest of a document's guess stays its own first one
# Words that would cost more additions than this for each document are too common to link texts.
WORK = 20_000
BALANCING_ROUNDS, MOST_SCALE = 10, 100


class Guesses(NamedTuple):
    """Documents by candidates."""

    labels: np.ndarray
    probabilities: np.ndarray


def neighbour_graph(points: Rows | np.ndarray, jobs: int | None) -> Rows:
    """Each document is linked to its nearest by cosine, and they to it. A row adds up to 1."""
    from scipy import sparse

    count, cosines_of = len(points), _cosines(points)

    def nearest(part: slice) -> tuple[np.ndarray, np.ndarray]:
        cosines = cosines_of(part)
        np.fill_diagonal(cosines[:, part], 0)
        found = best_labels(cosines, NEIGHBOURS)
        return found, np.take_along_axis(cosines, found, axis=1)

    found, cosines = map(
        np.vstack, zip(*thread_map(nearest, slices(count, 200), jobs), strict=True)
    )
    weights, starts = np.maximum(cosines, 0) ** SHARPNESS, np.arange(count + 1) * found.shape[1]
    links = sparse.csr_array((weights.ravel(), found.ravel(), starts), (count, count))
    links = links + links.T
    return Rows.from_matrix(links.multiply(1 / (links.sum(axis=1)[:, None] + 1e-9)))


def _cosines(points: Rows | np.ndarray) -> Callable[[slice], np.ndarray]:
    """A function from some of the points to their cosines with all."""
    if not isinstance(points, Rows):
        vectors = centred(points, points)
        return lambda part: vectors[part] @ vectors.T
    lengths = np.sqrt(np.bincount(points.owners(), points.values**2)).astype(np.float32)
    rows = replace(points, values=points.values / lengths[points.owners()])
    counts = rows.column_counts()
    ordered = np.sort(counts)
    most = ordered[np.cumsum(ordered**2) <= WORK * len(rows)].max(initial=0)
    rows = rows.where(counts[rows.columns] <= most)
    transposed = rows.transposed()
    return lambda part: rows.part(part).dot(transposed)


def centred(vectors: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Less what all the texts have in common, and of unit length again."""
    vectors = vectors - among.mean(axis=0)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def spread(
    graph: Rows, first: Guesses, now: Guesses, free: np.ndarray, steps: int, width: int
) -> Guesses:
    """Label spreading (Zhou et al., 2004). Only the `free` documents change."""
    shares = (free * np.float32(FROM_NEIGHBOURS)) * (graph.lengths() > 0)
    room = np.zeros(width, np.float32), np.empty(width, np.int64)
    for _ in range(steps):
        after = Guesses(first.labels.copy(), np.zeros_like(first.probabilities))
        _step(graph.arrays, shares, first, now, after, *room)
        now = after
    return now


@training_loop
def _step(
    graph: Sparse,
    shares: np.ndarray,
    at_first: Guesses,
    before: Guesses,
    after: Guesses,
    totals: np.ndarray,
    touched: np.ndarray,
) -> None:
    """Each row of `before` is best first, and so will those of `after` be."""
    starts, neighbours, weights = graph
    (first_labels, first), (labels, now), (new_labels, new) = at_first, before, after
    kept = first.shape[1]
    for document in range(len(shares)):
        for k in range(kept):
            touched[k] = first_labels[document, k]
            totals[touched[k]] = (1 - shares[document]) * first[document, k] + 1e-9
        count = kept
        for link in range(starts[document], starts[document + 1] if shares[document] else 0):
            other, weight = neighbours[link], shares[document] * weights[link]
            for k in range(kept):
                if now[other, k] < 0.005:
                    break
                label = labels[other, k]
                if totals[label] == 0:
                    touched[count] = label
                    count += 1
                totals[label] += weight * now[other, k] + 1e-9
        for label in touched[:count]:
            total, totals[label] = totals[label], 0
            place = kept
            while place > 0 and new[document, place - 1] < total:
                if place < kept:
                    new[document, place] = new[document, place - 1]
                    new_labels[document, place] = new_labels[document, place - 1]
                place -= 1
            if place < kept:
                new[document, place], new_labels[document, place] = total, label


def balanced(guesses: Guesses, prior: np.ndarray, single: bool, strength: float) -> Guesses:
    """Scale each label's odds until its mean probability nears `prior`: Sinkhorn's iteration, which
    a `strength` under 1 holds back. `single`: a document's probabilities add up to 1.
    """
    labels, given = guesses
    scales = np.ones(len(prior), np.float32)
    for _ in range(BALANCING_ROUNDS if strength else 1):
        found = given * scales[labels]
        found /= (found.sum(axis=1, keepdims=True) if single else 1 - given + found) + 1e-12
        means = np.bincount(labels.ravel(), found.ravel(), len(prior)) / len(labels)
        scales[:] = np.clip(
            (scales * prior / (means + 1e-9)) ** strength, 1 / MOST_SCALE, MOST_SCALE
        )
    order = np.argsort(-found, axis=1, kind="stable")
    return Guesses(*(np.take_along_axis(array, order, axis=1) for array in (labels, found)))


def label_prior(targets: Rows) -> np.ndarray:
    """Each label's share of the documents. Differences that chance explains are evened out."""
    counts = targets.column_counts()
    mean = counts.mean()
    beyond_chance = max(counts.var() - mean, 0)
    shrunk = mean + (counts - mean) * beyond_chance / (beyond_chance + mean + 1e-9)
    return shrunk / max(len(targets), 1)
