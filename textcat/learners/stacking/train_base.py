"""Training the base models: one set for each fold, and last the set that joins them all."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from textcat.features.rows import Rows
from textcat.learners.folds import Folds
from textcat.learners.interface import DenseScorer, TrainingSet
from textcat.learners.ranking import best_labels, is_true
from textcat.learners.stacking.base_models import Centroids, OneVsRestSVM, ReluNetwork, blend
from textcat.learners.stacking.distil import distilled
from textcat.learners.stacking.label_evidence import LabelNames, LabelPairs, MentionRecord
from textcat.learners.stacking.meta_features import BaseModels
from textcat.learners.stacking.train_centroids import rescaled, train_centroids
from textcat.learners.stacking.train_network import Weights, side_by_side, train_network
from textcat.learners.stacking.train_svm import FoldView, train_svms
from textcat.parallel import slices, slices_of_matrix, started, thread_map
from textcat.progress import Progress, counting

if TYPE_CHECKING:
    from textcat.learners.stacking.learner import StackingLearner

MOST_CANDIDATES = 200
SPARE = 1.5
SVM_SHARES = (0.5, 0.9)


class BaseTrainer:
    def __init__(
        self,
        learner: StackingLearner,
        data: TrainingSet,
        folds: Folds,
        random: np.random.Generator,
        jobs: int | None,
        progress: Progress,
    ) -> None:
        self.learner, self.data, self.folds = learner, data, folds
        self.random, self.jobs, self.progress = random, jobs, progress
        # The labelled rows and then any extra ones, and what each fold sees of them.
        self.rows, targets, weights = data.rows, [data.targets], data.weights[:0]
        if extra := data.extra:
            self.rows, weights = (
                Rows.stack([data.rows, extra.rows]),
                np.ones(len(extra.rows), np.float32),
            )
            targets = [Rows.stack([data.targets, own]) for own in extra.targets]
        self.views = [
            FoldView(own, np.append(data.weights * mask, weights))
            for mask, own in zip(folds.training_masks(), cycle(targets))
        ]

    def base_models(self) -> list[BaseModels]:
        data, settings = self.data, self.learner.reranker
        centroids = self._centroids() if self.learner.centroids else None
        rivals = self._shortlists(centroids) if centroids else None
        networks, joined = self._networks(rivals)
        svms = self._svms(networks, rivals) if self.learner.svm else None
        networks.append(joined())
        # What is counted of labels is counted among people's alone.
        masks = [*self.folds.training_masks(), np.ones(len(data.rows), bool)]
        seen, cues = [data.targets.take(np.flatnonzero(mask)) for mask in masks], data.name_cues
        pairs = names = mentions = None
        if settings.co_occurrence and data.targets.lengths().max() > 1:
            pairs = list(map(LabelPairs.fit, seen))
        if settings.label_names and cues is not None and len(cues.columns):
            names = LabelNames.fit(data.rows, data.targets, cues, masks)
        if data.rows.mentions is not None:
            mentions = MentionRecord.fit(data.rows.mentions, data.targets, masks)
        return [
            BaseModels(
                networks[fold],
                svms[fold] if svms else None,
                pairs[fold] if pairs else None,
                names[fold] if names else None,
                data.label_vectors,
                targets.column_counts().astype(np.float32),
                self._candidate_count(),
                mentions[fold] if mentions else None,
                data.parents if settings.hierarchy else None,
                centroids[fold] if centroids else None,
            )
            for fold, targets in enumerate(seen)
        ]

    def _centroids(self) -> list[Centroids]:
        self.progress("Averaging each label's documents", 0, None)
        whole = FoldView(self.views[0].targets, np.max([it.weights for it in self.views], axis=0))
        found = thread_map(partial(train_centroids, self.rows), [*self.views, whole], self.jobs)
        return rescaled(found, self.data.rows.take(np.flatnonzero(self.folds.fold_of == 0)[:200]))

    def _networks(
        self, rivals: np.ndarray | None
    ) -> tuple[list[ReluNetwork], Callable[[], ReluNetwork]]:
        """Each fold's; and a function that waits for the one that joins them."""
        settings, copies = self.learner.network, self.learner.ensemble
        views = [view for view in self.views for _ in range(copies)]
        sizes = [int(np.count_nonzero(view.weights)) for view in views]
        steps = sum(size * settings.epochs(size, self.data.targets.width) for size in sizes)
        advance = counting(self.progress, "Training networks", steps)

        def train(task: tuple[FoldView, np.random.Generator]) -> Weights:
            (targets, weights), random = task
            members = np.flatnonzero(weights)
            return train_network(self.rows, targets, members, settings, random, rivals, advance)

        *randoms, last = self.random.spawn(len(views) + 1)
        trained = thread_map(train, zip(views, randoms, strict=True), self.jobs)
        by_fold = [trained[part] for part in slices(len(trained), copies)]
        whole, *networks = thread_map(side_by_side, [trained, *by_fold], self.jobs)
        # Beside an encoder's time, a narrow network would save nothing.
        if not self.learner.distil or self.data.dense_width:
            return networks, lambda: whole
        return networks, started(
            partial(distilled, whole, self.rows, views[0].targets, last), self.jobs
        )

    def _shortlists(self, models: Sequence[DenseScorer]) -> np.ndarray:
        """Each row's likeliest labels, out of fold if people labelled it."""
        data, svm = self.data, self.learner.svm
        length = max(
            svm.shortlist if svm else 0,
            min(self._candidate_count(), 48 if self.learner.centroids else MOST_CANDIDATES),
        )

        def best(rows: Rows, model: DenseScorer) -> np.ndarray:
            return best_labels(model.scores(rows), length).astype(np.int32)

        order, lists = self.folds.out_of_fold(
            lambda fold, documents: (best(data.rows.take(documents), models[fold]),),
            np.arange(len(data.rows)),
            self.jobs,
            self.progress,
        )
        extra = self.rows.part(slice(len(data.rows), None))
        parts = slices_of_matrix(len(extra), data.targets.width)
        others = thread_map(lambda part: best(extra.part(part), models[0]), parts, self.jobs)
        return np.vstack([lists[order.argsort()], *others])

    def _svms(self, networks: list[ReluNetwork], rivals: np.ndarray | None) -> list[OneVsRestSVM]:
        assert self.learner.svm
        shortlists = self._shortlists(networks) if rivals is None else rivals
        arrays = self.rows, self.views, shortlists, self.data.dense_width
        svms = train_svms(*arrays, self.learner.svm, self.random, self.jobs, self.progress)
        if rivals is not None:
            return svms
        share = self._svm_share(networks[0], svms[0])
        return [replace(svm, share=share) for svm in svms]

    def _svm_share(self, network: ReluNetwork, svm: OneVsRestSVM) -> float:
        """Half, unless the network is clearly the worse guide, as when most labels are rare."""
        held = self.folds.batches(np.arange(len(self.data.rows)))[0][1]
        rows, targets = self.data.rows.take(held), self.data.targets.take(held)
        scores = network.scores(rows), svm.scores(rows)
        even, high = (is_true(targets, best_labels(blend(*scores, s), 1)).sum() for s in SVM_SHARES)
        return SVM_SHARES[int(high > even + max(0.02 * len(held), 5))]

    def _candidate_count(self) -> int:
        sizes, least = self.data.targets.lengths(), self.learner.reranker.candidates
        needed = math.ceil(SPARE * np.quantile(sizes, 0.99))  # the rest get more when they are met
        room = 0 if self.rows.mentions is None else 6  # for the labels that a text mentions
        return min(max(least, needed) + room, MOST_CANDIDATES, self.data.targets.width)
