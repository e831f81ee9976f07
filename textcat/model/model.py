"""A fitted model: inputs in, results out."""

import gc
import sys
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
from textcat.features.vectorizer import Features, Vectorizer
from textcat.learners.interface import Scorer
from textcat.learners.ranking import Limits, Ranking
from textcat.loops import BREAK_EVEN, in_python
from textcat.model.policy import AS_LEARNED, Policy
from textcat.model.results import Prediction, Result, Verdict
from textcat.model.review import (
    NEARLY_FOREIGN,
    ONE_WORD_SHARE,
    WORDY,
    DomainLimits,
    PrecisionCurves,
)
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
    limits: Limits
    embedding: Embedding | None = None
    precision_curves: PrecisionCurves | None = None
    domain: DomainLimits | None = None
    about: dict[str, Any] = field(default_factory=dict)  # settings, corpus and held-out metrics
    # Of the file that it was loaded from:
    identity: str = ""  # the checksum
    file_format: int | None = None

    @property
    def reads_text(self) -> bool:
        return isinstance(self.featurizer, Vectorizer)

    @property
    def width(self) -> int:
        return self.featurizer.width + (self.embedding.width if self.embedding else 0)

    @property
    def batch_size(self) -> int:
        documents = BATCH_TO_ENCODE if self.embedding else BATCH_DOCUMENTS
        return max(min(documents, BATCH_SCORES // len(self.labels)), 1)

    @cached_property
    def label_array(self) -> np.ndarray:
        return np.array(self.labels, object)

    def is_small_job(self, inputs: Inputs, explaining: bool = False) -> bool:
        """Whether uncompiled loops would finish these inputs before compiled ones have loaded."""
        if len(inputs) > self.batch_size or "numba" in sys.modules:
            return False
        microseconds = len(inputs) * (300 + len(self.labels))
        if isinstance(self.featurizer, Vectorizer) and not isinstance(inputs, Rows):
            # An explanation reads a text once more for each of its different words.
            sizes = (len(text) * (1 + explaining * len(text) // 10) for text in inputs)
            microseconds += self.featurizer.python_microseconds * sum(sizes)
        return microseconds < BREAK_EVEN

    def parts_fit(self) -> bool:
        """Try the scorer on one row. Parts that do not fit may also raise."""
        columns = np.arange(self.featurizer.width - 1, self.width, dtype=np.int32)
        values = np.ones(len(columns), np.float32)
        with in_python():
            ranking = self.scorer.rank(
                Rows(np.array([0, len(values)]), columns, values, self.width), 1
            )
        return bool(ranking.labels.max() < len(self.labels))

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
        always, ordinary = np.ones(len(inputs), bool), np.full(len(inputs), -np.inf)
        return Features(self.featurizer.transform(inputs), always, always.astype(int), ordinary)

    def classify(
        self, inputs: Inputs, policy: Policy = AS_LEARNED, jobs: int | None = None
    ) -> list[Result]:
        # A threshold that a limit has moved lies halfway to the next label.
        count = max(policy.top, policy.limits(self.limits)[0] + 1)

        def classify_batch(batch: Inputs) -> list[Result]:
            return self._predict(batch, policy, count).results(self.label_array, policy.top)

        with _collector_paused():
            return list(chain.from_iterable(self._in_batches(classify_batch, inputs, jobs)))

    def predict_all(
        self, inputs: Inputs, policy: Policy = AS_LEARNED, jobs: int | None = None
    ) -> Prediction:
        """With every label as a candidate, in order: for measures that need every label's rank."""
        count = len(self.labels)
        parts = self._in_batches(lambda batch: self._predict(batch, policy, count), inputs, jobs)
        return Prediction(*map(np.concatenate, zip(*parts, strict=True)))

    def precision_note(self, precision: float) -> str:
        return self._curves().outlook(precision)

    def _in_batches(
        self, function: Callable[[Inputs], Outcome], inputs: Inputs, jobs: int | None
    ) -> list[Outcome]:
        parts = slices(len(inputs), self.batch_size) or [slice(0, 0)]
        return thread_map(lambda part: function(slice_inputs(inputs, part)), parts, jobs)

    def _predict(self, inputs: Inputs, policy: Policy, count: int) -> Prediction:
        features = self.features(inputs)
        ranking = self.scorer.rank(features.rows, count, policy.threshold)
        assigned, thresholds = ranking.assign(Limits(*policy.limits(self.limits)))

        verdicts = np.full(len(assigned), Verdict.OK)
        if policy.precision is not None:
            doubts = np.where(assigned.any(axis=1), Verdict.UNSURE, Verdict.UNSURE_OF_NONE)
            trusted = self._curves().trusts(ranking.scores, assigned, policy.precision)
            verdicts = np.where(trusted, verdicts, doubts)
        if self.domain and ranking.support is not None:
            verdicts[self.domain.fits_no_topic(ranking.support, assigned)] = Verdict.NO_TOPIC_FITS
            verdicts[self._on_one_word(features, ranking, verdicts == Verdict.OK)] = (
                Verdict.ONE_WORD
            )
            verdicts[features.known_words < self.domain.least_words] = Verdict.NEAR_EMPTY
        verdicts[features.rarity > 0] = Verdict.FOREIGN
        verdicts[features.known_words == 0] = Verdict.UNKNOWN
        verdicts[~features.filled] = Verdict.EMPTY
        assigned[features.known_words == 0] = False
        return Prediction(ranking.labels, ranking.scores, thresholds, assigned, verdicts)

    def _on_one_word(self, features: Features, ranking: Ranking, trusted: np.ndarray) -> np.ndarray:
        """The `trusted` documents that are nearly foreign, and owe their best label to one word."""
        doubted = (features.rarity > NEARLY_FOREIGN) & (features.known_words >= WORDY)
        some = np.flatnonzero(doubted & trusted)
        if not len(some) or not isinstance(self.featurizer, Vectorizer):
            return some
        words = self.featurizer.words_of(features.rows.take(some))
        best = ranking.labels[some, ranking.scores[some].argmax(axis=1)]
        pushes = np.maximum(self.scorer.contributions(words, best), 0)
        most, total = (f.reduceat(pushes, words.starts[:-1]) for f in (np.maximum, np.add))
        return some[most > ONE_WORD_SHARE * total]

    def _curves(self) -> PrecisionCurves:
        if self.precision_curves is None:
            raise ModelError("--precision needs held-out scores, and this model has none")
        return self.precision_curves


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
