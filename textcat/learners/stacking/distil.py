"""Distilling the folds' networks into one narrow network, which labels sooner.

Networks that learned from much the same documents have many units that mean the same. Those are
merged, and the output layer is fitted anew to the wide network's scores.
"""

from dataclasses import replace

import numpy as np

from textcat.features.rows import Rows
from textcat.learners.ranking import best_labels
from textcat.learners.stacking.base_models import ReluNetwork, WeightTable
from textcat.parallel import slices

WIDTHS = (32, 64, 96, 128)
# The error allowed in a probe's best few scores, over their spread. Up to this, micro-F1 on the
# training folds of ten corpora fell by about 0.1.
TOLERANCE, LEADERS = 0.14, 4
# With fewer rows than this, the networks differ more and their mean is worth more.
FEW_ROWS, FEW_ROWS_TOLERANCE = 5000, 0.09
OTHERS = 0.1  # the weight of the other scores
PROBES, ROUNDS = 3000, 4
MOST_LABELS = 1000  # so many need every unit


def distilled(
    network: ReluNetwork, rows: Rows, targets: Rows, random: np.random.Generator
) -> ReluNetwork:
    """The narrowest that scores about as `network` does on texts like these `rows`; or itself."""
    table = network.inputs
    widths = [width for width in WIDTHS if width < table.width]
    if not widths or len(network.biases) > MOST_LABELS:
        return network
    sums = _probed(network, rows, targets, random)
    scores, products = np.maximum(sums, 0) @ network.outputs, sums.T @ sums
    sizes = np.sqrt(products.diagonal()) + 1e-9
    worth = np.linalg.norm(network.outputs, axis=1) * np.maximum(sums, 0).std(axis=0)
    leading = np.zeros(scores.shape, bool)
    np.put_along_axis(leading, best_labels(scores + network.biases, LEADERS), True, axis=1)
    tolerance = FEW_ROWS_TOLERANCE if len(rows) < FEW_ROWS else TOLERANCE
    for width in widths:
        members = _clusters(products / sizes / sizes[:, None], worth, width)
        mix = members * (worth / sizes)[:, None]
        mix /= (sums @ mix).std(axis=0) + 1e-9
        design = np.hstack([np.maximum(sums @ mix, 0), np.ones((len(sums), 1), np.float32)])
        outputs = _output_layer(design, scores, leading)
        errors = (design @ outputs - scores)[leading]
        if np.sqrt(np.mean(errors**2)) <= tolerance * scores[leading].std():
            parts = slices(len(table.codes), 4096)
            inputs = np.vstack([table.codes[part, : table.width] @ mix for part in parts])
            inputs *= table.scales[:, None]
            biases = network.hidden_biases @ mix, network.biases + outputs[-1]
            return ReluNetwork(WeightTable.of(inputs), biases[0], outputs[:-1], biases[1])
    return network


def _output_layer(design: np.ndarray, scores: np.ndarray, leading: np.ndarray) -> np.ndarray:
    """By least squares, in which a label's score counts for more where it is among the leaders."""
    shared = OTHERS * design.T @ design + np.eye(design.shape[1], dtype=np.float32)
    moments = design.T @ (scores * (leading + np.float32(OTHERS)))
    columns = []
    for label, own in enumerate(map(design.__getitem__, leading.T)):
        columns.append(np.linalg.solve(shared + own.T @ own, moments[:, label]))
    return np.array(columns).T.copy()


def _probed(
    network: ReluNetwork, rows: Rows, targets: Rows, random: np.random.Generator
) -> np.ndarray:
    """The units' sums for rows that it has not learned by heart: parts of two, put together."""
    sums = np.zeros((PROBES, len(network.hidden_biases)), np.float32)
    # Half of the draws go to all labels alike, or the rare ones would be forgotten.
    rarity = np.bincount(targets.owners(), 1 / targets.column_counts()[targets.columns], len(rows))
    chances = (rarity / rarity.sum() + 1 / len(rows)) / 2
    for most, biases in ((1.0, network.hidden_biases), (0.5, 0 * network.hidden_biases)):
        some = replace(rows, mentions=None).take(random.choice(len(rows), PROBES, p=chances))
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
