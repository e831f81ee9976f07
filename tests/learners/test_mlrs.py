import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from textcat.learners.mlrs import MLRS, MLRSLC

# The new document is (1, 0), so its cosine with each of these is the first number.
COSINES = np.array([0.9, 0.8, 0.7, 0.6, 0.5, 0.2, 0.1, 0.0])
X = np.c_[COSINES, np.sqrt(1 - COSINES**2)]
Y = np.array(
    [
        # a b c d e
        [1, 1, 0, 0, 0],
        [1, 1, 1, 0, 0],
        [1, 0, 0, 0, 0],
        [1, 0, 0, 0, 0],
        [1, 1, 0, 0, 0],
        [0, 1, 0, 1, 1],
        [0, 1, 0, 1, 1],
        [0, 0, 0, 1, 1],
    ]
)
SETTINGS = {"neighbours": 4, "precision": 0.75, "correlation": 1}

# The four neighbours lead the fifth document by 0.4, 0.3, 0.2 and 0.1, which add up to 1.
#   label  inclusion  evidence
#   a      4/4        1.0       certain: scores 0.75 + 0.25 p
#   b      2/4        0.7       boundary: scores 0.25 + 0.5 p
#   c      1/4        0.3       ruled out: scores 0.25 p
#   d, e   0          0         ruled out
# The candidates are a and b, so p(l) = (evidence + P(l|a) + 0.7 P(l|b)) / (1 + 1 + 0.7), less the
# label's own term.


def scores_for(a, b, c, d):
    return [0.75 + 0.25 * a, 0.25 + 0.5 * b, 0.25 * c, 0.25 * d, 0.25 * d]


def test_mlrs_by_hand():
    # In all eight documents, a occurs 5 times and b 5 times.
    expected = scores_for(
        a=(1 + 0.7 * 3 / 5) / 1.7,
        b=(0.7 + 3 / 5) / 2,
        c=(0.3 + 1 / 5 + 0.7 * 1 / 5) / 2.7,
        d=(0.7 * 2 / 5) / 2.7,
    )
    learner = MLRS(**SETTINGS).fit(X, Y)
    assert learner.raw_scores([[1, 0]])[0] == pytest.approx(expected, abs=1e-6)
    assert learner.predict([[1, 0]]).tolist() == [[1, 1, 0, 0, 0]]


def test_mlrs_lc_by_hand():
    # The first five documents are one topic. There a occurs 5 times, b 3 times, and d never.
    expected = scores_for(
        a=(1 + 0.7 * 3 / 3) / 1.7, b=(0.7 + 3 / 5) / 2, c=(0.3 + 1 / 5 + 0.7 * 1 / 3) / 2.7, d=0
    )
    learner = MLRSLC(**SETTINGS, topics=2).fit(X, Y)
    assert learner.raw_scores([[1, 0]])[0] == pytest.approx(expected, abs=1e-6)


def test_the_order_of_tied_neighbours_does_not_matter():
    x, truth = np.ones((4, 1)), np.eye(2)[[0, 0, 0, 1]]
    forward = MLRS(neighbours=2).fit(x, truth).raw_scores([[1]])
    backward = MLRS(neighbours=2).fit(x, truth[::-1]).raw_scores([[1]])
    np.testing.assert_allclose(forward, backward)


def test_a_document_near_nothing_gets_no_label():
    assert not MLRS().fit(X, Y).raw_scores([[-1, -1], [0, 0]]).any()


def test_the_search_never_holds_every_pair_of_documents():
    count = 6000
    x = sparse.random_array((count, 50), density=0.1, random_state=0, format="csr")
    learner = MLRS().fit(x, np.eye(3)[np.arange(count) % 3])
    tracemalloc.start()
    learner.raw_scores(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * count * count
