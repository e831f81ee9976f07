"""What every learner in the catalog must do."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_multilabel_classification
from sklearn.exceptions import NotFittedError
from sklearn.metrics import f1_score, label_ranking_average_precision_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import Normalizer, normalize
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_limits

from textcat.errors import CorpusError, TextcatError
from textcat.features.rows import Rows
from textcat.learners.catalog import LEARNERS, make_estimator
from textcat.learners.variant_estimator import ReluBPMLL

COUNTS, LABELS = make_multilabel_classification(
    400, 100, n_classes=5, n_labels=1, length=20, allow_unlabeled=False, random_state=0
)
# A word of its own in most documents of each label, so that every learner has enough to go on.
COUNTS[:, :5] = 3 * LABELS * (np.random.default_rng(0).random(LABELS.shape) < 0.9)
X, NEW_X = np.split(normalize(COUNTS), [300])
Y, NEW_Y = np.split(LABELS, [300])


@pytest.fixture(scope="module", params=LEARNERS)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def learner(name):
    return make_estimator(name, seed=0).fit(X, Y)


def test_it_learns(learner):
    assert label_ranking_average_precision_score(NEW_Y, learner.decision_function(NEW_X)) > 0.9
    assert f1_score(NEW_Y, learner.predict(NEW_X), average="micro") > 0.7


def test_sparse_equals_dense(name, learner):
    other = make_estimator(name, seed=0).fit(sparse.coo_matrix(X), sparse.csc_array(Y))
    scores = other.decision_function(sparse.csc_array(NEW_X))
    np.testing.assert_array_equal(scores, learner.decision_function(NEW_X))


def test_threads_do_not_change_the_model(name):
    def scores(threads):
        learner = make_estimator(name, seed=3, ensemble=3 if "bp" in name else 1)
        with threadpool_limits(threads):
            learner.fit(X[:80], Y[:80], jobs=threads)
        return learner.decision_function(NEW_X)

    np.testing.assert_array_equal(scores(1), scores(2))


def test_the_batch_does_not_change_a_result(learner, monkeypatch):
    def outcome(rows):
        scores = learner.raw_scores(rows)
        return np.hstack([scores, learner.decision_function(rows)])

    singly = np.vstack([outcome(row[None]) for row in NEW_X[:20]])
    np.testing.assert_allclose(outcome(NEW_X)[:20], singly, rtol=0, atol=1e-5)
    monkeypatch.setattr("textcat.parallel.MOST_CELLS", 2000)
    np.testing.assert_allclose(outcome(NEW_X)[:20], singly, rtol=0, atol=1e-5)


def test_no_rows_and_empty_rows_get_scores(learner):
    for count in (0, 2):
        scores = learner.fitted_.scores(Rows.from_matrix(np.zeros((count, X.shape[1]))))
        assert scores.shape == (count, Y.shape[1])
        assert np.isfinite(scores - learner.fitted_.thresholds(scores)).all()


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_empty_and_full_rows_and_columns_are_learned_from(name):
    features, truth = X[:120].copy(), np.pad(Y[:120], ((0, 0), (0, 1)))
    features[0], features[:, 7], truth[1], truth[2, :5] = 0, 0, 0, 1
    learner = make_estimator(name, seed=0).fit(features, truth)
    assert np.isfinite(learner.decision_function(NEW_X)).all()
    assert not learner.predict(NEW_X)[:, 5].any()


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("value", [0, 1, -1e6])
def test_two_documents_that_look_alike_end_in_no_nan(name, value):
    features = np.full((2, 1), value)
    fitted = make_estimator(name, seed=0).fit(features, np.eye(2)).fitted_
    scores = fitted.scores(Rows.from_matrix(features))
    assert np.isfinite(scores - fitted.thresholds(scores)).all()


def test_it_works_in_a_pipeline_and_a_grid_search(name):
    pipeline = Pipeline([("scale", Normalizer()), ("learn", make_estimator(name, seed=0))])
    search = GridSearchCV(
        pipeline, {"learn__random_state": [1, 2]}, scoring="f1_micro", cv=2, error_score="raise"
    )
    search.fit(sparse.csr_array(COUNTS[:200]), LABELS[:200])
    assert search.best_score_ > 0.5
    assert search.predict(COUNTS[300:]).shape == NEW_Y.shape


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("learner_name", [*LEARNERS, "relu"])
def test_it_passes_the_checks_of_scikit_learn(learner_name):
    if learner_name == "relu":
        estimator = ReluBPMLL(hidden=16, steps=3000)
    else:
        options = {"rounds": 10} if "boost" in learner_name else {}
        estimator = make_estimator(learner_name, seed=0, **options)
    # test_the_batch_does_not_change_a_result holds the networks to float32's precision instead.
    networks = {"check_methods_subset_invariance": "it allows 1e-7, and the weights are float32"}
    check_estimator(estimator, expected_failed_checks=networks if "bp" in learner_name else None)


def test_a_single_column_of_marks_is_a_matrix():
    assert make_estimator("svm", seed=0).fit(X, Y[:, :1]).predict(NEW_X).shape == (100, 1)


def test_loading_a_model_imports_no_trainer():
    code = "import sys, textcat.learners.catalog, textcat.model.file; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "sklearn", "numba"} & set(modules)


@pytest.mark.parametrize(
    ("features", "truth", "message"),
    [
        (X, [["a"], ["a", "b"]] * 150, "MultiLabelBinarizer"),
        (X, np.ones(300), "one class"),
        (X, 2 * Y - 1, "0/1 matrix"),
        (X, Y.astype(str), "0/1 matrix"),
        (X, Y[1:], "must match"),
        (X * np.nan, Y, "NaN"),
    ],
)
def test_bad_training_data_is_named(features, truth, message):
    with pytest.raises(ValueError, match=message):
        make_estimator("bpmll", seed=0).fit(features, truth)


def test_misuse_is_named(learner):
    with pytest.raises(ValueError, match="expecting 100 features"):
        learner.predict(X[:, 1:])
    with pytest.raises(NotFittedError):
        type(learner)().predict(X)
    setting = next(iter(learner.ranges))
    with pytest.raises(ValueError, match=setting):
        type(learner)(**{setting: -1}).fit(X, Y)


@pytest.mark.parametrize(
    ("learner_name", "options", "message"),
    [
        ("forest", {}, "choose from bpmll"),
        ("svm", {"ensemble": 2}, "--ensemble averages networks"),
        ("mlrs", {"rounds": 2}, "no setting 'rounds'"),
    ],
)
def test_the_catalog_refuses_what_it_lacks(learner_name, options, message):
    with pytest.raises(TextcatError, match=message):
        make_estimator(learner_name, seed=0, **options)


@pytest.mark.parametrize("learner_name", [name for name in LEARNERS if name != "svm"])
def test_a_corpus_past_the_limit_is_refused(learner_name):
    huge = sparse.eye_array(100_001, format="csr")
    with pytest.raises(CorpusError, match=r"at most .* train on fewer"):
        make_estimator(learner_name, seed=0).fit(huge, huge)
