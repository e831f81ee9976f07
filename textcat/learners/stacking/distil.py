"""Distilling the folds' networks into one narrow network, which labels sooner.

Networks that learned from much the same documents have many units that mean the same. Those are
merged, and the output layer is fitted anew to the wide network's scores.
"""

from dataclasses import replace

import numpy as np

from textcat.features.rows import Rows
from textcat.learners.stacking.base_models import ReluNetwork, WeightTable
from textcat.parallel import slices

WIDTHS = (32, 64, 96, 128)
# The error that is allowed, over the spread of the scores. Up to this, micro-F1 on the training
# folds of eight corpora fell by 0.1 at most.
TOLERANCE = 0.16
PROBES, ROUNDS = 2000, 4
MOST_LABELS = 1000  # so many need every unit


def distilled(network: ReluNetwork, rows: Rows, random: np.random.Generator) -> ReluNetwork:
    """The narrowest that scores about as `network` does on texts like these `rows`; or itself."""
    table = network.inputs
    widths = [width for width in WIDTHS if width < table.width]
    if not widths or len(network.biases) > MOST_LABELS:
        return network
    sums = _probed(network, rows, random)
    scores, products = np.maximum(sums, 0) @ network.outputs, sums.T @ sums
    sizes = np.sqrt(products.diagonal()) + 1e-9
    worth = np.linalg.norm(network.outputs, axis=1) * np.maximum(sums, 0).std(axis=0)
    for width in widths:
        members = _clusters(products / sizes / sizes[:, None], worth, width)
        mix = members * (worth / sizes)[:, None]
        mix /= (sums @ mix).std(axis=0) + 1e-9
        design = np.hstack([np.maximum(sums @ mix, 0), np.ones((len(sums), 1), np.float32)])
        ridge = design.T @ design + np.eye(width + 1)
        outputs = np.linalg.solve(ridge, design.T @ scores).astype(np.float32)
        if np.sqrt(np.mean((design @ outputs - scores) ** 2)) <= TOLERANCE * scores.std():
            parts = slices(len(table.codes), 4096)
            inputs = np.vstack([table.codes[part, : table.width] @ mix for part in parts])
            inputs *= table.scales[:, None]
            biases = network.hidden_biases @ mix, network.biases + outputs[-1]
            return ReluNetwork(WeightTable.of(inputs), biases[0], outputs[:-1], biases[1])
    return network


def _probed(network: ReluNetwork, rows: Rows, random: np.random.Generator) -> np.ndarray:
    """The units' sums for rows that it has not learned by heart: parts of two, put together."""
    sums = np.zeros((PROBES, len(network.hidden_biases)), np.float32)
    for most, biases in ((1.0, network.hidden_biases), (0.5, 0 * network.hidden_biases)):
        some = replace(rows, mentions=None).take(random.integers(len(rows), size=PROBES))
        shares = random.uniform(0, most, PROBES).repeat(some.lengths())
        sums += network.inputs.product(some.where(random.random(len(shares)) < shares), biases)
    return sums


def _clusters(likeness: np.ndarray, worth: np.ndarray, count: int) -> np.ndarray:
    """Units by clusters, 1 for a member. By k-means, from the units that are most unlike."""
    seeds, nearest = [], np.full(len(worth), -1.0)
    for _ in range(count):
        seeds.append(int((worth * (1 - nearest)).argmax()))
        nearest = np.maximum(nearest, likeness[seeds[-1]])
    members = np.eye(len(worth), dtype=np.float32)[:, seeds]
    for _ in range(ROUNDS):
        centres = members * worth[:, None]
        pulls = likeness @ centres
        pulls /= np.sqrt(np.abs((centres * pulls).sum(axis=0))) + 1e-9
        members = np.eye(count, dtype=np.float32)[pulls.argmax(axis=1)]
    return members
