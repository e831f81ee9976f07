"""Fitting label centroids (Rocchio's method), which choose the candidates among thousands of rare
labels. There they rank as well as a network that scores every label, and take seconds to make.

The constants were set on a part of TIB-SID's training records.
"""

import numpy as np

from textcat.features.rows import Rows
from textcat.learners.stacking.base_models import Centroids
from textcat.learners.stacking.train_svm import FoldView

IDF_POWER = 2.0
PRIOR_POWER = 0.15  # a label's weights grow with its number of documents
LEAST_WEIGHT = 0.027  # in a centroid of unit length
# The usual best score becomes 0, and no likeness at all this much less: as the network's run.
SPREAD = 8.0


def train_centroids(rows: Rows, view: FoldView) -> Centroids:
    targets = view.targets.to_scipy().multiply(view.weights[:, None]).T.tocsr()
    sums = targets @ rows.to_scipy()
    idf = np.log((len(rows) + 1) / (rows.column_counts() + 1)) ** IDF_POWER
    sums.data *= idf.astype(np.float32)[sums.indices]
    found = Rows(sums.indptr.astype(np.int64), sums.indices, sums.data, rows.width)
    labels = found.owners()
    found.values[:] /= np.sqrt(np.bincount(labels, found.values**2) + 1e-12)[labels]
    found = found.where(np.abs(found.values) >= LEAST_WEIGHT)
    found.values[:] *= ((targets.sum(axis=1) + 1) ** PRIOR_POWER)[found.owners()]
    return Centroids(found.transposed(), -SPREAD)


def rescaled(centroids: list[Centroids], held_out: Rows) -> list[Centroids]:
    """`held_out` are rows that the first of them did not learn from."""
    usual = max(float(np.median(held_out.dot(centroids[0].weights).max(axis=1))), 1e-3)
    for one in centroids:
        one.weights.values[:] *= SPREAD / usual
    return centroids
