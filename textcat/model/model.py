"""A fitted model: inputs in, results out."""

import gc
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar

import numpy as np

from textcat.corpus.labels import label_key
from textcat.corpus.topics import NO_TOPICS, TopicSet
from textcat.errors import CorpusError, ModelError, TextcatError
from textcat.features.embedding import Embedding
from textcat.features.inputs import Inputs, slice_inputs
from textcat.features.rows import Rows
from textcat.features.scaling import Scaler
from textcat.features.vectorizer import Features, Vectorizer
from textcat.learners.interface import Scorer
from textcat.learners.ranking import Limits, Ranking
from textcat.loops import BREAK_EVEN, in_python
from textcat.model.hierarchy import Family, under_ancestors
from textcat.model.passages import LONG, Span, pooled, raised, spans_of
from textcat.model.policy import AS_LEARNED, Policy
from textcat.model.results import Answers, Prediction, Result, Verdict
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
BATCH_SCORES = 4_000_000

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
    topics: TopicSet = NO_TOPICS
    with_ancestors: bool = False  # whether an answer has every ancestor of its labels
    unmeasured: np.ndarray | None = None  # the labels that no person's answer vouches for
    passage_length: int | None = None  # in characters; None if texts are only judged whole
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
        if len(inputs) > self.batch_size or "llvmlite" in sys.modules:
            return False
        microseconds = len(inputs) * (300 + len(self.labels))
        if isinstance(self.featurizer, Vectorizer) and not isinstance(inputs, Rows):
            # An explanation reads a text once more for each of its different words.
            sizes = (len(text) * (1 + explaining * len(text) // 10) for text in inputs)
            microseconds += self.featurizer.python_microseconds * sum(sizes)
            if (
                self.passage_length
                and max(map(len, inputs), default=0) > LONG * self.passage_length
            ):
                microseconds *= 3  # it is read again, in passages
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

    def _in_batches(
        self, function: Callable[[Inputs], Outcome], inputs: Inputs, jobs: int | None
    ) -> list[Outcome]:
        # BLAS starts no threads for so small a product, so the time to tell it not to is saved.
        if len(inputs) == 1 and self._is_light(inputs):
            return [function(inputs)]
        parts = slices(len(inputs), self.batch_size) or [slice(0, 0)]
        return thread_map(lambda part: function(slice_inputs(inputs, part)), parts, jobs)

    def _is_light(self, inputs: Inputs) -> bool:
        is_short = not isinstance(inputs, Rows) and len(inputs[0]) <= LONG * (
            self.passage_length or np.inf
        )
        return is_short and self.scorer.calibrated and len(self.labels) < 1000

    def _predict(self, inputs: Inputs, policy: Policy, count: int) -> Prediction:
        features = self.features(inputs)
        ranking = self._rank(inputs, features.rows, policy.threshold, count)
        if self.with_ancestors:
            ranking = under_ancestors(ranking, self.family.matrix)
        limits, scores = Limits(*policy.limits(self.limits)), ranking.scores
        assigned, thresholds = ranking.assign(limits)
        if policy.exclude:
            withheld = self.withheld(policy.exclude)[ranking.labels]
            scores = np.where(withheld, np.float32(-np.inf), scores)
            # Another topic takes a withheld one's place only if the user asks for so many.
            if policy.min_labels:
                assigned, thresholds = ranking._replace(scores=scores).assign(limits)
            assigned &= ~withheld

        verdicts = np.zeros(len(assigned), np.int64)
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
        if self.unmeasured is not None:
            untried = (self.unmeasured[ranking.labels] & assigned).any(axis=1)
            verdicts[untried | self.unmeasured.all()] = Verdict.UNMEASURED
        verdicts[(features.rarity > 0) | (features.known_words == 0)] = Verdict.FOREIGN
        # An encoder knows words that the training texts lacked.
        unknown = ~features.filled if self.embedding else features.known_words == 0
        verdicts[unknown] = Verdict.UNKNOWN
        verdicts[~features.filled] = Verdict.EMPTY
        assigned[unknown] = False
        return Prediction(ranking.labels, scores, thresholds, assigned, verdicts)

    def _rank(self, inputs: Inputs, rows: Rows, threshold: float | None, count: int) -> Ranking:
        longest = LONG * (self.passage_length or np.inf)
        texts = () if isinstance(inputs, Rows) else inputs
        lengths = map(len, texts if self.passage_length else ())
        long = [place for place, length in enumerate(lengths) if length > longest]
        if not long:
            return self.scorer.rank(rows, count, threshold)
        found, support = self.passage_scores([texts[place] for place in long])
        own = self.scorer.label_thresholds
        thresholds = np.broadcast_to(
            np.float32(own if threshold is None else threshold), found.shape[1]
        )
        ranking, passing = self.scorer.rank(rows, count, threshold), found > thresholds
        documents, places = np.nonzero(ranking.scores[long] > ranking.thresholds[long])
        passing[documents, ranking.labels[long][documents, places]] = True
        if passing.sum(axis=1).max() >= ranking.labels.shape[1]:
            ranking = self.scorer.rank(rows, len(self.labels), threshold)
        return raised(ranking, np.array(long), found, support, thresholds)

    def spans(self, text: str) -> list[Span]:
        """Its passages; or the whole, if that is how it is judged."""
        if len(text) > LONG * (self.passage_length or np.inf) and self.passage_length:
            return list(spans_of(text, self.passage_length))
        return [(0, len(text))]

    def passage_scores(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """See `pooled`."""
        cut = [(place, *span) for place, text in enumerate(texts) for span in self.spans(text)]

        def ranked(part: slice) -> tuple[np.ndarray, Ranking]:
            rows = self.features([texts[place][start:end] for place, start, end in cut[part]]).rows
            return np.array([place for place, _, _ in cut[part]]), self.scorer.rank(rows, 1)

        batches = map(ranked, slices(len(cut), self.batch_size))
        return pooled(batches, (len(texts), len(self.labels)))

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
def collector_paused() -> Iterator[None]:
    """Results hold no cycles, and looking for some while they pile up costs a fifth of the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
