"""Guessing the labels of unlabelled texts from the topics' names and descriptions alone.

The constants were set on the training parts of CLINC150, Banking77 and Reuters, with MiniLM.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from textcat.errors import CorpusError
from textcat.features.rows import Rows
from textcat.features.vectorizer import Vectorizer
from textcat.learners.interface import Scorer
from textcat.learners.names_alone import NamesAlone
from textcat.learners.ranking import Limits, best_labels
from textcat.training.label_spreading import Guesses, balanced, centred, neighbour_graph, spread
from textcat.training.prepare import MANY_LABELS, Examples, Prepared, Preparer
from textcat.training.self_training import CANDIDATES, hard_labels
from textcat.training.settings import Settings

TEMPERATURE = 0.12  # of the softmax, as a share of the usual best cosine
STEPS = 10
# Nothing says how common each topic is, so they are only drawn toward being equally so.
BALANCE = 0.7
# A text has no topic if it fits the names less than this share as well as the best tenth of the
# texts do, and its neighbours likewise.
LEAST_FIT = 0.42


def learn_from_names(
    examples: Examples, pool: Sequence[str], settings: Settings, preparer: Preparer
) -> tuple[Prepared, Scorer]:
    """Guess the pool's labels, and learn those with the few that people gave."""
    assert not isinstance(examples.inputs, Rows)
    width, jobs = len(examples.labels), preparer.jobs
    named, labels = examples.name_documents()
    if not named:
        raise CorpusError("the topics are only codes; give each a name or a description")
    if width > MANY_LABELS or len(pool) < 2:
        # Few of so many topics would have a text in the pool.
        texts = [*examples.inputs, *pool] or named[:MANY_LABELS]
        alone = replace(settings, features=replace(settings.features, encoder=None))
        return preparer.prepare(_blank(examples, texts), alone), NamesAlone(width)

    # People's few documents stand for their labels as the names do.
    named += [examples.inputs[document] for document in examples.targets.owners().tolist()]
    labels = np.append(labels, examples.targets.columns)
    if name := settings.features.teacher or settings.features.encoder:
        points, names = map(preparer.encoder(name).encode, (pool, named))
        guessed = guess_from_names(points, names, labels, width, jobs)
    else:
        vectorizer = preparer.prepare(_blank(examples, pool), settings).featurizer
        assert isinstance(vectorizer, Vectorizer)
        rows, name_rows = (preparer.rows(vectorizer, None, texts) for texts in (pool, named))
        guessed = guess_from_names(rows, name_rows, labels, width, jobs)
    targets = Rows.stack([examples.targets, guessed])
    prepared = preparer.prepare(
        replace(examples, inputs=[*examples.inputs, *pool], targets=targets), settings
    )
    trained = settings.learner.fit(prepared.data, settings.seed, 0, jobs, preparer.progress)
    return prepared, trained.scorer


def _blank(examples: Examples, texts: Sequence[str]) -> Examples:
    none = np.zeros(0, np.int64)
    targets = Rows.from_cells(none, none, none, (len(texts), len(examples.labels)))
    return replace(examples, inputs=texts, targets=targets)


def guess_from_names(
    points: Rows | np.ndarray,
    names: Rows | np.ndarray,
    labels: Sequence[int] | np.ndarray,
    width: int,
    jobs: int | None,
) -> Rows:
    """At most one label for each of the `points`. `labels` has that of each of the `names`."""
    if isinstance(points, Rows):
        assert isinstance(names, Rows)
        cosines = points.dot(names.transposed())
    else:
        cosines = centred(points, points) @ centred(np.asarray(names), points).T
    similarities = np.full((width, len(points)), -1, np.float32)
    np.maximum.at(similarities, np.asarray(labels), cosines.T)
    nearest = best_labels(similarities.T, min(2 * CANDIDATES, width))
    found = np.take_along_axis(similarities.T, nearest, axis=1)

    graph, fit = neighbour_graph(points, jobs), found[:, 0]
    good = max(float(np.quantile(fit, 0.9)), 1e-6)
    around = graph.to_scipy() @ (fit + graph.to_scipy() @ fit)
    likely = np.exp((found - found[:, :1]) / (TEMPERATURE * good))
    prior, free = np.full(width, 1 / width), np.ones(len(points), bool)
    first = balanced(Guesses(nearest, likely), prior, True, BALANCE)
    smooth = spread(graph, first, first, free, STEPS, width)
    last = balanced(Guesses(smooth.labels, smooth.probabilities**2), prior, True, BALANCE)
    guessed = hard_labels(last, 1, Limits(1, 1), width)
    return guessed.where((fit > LEAST_FIT * good) | (around > LEAST_FIT * np.quantile(around, 0.9)))
