import numpy as np
import pytest
from scipy.stats import ttest_rel

from textcat.evaluation.significance import paired_p_value, paired_tests, total_order


@pytest.mark.parametrize("count", [2, 3, 10])
def test_p_values_agree_with_scipy(count):
    first, second = np.random.default_rng(count).random((2, count))
    assert paired_p_value(first, second) == pytest.approx(ttest_rel(first, second).pvalue)


def test_samples_with_no_spread_have_a_p_value():
    assert paired_p_value([1, 2, 3], [1, 2, 3]) == 1
    assert paired_p_value([1, 2, 3], [2, 3, 4]) == 0


def test_a_win_is_a_lower_loss_or_a_higher_score():
    low, high, noisy = [0.1, 0.2, 0.3], [0.5, 0.61, 0.7], [0.9, 0.0, 0.3]
    samples = {
        "weak": {"one_error": high, "average_precision": low},
        "erratic": {"average_precision": noisy},
        "strong": {"one_error": low, "average_precision": high},
    }
    tests = paired_tests(samples, ["one_error", "average_precision"])
    assert [test.winner for test in tests] == ["strong", None, "strong", None]
    order = total_order(list(samples), tests)
    assert list(order.items()) == [("strong", 2), ("erratic", 0), ("weak", -2)]


def test_only_the_papers_metrics_earn_points():
    tests = paired_tests({"a": {"macro_f1": [1, 2]}, "b": {"macro_f1": [2, 3]}}, ["macro_f1"])
    assert tests[0].winner == "b"
    assert total_order(["a", "b"], tests) == {"a": 0, "b": 0}
