"""A fitted model: inputs in, results out."""

import gc
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from textcat.corpus.labels import label_key
from textcat.corpus.topics import NO_TOPICS, TopicSet
from textcat.errors import CorpusError, ModelError, TextcatError
from textcat.features.embedding import Embedding
from textcat.features.inputs import Inputs, slice_inputs
from textcat.features.passages import PassageRule
from textcat.features.rows import Rows
from textcat.features.scaling import Scaler
from textcat.features.vectorizer import Features, Passages, Vectorizer
from textcat.learners.interface import Scorer
from textcat.learners.ranking import VACANT, Limits, Ranking
from textcat.loops import BREAK_EVEN, running
from textcat.model.hierarchy import Family, under_ancestors
from textcat.model.passages import raise_scores
from textcat.model.policy import AS_LEARNED, Policy
from textcat.model.results import Answers, Prediction, Result
from textcat.model.review import DomainLimits, PrecisionCurves
from textcat.model.verdicts import ONE_WORD_SHARE, Checks, Verdict
from textcat.parallel import core_count, keep_freed_memory, slices, thread_map

BATCH_DOCUMENTS = 3000
BATCH_TO_ENCODE = 200
BATCH_SCORES = 4_000_000
FEW_RESULTS = 100
SHARED_DOCUMENTS = 1000  # fewer are not worth a second thread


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
    topics: TopicSet = NO_TOPICS
    with_ancestors: bool = False  # whether an answer has every ancestor of its labels
    unmeasured: np.ndarray | None = None  # the labels that no person's answer vouches for
    passages: PassageRule | None = None  # None if texts are only judged whole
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

    @cached_property
    def family(self) -> Family:
        return Family.of(self.labels, self.topics)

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
        with running("in Python"):
            ranking = self.scorer.rank(
                Rows(np.array([0, len(values)]), columns, values, self.width), 1
            )
        return bool(ranking.labels.max() < len(self.labels))

    def features(self, inputs: Inputs, rule: PassageRule | None = None) -> Features:
        if isinstance(self.featurizer, Vectorizer):
            if isinstance(inputs, Rows):
                raise CorpusError("the model was trained on texts, and these are numeric rows")
            features = self.featurizer.transform(inputs, rule)
            if self.embedding is None:
                return features
            vectors = self.embedding.encoder.encode(inputs, jobs=1)
            if rule and features.passages:  # an encoder must read each anew
                long = np.unique(features.passages.documents).tolist()
                cut = [
                    (at, inputs[at][slice(*span)]) for at in long for span in rule.spans(inputs[at])
                ]
                documents, texts = zip(*cut, strict=True)
                features = features._replace(
                    passages=Passages(np.array(documents), self.features(texts).rows)
                )
            return features._replace(rows=self.embedding.appended(features.rows, vectors))
        if not isinstance(inputs, Rows):
            raise CorpusError("the model was trained on numeric rows; give it an ARFF file")
        always, ordinary = np.ones(len(inputs), bool), np.full(len(inputs), -np.inf)
        return Features(self.featurizer.transform(inputs), always, always.astype(int), ordinary)

    def classify(
        self, inputs: Inputs, policy: Policy = AS_LEARNED, jobs: int | None = None
    ) -> list[Result]:
        if len(inputs) < FEW_RESULTS and self.needs_no_blas and len(inputs):
            return self.answers(inputs, policy).results()
        with collector_paused():
            parts = self._in_batches(
                lambda batch: self.answers(batch, policy).results(), inputs, jobs
            )
            return list(chain.from_iterable(parts))

    def answers(self, batch: Inputs, policy: Policy) -> Answers:
        """On this thread, and for about `batch_size` inputs."""
        # A threshold that a limit has moved lies halfway to the next label.
        count = max(policy.top, policy.limits(self.limits)[0] + 1)
        count += int(self.withheld(policy.exclude).sum()) if policy.exclude else 0
        if not len(batch):
            batch = [] if self.reads_text else Rows.from_dense(np.zeros((0, self.width)))
        prediction = self._predict(batch, policy, count)
        return prediction.answers(policy.top, self.label_array, self.topics.names)

    def predict_all(
        self, inputs: Inputs, policy: Policy = AS_LEARNED, jobs: int | None = None
    ) -> Prediction:
        """With every label as a candidate, in order: for measures that need every label's rank."""
        count = len(self.labels)
        parts = self._in_batches(lambda batch: self._predict(batch, policy, count), inputs, jobs)
        return Prediction(*map(np.concatenate, zip(*parts, strict=True)))

    def numbers_of(self, asked: Sequence[str], groups: bool = False) -> list[int]:
        """The labels with these ids, names or synonyms; with `groups`, those below them too."""
        topics, found = self.topics, []
        for written in asked:
            ids = topics.resolved([[written]])[0]
            own = [n for n, label in enumerate(self.labels) if label in ids]
            own = own or [
                n for n, label in enumerate(self.labels) if label_key(label) == label_key(written)
            ]
            if groups and (self.with_ancestors or not own):
                own += [
                    n for n, label in enumerate(self.labels) if {*ids} & {*topics.ancestors(label)}
                ]
            if not own:
                advice = topics.only(self.labels).suggestion(written, self.labels)
                advice = advice or "`textcat inspect` lists them"
                raise TextcatError(f"the model has no topic '{written}'; {advice}")
            found += own
        return found

    def withheld(self, exclude: tuple[str, ...]) -> np.ndarray:
        """A mask of the labels. The last is kept, since every batch asks again."""
        asked, mask = self.__dict__.get("_withheld", (None, None))
        if asked != exclude:
            mask = np.isin(np.arange(len(self.labels)), self.numbers_of(exclude, groups=True))
            self.__dict__["_withheld"] = exclude, mask
        return mask

    def precision_note(self, precision: float) -> str:
        return self._curves().outlook(precision)

    def _in_batches[Outcome](
        self, function: Callable[[Inputs], Outcome], inputs: Inputs, jobs: int | None
    ) -> list[Outcome]:
        # As few batches as will give every thread the same work.
        threads = core_count(jobs) if len(inputs) > SHARED_DOCUMENTS else 1
        count = threads * -(-len(inputs) // (threads * self.batch_size))
        parts = slices(len(inputs), -(-len(inputs) // count)) if count else [slice(0, 0)]
        if len(parts) > 1:
            keep_freed_memory()
        return thread_map(lambda part: function(slice_inputs(inputs, part)), parts, jobs)

    @cached_property
    def needs_no_blas(self) -> bool:
        """Then a call is spared the time that it takes to find it and limit its threads."""
        return self.scorer.calibrated and len(self.labels) < 1000 and not self.embedding

    def _predict(self, inputs: Inputs, policy: Policy, count: int) -> Prediction:
        features = self.features(inputs, self.passages)
        ranking = self._rank(features, policy.threshold, count)
        if self.with_ancestors:
            ranking = under_ancestors(ranking, self.family.matrix)
        limits, scores = Limits(*policy.limits(self.limits)), ranking.scores
        assigned, thresholds = ranking.assign(limits)
        if policy.exclude:
            withheld = self.withheld(policy.exclude)[ranking.labels]
            scores = np.where(withheld, np.float32(VACANT), scores)
            # Another topic takes a withheld one's place only if the user asks for so many.
            if policy.min_labels:
                assigned, thresholds = ranking._replace(scores=scores).assign(limits)
            assigned &= ~withheld

        verdicts = np.zeros(len(assigned), np.int64)
        if policy.precision is not None:
            doubts = np.where(assigned.any(axis=1), Verdict.UNSURE, Verdict.UNSURE_OF_NONE)
            trusted = self._curves().trusts(ranking.scores, assigned, policy.precision)
            verdicts = np.where(trusted, verdicts, doubts)
        if self._checks.judge(features, ranking, assigned, verdicts):
            doubted = np.flatnonzero(verdicts == Verdict.ONE_WORD)
            verdicts[doubted[~self._on_one_word(features.rows, ranking, doubted)]] = Verdict.OK
        return Prediction(ranking.labels, scores, thresholds, assigned, verdicts)

    def _rank(self, features: Features, threshold: float | None, count: int) -> Ranking:
        ranking = self.scorer.rank(features.rows, count, threshold)
        if features.passages is None:
            return ranking
        documents, rows = features.passages
        parts = map(self.scorer.rank_roughly, map(rows.part, slices(len(rows), self.batch_size)))
        passages = Ranking(*map(np.concatenate, zip(*parts, strict=True)))
        bars = np.empty(len(self.labels), np.float32)
        bars[:] = self.scorer.label_thresholds if threshold is None else threshold
        width = ranking.labels.shape[1]
        while not raise_scores(raised := ranking.widened(width), documents, passages, bars):
            width *= 2
        return raised

    @cached_property
    def _checks(self) -> Checks:
        return Checks.of(self.domain, self.unmeasured, knows_any_word=bool(self.embedding))

    def _on_one_word(self, rows: Rows, ranking: Ranking, some: np.ndarray) -> np.ndarray:
        """Whether each of these documents owes its best label to one word."""
        assert isinstance(self.featurizer, Vectorizer)
        words = self.featurizer.words_of(rows.take(some))
        best = ranking.labels[some, ranking.scores[some].argmax(axis=1)]
        pushes = np.maximum(self.scorer.contributions(words, best), 0)
        most, total = (f.reduceat(pushes, words.starts[:-1]) for f in (np.maximum, np.add))
        return most > ONE_WORD_SHARE * total

    def _curves(self) -> PrecisionCurves:
        if self.precision_curves is None:
            raise ModelError("--precision needs held-out scores, and this model has none")
        return self.precision_curves


@contextmanager
def collector_paused() -> Iterator[None]:
    """Results hold no cycles, and looking for some while they pile up costs a fifth of the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
