"""A seeded search for better settings, judged on training folds."""

from collections import deque
from dataclasses import replace
from typing import Any

import numpy as np

from textcat.features.rows import Rows
from textcat.features.vectorizer import GRAMS, LEAD, Vectorizer
from textcat.learners.interface import OutOfFold
from textcat.learners.ranking import is_true
from textcat.learners.stacking.hyperparameters import NetworkSettings
from textcat.learners.stacking.learner import StackingLearner
from textcat.progress import no_progress
from textcat.training.prepare import Examples, Prepared, Preparer
from textcat.training.settings import Settings

MOST_DOCUMENTS = 8000
# A gain in log loss of fewer standard errors than this is taken for luck.
LEAST_GAIN = 2.5

# What a trial multiplies or divides each setting by, likeliest gains first.
FACTORS = {
    "learner.svm.dense_cost": 2.5,
    "features.encoder_weight": 1.5,
    "learner.svm.cost": 2.0,
    "features.longest_gram": 1.33,
    "features.lead_length": 1.8,
    "features.grams": 1.4,
    "features.lead": 1.5,
    "features.pairs": 1.5,
    "features.idf_power": 1.5,
    "learner.svm.term_weights": 1.6,
    "learner.network.input_dropout": 1.6,
    "learner.network.steps": 2.0,
    "learner.network.input_rate": 2.0,
    "learner.network.margin": 1.7,
    "learner.network.output_rate": 2.0,
}
MOST_REPEATS = 3


def search(examples: Examples, settings: Settings, preparer: Preparer) -> Settings:
    """Change one hyperparameter a trial, and keep what lowers the out-of-fold log loss."""
    random, progress = np.random.default_rng([settings.seed, 1]), preparer.progress
    if len(examples.inputs) > MOST_DOCUMENTS:
        examples = examples.take(np.sort(random.permutation(len(examples.inputs))[:MOST_DOCUMENTS]))

    def run(trial: Settings) -> tuple[np.ndarray, Prepared]:
        prepared = preparer.quiet().prepare(examples, trial)
        # With another seed, these are not the folds from which the estimate will come.
        learner, seed = _cheap(trial.learner), trial.seed + 1
        answers = learner.fit(prepared.data, seed, 0, preparer.jobs, no_progress).out_of_fold
        assert answers
        return _log_losses(answers, examples.targets), prepared

    progress("Trying settings", 0, settings.trials)
    best, prepared = run(settings)
    # A move is a name, the power of its factor, and how many such changes were kept before.
    moves = deque(
        (name, int(random.choice([-1, 1])), 0) for name in FACTORS if _matters(name, prepared)
    )
    moves.extend([(name, -power, 0) for name, power, _ in moves])
    trials = 0
    while moves and trials < settings.trials:
        trials += 1
        name, power, repeats = moves.popleft()
        changed = _scaled(settings, name, FACTORS[name] ** power)
        losses, _ = run(changed)
        gains = best - losses
        if gains.mean() > LEAST_GAIN * gains.std() / len(gains) ** 0.5:
            settings, best = changed, losses
            moves = deque(move for move in moves if move[0] != name)
            if repeats + 1 < MOST_REPEATS:
                moves.appendleft((name, power, repeats + 1))
        progress("Trying settings", trials, min(trials + len(moves), settings.trials))
    return replace(settings, trials=trials)


def _cheap(learner: Any) -> StackingLearner:
    """With default-sized networks, and a reranker that has no luck in it."""
    reranker = replace(learner.reranker, hidden=0, ensemble=1, context_labels=0)
    network = replace(learner.network, hidden=NetworkSettings.hidden)
    folds = StackingLearner.folds
    return replace(learner, folds=folds, ensemble=1, network=network, reranker=reranker)


def _log_losses(answers: OutOfFold, targets: Rows) -> np.ndarray:
    """In document order. A true label that is no candidate had one chance in a thousand."""
    true = targets.take(answers.documents)
    right = is_true(true, answers.labels)
    likelihoods = np.maximum(np.where(right, answers.scores, 1 - answers.scores), 0.001)
    missed = true.lengths() - right.sum(axis=1)
    return (-np.log(likelihoods).sum(axis=1) - missed * np.log(0.001))[answers.documents.argsort()]


def _matters(name: str, prepared: Prepared) -> bool:
    if "dense" in name:
        return prepared.data.dense_width > 0
    if not isinstance(prepared.featurizer, Vectorizer):
        return not name.startswith("features")
    weights = prepared.featurizer.config.weights
    in_use = {"encoder": prepared.embedding, "gram": weights[GRAMS], "lead": weights[LEAD]}
    return all(used for word, used in in_use.items() if word in name)


def _scaled(settings: Any, path: str, factor: float) -> Any:
    """A copy in which the hyperparameter at this dotted path is multiplied."""
    if not path:
        return round(settings * factor, None if isinstance(settings, int) else 4)
    name, _, rest = path.partition(".")
    return replace(settings, **{name: _scaled(getattr(settings, name), rest, factor)})
