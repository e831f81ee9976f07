"""A corpus as a learner sees it: rows of features, and rows of labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from textcat.corpus.topics import NO_TOPICS, TopicSet
from textcat.errors import CorpusError
from textcat.evaluation.copies import copy_groups, copy_weights, duplicate_groups, joined
from textcat.features.embedding import Embedding
from textcat.features.fitting import fit_vectorizer
from textcat.features.inputs import Inputs, take_inputs
from textcat.features.rows import Rows
from textcat.features.scaling import Scaler
from textcat.features.vectorizer import BLOCK_NAMES, Vectorizer
from textcat.learners.interface import Extra, TrainingSet
from textcat.parallel import slices, started, thread_map
from textcat.progress import Progress, counting, no_progress
from textcat.training.settings import Settings

if TYPE_CHECKING:
    from textcat.features.encoder.cache import CachedEncoder

# A label with fewer documents than this also learns from its name, description and synonyms,
# each as a document. With more labels than MANY_LABELS, matching their names does better.
FEW_DOCUMENTS, MOST_SYNONYMS, MANY_LABELS = 20, 5, 1000

Encoders = dict[str, "CachedEncoder"]  # by name


@dataclass(frozen=True)
class Examples:
    """All that people have said: documents with their labels, and what the labels stand for."""

    inputs: Inputs
    targets: Rows
    labels: Sequence[str]
    topics: TopicSet = NO_TOPICS

    def take(self, documents: np.ndarray) -> Examples:
        inputs, targets = take_inputs(self.inputs, documents), self.targets.take(documents)
        return replace(self, inputs=inputs, targets=targets)

    def names(self) -> list[list[str]]:
        """Each label's name, then its synonyms."""
        return [[self.topics.words(id), *self.topics.synonyms.get(id, ())] for id in self.labels]

    def name_documents(self, few: int = FEW_DOCUMENTS) -> tuple[list[str], np.ndarray]:
        """Texts, and the label of each. An id that is only a number or a code says nothing."""
        texts, labels, names = [], [], self.names()
        for label in np.flatnonzero(self.targets.column_counts() < few).tolist():
            id, own = self.labels[label], names[label][: 1 + MOST_SYNONYMS]
            is_code = not self.topics.names.get(id) and any(map(str.isdigit, id))
            own = own[is_code:] + [self.topics.meaning(id)] * (id in self.topics.descriptions)
            texts += own
            labels += [label] * len(own)
        return texts, np.array(labels, np.int32)


class Prepared(NamedTuple):
    featurizer: Vectorizer | Scaler
    embedding: Embedding | None
    data: TrainingSet
    about: dict[str, Any]


@dataclass(frozen=True)
class Preparer:
    """What stays the same for all the models that one training makes."""

    jobs: int | None
    progress: Progress
    encoders: Encoders

    def encoder(self, name: str) -> CachedEncoder:
        from textcat.features.encoder.cache import CachedEncoder

        if name not in self.encoders:
            self.encoders[name] = CachedEncoder(name, self.jobs, self.progress)
        return self.encoders[name]

    def quiet(self) -> Preparer:
        return replace(self, progress=no_progress)

    def prepare(self, examples: Examples, settings: Settings, pool: Sequence[str] = ()) -> Prepared:
        """Features are chosen on the unlabelled `pool` too."""
        texts, targets = examples.inputs, examples.targets
        if isinstance(texts, Rows):
            return _prepare_numbers(texts, targets, settings)
        self.progress("Choosing features", 0, None)
        copies = started(partial(copy_groups, texts, 1), self.jobs)
        named, named_labels = self._name_documents(examples, settings)
        names = examples.names()
        matching = settings.features.names and (
            len(names) > MANY_LABELS
            or max(map(len, names)) > 1
            or not targets.column_counts().all()
        )
        vectorizer, cues, stoplist, stemmer = fit_vectorizer(
            texts, targets, names, settings.features, self.jobs, pool, named, matching
        )
        counts = zip(BLOCK_NAMES, np.bincount(vectorizer.column_blocks).tolist(), strict=False)
        about = {"counts": {name: count for name, count in counts if count}}
        about |= {"stoplist": stoplist, "stemmer": stemmer}  # type: ignore[dict-item]
        rows = self.rows(vectorizer, None, texts)
        self.progress("Looking for copies", 0, None)
        groups = joined(copies(), duplicate_groups(rows))
        data = TrainingSet(rows, targets, groups, copy_weights(groups, targets), cues)
        data = replace(data, parents=_parents(examples))
        if named:
            own = Rows.one_each(named_labels, targets.width)
            data = replace(data, extra=Extra(self.rows(vectorizer, None, named), [own]))
        prepared = Prepared(vectorizer, None, data, about)
        if settings.features.encoder:
            return self.with_encoder(prepared, examples, settings, settings.features.encoder)
        return prepared

    def with_encoder(
        self, prepared: Prepared, examples: Examples, settings: Settings, name: str
    ) -> Prepared:
        assert not isinstance(examples.inputs, Rows)
        cached, data = self.encoder(name), prepared.data
        vectors, encoder = cached.encode(examples.inputs), cached.encoder
        embedding = Embedding.fit(encoder, vectors, settings.features.encoder_weight)
        if extra := data.extra:
            named = cached.encode(self._name_documents(examples, settings)[0])
            extra = extra._replace(rows=embedding.appended(extra.rows, named))
        data = replace(
            data,
            rows=embedding.appended(data.rows, vectors),
            label_vectors=cached.encode([examples.topics.meaning(id) for id in examples.labels]),
            dense_width=embedding.width,
            extra=extra,
        )
        identity = {"encoder": encoder.name, "revision": encoder.revision, "hash": encoder.digest}
        return Prepared(prepared.featurizer, embedding, data, prepared.about | identity)

    def rows(
        self, vectorizer: Vectorizer, embedding: Embedding | None, texts: Sequence[str]
    ) -> Rows:
        advance = counting(self.progress, "Counting words", len(texts))

        def transform(part: slice) -> Rows:
            rows = vectorizer.transform(texts[part]).rows
            advance(len(rows))
            return replace(rows, columns=rows.columns.copy(), values=rows.values.copy())

        rows = Rows.stack(thread_map(transform, slices(len(texts), 1000), self.jobs))
        if embedding is None:
            return rows
        [cached] = (one for one in self.encoders.values() if one.encoder is embedding.encoder)
        return embedding.appended(rows, cached.encode(texts))

    def _name_documents(
        self, examples: Examples, settings: Settings
    ) -> tuple[list[str], np.ndarray]:
        wanted = settings.features.names and len(examples.labels) <= MANY_LABELS
        return examples.name_documents(FEW_DOCUMENTS * wanted)


def _prepare_numbers(inputs: Rows, targets: Rows, settings: Settings) -> Prepared:
    for option in ("encoder", "teacher"):
        if getattr(settings.features, option):
            raise CorpusError(f"--{option} reads text, and this corpus is numeric; leave it out")
    unscaled = Scaler(np.ones(inputs.width, np.float32))
    scaler = Scaler.fit(inputs) if settings.scale_numbers else unscaled
    rows, groups = scaler.transform(inputs), duplicate_groups(inputs)
    dense_width = 0 if scaler.centres is None else inputs.width
    data = TrainingSet(
        rows, targets, groups, copy_weights(groups, targets), dense_width=dense_width
    )
    return Prepared(scaler, None, data, {"counts": {"attributes": inputs.width}})


def _parents(examples: Examples) -> np.ndarray | None:
    """See `TrainingSet.parents`."""
    numbers = {id: number for number, id in enumerate(examples.labels)}
    lists = [examples.topics.parents_of(id)[:3] for id in examples.labels]
    parents = np.full((max(map(len, lists)), len(lists)), -1, np.int32)
    for label, some in enumerate(lists):
        parents[: len(some), label] = [numbers.setdefault(id, len(numbers)) for id in some]
    return parents if len(parents) else None
