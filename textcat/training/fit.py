"""Documents and their labels to a model: features, then a learner."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from textcat.errors import CorpusError
from textcat.features.blocks import BLOCK_NAMES
from textcat.features.fitting import fit_vectorizer
from textcat.features.inputs import Inputs
from textcat.features.rows import Rows, starts_of
from textcat.features.scaling import Scaler
from textcat.features.vectorizer import Vectorizer
from textcat.learners.catalog import make_estimator
from textcat.model.model import Model
from textcat.parallel import Progress, counting, no_progress, one_blas_thread, slices, thread_map
from textcat.training.held_out import HeldOut
from textcat.training.settings import Settings
from textcat.training.stage import HELD_OUT_DOCUMENTS, StageTrainer

Labels = Sequence[Sequence[str]]


class Prepared(NamedTuple):
    """A corpus as a learner sees it."""

    featurizer: Vectorizer | Scaler
    rows: Rows
    cues: Rows | None
    about: dict[str, Any]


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
    return fit(inputs, truth_of(labels, names), names, settings, jobs, progress)[0]


def fit(
    inputs: Inputs,
    truth: Rows,
    names: Sequence[str],
    settings: Settings,
    jobs: int | None,
    progress: Progress,
    held_out_limit: int | None = HELD_OUT_DOCUMENTS,
) -> tuple[Model, HeldOut | None]:
    """The model, and the out-of-fold answers if its training gives any."""
    if len(inputs) < 2:
        raise CorpusError("training needs at least two labelled documents")
    with one_blas_thread():
        data = prepare(inputs, truth, names, settings, jobs, progress)
        about = {"settings": asdict(settings), "features": data.about}
        if settings.staged:
            trainer = StageTrainer(data.rows, truth, settings, jobs, progress)
            scorer, limits, held_out = trainer.train(data.cues, held_out_limit)
            return Model(tuple(names), data.featurizer, scorer, limits, about=about), held_out
        estimator = make_estimator(
            settings.learner,
            seed=settings.seed,
            ensemble=settings.ensemble,
            **settings.learner_options,
        )
        estimator.fit(data.rows, truth, jobs=jobs, progress=progress)
        return Model(tuple(names), data.featurizer, estimator.fitted_, about=about), None


def label_names(labels: Labels) -> list[str]:
    return sorted(set(chain.from_iterable(labels)))


def truth_of(labels: Labels, names: Sequence[str]) -> Rows:
    numbers = {name: number for number, name in enumerate(names)}
    sets = [sorted({numbers[name] for name in some}) for some in labels]
    starts = starts_of(np.fromiter(map(len, sets), np.int64, len(sets)))
    columns = np.fromiter(chain.from_iterable(sets), np.int32, starts[-1])
    return Rows(starts, columns, np.ones(len(columns), np.float32), len(names))


def prepare(
    inputs: Inputs,
    truth: Rows,
    names: Sequence[str],
    settings: Settings,
    jobs: int | None,
    progress: Progress,
) -> Prepared:
    if isinstance(inputs, Rows):
        unscaled = Scaler(np.ones(inputs.width, np.float32))
        scaler = Scaler.fit(inputs) if settings.scale_numbers else unscaled
        about: dict[str, Any] = {"counts": {"attributes": inputs.width}}
        return Prepared(scaler, scaler.transform(inputs), None, about)

    progress("Choosing features", 0, None)
    vectorizer, cues, stoplist = fit_vectorizer(inputs, truth, names, settings.features, jobs)
    advance = counting(progress, "Counting words", len(inputs))

    def transform(part: slice) -> Rows:
        rows = vectorizer.transform(inputs[part]).rows
        advance(len(rows))
        return rows

    parts = thread_map(transform, slices(len(inputs), 1000), jobs)
    counts = np.bincount(vectorizer.column_blocks).tolist()
    about = {
        "counts": {name: count for name, count in zip(BLOCK_NAMES, counts, strict=False) if count},
        "stoplist": stoplist,
        "stemmer": vectorizer.lexicon.stemmer,
    }
    return Prepared(vectorizer, Rows.stack(parts), cues, about)
