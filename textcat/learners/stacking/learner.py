"""Training the main model: base models on folds, then the reranker on their held-out scores."""

from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np

from textcat.learners.folds import Folds
from textcat.learners.interface import FoldModel, Trained, TrainingSet
from textcat.learners.stacking.hyperparameters import NetworkSettings, RerankerSettings, SVMSettings
from textcat.learners.stacking.model import LabelCorrections, StackedModel
from textcat.learners.stacking.train_base import BaseTrainer
from textcat.learners.stacking.train_reranker import HeldOutCandidates, stack
from textcat.progress import Progress

# More held-out documents than this would not change the reranker or the thresholds.
HELD_OUT_DOCUMENTS, HELD_OUT_CANDIDATES = 50_000, 2_400_000
SMALL_CORPUS = 2500  # documents, not counting copies
# With more labels than this, and fewer documents than that each, centroids choose the candidates.
MANY_LABELS, RARE_LABELS = 2000, 30
# From this many labels on, a corpus with one for each document gains by longer, noisier training.
MANY_CLASSES = 20
# In a corpus of under so many documents, labels with this many each are soon learned by heart.
MODEST_CORPUS, COMMON_LABELS = 5000, 250


@dataclass(frozen=True)
class StackingLearner:
    name: ClassVar[str] = "bpmll"

    folds: int = 4
    small_folds: int = 8  # for a small corpus, where every document left out is missed
    ensemble: int = 1  # networks for each fold
    network: NetworkSettings = field(default_factory=NetworkSettings)
    svm: SVMSettings | None = field(default_factory=SVMSettings)
    reranker: RerankerSettings = field(default_factory=RerankerSettings)
    distil: bool = True  # the folds' networks into a narrow one
    centroids: bool = False  # whether those choose the candidates

    def fit(
        self, data: TrainingSet, seed: int, held_out: int, jobs: int | None, progress: Progress
    ) -> Trained:
        return self._suited_to(data)._fit(data, seed, held_out, jobs, progress)

    def _suited_to(self, data: TrainingSet) -> Self:
        width, examples = data.targets.width, len(data.targets.columns)
        if width > MANY_LABELS and examples < RARE_LABELS * width:
            return self._for_rare_labels()
        if data.targets.lengths().max() <= 1:
            return self._for_many_classes(width) if width >= MANY_CLASSES else self
        common = examples > COMMON_LABELS * width and not data.dense_width
        return self._for_common_labels(width) if common and len(data.rows) < MODEST_CORPUS else self

    def _fit(
        self, data: TrainingSet, seed: int, held_out: int, jobs: int | None, progress: Progress
    ) -> Trained:
        count, random = len(data.rows), np.random.default_rng(seed)
        width = data.targets.width
        small = data.weights.sum() < SMALL_CORPUS
        folds = Folds(data, self.small_folds if small else self.folds, seed)
        *by_fold, base = BaseTrainer(self, data, folds, random, jobs, progress).base_models()
        # If some labels have no document at all, the reranker must learn what to make of such.
        fair = not data.targets.column_counts().all() or data.rows.mentions is not None

        def answer(fold: int, documents: np.ndarray) -> tuple[np.ndarray, ...]:
            labels, meta_features, support = by_fold[fold].candidates(data.rows.take(documents))
            learned = (by_fold[fold].label_counts[labels] > 0) | fair
            return labels, learned, meta_features.swapaxes(0, 1), support

        most = HELD_OUT_CANDIDATES // base.candidate_count
        most = most if self.centroids else max(held_out, HELD_OUT_DOCUMENTS)
        chosen = np.sort(random.permutation(count)[:most])
        held = HeldOutCandidates(*folds.out_of_fold(answer, chosen, jobs, progress))
        progress("Fitting the reranker", 0, None)
        trained = stack(base, held, data, folds.groups, self.reranker, seed, random, jobs)
        model = trained.scorer
        assert isinstance(model, StackedModel)
        # The reranker is the same for all labels, so it can tell a fold no document's label.
        plain = LabelCorrections.of_biases(np.zeros(width, np.float32))
        fold_models = [
            FoldModel(replace(model, base=own, corrections=plain), mask)
            for own, mask in zip(by_fold, folds.training_masks(), strict=True)
        ]
        return trained._replace(fold_models=fold_models)

    def _for_many_classes(self, width: int) -> Self:
        """Set on the training folds of CLINC150 and Banking77, which have one label a text."""
        own = self.network
        network = replace(
            own,
            steps=own.steps + 11 * own.label_steps * min(width, 200),
            input_rate=1.8 * own.input_rate,
            input_dropout=min(own.input_dropout + 0.25, 0.7),
        )
        svm = self.svm and replace(self.svm, dense_cost=3 * self.svm.dense_cost)
        return replace(self, network=network, svm=svm)

    def _for_common_labels(self, width: int) -> Self:
        """Set on the training folds of four corpora of emotions, which have several a text."""
        network = replace(self.network, input_dropout=min(self.network.input_dropout + 0.35, 0.7))
        svm = self.svm and replace(
            self.svm, cost=self.svm.cost / 2, term_weights=1.6 * self.svm.term_weights
        )
        reranker = replace(self.reranker, context_labels=width)
        return replace(self, network=network, svm=svm, reranker=reranker)

    def _for_rare_labels(self) -> Self:
        """Set on a part of TIB-SID's training records."""
        network = replace(
            self.network, most_epochs=20, negatives=256, output_rate=0.3, input_rate=0.3
        )
        reranker = replace(
            self.reranker, candidates=90, hidden=64, updates=4000, examples=1_500_000
        )
        # Beside mentions, these two add next to nothing.
        reranker = replace(reranker, co_occurrence=False, label_names=False)
        return replace(self, folds=3, centroids=True, network=network, reranker=reranker)
