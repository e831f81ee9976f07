"""A whole training run: the model, with what it was trained on and how well it does."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from textcat.errors import CorpusError
from textcat.evaluation.folds import assign_folds
from textcat.features.inputs import Inputs
from textcat.installation import __version__
from textcat.model.assignment import passing_first
from textcat.model.evaluate import tally_model
from textcat.model.fingerprint import fingerprint
from textcat.model.model import Model
from textcat.parallel import slices_of_matrix, thread_map
from textcat.progress import Progress, counting, no_progress
from textcat.training.fit import Labels, fit, fit_learner, label_names, truth_of
from textcat.training.held_out import HeldOut
from textcat.training.prepare import Prepared
from textcat.training.settings import Settings

FOLDS = 3
KEPT_LABELS = 50


def train_model(
    inputs: Inputs,
    labels: Labels,
    settings: Settings,
    *,
    test: tuple[Inputs, Labels] | None = None,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> Model:
    """Train on all of `inputs`. Quality is measured on `test`, or else by cross-validation."""
    names = label_names(labels)
    check_learnable(names)
    truth = truth_of(labels, names)
    model, held_out, data = fit(inputs, truth, names, settings, jobs, progress)
    if held_out is None:
        # With a test set to report on, one fold is enough for the track record.
        folds = 1 if test else FOLDS
        held_out = cross_validate(data, settings, folds, jobs, progress)
    if test:
        quality = {"method": "test", **tally_model(model, *test, jobs=jobs)[1].overall()}
    else:
        quality = {"method": "cross-validation", **held_out.metrics(truth)} if held_out else {}
    corpus = {
        "documents": len(truth),
        "fingerprint": fingerprint(inputs, labels),
        "labels": dict(zip(names, truth.column_counts().tolist(), strict=True)),
    }
    about = {"textcat": __version__, **model.about, "corpus": corpus, "held_out": quality}
    return replace(model, about=about, record=held_out and held_out.track_record(truth))


def check_learnable(names: Sequence[str]) -> None:
    if not names:
        raise CorpusError("no training document has a label; check --label-column")
    if len(names) == 1:
        raise CorpusError(
            f"the corpus has one label only, '{names[0]}', and training needs two; "
            "give the other documents a label of their own, or check --label-column"
        )


def cross_validate(
    data: Prepared, settings: Settings, used_folds: int, jobs: int | None, progress: Progress
) -> HeldOut | None:
    """Out-of-fold answers by fitting the learner anew; None if too few documents differ."""
    folds = assign_folds(len(data.rows), FOLDS, settings.seed, data.groups)
    if len(folds) - np.bincount(folds).max() < 2:
        return None
    advance = counting(progress, "Cross-validating", used_folds)

    def answer(fold: int) -> list[HeldOut]:
        kept, held = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        scorer = fit_learner(data.take(kept), settings, 1, no_progress)
        parts = []
        for part in slices_of_matrix(len(held), data.truth.width):
            scores = scorer.scores(data.rows.take(held[part]))
            assigned = scores > scorer.thresholds(scores)
            best = passing_first(scores, assigned, KEPT_LABELS)
            kept_cells = (np.take_along_axis(cells, best, axis=1) for cells in (scores, assigned))
            parts.append(HeldOut(held[part], best, *kept_cells))
        advance(1)
        return parts

    return HeldOut.join(list(chain.from_iterable(thread_map(answer, range(used_folds), jobs))))
