"""A corpus as a learner sees it: rows of features, and rows of labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from textcat.errors import CorpusError
from textcat.features.embedding import Embedding
from textcat.features.fitting import FeatureSettings, fit_vectorizer
from textcat.features.inputs import Inputs
from textcat.features.names import readable_name
from textcat.features.recipe import BLOCK_NAMES
from textcat.features.rows import Rows
from textcat.features.scaling import Scaler
from textcat.features.vectorizer import Vectorizer
from textcat.parallel import slices, thread_map
from textcat.progress import Progress, counting
from textcat.training.duplicates import duplicate_groups
from textcat.training.settings import Settings

if TYPE_CHECKING:
    from textcat.features.encoder.encoder import Encoder


class Encoded(NamedTuple):
    """Made once for a corpus, however many folds and trials there are."""

    encoder: "Encoder"
    documents: np.ndarray
    labels: np.ndarray


@dataclass(frozen=True)
class Prepared:
    featurizer: Vectorizer | Scaler
    rows: Rows
    truth: Rows
    groups: np.ndarray  # equal for documents with the same words, which must share a fold
    about: dict[str, Any]
    cues: Rows | None = None  # see `name_cues`
    embedding: Embedding | None = None
    meanings: np.ndarray | None = None  # each label's vector
    dense_width: int = 0  # how many of the last columns every row has

    def take(self, documents: np.ndarray) -> "Prepared":
        rows, truth = self.rows.take(documents), self.truth.take(documents)
        return replace(self, rows=rows, truth=truth, groups=self.groups[documents])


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
    truth: Rows,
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
        return Prepared(scaler, rows, truth, groups, about, dense_width=dense_width)
    data = _prepare_words(inputs, truth, names, settings.features, jobs, progress)
    if encoded is None:
        return data
    encoder = encoded.encoder
    embedding = Embedding.fit(encoder, encoded.documents, settings.features.encoder_weight)
    identity = {"encoder": encoder.name, "revision": encoder.revision, "hash": encoder.digest}
    return replace(
        data,
        rows=embedding.appended(data.rows, encoded.documents),
        about=data.about | identity,
        embedding=embedding,
        meanings=encoded.labels,
        dense_width=embedding.width,
    )


def _prepare_words(
    texts: Sequence[str],
    truth: Rows,
    names: Sequence[str],
    settings: FeatureSettings,
    jobs: int | None,
    progress: Progress,
) -> Prepared:
    progress("Choosing features", 0, None)
    vectorizer, cues, stoplist, stemmer = fit_vectorizer(texts, truth, names, settings, jobs)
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
    return Prepared(vectorizer, rows, truth, duplicate_groups(rows), about, cues)
