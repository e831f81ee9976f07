"""Documents and their labels to a model: features, a learner, and how well they do."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from textcat.errors import CorpusError
from textcat.evaluation.metrics import out_of_fold_metrics
from textcat.features.inputs import Inputs, fingerprint
from textcat.features.vectorizer import Vectorizer
from textcat.installation import __version__
from textcat.learners.interface import OutOfFold, TrainingSet
from textcat.model.evaluate import Labels, measure, targets_of
from textcat.model.model import Model
from textcat.model.review import DomainLimits, PrecisionCurves
from textcat.parallel import one_blas_thread
from textcat.progress import Progress, no_progress
from textcat.training.prepare import encode, prepare
from textcat.training.search import search
from textcat.training.settings import Settings

# More held-out documents than this would not change the estimate.
HELD_OUT_DOCUMENTS = 50_000


class Fitted(NamedTuple):
    model: Model
    out_of_fold: OutOfFold | None
    data: TrainingSet


def fit(
    inputs: Inputs,
    labels: Labels,
    settings: Settings,
    *,
    names: Sequence[str] | None = None,
    held_out: int = 0,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> Fitted:
    """Fit on exactly these documents, and answer at least `held_out` of them out of fold.

    `names` fixes the labels and their order.
    """
    names = names or label_names(labels)
    if len(inputs) < 2:
        raise CorpusError("training needs at least two labelled documents")
    targets = targets_of(labels, {name: number for number, name in enumerate(names)}, len(names))
    with one_blas_thread():
        encoded = encode(inputs, names, settings.features, jobs, progress)
        if settings.trials:
            settings = search(inputs, targets, names, settings, encoded, jobs, progress)
        prepared = prepare(inputs, targets, names, settings, jobs, progress, encoded)
        featurizer, embedding, data, features = prepared
        scorer, limits, answers = settings.learner.fit(
            data, settings.seed, held_out, jobs, progress
        )
    about = {"settings": settings.as_json(), "features": features}
    # The name of a user's stop-list says enough; its path may be private.
    about["settings"]["features"]["stoplist"] = features.get("stoplist")
    model = Model(tuple(names), featurizer, scorer, limits, embedding, about=about)
    return Fitted(model, answers, data)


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
    # With a test set to report on, a third is enough for the precision curves.
    held_out = min(max(len(inputs) // 3, 1) if test else len(inputs), HELD_OUT_DOCUMENTS)
    model, answers, data = fit(
        inputs, labels, settings, held_out=held_out, jobs=jobs, progress=progress
    )
    quality: dict[str, object] = {}
    if test:
        quality = {"method": "test", **measure(model, *test, jobs=jobs).overall()}
    elif answers:
        quality = {"method": "cross-validation", **out_of_fold_metrics(answers, data.targets)}
    corpus = {
        "documents": len(inputs),
        "fingerprint": fingerprint(inputs, labels),
        "labels": dict(zip(model.labels, data.targets.column_counts().tolist(), strict=True)),
    }
    about = {"textcat": __version__, **model.about, "corpus": corpus, "held_out": quality}
    if not answers:
        return replace(model, about=about)
    words, some = None, data.rows.part(slice(0, HELD_OUT_DOCUMENTS))
    if isinstance(model.featurizer, Vectorizer):
        words = model.featurizer.words_of(some).lengths()
    curves, domain = PrecisionCurves.fit(answers, data), DomainLimits.fit(answers, data, words)
    return replace(model, about=about, precision_curves=curves, domain=domain)


def label_names(labels: Labels) -> list[str]:
    """Refuses labels from which nothing can be learned."""
    names = sorted(set(chain.from_iterable(labels)))
    if not names:
        raise CorpusError("no training document has a label; check --label-column")
    if len(names) == 1:
        raise CorpusError(
            f"the corpus has one label only, '{names[0]}', and training needs two; "
            "give the other documents a label of their own, or check --label-column"
        )
    return names
