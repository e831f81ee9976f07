"""Learning from unlabelled texts, the pool: a teacher guesses their labels, and a student learns.

Each fold has its own teacher and its own guesses, so no guess carries a held-out document's label
into its fold. The student is judged on people's labels alone, and kept only if it does better.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from textcat.corpus.corpus import pick
from textcat.evaluation.copies import copy_groups
from textcat.features.rows import Rows
from textcat.features.vectorizer import Vectorizer
from textcat.learners.interface import Extra, FoldModel, OutOfFold, Trained, TrainingSet
from textcat.learners.ranking import Limits, Ranking, best_labels, is_true
from textcat.parallel import slices, thread_map
from textcat.training.estimate import fair_part
from textcat.training.label_spreading import (
    Guesses,
    balanced,
    label_prior,
    neighbour_graph,
    spread,
)
from textcat.training.prepare import Examples, Prepared, Preparer
from textcat.training.settings import Settings

# A larger pool is sampled.
POOL_DOCUMENTS, POOL_CHARACTERS = 20_000, 10_000_000
# A pool smaller than this share of the labelled documents, or than this many, changes nothing.
LEAST_SHARE, LEAST_POOL = 0.5, 20
CANDIDATES = 8
# How many steps of spreading, and how much balancing. The first is the teacher's word as it is.
REFINEMENTS = ((0, 0.0), (0, 1.0), (2, 0.0), (2, 1.0), (10, 1.0))


class Lesson(NamedTuple):
    prepared: Prepared
    trained: Trained


def choose_pool(unlabelled: Sequence[str], known: Sequence[str], seed: int) -> Sequence[str]:
    """A sample of bounded size: one of each group of copies, and none of a `known` text."""
    order = np.random.default_rng([seed, 2]).permutation(len(unlabelled))[:POOL_DOCUMENTS]
    texts: list[str] = []
    size = 0
    for text in pick(unlabelled, order.tolist()):
        if size < POOL_CHARACTERS and text.strip():
            texts.append(text[: POOL_CHARACTERS // 100])
            size += len(texts[-1])
    if not texts:
        return texts
    groups = copy_groups([*known, *texts])
    firsts = np.sort(np.unique(groups, return_index=True)[1]) - len(known)
    return [texts[place] for place in firsts[firsts >= 0].tolist()]


def is_worth_using(unlabelled: int, labelled: int, has_topics: bool) -> bool:
    if has_topics and labelled < 2:
        return True
    return min(unlabelled, POOL_DOCUMENTS) >= max(LEAST_SHARE * labelled, LEAST_POOL)


def self_trained(
    plain: Lesson,
    examples: Examples,
    pool: Sequence[str],
    settings: Settings,
    preparer: Preparer,
    chosen: Sequence[bool] = (),
) -> tuple[Lesson, dict[str, object]]:
    """The student or else `plain`, which knows the labelled documents alone; and what happened."""
    texts, vectorizer, learner = examples.inputs, plain.prepared.featurizer, settings.learner
    assert isinstance(vectorizer, Vectorizer) and not isinstance(texts, Rows)
    jobs, progress = preparer.jobs, preparer.progress
    # A student that learned texts of another subject would answer them with confidence.
    familiar = np.concatenate(
        thread_map(lambda part: _familiar(vectorizer, pool[part]), slices(len(pool), 1000), jobs)
    )
    pool = [text for text, kept in zip(pool, familiar, strict=True) if kept]
    about: dict[str, object] = {"documents": len(pool), "unfamiliar": int((~familiar).sum())}
    if len(pool) < LEAST_POOL:
        return plain, about | {"used": False}

    teacher, name = plain, settings.features.teacher
    if name:
        words = plain.prepared
        if words.embedding:
            words = preparer.prepare(examples, _without_encoder(settings))
        prepared = preparer.with_encoder(words, examples, settings, name)
        teacher = Lesson(prepared, learner.fit(prepared.data, settings.seed, 0, jobs, progress))
    student = preparer.prepare(examples, settings, pool)
    # The same folds, for the teachers' sake and so that the two can be compared.
    data = replace(
        student.data, groups=plain.prepared.data.groups, weights=plain.prepared.data.weights
    )
    pooled, shown = (_rows(one, pool, preparer) for one in (student, teacher.prepared))

    progress("Finding neighbours", 0, None)
    name = name or settings.features.encoder
    points = (
        preparer.encoder(name).encode([*texts, *pool]) if name else Rows.stack([data.rows, pooled])
    )
    graph = neighbour_graph(points, jobs)
    nodes = Rows.stack([teacher.prepared.data.rows, shown])
    guessed = Extra(pooled, _guess(teacher.trained, nodes, graph, data, preparer))
    taught = replace(data, extra=guessed if data.extra is None else data.extra.then(guessed))
    trained = learner.fit(taught, settings.seed, 0, jobs, progress)

    assert plain.trained.out_of_fold and trained.out_of_fold
    answers = plain.trained.out_of_fold
    before, after = (_f1(one, data.targets) for one in (answers, trained.out_of_fold))
    # This is shown beside the model's estimate, so it must rest on the same documents.
    fair = fair_part(answers, np.array(chosen)) if len(chosen) else None
    about |= {"used": bool(after > before), "micro_f1_without": _f1(fair or answers, data.targets)}
    return Lesson(student._replace(data=data), trained) if after > before else plain, about


def _familiar(vectorizer: Vectorizer, texts: Sequence[str]) -> np.ndarray:
    features = vectorizer.transform(texts)
    return features.filled & (features.rarity <= 0)


def _without_encoder(settings: Settings) -> Settings:
    return replace(settings, features=replace(settings.features, encoder=None))


def _rows(prepared: Prepared, texts: Sequence[str], preparer: Preparer) -> Rows:
    assert isinstance(prepared.featurizer, Vectorizer)
    return preparer.rows(prepared.featurizer, prepared.embedding, texts)


def _guess(
    teacher: Trained, nodes: Rows, graph: Rows, data: TrainingSet, preparer: Preparer
) -> list[Rows]:
    """For each fold, the pool's labels. `nodes` are the labelled documents, then the pool."""
    preparer.progress("Guessing labels", 0, None)
    count, width, limits = len(data.rows), data.targets.width, teacher.limits
    single = limits == Limits(1, 1)
    kept = min(max(CANDIDATES, 2 * int(np.quantile(data.targets.lengths(), 0.99))), width)

    def refinements(fold: FoldModel) -> list[tuple[Rows, np.ndarray]]:
        known, held = np.flatnonzero(fold.trained_on), np.flatnonzero(~fold.trained_on)
        targets, free = data.targets.take(known), np.ones(len(nodes), bool)
        free[known] = False
        prior, raw = label_prior(targets), _first_guesses(fold, nodes, kept)
        found = []
        for steps, strength in REFINEMENTS:
            first = _with_answers(balanced(raw, prior, single, strength), known, targets)
            labels, likely = spread(graph, first, first, free, steps, width)
            sharpened = Guesses(labels, likely**2 if single and steps else likely)
            guessed = hard_labels(
                balanced(sharpened, prior, single, strength), prior.sum(), limits, width
            )
            found.append(
                (
                    guessed.part(slice(count, None)),
                    _counts(guessed.take(held), data.targets.take(held)),
                )
            )
        return found

    by_fold = thread_map(refinements, teacher.fold_models, preparer.jobs)
    hits, cases = np.sum([[counts for _, counts in found] for found in by_fold], axis=0).T
    best = int(np.argmax(hits / np.maximum(cases, 1)))
    return [found[best][0] for found in by_fold]


def _first_guesses(fold: FoldModel, rows: Rows, kept: int) -> Guesses:
    rankings = (fold.scorer.rank(rows.part(part), kept) for part in slices(len(rows), 1000))
    best = [ranking.take(best_labels(ranking.scores, kept))[:2] for ranking in rankings]
    return Guesses(*map(np.vstack, zip(*best, strict=True)))


def _with_answers(guesses: Guesses, known: np.ndarray, targets: Rows) -> Guesses:
    """People's labels in place of the guesses for the `known` documents."""
    scores = targets.to_dense()
    guesses.labels[known] = best = best_labels(scores, guesses.labels.shape[1])
    guesses.probabilities[known] = np.take_along_axis(scores, best, axis=1)
    return guesses


def hard_labels(guesses: Guesses, mean_count: float, limits: Limits, width: int) -> Rows:
    """The likeliest cells, so many that a document has `mean_count` labels on average."""
    labels, likely = guesses
    threshold = np.quantile(likely, max(1 - mean_count / likely.shape[1], 0))
    documents, places = np.nonzero(Ranking.of(likely, threshold, labels).assign(limits)[0])
    shape = len(labels), width
    return Rows.from_cells(documents, labels[documents, places], np.ones(len(places)), shape)


def _counts(guessed: Rows, targets: Rows) -> np.ndarray:
    """The right guesses; and all guesses and true labels."""
    hits = guessed.to_scipy().multiply(targets.to_scipy()).sum()
    return np.array([hits, len(guessed.columns) + len(targets.columns)])


def _f1(answers: OutOfFold, targets: Rows) -> float:
    true = targets.take(answers.documents)
    hits = (is_true(true, answers.labels) & answers.assigned).sum()
    return float(2 * hits / max(answers.assigned.sum() + len(true.columns), 1))
