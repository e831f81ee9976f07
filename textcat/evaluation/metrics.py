"""Multi-label metrics, added up a batch of documents at a time.

Ties count against the ranking, as in scikit-learn: a label's rank is the number of labels that
score at least as high. So no figure depends on the order of the labels.

A document with no true label has nothing to rank: the ranking metrics leave it out, and it
scores 1 on accuracy and example F1 if nothing was assigned. A document with every label has no
wrong order. A ratio with nothing to count is 0.
"""

from typing import Any

import numpy as np

from textcat.features.rows import Rows
from textcat.learners.interface import OutOfFold
from textcat.parallel import slices_of_matrix

RANKING_METRICS = ("one_error", "coverage", "ranking_loss", "average_precision")
TOP_METRICS = ("ndcg_at_20", "precision_at_5", "f1_at_5")
SET_METRICS = ("accuracy", "example_f1")
PAPER_METRICS = ("hamming_loss", *RANKING_METRICS)
LOSSES = frozenset({"hamming_loss", "one_error", "coverage", "ranking_loss"})
"""The metrics for which lower is better."""


class Metrics:
    def __init__(self, label_count: int, ancestors: Rows | None = None) -> None:
        """`ancestors` has each label and its ancestors, for hierarchical F1."""
        self._ancestors, self._family_hits, self._family_cases = ancestors, 0, 0
        self.documents = 0
        self._ranked_documents = 0
        self._support, self._predicted, self._hits = np.zeros((3, label_count), np.int64)
        self._sums = dict.fromkeys(RANKING_METRICS + TOP_METRICS + SET_METRICS, 0.0)
        self._label_sums = {name: np.zeros(label_count) for name in self._sums}

    def add(
        self,
        targets: Rows,
        scores: np.ndarray,
        assigned: np.ndarray,
        candidates: np.ndarray | None = None,
    ) -> None:
        """Count a batch. The arrays are documents by candidates; by default, those are the first
        labels in order. A true label that is no candidate ranks last.
        """
        count, label_count = len(targets), len(self._support)
        if not (scores.shape == assigned.shape and len(scores) == count):
            raise ValueError("targets, scores and assigned must be of the same documents")
        documents, labels, true_counts = targets.owners(), targets.columns, targets.lengths()
        if candidates is None:
            found = labels < scores.shape[1]
            places, said = labels * found, np.nonzero(assigned)[1]
        else:
            matches = candidates[documents] == labels[:, None]
            found, places, said = matches.any(axis=1), matches.argmax(axis=1), candidates[assigned]
        hit = found & assigned[documents, places]
        ranks = np.where(found, _ranks(scores, documents, places), label_count)

        self.documents += count
        self._ranked_documents += int(np.count_nonzero(true_counts))
        self._support += np.bincount(labels, minlength=label_count)
        self._predicted += np.bincount(said, minlength=label_count)
        self._hits += np.bincount(labels[hit], minlength=label_count)

        if self._ancestors is not None:
            answers = Rows.from_cells(np.nonzero(assigned)[0], said, said >= 0, targets.shape)
            true, given = (
                rows.to_scipy() @ self._ancestors.to_scipy() > 0 for rows in (targets, answers)
            )
            self._family_hits += true.multiply(given).nnz
            self._family_cases += true.nnz + given.nnz

        hits = np.bincount(documents[hit], minlength=count)
        by_document = _ranking_metrics(ranks, documents, true_counts, label_count)
        by_document |= _set_metrics(hits, true_counts + assigned.sum(axis=1))
        for name, values in by_document.items():
            self._sums[name] += float(values.sum())
            self._label_sums[name] += np.bincount(labels, values[documents], label_count)

    def overall(self) -> dict[str, float]:
        """Macro-F1 is the mean over the labels that are true of some document."""
        support, predicted, hits = self._support.sum(), self._predicted.sum(), self._hits.sum()
        f1 = self.per_label()["f1"][self._support > 0]
        cells = self.documents * len(self._support)
        fractions: dict[str, tuple[Any, Any]] = {
            "micro_precision": (hits, predicted),
            "micro_recall": (hits, support),
            "micro_f1": (2 * hits, support + predicted),
            "macro_f1": (f1.sum(), len(f1)),
            "hamming_loss": (support + predicted - 2 * hits, cells),
            **{
                name: (self._sums[name], self._ranked_documents)
                for name in RANKING_METRICS + TOP_METRICS
            },
            **{name: (self._sums[name], self.documents) for name in SET_METRICS},
        }
        if self._ancestors is not None:
            fractions["hierarchical_f1"] = (2 * self._family_hits, self._family_cases)
        ratios = {name: float(_ratio(*fraction)) for name, fraction in fractions.items()}
        return {"documents": self.documents, **ratios}

    def per_label(self) -> dict[str, np.ndarray]:
        """A metric that is defined per document is its mean over those that carry the label."""
        support, predicted, hits = self._support, self._predicted, self._hits
        return {
            "support": support.copy(),
            "predicted": predicted.copy(),
            "precision": _ratio(hits, predicted),
            "recall": _ratio(hits, support),
            "f1": _ratio(2 * hits, support + predicted),
            "hamming_loss": _ratio(support + predicted - 2 * hits, self.documents),
            **{name: _ratio(sums, support) for name, sums in self._label_sums.items()},
        }


def out_of_fold_metrics(answers: OutOfFold, targets: Rows) -> dict[str, float]:
    """All but those that need the rank of every label."""
    metrics = Metrics(targets.width)
    metrics.add(targets.take(answers.documents), answers.scores, answers.assigned, answers.labels)
    partial = {*RANKING_METRICS, *TOP_METRICS} - {"one_error"}
    return {name: value for name, value in metrics.overall().items() if name not in partial}


def _ratio(part: np.ndarray | float, whole: np.ndarray | float) -> np.ndarray:
    """`whole` is a count, and `part` is 0 wherever it is."""
    return part / np.maximum(whole, 1)


def _set_metrics(hits: np.ndarray, sizes: np.ndarray) -> dict[str, np.ndarray]:
    """`sizes` counts a document's true labels plus its assigned ones."""
    return {
        "accuracy": np.where(sizes > 0, _ratio(hits, sizes - hits), 1),
        "example_f1": np.where(sizes > 0, _ratio(2 * hits, sizes), 1),
    }


def _ranking_metrics(
    ranks: np.ndarray, documents: np.ndarray, true_counts: np.ndarray, label_count: int
) -> dict[str, np.ndarray]:
    """Each document's figures, from the ranks of its true labels alone; 0 if it has none."""
    count = len(true_counts)
    # Sorting these keys orders the true labels by document, then by rank.
    stride = label_count + 1
    keys = np.sort(documents * stride + ranks)
    ranks = keys % stride
    firsts = np.cumsum(true_counts) - true_counts
    true_above = np.searchsorted(keys, keys, "right") - firsts[documents]
    false_above = ranks - true_above

    ranked = true_counts > 0
    one_error, coverage = np.zeros((2, count))
    one_error[ranked] = false_above[firsts[ranked]] > 0
    coverage[ranked] = ranks[(firsts + true_counts - 1)[ranked]] - 1
    pairs = true_counts * (label_count - true_counts)
    # True labels that tie take the last places of their tie.
    places = ranks - true_above + np.arange(len(ranks)) - firsts[documents] + 1
    gains = np.bincount(documents, (places <= 20) / np.log2(places + 1), count)
    ideal = np.append(1, np.cumsum(1 / np.log2(np.arange(2, 22))))[np.minimum(true_counts, 20)]
    in_five = np.bincount(documents, places <= 5, count)
    return {
        "ndcg_at_20": gains / ideal,
        "precision_at_5": in_five / 5,
        "f1_at_5": 2 * in_five / (5 + true_counts),
        "one_error": one_error,
        "coverage": coverage,
        "ranking_loss": _ratio(np.bincount(documents, false_above, count), pairs),
        "average_precision": _ratio(np.bincount(documents, true_above / ranks, count), true_counts),
    }


def _ranks(scores: np.ndarray, documents: np.ndarray, labels: np.ndarray) -> np.ndarray:
    ranks = np.empty(len(documents), np.int64)
    for part in slices_of_matrix(len(ranks), scores.shape[1]):
        own = scores[documents[part], labels[part]]
        ranks[part] = (scores[documents[part]] >= own[:, None]).sum(axis=1, dtype=np.int32)
    return ranks
