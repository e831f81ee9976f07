import numpy as np
import pytest

from textcat.learners.folds import assign_folds


@pytest.mark.parametrize(("count", "folds"), [(0, 3), (2, 3), (10, 10), (1003, 4)])
def test_folds_are_even(count, folds):
    sizes = np.bincount(assign_folds(count, folds, seed=0), minlength=folds)
    assert (len(sizes), sizes.sum()) == (folds, count)
    assert np.ptp(sizes) <= 1


def test_the_seed_fixes_the_folds():
    assert (assign_folds(50, 5, seed=1) == assign_folds(50, 5, seed=1)).all()
    assert (assign_folds(50, 5, seed=1) != assign_folds(50, 5, seed=2)).any()


@pytest.mark.parametrize("seed", range(5))
def test_a_group_stays_in_one_fold(seed):
    groups = np.random.default_rng(seed).integers(-100, 100, 300) * 7
    fold_of = assign_folds(300, 4, seed, groups)
    assert len(set(zip(groups, fold_of, strict=True))) == len(set(groups))
    assert np.ptp(np.bincount(fold_of)) <= 1


def test_a_huge_group_leaves_no_fold_empty():
    groups = np.array([0] * 96 + [1, 2, 3, 4])
    assert sorted(np.bincount(assign_folds(100, 3, 0, groups))) == [2, 2, 96]
