"""A seeded search for better settings, judged on training folds."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from textcat.features.inputs import Inputs, take_inputs
from textcat.features.recipe import GRAMS, LEAD
from textcat.features.rows import Rows
from textcat.features.vectorizer import Vectorizer
from textcat.learners.variant import NetworkSettings
from textcat.progress import Progress, no_progress
from textcat.training.prepare import Encoded, Prepared, prepare
from textcat.training.settings import Settings, StageSettings
from textcat.training.stage import StageTrainer

MOST_DOCUMENTS = 8000
# A gain in log loss of fewer standard errors than this is taken for luck.
LEAST_GAIN = 2.5

# What a trial multiplies or divides each setting by, likeliest gains first.
DIALS = {
    "stage.dense_cost": 2.5,
    "features.encoder_weight": 1.5,
    "stage.linear_cost": 2.0,
    "features.longest_gram": 1.33,
    "features.lead_length": 1.8,
    "features.grams": 1.4,
    "features.lead": 1.5,
    "features.pairs": 1.5,
    "features.idf_power": 1.5,
    "stage.term_weights": 1.6,
    "network.input_dropout": 1.6,
    "network.steps": 2.0,
    "network.input_rate": 2.0,
    "network.margin": 1.7,
    "network.output_rate": 2.0,
}
MOST_TURNS = 3


def search(
    inputs: Inputs,
    truth: Rows,
    names: Sequence[str],
    settings: Settings,
    encoded: Encoded | None,
    jobs: int | None,
    progress: Progress,
) -> Settings:
    """Turn one dial a trial, and keep each turn that lowers the out-of-fold log loss."""
    random = np.random.default_rng([settings.seed, 1])
    if len(inputs) > MOST_DOCUMENTS:
        some = np.sort(random.permutation(len(inputs))[:MOST_DOCUMENTS])
        inputs, truth = take_inputs(inputs, some), truth.take(some)
        encoded = encoded._replace(documents=encoded.documents[some]) if encoded else None

    def run(trial: Settings) -> tuple[np.ndarray, Prepared]:
        data = prepare(inputs, truth, names, trial, jobs, no_progress, encoded)
        held_out = StageTrainer(data, _cheap(trial), jobs, no_progress).train().held_out
        return held_out.log_losses(truth), data

    progress("Trying settings", 0, settings.trials)
    best, data = run(settings)
    # A move is a dial, the power of its factor, and how many turns of it were kept before.
    moves = deque((dial, int(random.choice([-1, 1])), 0) for dial in DIALS if _matters(dial, data))
    moves.extend([(dial, -power, 0) for dial, power, _ in moves])
    trials = 0
    while moves and trials < settings.trials:
        trials += 1
        dial, power, turns = moves.popleft()
        turned = _turned(settings, dial, DIALS[dial] ** power)
        losses, _ = run(turned)
        gains = best - losses
        if gains.mean() > LEAST_GAIN * gains.std() / len(gains) ** 0.5:
            settings, best = turned, losses
            moves = deque(move for move in moves if move[0] != dial)
            if turns + 1 < MOST_TURNS:
                moves.appendleft((dial, power, turns + 1))
        progress("Trying settings", trials, min(trials + len(moves), settings.trials))
    return replace(settings, trials=trials)


def _cheap(settings: Settings) -> Settings:
    """Default-sized networks, a judge with no luck in it, and other folds than the final ones."""
    assert settings.stage
    stage = replace(settings.stage, folds=StageSettings.folds, hidden=0, judges=1, watched_labels=0)
    network = replace(settings.network, hidden=NetworkSettings.hidden)
    return replace(settings, seed=settings.seed + 1, ensemble=1, network=network, stage=stage)


def _matters(dial: str, data: Prepared) -> bool:
    if "dense" in dial:
        return data.dense_width > 0
    if not isinstance(data.featurizer, Vectorizer):
        return not dial.startswith("features")
    weights = data.featurizer.recipe.weights
    in_use = {"encoder": data.embedding, "gram": weights[GRAMS], "lead": weights[LEAD]}
    return all(used for word, used in in_use.items() if word in dial)


def _turned(settings: Settings, dial: str, factor: float) -> Settings:
    group, name = dial.split(".")
    part = getattr(settings, group)
    value = getattr(part, name)
    turned = round(value * factor) if isinstance(value, int) else round(value * factor, 4)
    return replace(settings, **{group: replace(part, **{name: turned})})
