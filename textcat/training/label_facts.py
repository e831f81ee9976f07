"""What training documents say about labels: which go together, and when names give them away."""

import numpy as np

from textcat.features.rows import Rows
from textcat.learners.fitted.label_names import LabelNames, name_hits
from textcat.learners.fitted.label_pairs import LabelPairs, label_pair_keys
from textcat.parallel import slices


def label_pairs(truth: Rows) -> LabelPairs:
    matrix = truth.to_scipy()
    both = (matrix.T @ matrix).tocoo()
    others = both.row != both.col
    firsts, seconds, counts = both.row[others], both.col[others], both.data[others]
    keys = label_pair_keys(firsts, seconds)
    order = keys.argsort()
    usual = counts.sum() / max(len(truth.columns), 1)
    companions = (np.bincount(firsts, counts, truth.width) + usual) / (truth.column_counts() + 1)
    padded = np.append(counts[order], 0).astype(np.float32)
    return LabelPairs(keys[order], padded, companions.astype(np.float32), len(truth))


class NameCounts:
    """Each place where a label's name shows in the corpus, and whether the label is there too."""

    def __init__(self, rows: Rows, truth: Rows, cues: Rows) -> None:
        self._truth, self._cues = truth, cues
        found = []
        for part in slices(len(rows), 10_000):
            hits, true = name_hits(rows.part(part), cues), truth.part(part)
            cells = hits.documents * truth.width + hits.labels
            right = np.isin(cells, true.owners() * truth.width + true.columns, assume_unique=True)
            found.append((hits.documents + part.start, hits.labels, right, hits.marks().T))
        self._documents, self._labels, self._right, self._marks = map(
            np.concatenate, zip(*found, strict=True)
        )

    def among(self, documents: np.ndarray) -> LabelNames:
        """The statistics of the documents in this mask."""
        width, chosen = self._truth.width, documents[self._documents]
        shown, right = (
            np.array([np.bincount(self._labels, mark & mask, width) for mark in self._marks.T])
            for mask in (chosen, chosen & self._right)
        )
        counts = self._truth.take(np.flatnonzero(documents)).column_counts()
        precision, recall = (right + 0.5) / (shown + 1.5), (right + 0.5) / (counts + 1)
        return LabelNames(self._cues, precision.astype(np.float32), recall.astype(np.float32))
