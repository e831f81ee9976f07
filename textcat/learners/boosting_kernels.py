"""The search for the best rule of a boosting round."""

import numpy as np

from textcat.compiling import kernel


@kernel
def weigh(weights: np.ndarray, members: np.ndarray) -> np.ndarray:
    """The members' total weight for each label: where it is true, and where it is false."""
    totals = np.zeros((2, weights.shape[1]))
    for document in range(len(weights)):
        if members[document]:
            for label in range(weights.shape[1]):
                totals[0, label] += max(weights[document, label], 0.0)
                totals[1, label] += max(-weights[document, label], 0.0)
    return totals


@kernel
def best_split(
    lists: tuple[np.ndarray, np.ndarray, np.ndarray],
    candidates: np.ndarray,
    weights: np.ndarray,
    members: np.ndarray,
    totals: np.ndarray,
) -> tuple[float, int, float]:
    """The split of the members with the least Z, as (Z, list, cut); the list is -1 if none splits.

    Each list holds documents by falling value, all above 0. A weight is negative where its label is
    false. Z is twice the sum, over both sides and all labels, of sqrt(true weight * false weight).
    """
    starts, documents, values = lists
    label_count = weights.shape[1]
    true_above, false_above = np.empty(label_count), np.empty(label_count)
    true_total, false_total = totals[0], totals[1]
    member_count = members.sum()
    # Not infinity, which fast arithmetic assumes away. Weights add up to 1, so no Z is above it.
    best_z, best_list, best_cut = 2.0, -1, 0.0

    for candidate in candidates:
        true_above[:], false_above[:] = 0, 0
        passed, last_value, end = 0, 0.0, starts[candidate + 1]
        # One step past the end stands for all the documents that are not in the list.
        for place in range(starts[candidate], end + 1):
            if place < end and not members[documents[place]]:
                continue
            value = values[place] if place < end else 0.0
            if value < last_value and passed < member_count:
                half_z = 0.0
                for label in range(label_count):
                    true, false = true_above[label], false_above[label]
                    below = (true_total[label] - true) * (false_total[label] - false)
                    half_z += np.sqrt(true * false) + np.sqrt(max(below, 0.0))
                if 2 * half_z < best_z:
                    best_z, best_list, best_cut = 2 * half_z, candidate, (last_value + value) / 2
            if place < end:
                document = documents[place]
                for label in range(label_count):
                    true_above[label] += max(weights[document, label], 0.0)
                    false_above[label] += max(-weights[document, label], 0.0)
                passed, last_value = passed + 1, value
    return best_z, best_list, best_cut


@kernel
def reweigh(weights: np.ndarray, members: np.ndarray, votes: np.ndarray) -> None:
    """Multiply the members' weights by exp(-vote) where the label is true, else by exp(vote)."""
    if_true, if_false = np.exp(-votes), np.exp(votes)
    for document in range(len(weights)):
        if members[document]:
            for label in range(weights.shape[1]):
                weight = weights[document, label]
                weights[document, label] *= if_true[label] if weight > 0 else if_false[label]
