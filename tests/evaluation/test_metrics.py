import numpy as np
import pytest
from sklearn import metrics as reference

from textcat.evaluation import metrics
from textcat.evaluation.metrics import Tally


def random_case(seed):
    """Scores on a coarse grid, so that ties are common. Every document has a true label."""
    random = np.random.default_rng(seed)
    shape = random.integers(2, 40), random.integers(2, 12)
    truth = random.random(shape) < random.uniform(0.1, 0.9)
    truth[np.arange(shape[0]), random.integers(0, shape[1], shape[0])] = True
    scores = random.integers(0, random.choice([2, 5, 1000]), shape).astype(np.float32)
    return truth, scores, random.random(shape) < 0.4


def tally_of(truth, scores, assigned):
    tally = Tally(np.shape(truth)[1])
    tally.add(np.array(truth, bool), np.array(scores, float), np.array(assigned, bool))
    return tally


@pytest.mark.parametrize("seed", range(25))
def test_metrics_agree_with_scikit_learn_ties_included(seed):
    truth, scores, assigned = random_case(seed)
    sets = {"y_true": truth, "y_pred": assigned, "zero_division": 0}
    tops = scores == scores.max(axis=1, keepdims=True)
    tally = tally_of(truth, scores, assigned)
    assert tally.overall() == pytest.approx(
        {
            "documents": len(truth),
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
    per_label = tally.per_label()
    expected = reference.precision_recall_fscore_support(**sets)
    for name, values in zip(["precision", "recall", "f1", "support"], expected, strict=True):
        assert per_label[name] == pytest.approx(values)
    assert per_label["hamming_loss"] == pytest.approx((truth != assigned).mean(axis=0))


def test_a_labels_figures_are_those_of_the_documents_that_carry_it():
    truth, scores, assigned = random_case(3)
    per_label = tally_of(truth, scores, assigned).per_label()
    for label, carriers in enumerate(truth.T):
        own = tally_of(truth[carriers], scores[carriers], assigned[carriers]).overall()
        for name in metrics.RANKING_METRICS + metrics.SET_METRICS:
            assert per_label[name][label] == pytest.approx(own[name])


def test_blocks_add_up_to_the_whole(monkeypatch):
    truth, scores, assigned = random_case(4)
    whole = tally_of(truth, scores, assigned).overall()
    monkeypatch.setattr("textcat.parallel.MOST_CELLS", 20)
    tally = Tally(truth.shape[1])
    for block in (slice(0, 1), slice(1, 1), slice(1, None)):
        tally.add(truth[block], scores[block], assigned[block])
    assert tally.overall() == pytest.approx(whole)


def test_a_true_label_that_the_model_lacks_ranks_last():
    figures = tally_of([[1, 0, 1]], [[2, 1, -np.inf]], [[1, 0, 0]]).overall()
    assert figures["coverage"] == 2
    assert figures["ranking_loss"] == 0.5
    assert figures["average_precision"] == pytest.approx((1 + 2 / 3) / 2)


def test_a_document_with_no_label_counts_for_the_sets_but_not_the_ranking():
    figures = tally_of([[0, 0], [0, 0], [0, 1]], [[2, 1]] * 3, [[0, 0], [1, 0], [1, 0]]).overall()
    assert [figures[name] for name in metrics.RANKING_METRICS] == [1, 1, 1, 0.5]
    assert figures["accuracy"] == figures["example_f1"] == pytest.approx(1 / 3)


@pytest.mark.parametrize("truth", [np.zeros((0, 3)), np.zeros((2, 3)), np.ones((2, 3))])
def test_nothing_to_count_gives_no_nan(truth):
    tally = tally_of(truth, np.zeros_like(truth), np.zeros_like(truth))
    assert np.isfinite(list(tally.overall().values())).all()
    assert np.isfinite(list(tally.per_label().values())).all()


def test_blocks_of_the_wrong_shape_are_refused():
    with pytest.raises(ValueError, match="2 by 3"):
        tally_of(np.ones((2, 3)), np.ones((2, 4)), np.ones((2, 3)))
