import numpy as np
import pytest
from scipy.stats import ttest_rel

from textcat.evaluation.intervals import GroupedMetrics, deal, differences
from textcat.evaluation.metrics import Metrics
from textcat.features.rows import Rows
from textcat.parallel import slices


def drawn(chance, count):
    """Targets, and the scores of two models that share some of their noise."""
    targets = chance.random((count, 4)) < [0.5, 0.3, 0.2, 0.1]
    shared = targets + 0.3 * chance.normal(size=targets.shape)
    return targets, *(shared + noise * chance.normal(size=targets.shape) for noise in (0.4, 0.25))


def compared(targets, old, new, groups):
    both = [GroupedMetrics(groups, 4) for _ in range(2)]
    for metrics, scores in zip(both, (old, new), strict=True):
        for part in slices(len(targets), 1000):
            metrics.add(part, targets[part], scores[part], scores[part] > 0.5)
    return differences(*both)


def plain(targets, scores):
    metrics = Metrics(4)
    metrics.add(Rows.from_dense(targets), scores, scores > 0.5)
    return metrics.overall()


def test_values_are_the_differences_of_the_plain_metrics():
    targets, old, new = drawn(np.random.default_rng(0), 2500)
    before, after = plain(targets, old), plain(targets, new)
    found = compared(targets, old, new, deal(np.arange(2500)))
    assert {name: interval.value for name, interval in found.items()} == pytest.approx(
        {name: after[name] - before[name] for name in after if name != "documents"}
    )


def test_for_a_mean_over_documents_it_is_the_paired_t_interval():
    targets, old, new = drawn(np.random.default_rng(0), 80)
    losses = [((scores > 0.5) != targets).mean(axis=1) for scores in (new, old)]
    found = compared(targets, old, new, deal(np.arange(80)))["hamming_loss"]
    assert found[1:] == pytest.approx(ttest_rel(*losses).confidence_interval())


def test_intervals_hold_the_true_difference():
    chance = np.random.default_rng(0)
    targets, old, new = drawn(chance, 200_000)
    before, after = plain(targets, old), plain(targets, new)
    runs = [compared(*drawn(chance, 300), np.arange(300) % 12) for _ in range(100)]
    for name in ("micro_f1", "macro_f1", "ranking_loss"):
        held = sum(run[name].low <= after[name] - before[name] <= run[name].high for run in runs)
        assert 88 <= held < 100, name


def test_copies_do_not_narrow_an_interval():
    arrays = drawn(np.random.default_rng(0), 60)
    once = compared(*arrays, deal(np.arange(60)))
    often = compared(*(a.repeat(5, axis=0) for a in arrays), deal(np.arange(60).repeat(5)))
    assert often["micro_f1"] == pytest.approx(once["micro_f1"])


def test_a_few_documents_give_no_interval():
    found = compared(*drawn(np.random.default_rng(0), 9), deal(np.arange(9)))["micro_f1"]
    assert (found.low, found.high, found.is_clear) == (None, None, False)
