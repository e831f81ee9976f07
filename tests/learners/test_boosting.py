import numpy as np
import pytest

from textcat.learners.boosting import ADTBoostMH, BoosTexter


def boost_by_the_book(x, truth, rounds, preconditions):
    """Try every node, column and cut on dense arrays. Returns the training scores."""
    signs, scores = np.where(truth, 1, -1), np.zeros(truth.shape)

    def sides(members):
        weights = np.exp(-signs * scores) / np.exp(-signs * scores).sum()
        return (weights * truth)[members].sum(axis=0), (weights * ~truth)[members].sum(axis=0)

    def z(children):
        outside = np.sum(sides(~(children[0] | children[1])))
        return outside + 2 * sum(np.sqrt(np.prod(sides(side), axis=0)).sum() for side in children)

    def add(children):
        votes = [np.log(np.divide(*np.add(sides(side), 1 / truth.size))) / 2 for side in children]
        for side, vote in zip(children, votes, strict=True):
            scores[side] += vote

    nodes = [np.ones(len(x), bool)]
    add(nodes)
    for _ in range(rounds):
        splits = [
            (node & (column > cut), node & (column <= cut))
            for node in (nodes if preconditions else nodes[:1])
            for column in x.T
            for cut in np.unique(column[node])[:-1]
        ]
        nodes += min(splits, key=z)
        add(nodes[-2:])
    return scores


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("learner", [BoosTexter, ADTBoostMH])
def test_the_sparse_search_equals_an_exhaustive_one(learner, seed):
    random = np.random.default_rng(seed)
    x = random.integers(-3, 4, (60, 4)) * (random.random((60, 4)) < 0.6)
    truth = x @ random.normal(size=(4, 3)) + 2 * random.normal(size=(60, 3)) > 0
    expected = boost_by_the_book(x, truth, 5, learner.grows_a_tree)
    options = {"max_nodes": None} if learner.grows_a_tree else {}
    scores = learner(rounds=5, **options).fit(x, truth).decision_function(x)
    np.testing.assert_allclose(scores, expected, atol=1e-9)


def test_a_tree_learns_the_exclusive_or_that_stumps_cannot():
    x = np.random.default_rng(0).integers(0, 2, (80, 2))
    truth = np.c_[x[:, 0] != x[:, 1], x[:, 0] == x[:, 1]]
    assert ADTBoostMH(rounds=5).fit(x, truth).score(x, truth) == 1
    assert BoosTexter().fit(x, truth).score(x, truth) < 0.9


def test_a_work_limit_draws_columns_by_the_seed():
    x = np.random.default_rng(0).random((50, 40))

    def columns(**options):
        return BoosTexter(rounds=10, **options).fit(x, x[:, :2] > 0.5).fitted_.columns.tolist()

    assert set(columns(max_work=None)) == {0, 1}
    assert columns(max_work=1e4) == columns(max_work=1e4) != columns(max_work=1e4, random_state=1)
