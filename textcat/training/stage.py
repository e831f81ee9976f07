"""Training fold models, and asking each about the documents that it never saw."""

from dataclasses import replace

import numpy as np

from textcat.evaluation.folds import assign_folds
from textcat.learners.fitted.network import ReluNetwork
from textcat.learners.fitted.ranking import best_labels
from textcat.learners.fitted.signs import LinearPath, Witnesses, blend
from textcat.learners.variant import Weights, side_by_side, train_network
from textcat.parallel import slices, thread_map
from textcat.progress import Progress, counting
from textcat.training.decision import HeldOutSigns, Staged, decide
from textcat.training.held_out import is_true
from textcat.training.label_facts import NameCounts, label_pairs
from textcat.training.linear_path import train_linear_paths
from textcat.training.prepare import Prepared
from textcat.training.settings import Settings, StageSettings

# More held-out documents than this would not change the judge, the cuts or the estimate.
HELD_OUT_DOCUMENTS = 50_000
MOST_CANDIDATES = 200
SMALL_CORPUS = 2000
SAYS = (0.5, 0.9)


class StageTrainer:
    def __init__(
        self, data: Prepared, settings: Settings, jobs: int | None, progress: Progress
    ) -> None:
        assert settings.stage
        self.data, rows, truth = data, data.rows, data.truth
        self.rows, self.truth, self.jobs, self.progress = rows, truth, jobs, progress
        self.settings = settings
        self.stage: StageSettings = settings.stage
        self.random = np.random.default_rng(settings.seed)
        self.groups = data.groups
        if self.groups.max() == 0:
            # Nothing tells the documents apart, so a copy in another fold gives nothing away.
            self.groups = np.arange(len(rows))
        folds = self.stage.small_folds if len(rows) < SMALL_CORPUS else self.stage.folds
        self.fold_count = min(folds, int(self.groups.max()) + 1)
        self.folds = assign_folds(len(rows), self.fold_count, settings.seed, self.groups)
        # The documents that each fold's model learns from; and last, all of them.
        self.masks = [self.folds != fold for fold in range(self.fold_count + 1)]

    def train(self, held_out_limit: int | None = HELD_OUT_DOCUMENTS) -> Staged:
        networks = self._networks()
        witnesses = self._witnesses(networks, self._linear_paths(networks))
        chosen = np.sort(self.random.permutation(len(self.rows))[:held_out_limit])
        signs = self._held_out_signs(witnesses, chosen)
        self.progress("Fitting the decision stage", 0, None)
        return decide(witnesses[-1], signs, self.truth, self.groups, self.settings, self.random)

    def _networks(self) -> list[ReluNetwork]:
        """Each fold's, and last all of them as one."""
        network, copies = self.settings.network, self.settings.ensemble
        members = [np.flatnonzero(mask) for mask in self.masks[:-1] for _ in range(copies)]
        steps = sum(len(some) * network.epochs(len(some), self.truth.width) for some in members)
        advance = counting(self.progress, "Training networks", steps)

        def train(task: tuple[np.ndarray, np.random.Generator]) -> Weights:
            return train_network(self.rows, self.truth, task[0], network, task[1], advance)

        tasks = zip(members, self.random.spawn(len(members)), strict=True)
        trained = thread_map(train, tasks, self.jobs)
        by_fold = [trained[part] for part in slices(len(trained), copies)]
        return thread_map(side_by_side, [*by_fold, trained], self.jobs)

    def _batches(self, documents: np.ndarray) -> list[tuple[int, np.ndarray]]:
        """These documents in batches, each with the fold that held it out."""
        size = min(2000, 2_000_000 // self.truth.width + 1)
        held = [documents[self.folds[documents] == fold] for fold in range(self.fold_count)]
        return [
            (fold, some[part]) for fold, some in enumerate(held) for part in slices(len(some), size)
        ]

    def _linear_paths(self, networks: list[ReluNetwork]) -> list[LinearPath] | None:
        if not self.stage.linear:
            return None
        length = min(max(self.stage.shortlist, self._candidate_count()), self.truth.width)
        shortlists = np.empty((len(self.rows), length), np.int32)
        advance = counting(self.progress, "Shortlisting labels", len(self.rows))

        def shortlist(batch: tuple[int, np.ndarray]) -> None:
            fold, documents = batch
            scores = networks[fold].scores(self.rows.take(documents))
            shortlists[documents] = best_labels(scores, length)
            advance(len(documents))

        thread_map(shortlist, self._batches(np.arange(len(self.rows))), self.jobs)
        paths = train_linear_paths(
            self.data,
            shortlists,
            self.masks[:-1],
            self.stage,
            self.random,
            self.jobs,
            self.progress,
        )
        say = self._linear_say(networks[0], paths[0])
        return [replace(path, say=say) for path in paths]

    def _linear_say(self, network: ReluNetwork, path: LinearPath) -> float:
        """Half, unless the network is clearly the worse guide, as when most labels are rare."""
        documents = self._batches(np.arange(len(self.rows)))[0][1]
        rows, truth = self.rows.take(documents), self.truth.take(documents)
        scores = network.scores(rows), path.scores(rows)
        even, linear = (is_true(truth, best_labels(blend(*scores, s), 1)).sum() for s in SAYS)
        return SAYS[int(linear > even + max(0.02 * len(documents), 5))]

    def _candidate_count(self) -> int:
        sizes = self.truth.lengths()
        needed = max(2 * int(np.quantile(sizes, 0.99)), int(sizes.max()))
        return min(max(self.stage.candidates, needed), MOST_CANDIDATES, self.truth.width)

    def _witnesses(
        self, networks: list[ReluNetwork], paths: list[LinearPath] | None
    ) -> list[Witnesses]:
        cues = self.data.cues
        named = self.stage.label_names and cues is not None and len(cues.columns)
        names = NameCounts(self.rows, self.truth, cues) if named and cues else None
        found = []
        for fold, mask in enumerate(self.masks):
            truth = self.truth.take(np.flatnonzero(mask))
            found.append(
                Witnesses(
                    networks[fold],
                    paths[fold] if paths else None,
                    label_pairs(truth) if self.stage.co_occurrence else None,
                    names.among(mask) if names else None,
                    self.data.meanings,
                    truth.column_counts().astype(np.float32),
                    self._candidate_count(),
                )
            )
        return found

    def _held_out_signs(self, witnesses: list[Witnesses], chosen: np.ndarray) -> HeldOutSigns:
        advance = counting(self.progress, "Scoring held-out documents", len(chosen))

        def consult(batch: tuple[int, np.ndarray]) -> HeldOutSigns:
            fold, documents = batch
            _, labels, signs = witnesses[fold].candidates(self.rows.take(documents))
            advance(len(documents))
            return HeldOutSigns(documents, labels, witnesses[fold].label_counts[labels] > 0, signs)

        *by_document, signs = zip(
            *thread_map(consult, self._batches(chosen), self.jobs), strict=True
        )
        documents, labels, learned = map(np.concatenate, by_document)
        return HeldOutSigns(documents, labels, learned, np.concatenate(signs, axis=1))
