"""A corpus as a learner sees it: rows of features, and rows of labels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from textcat.errors import CorpusError
from textcat.evaluation.copies import copy_groups, copy_weights, duplicate_groups, joined
from textcat.features.embedding import Embedding
from textcat.features.fitting import FeatureSettings, fit_vectorizer
from textcat.features.inputs import Inputs
from textcat.features.names import readable_name
from textcat.features.rows import Rows
from textcat.features.scaling import Scaler
from textcat.features.vectorizer import BLOCK_NAMES, Vectorizer
from textcat.learners.interface import TrainingSet
from textcat.parallel import slices, thread_map
from textcat.progress import Progress, counting
from textcat.training.settings import Settings

if TYPE_CHECKING:
    from textcat.features.encoder.encoder import Encoder


class Encoded(NamedTuple):
    """Made once for a corpus, however many folds and trials there are."""

    encoder: "Encoder"
    documents: np.ndarray
    labels: np.ndarray


class Prepared(NamedTuple):
    featurizer: Vectorizer | Scaler
    embedding: Embedding | None
    data: TrainingSet
    about: dict[str, Any]


def encode(
    inputs: Inputs,
    names: Sequence[str],
    settings: FeatureSettings,
    jobs: int | None,
    progress: Progress,
) -> Encoded | None:
    if not settings.encoder:
        return None
    if isinstance(inputs, Rows):
        raise CorpusError("--encoder reads text, and this corpus is numeric; leave it out")
    from textcat.features.encoder.encoder import Encoder

    encoder = Encoder.named(settings.encoder)
    meanings = [settings.label_descriptions.get(name) or readable_name(name) for name in names]
    return Encoded(encoder, encoder.encode(inputs, jobs, progress), encoder.encode(meanings, jobs))


def prepare(
    inputs: Inputs,
    targets: Rows,
    names: Sequence[str],
    settings: Settings,
    jobs: int | None,
    progress: Progress,
    encoded: Encoded | None = None,
) -> Prepared:
    if isinstance(inputs, Rows):
        unscaled = Scaler(np.ones(inputs.width, np.float32))
        scaler = Scaler.fit(inputs) if settings.scale_numbers else unscaled
        about = {"counts": {"attributes": inputs.width}}
        dense_width = 0 if scaler.centres is None else inputs.width
        rows, groups = scaler.transform(inputs), duplicate_groups(inputs)
        weights = copy_weights(groups, targets)
        return Prepared(
            scaler,
            None,
            TrainingSet(rows, targets, groups, weights, dense_width=dense_width),
            about,
        )
    words = _prepare_words(inputs, targets, names, settings.features, jobs, progress)
    if encoded is None:
        return words
    encoder = encoded.encoder
    embedding = Embedding.fit(encoder, encoded.documents, settings.features.encoder_weight)
    identity = {"encoder": encoder.name, "revision": encoder.revision, "hash": encoder.digest}
    rows = embedding.appended(words.data.rows, encoded.documents)
    data = replace(words.data, rows=rows, label_vectors=encoded.labels, dense_width=embedding.width)
    return Prepared(words.featurizer, embedding, data, words.about | identity)


def _prepare_words(
    texts: Sequence[str],
    targets: Rows,
    names: Sequence[str],
    settings: FeatureSettings,
    jobs: int | None,
    progress: Progress,
) -> Prepared:
    progress("Choosing features", 0, None)
    vectorizer, cues, stoplist, stemmer = fit_vectorizer(texts, targets, names, settings, jobs)
    advance = counting(progress, "Counting words", len(texts))

    def transform(part: slice) -> Rows:
        rows = vectorizer.transform(texts[part]).rows
        advance(len(rows))
        return rows

    rows = Rows.stack(thread_map(transform, slices(len(texts), 1000), jobs))
    counts = np.bincount(vectorizer.column_blocks).tolist()
    about = {
        "counts": {name: count for name, count in zip(BLOCK_NAMES, counts, strict=False) if count},
        "stoplist": stoplist,
        "stemmer": stemmer,
    }
    progress("Looking for copies", 0, None)
    groups = joined(copy_groups(texts, jobs), duplicate_groups(rows))
    data = TrainingSet(rows, targets, groups, copy_weights(groups, targets), cues)
    return Prepared(vectorizer, None, data, about)
