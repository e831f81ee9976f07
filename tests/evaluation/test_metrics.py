import numpy as np
import pytest
from sklearn import metrics as reference

from textcat.evaluation import metrics
from textcat.evaluation.metrics import Metrics
from textcat.features.rows import Rows


def random_case(seed):
    """Scores on a coarse grid, so that ties are common. Every document has a true label."""
    random = np.random.default_rng(seed)
    shape = random.integers(2, 40), random.integers(2, 12)
    truth = random.random(shape) < random.uniform(0.1, 0.9)
    truth[np.arange(shape[0]), random.integers(0, shape[1], shape[0])] = True
    scores = random.integers(0, random.choice([2, 5, 1000]), shape).astype(np.float32)
    return truth, scores, random.random(shape) < 0.4


def sums_of(truth, scores, assigned):
    sums = Metrics(np.shape(truth)[1])
    sums.add(Rows.from_dense(np.array(truth)), np.array(scores, float), np.array(assigned, bool))
    return sums


@pytest.mark.parametrize("seed", range(25))
def test_metrics_agree_with_scikit_learn_ties_included(seed):
    truth, scores, assigned = random_case(seed)
    sets = {"y_true": truth, "y_pred": assigned, "zero_division": 0}
    tops = scores == scores.max(axis=1, keepdims=True)
    sums = sums_of(truth, scores, assigned)
    # A true label comes last among those that it ties with.
    untied = np.unique(scores, return_inverse=True)[1].reshape(scores.shape) - truth / 2
    five = np.take_along_axis(truth, np.argsort(-untied)[:, :5], axis=1).sum(axis=1)
    assert sums.overall() == pytest.approx(
        {
            "documents": len(truth),
            "ndcg_at_20": reference.ndcg_score(truth, untied, k=20),
            "precision_at_5": five.mean() / 5,
            "f1_at_5": (2 * five / (5 + truth.sum(axis=1))).mean(),
            "micro_precision": reference.precision_score(**sets, average="micro"),
            "micro_recall": reference.recall_score(**sets, average="micro"),
            "micro_f1": reference.f1_score(**sets, average="micro"),
            "macro_f1": reference.f1_score(**sets, average=None)[truth.any(axis=0)].mean(),
            "hamming_loss": reference.hamming_loss(truth, assigned),
            "one_error": (tops & ~truth).any(axis=1).mean(),
            "coverage": reference.coverage_error(truth, scores) - 1,
            "ranking_loss": reference.label_ranking_loss(truth, scores),
            "average_precision": reference.label_ranking_average_precision_score(truth, scores),
            "accuracy": reference.jaccard_score(**sets, average="samples"),
            "example_f1": reference.f1_score(**sets, average="samples"),
        }
    )
    per_label = sums.per_label()
    expected = reference.precision_recall_fscore_support(**sets, average=None)
    for name, values in zip(["precision", "recall", "f1", "support"], expected, strict=True):
        assert per_label[name] == pytest.approx(values)
    assert per_label["hamming_loss"] == pytest.approx((truth != assigned).mean(axis=0))


def test_a_labels_figures_are_those_of_the_documents_that_carry_it():
    truth, scores, assigned = random_case(3)
    per_label = sums_of(truth, scores, assigned).per_label()
    for label, carriers in enumerate(truth.T):
        own = sums_of(truth[carriers], scores[carriers], assigned[carriers]).overall()
        for name in metrics.RANKING_METRICS + metrics.SET_METRICS:
            assert per_label[name][label] == pytest.approx(own[name])


def test_blocks_add_up_to_the_whole(monkeypatch):
    truth, scores, assigned = random_case(4)
    whole = sums_of(truth, scores, assigned).overall()
    monkeypatch.setattr("textcat.parallel.MOST_CELLS", 20)
    sums = Metrics(truth.shape[1])
    for block in (slice(0, 1), slice(1, 1), slice(1, None)):
        sums.add(Rows.from_dense(truth[block]), scores[block], assigned[block])
    assert sums.overall() == pytest.approx(whole)


def test_a_true_label_that_the_model_lacks_ranks_last():
    figures = sums_of([[1, 0, 1]], [[2, 1, -np.inf]], [[1, 0, 0]]).overall()
    assert figures["coverage"] == 2
    assert figures["ranking_loss"] == 0.5
    assert figures["average_precision"] == pytest.approx((1 + 2 / 3) / 2)


def test_a_document_with_no_label_counts_for_the_sets_but_not_the_ranking():
    figures = sums_of([[0, 0], [0, 0], [0, 1]], [[2, 1]] * 3, [[0, 0], [1, 0], [1, 0]]).overall()
    assert [figures[name] for name in metrics.RANKING_METRICS] == [1, 1, 1, 0.5]
    assert figures["accuracy"] == figures["example_f1"] == pytest.approx(1 / 3)


@pytest.mark.parametrize("truth", [np.zeros((0, 3)), np.zeros((2, 3)), np.ones((2, 3))])
def test_nothing_to_count_gives_no_nan(truth):
    sums = sums_of(truth, np.zeros_like(truth), np.zeros_like(truth))
    assert np.isfinite(list(sums.overall().values())).all()
    assert np.isfinite(list(sums.per_label().values())).all()


def test_blocks_of_the_wrong_shape_are_refused():
    with pytest.raises(ValueError, match="same documents"):
        sums_of(np.ones((2, 3)), np.ones((2, 4)), np.ones((2, 3)))


@pytest.mark.parametrize("seed", range(5))
def test_candidates_alone_give_the_figures_of_a_matrix_in_which_the_rest_rank_last(seed):
    random = np.random.default_rng(seed)
    targets, scores = random.random((40, 9)) < 0.3, random.random((40, 9))
    candidates = random.permuted(np.tile(np.arange(9), (40, 1)), axis=1)
    np.put_along_axis(scores, candidates[:, 4:], -np.inf, axis=1)
    few, sums = np.take_along_axis(scores, candidates[:, :4], axis=1), Metrics(9)
    sums.add(Rows.from_dense(targets), few, few > 0.5, candidates[:, :4])
    assert sums.overall() == pytest.approx(sums_of(targets, scores, scores > 0.5).overall())
