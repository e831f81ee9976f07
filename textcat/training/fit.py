"""Documents and their labels to a model: features, then a learner."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import chain
from typing import NamedTuple

import numpy as np

from textcat.errors import CorpusError
from textcat.features.inputs import Inputs
from textcat.features.rows import Rows, starts_of
from textcat.learners.catalog import make_estimator
from textcat.learners.fitted.scorer import Scorer
from textcat.model.assignment import Limits
from textcat.model.model import Model
from textcat.parallel import one_blas_thread
from textcat.progress import Progress, no_progress
from textcat.training.held_out import HeldOut
from textcat.training.prepare import Prepared, encode, prepare
from textcat.training.search import search
from textcat.training.settings import Settings
from textcat.training.stage import HELD_OUT_DOCUMENTS, StageTrainer

Labels = Sequence[Sequence[str]]


class Fitted(NamedTuple):
    model: Model
    held_out: HeldOut | None  # out-of-fold answers, where training gives them
    data: Prepared


def fit_model(
    inputs: Inputs,
    labels: Labels,
    settings: Settings,
    *,
    names: Sequence[str] | None = None,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> Model:
    """Fit everything on exactly these documents. `names` fixes the labels and their order."""
    names = names or label_names(labels)
    return fit(inputs, truth_of(labels, names), names, settings, jobs, progress).model


def fit(
    inputs: Inputs,
    truth: Rows,
    names: Sequence[str],
    settings: Settings,
    jobs: int | None,
    progress: Progress,
    held_out_limit: int | None = HELD_OUT_DOCUMENTS,
) -> Fitted:
    if len(inputs) < 2:
        raise CorpusError("training needs at least two labelled documents")
    with one_blas_thread():
        encoded = encode(inputs, names, settings.features, jobs, progress)
        if settings.trials and settings.staged:
            settings = search(inputs, truth, names, settings, encoded, jobs, progress)
        data = prepare(inputs, truth, names, settings, jobs, progress, encoded)
        scorer: Scorer
        if settings.staged:
            trainer = StageTrainer(data, settings, jobs, progress)
            scorer, limits, held_out = trainer.train(held_out_limit)
        else:
            scorer, limits, held_out = fit_learner(data, settings, jobs, progress), Limits(), None
    about = {"settings": asdict(settings), "features": data.about}
    # The name of a user's stop-list says enough; its path may be private.
    about["settings"]["features"]["stoplist"] = data.about.get("stoplist")
    model = Model(tuple(names), data.featurizer, scorer, limits, data.embedding, about=about)
    return Fitted(model, held_out, data)


def fit_learner(data: Prepared, settings: Settings, jobs: int | None, progress: Progress) -> Scorer:
    """One of the papers' learners."""
    estimator = make_estimator(
        settings.learner, seed=settings.seed, ensemble=settings.ensemble, **settings.learner_options
    )
    return estimator.fit(data.rows, data.truth, jobs=jobs, progress=progress).fitted_


def label_names(labels: Labels) -> list[str]:
    return sorted(set(chain.from_iterable(labels)))


def truth_of(labels: Labels, names: Sequence[str]) -> Rows:
    numbers = {name: number for number, name in enumerate(names)}
    sets = [sorted({numbers[name] for name in some}) for some in labels]
    starts = starts_of(np.fromiter(map(len, sets), np.int64, len(sets)))
    columns = np.fromiter(chain.from_iterable(sets), np.int32, starts[-1])
    return Rows(starts, columns, np.ones(len(columns), np.float32), len(names))
