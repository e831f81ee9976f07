"""Training the main model: base models on folds, then the reranker on their held-out scores."""

from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from textcat.learners.folds import Folds
from textcat.learners.interface import Trained, TrainingSet
from textcat.learners.ranking import best_labels, is_true
from textcat.learners.stacking.base_models import OneVsRestSVM, ReluNetwork, blend
from textcat.learners.stacking.hyperparameters import NetworkSettings, RerankerSettings, SVMSettings
from textcat.learners.stacking.meta_features import BaseModels, LabelNames, LabelPairs
from textcat.learners.stacking.train_network import Weights, side_by_side, train_network
from textcat.learners.stacking.train_reranker import HeldOutCandidates, stack
from textcat.learners.stacking.train_svm import train_svms
from textcat.parallel import slices, thread_map
from textcat.progress import Progress, counting

# More held-out documents than this would not change the reranker or the thresholds.
HELD_OUT_DOCUMENTS = 50_000
MOST_CANDIDATES = 200
SMALL_CORPUS = 2500  # documents, not counting copies
SVM_SHARES = (0.5, 0.9)


@dataclass(frozen=True)
class StackingLearner:
    name: ClassVar[str] = "bpmll"

    folds: int = 4
    small_folds: int = 8  # for a small corpus, where every document left out is missed
    ensemble: int = 1  # networks for each fold
    network: NetworkSettings = field(default_factory=NetworkSettings)
    svm: SVMSettings | None = field(default_factory=SVMSettings)
    reranker: RerankerSettings = field(default_factory=RerankerSettings)

    def fit(
        self, data: TrainingSet, seed: int, held_out: int, jobs: int | None, progress: Progress
    ) -> Trained:
        count, random = len(data.rows), np.random.default_rng(seed)
        small = data.weights.sum() < SMALL_CORPUS
        folds = Folds(data, self.small_folds if small else self.folds, seed)
        *by_fold, base = BaseTrainer(self, data, folds, random, jobs, progress).base_models()

        def answer(fold: int, documents: np.ndarray) -> tuple[np.ndarray, ...]:
            labels, meta_features, support = by_fold[fold].candidates(data.rows.take(documents))
            learned = by_fold[fold].label_counts[labels] > 0
            return labels, learned, meta_features.swapaxes(0, 1), support

        chosen = np.sort(random.permutation(count)[: max(held_out, HELD_OUT_DOCUMENTS)])
        held = HeldOutCandidates(*folds.out_of_fold(answer, chosen, jobs, progress))
        progress("Fitting the reranker", 0, None)
        return stack(base, held, data, folds.groups, self.reranker, seed, random)


@dataclass(frozen=True)
class BaseTrainer:
    """Each list that it makes has a model for each fold, and last the model of them all."""

    learner: StackingLearner
    data: TrainingSet
    folds: Folds
    random: np.random.Generator
    jobs: int | None
    progress: Progress

    def base_models(self) -> list[BaseModels]:
        data, settings = self.data, self.learner.reranker
        masks = [*self.folds.training_masks(), np.ones(len(data.rows), bool)]
        networks, cues, names = self._networks(), data.name_cues, None
        svms = self._svms(networks, self.learner.svm) if self.learner.svm else None
        if settings.label_names and cues is not None and len(cues.columns):
            names = LabelNames.fit(data.rows, data.targets, cues, masks)
        seen = [data.targets.take(np.flatnonzero(mask)) for mask in masks]
        return [
            BaseModels(
                networks[fold],
                svms[fold] if svms else None,
                LabelPairs.fit(targets) if settings.co_occurrence else None,
                names[fold] if names else None,
                data.label_vectors,
                targets.column_counts().astype(np.float32),
                self._candidate_count(),
            )
            for fold, targets in enumerate(seen)
        ]

    def _networks(self) -> list[ReluNetwork]:
        data, settings, copies = self.data, self.learner.network, self.learner.ensemble
        masks = self.folds.training_masks()
        members = [np.flatnonzero(mask) for mask in masks for _ in range(copies)]
        steps = sum(len(some) * settings.epochs(len(some), data.targets.width) for some in members)
        advance = counting(self.progress, "Training networks", steps)

        def train(task: tuple[np.ndarray, np.random.Generator]) -> Weights:
            return train_network(data.rows, data.targets, task[0], settings, task[1], advance)

        tasks = zip(members, self.random.spawn(len(members)), strict=True)
        trained = thread_map(train, tasks, self.jobs)
        by_fold = [trained[part] for part in slices(len(trained), copies)]
        return thread_map(side_by_side, [*by_fold, trained], self.jobs)

    def _svms(self, networks: list[ReluNetwork], settings: SVMSettings) -> list[OneVsRestSVM]:
        data, everything = self.data, np.arange(len(self.data.rows))
        length = min(max(settings.shortlist, self._candidate_count()), data.targets.width)

        def shortlist(fold: int, documents: np.ndarray) -> tuple[np.ndarray]:
            scores = networks[fold].scores(data.rows.take(documents))
            return (best_labels(scores, length).astype(np.int32),)

        order, lists = self.folds.out_of_fold(shortlist, everything, self.jobs, self.progress)
        lists, masks = lists[order.argsort()], self.folds.training_masks()
        svms = train_svms(data, lists, masks, settings, self.random, self.jobs, self.progress)
        share = self._svm_share(networks[0], svms[0], self.folds.batches(everything)[0][1])
        return [replace(svm, share=share) for svm in svms]

    def _svm_share(self, network: ReluNetwork, svm: OneVsRestSVM, held: np.ndarray) -> float:
        """Half, unless the network is clearly the worse guide, as when most labels are rare."""
        rows, targets = self.data.rows.take(held), self.data.targets.take(held)
        scores = network.scores(rows), svm.scores(rows)
        even, high = (is_true(targets, best_labels(blend(*scores, s), 1)).sum() for s in SVM_SHARES)
        return SVM_SHARES[int(high > even + max(0.02 * len(held), 5))]

    def _candidate_count(self) -> int:
        sizes, least = self.data.targets.lengths(), self.learner.reranker.candidates
        needed = max(2 * int(np.quantile(sizes, 0.99)), int(sizes.max()))
        return min(max(least, needed), MOST_CANDIDATES, self.data.targets.width)
