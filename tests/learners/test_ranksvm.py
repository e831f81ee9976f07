import numpy as np
import pytest
from scipy.optimize import minimize

from textcat.learners.ranksvm import RankSVM


@pytest.mark.parametrize(("degree", "cost"), [(1, 0.5), (3, 1), (8, 0.01)])
def test_it_reaches_the_optimum_that_a_general_solver_finds(degree, cost):
    random = np.random.default_rng(degree)
    x, truth = random.normal(size=(15, 6)), random.random((15, 4)) < 0.4
    gram = (x @ x.T / (x * x).sum(axis=1).mean() + 1) ** degree

    documents, true, false = np.nonzero(truth[:, :, None] & ~truth[:, None, :])
    directions = np.eye(4)[true] - np.eye(4)[false]
    curvature = gram[np.ix_(documents, documents)] * (directions @ directions.T)
    multipliers = minimize(
        lambda alpha: (alpha @ curvature @ alpha / 2 - alpha.sum(), curvature @ alpha - 1),
        np.zeros(len(documents)),
        jac=True,
        bounds=[(0, cost / pairs) for pairs in np.bincount(documents)[documents]],
        options={"ftol": 1e-15, "gtol": 1e-9},
    ).x
    expected = gram[:, documents] @ (multipliers[:, None] * directions)

    learner = RankSVM(C=cost, degree=degree, tolerance=1e-5, max_passes=2000).fit(x, truth)
    np.testing.assert_allclose(learner.raw_scores(x), expected, atol=2e-3)
