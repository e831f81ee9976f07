"""A fitted model: inputs in, results out."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar

import numpy as np

from textcat.errors import CorpusError, ModelError
from textcat.features.embedding import Embedding
from textcat.features.inputs import Inputs, slice_inputs
from textcat.features.rows import Rows
from textcat.features.scaling import Scaler
from textcat.features.shapes import require
from textcat.features.vectorizer import Features, Vectorizer
from textcat.learners.fitted.scorer import Scorer
from textcat.model.assignment import Limits, assign
from textcat.model.policy import AS_LEARNED, Policy
from textcat.model.prediction import (
    EMPTY,
    OK,
    UNFAMILIAR,
    UNKNOWN,
    UNSURE,
    UNSURE_OF_NONE,
    Prediction,
)
from textcat.model.results import Result
from textcat.model.review import TrackRecord
from textcat.parallel import slices, thread_map

BATCH_DOCUMENTS = 1000
BATCH_TO_ENCODE = 200
BATCH_SCORES = 1_000_000

Outcome = TypeVar("Outcome")


@dataclass(frozen=True, eq=False)
class Model:
    labels: tuple[str, ...]
    featurizer: Vectorizer | Scaler
    scorer: Scorer
    limits: Limits = field(default_factory=Limits)
    embedding: Embedding | None = None
    record: TrackRecord | None = None
    about: dict[str, Any] = field(default_factory=dict)  # settings, corpus and held-out metrics
    identity: str = field(default="", metadata={"stored": False})  # its file's checksum

    @property
    def reads_text(self) -> bool:
        return isinstance(self.featurizer, Vectorizer)

    @cached_property
    def label_array(self) -> np.ndarray:
        return np.array(self.labels, object)

    def check_parts(self) -> None:
        """Raise ValueError unless the scorer takes the features and gives the labels."""
        tail = self.embedding.width if self.embedding else 0
        width = self.featurizer.width + tail
        columns = np.arange(width - tail - 1, width, dtype=np.int32)
        probe = Rows(np.array([0, len(columns)]), columns, np.ones(len(columns), np.float32), width)
        scores = self.scorer.scores(probe)
        assigned = scores > self.scorer.thresholds(scores)
        require(assigned.shape == (1, len(self.labels)), "its scores and labels differ in number")

    def features(self, inputs: Inputs) -> Features:
        if isinstance(self.featurizer, Vectorizer):
            if isinstance(inputs, Rows):
                raise CorpusError("the model was trained on texts, and these are numeric rows")
            features = self.featurizer.transform(inputs)
            if self.embedding is None:
                return features
            vectors = self.embedding.encoder.encode(inputs, jobs=1)
            return features._replace(rows=self.embedding.appended(features.rows, vectors))
        if not isinstance(inputs, Rows):
            raise CorpusError("the model was trained on numeric rows; give it an ARFF file")
        always = np.ones(len(inputs), bool)
        return Features(self.featurizer.transform(inputs), always, always, ~always)

    def predict(
        self, inputs: Inputs, policy: Policy = AS_LEARNED, jobs: int | None = None
    ) -> Prediction:
        parts = self._in_batches(lambda batch: self._predict(batch, policy), inputs, jobs)
        return Prediction(*map(np.concatenate, zip(*parts, strict=True)))

    def classify(
        self, inputs: Inputs, policy: Policy = AS_LEARNED, jobs: int | None = None
    ) -> list[Result]:
        def classify_batch(batch: Inputs) -> list[Result]:
            return self._predict(batch, policy).results(self.label_array, policy.top)

        with _collector_paused():
            return list(chain.from_iterable(self._in_batches(classify_batch, inputs, jobs)))

    def precision_note(self, precision: float) -> str:
        return self._track_record().outlook(precision)

    @property
    def batch_size(self) -> int:
        documents = BATCH_TO_ENCODE if self.embedding else BATCH_DOCUMENTS
        return max(min(documents, BATCH_SCORES // len(self.labels)), 1)

    def _in_batches(
        self, function: Callable[[Inputs], Outcome], inputs: Inputs, jobs: int | None
    ) -> list[Outcome]:
        parts = slices(len(inputs), self.batch_size) or [slice(0, 0)]
        return thread_map(lambda part: function(slice_inputs(inputs, part)), parts, jobs)

    def _predict(self, inputs: Inputs, policy: Policy) -> Prediction:
        features = self.features(inputs)
        scores = self.scorer.scores(features.rows)
        cuts = self.scorer.thresholds(scores) if policy.threshold is None else policy.threshold
        assigned, cuts = assign(scores, np.asarray(cuts), self.limits.under(policy))

        verdicts = np.full(len(scores), OK)
        if policy.precision is not None:
            doubts = np.where(assigned.any(axis=1), UNSURE, UNSURE_OF_NONE)
            trusted = self._track_record().trusts(scores, assigned, policy.precision)
            verdicts = np.where(trusted, OK, doubts)
        verdicts[features.strange] = UNFAMILIAR
        verdicts[~features.known] = UNKNOWN
        verdicts[~features.filled] = EMPTY
        assigned[~features.known] = False
        return Prediction(scores, assigned, cuts, verdicts)

    def _track_record(self) -> TrackRecord:
        if self.record is None:
            raise ModelError("--precision needs held-out scores, and this model has none")
        return self.record


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Results hold no cycles, and looking for some while they pile up costs a fifth of the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
