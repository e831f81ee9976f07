from dataclasses import replace

import numpy as np

from textcat.features.rows import Rows
from textcat.learners.stacking.base_models import ReluNetwork, WeightTable
from textcat.learners.stacking.distil import distilled

RANDOM = np.random.default_rng(0)
ROWS = Rows.from_dense(RANDOM.random((200, 300)) * (RANDOM.random((200, 300)) < 0.1))
TARGETS = Rows.one_each(np.arange(200) % 10, 10)


def network(units, copies):
    random = np.random.default_rng(1)
    inputs = np.tile(random.normal(size=(300, units)), copies).astype(np.float32)
    outputs = random.normal(size=(units * copies, 10)).astype(np.float32)
    biases = np.zeros(units * copies, np.float32), np.zeros(10, np.float32)
    return ReluNetwork(WeightTable.of(inputs), biases[0], outputs, biases[1])


def test_units_that_mean_the_same_are_merged_and_the_scores_stay():
    wide = network(32, 8)
    narrow = distilled(wide, ROWS, TARGETS, np.random.default_rng(2))
    assert narrow.inputs.width == 32
    new = replace(ROWS, columns=(ROWS.columns + 1) % 300)
    assert np.std(narrow.scores(new) - wide.scores(new)) < 0.05 * wide.scores(new).std()


def test_a_network_that_needs_all_its_units_keeps_them():
    wide = network(256, 1)
    assert distilled(wide, ROWS, TARGETS, np.random.default_rng(2)) is wide
