"""Two models on the same documents: whether the new one is better, and where it is worse."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from textcat.categorizer import Categorizer, Policy
from textcat.corpus.corpus import Corpus
from textcat.corpus.labels import label_key
from textcat.evaluation.copies import copy_groups
from textcat.evaluation.intervals import GroupedMetrics, Interval, deal, differences
from textcat.features.inputs import inputs_of
from textcat.model.evaluate import Evaluation, Graded, label_numbers
from textcat.model.hierarchy import Family
from textcat.progress import Progress

EXAMPLES = 5  # of the documents that got better, and of those that got worse
QUOTED = 200  # characters


class ModelComparison(NamedTuple):
    """Differences are new less old. The fields from `shared` on leave out the topics that only
    one model knows.
    """

    evaluations: tuple[Evaluation, Evaluation]
    difference: dict[str, Interval]
    only_old: list[str]
    only_new: list[str]
    shared: dict[str, Interval] | None  # None if the models know the same topics
    worse_topics: list[dict[str, Any]]  # those whose F1 fell, by the errors that they gained
    better: int  # documents that have fewer errors now
    worse: int
    examples: list[dict[str, Any]]


class Answered:
    """One model, and what is kept of its answers."""

    def __init__(
        self, own: Categorizer, other: Categorizer, corpus: Corpus, groups: np.ndarray
    ) -> None:
        model = own.model
        labels = model.topics.resolved(corpus.labels, model.with_ancestors)
        self.names = names = label_numbers(model, labels)[0]
        self.categorizer, self.corpus = own, corpus
        ours, theirs = (set(map(label_key, one.labels)) for one in (own, other))
        self.keys = keys = list(map(label_key, names))
        self.only_own = [label for label in own.labels if label_key(label) not in theirs]
        self._kept = np.array([(key in ours) == (key in theirs) for key in keys])

        def metrics(some: list[str]) -> GroupedMetrics:
            family = Family.of(some, model.topics).matrix if model.topics.parents else None
            return GroupedMetrics(groups, len(some), family)

        self.metrics, self.shared = metrics(names), None
        if ours != theirs and ours & theirs:
            self.shared = metrics(
                [name for name, kept in zip(names, self._kept, strict=True) if kept]
            )
        self._targets: list[csr_array] = []
        self._assigned: list[csr_array] = []

    def run(self, policy: Policy, jobs: int | None, progress: Progress) -> Evaluation:
        found = self.categorizer.evaluate_corpus(self.corpus, policy, jobs, progress, self._add)
        self.targets = vstack(self._targets, "csr")
        self.assigned = vstack(self._assigned, "csr")
        return found

    def _add(self, block: Graded) -> None:
        arrays = block.targets, block.scores, block.assigned
        self.metrics.add(block.documents, *arrays)
        if self.shared:
            self.shared.add(block.documents, *(array[:, self._kept] for array in arrays))
        self._targets.append(csr_array(block.targets))
        self._assigned.append(csr_array(block.assigned))

    def errors(self, keys: list[str]) -> csr_array:
        """Documents by these topics: 1 where it is missed or wrongly assigned."""
        places = {key: place for place, key in enumerate(self.keys)}
        return (self.targets != self.assigned)[:, [places[key] for key in keys]].astype(np.int32)

    def labels_in(self, matrix: csr_array, document: int) -> list[str]:
        return [self.names[label] for label in sorted(matrix[[document]].indices)]


def compare_models(
    old: Categorizer,
    new: Categorizer,
    corpus: Corpus,
    policy: Policy,
    jobs: int | None,
    progress: Progress,
) -> ModelComparison:
    groups = deal(copy_groups(inputs_of(corpus), jobs))
    before, after = Answered(old, new, corpus, groups), Answered(new, old, corpus, groups)
    evaluations = before.run(policy, jobs, progress), after.run(policy, jobs, progress)

    old_labels = {label_key(label): label for label in old.labels}
    common = [label for label in new.labels if label_key(label) in old_labels]
    keys = list(map(label_key, common))
    change = after.errors(keys) - before.errors(keys)
    broken, fixed = (side.sum(axis=0).tolist() for side in (change > 0, change < 0))
    worse_topics = []
    for place in np.argsort(np.subtract(fixed, broken), kind="stable").tolist():
        was = evaluations[0].per_topic[old_labels[keys[place]]]
        now = evaluations[1].per_topic[common[place]]
        if now["f1"] < was["f1"]:
            figures = {"support": now["support"], "old_f1": was["f1"], "new_f1": now["f1"]}
            counts = {"broken": broken[place], "fixed": fixed[place]}
            worse_topics.append({"label": common[place], **figures, **counts})

    gained = change.sum(axis=1)
    return ModelComparison(
        evaluations,
        differences(before.metrics, after.metrics),
        before.only_own,
        after.only_own,
        differences(before.shared, after.shared) if before.shared and after.shared else None,
        worse_topics,
        int((gained < 0).sum()),
        int((gained > 0).sum()),
        [
            _example(before, after, document, way)
            for way, amounts in (("worse", gained), ("better", -gained))
            for document in np.argsort(-amounts, kind="stable")[:EXAMPLES].tolist()
            if amounts[document] > 0
        ],
    )


def _example(before: Answered, after: Answered, document: int, change: str) -> dict[str, Any]:
    corpus = after.corpus
    text = " ".join(corpus.texts[document][: 10 * QUOTED].split()) if corpus.texts else ""
    return {
        # A file name, or a JSON escape, may have left half a character in either.
        "id": str(corpus.ids[document]).encode(errors="replace").decode(),
        "text": text[:QUOTED].encode(errors="replace").decode(),
        "change": change,
        "labels": after.labels_in(after.targets, document),
        "old": before.labels_in(before.assigned, document),
        "new": after.labels_in(after.assigned, document),
    }
