"""A seeded search for better settings, judged on training folds."""

from collections.abc import Sequence

import numpy as np

from textcat.features.inputs import Inputs, take_inputs
from textcat.features.rows import Rows
from textcat.parallel import Progress
from textcat.training.prepare import Encoded
from textcat.training.settings import Settings

MOST_DOCUMENTS = 12_000
ROUND = 6  # trials that start from the same settings

# Each may be multiplied or divided by its factor.
DIALS = {
    ("stage", "linear_cost"): 2.0,
    ("features", "pairs"): 1.5,
    ("features", "idf_power"): 1.5,
    ("features", "lead"): 1.5,
    ("features", "grams"): 1.5,
    ("features", "encoder_weight"): 1.5,
    ("stage", "dense_cost"): 2.5,
    ("stage", "term_weights"): 1.6,
    ("features", "gram_length"): 1.33,
    ("features", "lead_length"): 2.0,
    ("network", "input_rate"): 2.0,
    ("network", "steps"): 2.0,
    ("network", "margin"): 2.0,
    ("network", "output_rate"): 2.0,
}

Move = tuple[tuple[str, str], float]


def search(
    inputs: Inputs,
    truth: Rows,
    names: Sequence[str],
    settings: Settings,
    encoded: Encoded | None,
    jobs: int | None,
    progress: Progress,
) -> Settings:
    """Turn one dial a trial, and keep each turn that lowers the out-of-fold log loss.

    Trials use small networks, and other folds than the final model.
    """
    random = np.random.default_rng([settings.seed, 1])
    if len(inputs) > MOST_DOCUMENTS:
        some = np.sort(random.permutation(len(inputs))[:MOST_DOCUMENTS])
        inputs, truth = take_inputs(inputs, some), truth.take(some)
        encoded = encoded and encoded._replace(documents=encoded.documents[some])
    raise NotImplementedError
