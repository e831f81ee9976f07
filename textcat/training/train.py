"""Documents and their labels to a model: features, a learner, and how well they do."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, cast

import numpy as np

from textcat.corpus.topics import NO_TOPICS, TopicSet
from textcat.errors import CorpusError
from textcat.evaluation.copies import without_copies
from textcat.evaluation.metrics import out_of_fold_metrics
from textcat.features.inputs import Inputs, fingerprint, take_inputs
from textcat.features.rows import Rows
from textcat.features.vectorizer import Vectorizer
from textcat.installation import __version__
from textcat.learners.interface import OutOfFold, Scorer, TrainingSet
from textcat.learners.ranking import Limits
from textcat.model.drift import expected_rates
from textcat.model.evaluate import Labels, measure, targets_of
from textcat.model.model import Model
from textcat.model.passages import fit_rule
from textcat.model.review import DomainLimits, PrecisionCurves
from textcat.parallel import one_blas_thread, started
from textcat.progress import Progress, no_progress
from textcat.training.estimate import MEASURABLE, fair_part, fair_quality, weakest_labels
from textcat.training.prepare import Encoders, Examples, Prepared, Preparer
from textcat.training.search import search
from textcat.training.self_training import Lesson, choose_pool, is_worth_using, self_trained
from textcat.training.settings import Settings
from textcat.training.zero_shot import learn_from_names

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
    topics: TopicSet = NO_TOPICS,
    pool: Sequence[str] = (),
    chosen: Sequence[bool] = (),
    held_out: int = 0,
    jobs: int | None = None,
    progress: Progress = no_progress,
    encoders: Encoders | None = None,
) -> Fitted:
    """Fit on exactly these documents, and answer at least `held_out` of them out of fold.

    `names` fixes the labels and their order. `pool` is unlabelled texts.
    """
    names = names or label_names(labels)
    if len(inputs) < 2:
        raise CorpusError("training needs at least two labelled documents")
    examples = _examples(inputs, labels, names, topics)
    preparer = Preparer(jobs, progress, encoders or {})
    about: dict[str, Any] = {}
    with one_blas_thread():
        if settings.trials:
            settings = search(examples, settings, preparer)
        prepared = preparer.prepare(examples, settings)
        trained = settings.learner.fit(prepared.data, settings.seed, held_out, jobs, progress)
        if pool and trained.fold_models:
            lesson = Lesson(prepared, trained)
            (prepared, trained), about["pool"] = self_trained(
                lesson, examples, pool, settings, preparer, chosen
            )
    model = _model(examples, prepared, trained.scorer, trained.limits, settings)
    return Fitted(replace(model, about=model.about | about), trained.out_of_fold, prepared.data)


def train_model(
    inputs: Inputs,
    labels: Labels,
    settings: Settings,
    *,
    topics: TopicSet = NO_TOPICS,
    unlabelled: Sequence[str] = (),
    test: tuple[Inputs, Labels] | None = None,
    chosen: Sequence[bool] = (),
    jobs: int | None = None,
    progress: Progress = no_progress,
    encoders: Encoders | None = None,
) -> Model:
    """Train on all of `inputs`. Quality is measured on `test`, or else by cross-validation.

    See `Corpus.chosen`. `encoders` are open already, with the vectors that they have made.
    """
    fresh = started(partial(without_copies, inputs, test[0], 1), jobs) if test else None
    labels = topics.resolved(labels)
    if with_ancestors := topics.carry_ancestors(labels):
        labels = topics.resolved(labels, with_ancestors)
    learns_names = settings.features.names and not isinstance(inputs, Rows)
    used = set(chain.from_iterable(labels))
    names = label_names([topics.assignable(used)] if learns_names else labels)
    pool: Sequence[str] = ()
    if learns_names and is_worth_using(len(unlabelled), len(inputs), bool(topics)):
        known = [text for part in (inputs, test[0] if test else ()) for text in cast(list, part)]
        pool = choose_pool(unlabelled, known, settings.seed)

    examples, quality = _examples(inputs, labels, names, topics), dict[str, object]()
    if learns_names and topics and len(inputs) < (MEASURABLE if pool else 2):
        model = _from_names(examples, pool, settings, Preparer(jobs, progress, encoders or {}))
    else:
        model, answers, data = fit(
            inputs,
            labels,
            settings,
            names=names,
            topics=topics,
            pool=pool,
            chosen=chosen,
            # With a test set to report on, a third is enough for the precision curves.
            held_out=min(max(len(inputs) // 3, 1) if test else len(inputs), HELD_OUT_DOCUMENTS),
            jobs=jobs,
            progress=progress,
            encoders=encoders,
        )
        if answers and len(chosen):
            model, quality = _measured_fairly(model, answers, data, np.array(chosen))
        elif answers:
            model = _with_review(model, answers, data)
            quality = {"method": "cross-validation", **out_of_fold_metrics(answers, data.targets)}
    model = replace(model, with_ancestors=with_ancestors)
    if test and fresh:
        if len(kept := fresh()):
            fair = take_inputs(test[0], kept), [test[1][document] for document in kept.tolist()]
            quality = {"method": "test", **measure(model, *fair, jobs=jobs).overall()}
        if copies := len(test[1]) - len(kept):
            quality["copies_left_out"] = copies
    corpus = {
        "documents": len(inputs),
        "fingerprint": fingerprint(inputs, labels),
        "labels": dict(zip(names, examples.targets.column_counts().tolist(), strict=True)),
    }
    about = {"textcat": __version__, **model.about, "corpus": corpus, "held_out": quality}
    return replace(model, about=about)


def _examples(inputs: Inputs, labels: Labels, names: Sequence[str], topics: TopicSet) -> Examples:
    numbers = {name: number for number, name in enumerate(names)}
    return Examples(inputs, targets_of(labels, numbers, len(names)), names, topics)


def _model(
    examples: Examples, prepared: Prepared, scorer: Scorer, limits: Limits, settings: Settings
) -> Model:
    about = {"settings": settings.as_json(), "features": prepared.about}
    # The name of a user's stop-list says enough; its path may be private.
    about["settings"]["features"]["stoplist"] = prepared.about.get("stoplist")
    untaught = examples.targets.column_counts() == 0
    # One label each cannot be several, and only probabilities can be pooled.
    texts, pools = examples.inputs, scorer.calibrated and limits.most != 1
    rule, featurizer = None, prepared.featurizer
    if pools and texts and isinstance(featurizer, Vectorizer) and not isinstance(texts, Rows):
        rule = fit_rule(texts, featurizer)
    return Model(
        tuple(examples.labels),
        featurizer,
        scorer,
        limits,
        prepared.embedding,
        about=about,
        topics=replace(examples.topics, descriptions={}),
        unmeasured=untaught if untaught.any() else None,
        passages=rule,
    )


def _with_review(model: Model, answers: OutOfFold, data: TrainingSet) -> Model:
    words, some = None, data.rows.part(slice(0, HELD_OUT_DOCUMENTS))
    if isinstance(model.featurizer, Vectorizer):
        words = model.featurizer.words_of(some)
    domain = DomainLimits.fit(answers, data, None if words is None else words.lengths())
    curves = PrecisionCurves.fit(answers, data)
    model = replace(model, precision_curves=curves, domain=domain)
    return replace(model, about=model.about | {"expected": expected_rates(model, answers, words)})


def _measured_fairly(
    model: Model, answers: OutOfFold, data: TrainingSet, chosen: np.ndarray
) -> tuple[Model, dict[str, object]]:
    """The review limits and the quality, from the documents that were not `chosen`."""
    weakest = {model.labels[label]: f1 for label, f1 in weakest_labels(answers, data.targets)}
    quality: dict[str, object] = {"chosen": int(chosen.sum()), "weakest": weakest}
    if fair := fair_part(answers, chosen):
        quality |= {"method": "cross-validation", **fair_quality(fair, data.targets)}
        return _with_review(model, fair, data), quality
    # Hard documents can still show which texts fit no topic, but not what to promise or expect.
    return replace(model, domain=_with_review(model, answers, data).domain), quality


def _from_names(
    examples: Examples, pool: Sequence[str], settings: Settings, preparer: Preparer
) -> Model:
    with one_blas_thread():
        prepared, scorer = learn_from_names(examples, pool, settings, preparer)
    model = _model(examples, prepared, scorer, Limits(), settings)
    about = model.about | {"pool": {"documents": len(pool), "used": True}}
    return replace(model, about=about, unmeasured=np.ones(len(examples.labels), bool))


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
