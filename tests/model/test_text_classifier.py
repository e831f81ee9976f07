import pickle
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import DataConversionWarning, NotFittedError
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from textcat import Categorizer, TextcatError, TextClassifier

WORDS = ["wheat crop harvest barley", "oil barrel well pipeline", "ship port cargo vessel"]
NAMES = ["grain", "crude", "ship"]
RANDOM = np.random.default_rng(0)
MARKS = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 0, 1], [0, 1, 1]] * 12)


def text_of(topics):
    return " ".join(word for at in topics for word in RANDOM.choice(WORDS[at].split(), 4))


TEXTS = [text_of(np.flatnonzero(row)) for row in MARKS]
LISTS = [[NAMES[at] for at in np.flatnonzero(row)] for row in MARKS]
NEW, NEW_MARKS = [WORDS[1], f"{WORDS[0]} {WORDS[2]}"], [[0, 1, 0], [1, 0, 1]]
CLASS_OF = np.repeat([0, 1, 2], 12)
SINGLE = [text_of([at]) for at in CLASS_OF]


def quick(**options):
    return TextClassifier(preset="fast", n_jobs=1, **options)


@pytest.fixture(scope="module")
def fitted():
    return quick().fit(TEXTS, LISTS)


def test_it_is_the_model_that_the_command_trains(corpus, default):
    training, test = corpus.training_part(), corpus.test_part()
    classifier = TextClassifier().fit(training.texts, training.labels)
    results = default.classify(test.texts)
    assert classifier.predict(test.texts) == [sorted(result.labels) for result in results]
    for row, result in zip(classifier.predict_proba(test.texts), results, strict=True):
        scores = dict(zip(classifier.classes_, row, strict=True))
        assert all(scores[t.label] == pytest.approx(t.score, abs=1e-5) for t in result.topics)


@pytest.mark.parametrize(
    "classes",
    [
        np.array(["grain;wheat", "Crude", "crude"]),
        np.array(["c", "b", "a"], object),
        np.array([10, 2, -1], np.int16),
        np.array([10, 2, -1], object),
        np.array([3.0, 1.0, 2.0]),
        np.array([True, False, False]),
        np.array(["2024-01-01", "2023-01-01", "2025-01-01"], "datetime64[D]"),
    ],
    ids=lambda classes: str(classes.dtype),
)
def test_a_1d_target_comes_back_in_its_own_type(classes):
    classifier = quick().fit(SINGLE, classes[CLASS_OF])
    texts = [*WORDS, "", None, "zzz"]
    found, probabilities = classifier.predict(texts), classifier.predict_proba(texts)
    assert found.dtype == classes.dtype and (found[:3] == classes).all()
    assert (classifier.classes_ == np.unique(classes)).all()
    assert (classifier.classes_[probabilities.argmax(axis=1)] == found).all()
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert classifier.score(WORDS, classes) == 1
    assert classifier.score(WORDS[:2], classes[[0, 0]], sample_weight=[3, 1]) == 0.75
    assert classifier.predict([]).shape == (0,)


@pytest.mark.parametrize("series", [pd.Series, pd.Categorical, pl.Series])
def test_a_series_is_a_1d_target(series):
    classifier = quick().fit(pd.Series(SINGLE), series([NAMES[at] for at in CLASS_OF]))
    assert classifier.predict(pl.Series(WORDS)).tolist() == NAMES


def test_one_column_is_a_1d_target():
    with pytest.warns(DataConversionWarning):
        classifier = quick().fit(SINGLE, pd.DataFrame({"class": CLASS_OF}))
    assert classifier.predict(WORDS).tolist() == [0, 1, 2]


def test_lists_of_names_come_back_as_lists(fitted):
    assert fitted.classes_.tolist() == ["crude", "grain", "ship"]
    assert fitted.predict([*NEW, ""]) == [["crude"], ["grain", "ship"], []]
    assert (fitted.predict_proba(NEW) > 0.5).tolist() == [[1, 0, 0], [0, 1, 1]]
    assert fitted.score(NEW, [["crude", "unseen"], ["ship", "grain"]]) == 0.5


@pytest.mark.parametrize("form", [pd.Series, pl.Series, lambda lists: list(map(set, lists))])
def test_lists_may_come_in_a_series_and_hold_numbers(form):
    lists = [np.flatnonzero(row).tolist() for row in MARKS]
    assert quick().fit(TEXTS, form(lists)).predict(NEW) == [[1], [0, 2]]


@pytest.mark.parametrize(
    "form",
    [
        np.array,
        lambda marks: np.array(marks, bool),
        lambda marks: np.array(marks, float),
        sparse.csr_matrix,
        sparse.csc_array,
        lambda marks: pd.DataFrame(marks, columns=[*NAMES, "never"]),
        lambda marks: pd.DataFrame(marks),
        lambda marks: pl.DataFrame(marks, schema=[*NAMES, "never"], orient="row"),
    ],
)
def test_a_matrix_comes_back_in_its_own_form(form):
    marks, expected = (form(np.pad(some, ((0, 0), (0, 1)))) for some in (MARKS, NEW_MARKS))
    classifier = quick().fit(TEXTS, marks)
    found = classifier.predict(NEW)
    assert type(found) is type(expected)
    if hasattr(found, "columns"):
        assert found.equals(expected) and classifier.classes_.tolist() == list(marks.columns)
    else:
        assert found.dtype == expected.dtype and not (found != expected).sum()
    assert classifier.predict_proba(NEW)[:, 3].tolist() == [0, 0]
    assert (classifier.score(NEW, expected), classifier.score(NEW[:1] * 2, expected)) == (1, 0.5)


def test_a_frames_columns_are_joined_and_found_again_by_name():
    halves = [(" ".join(text.split()[:4]), " ".join(text.split()[4:]) or None) for text in TEXTS]
    marks = pd.DataFrame(MARKS, columns=NAMES)
    classifier = quick().fit(pd.DataFrame(halves, columns=["title", "body"]), marks)
    new = pd.DataFrame({"body": [WORDS[2]], "other": [WORDS[1]], "title": [WORDS[0]]}, index=[7])
    assert classifier.predict(new).to_dict("index") == {7: {"grain": 1, "crude": 0, "ship": 1}}
    assert classifier.score(TEXTS, marks[NAMES[::-1]]) == classifier.score(TEXTS, marks) > 0.9
    with pytest.raises(ValueError, match="no column 'title'"):
        classifier.predict(new[["body"]])


def test_it_works_in_a_pipeline_and_a_grid_search():
    frame = pd.DataFrame({"id": range(len(TEXTS)), "text": TEXTS})
    pipeline = make_pipeline(make_column_transformer(("passthrough", ["text"])), quick())
    grid = {"textclassifier__min_df": [1, 2]}
    search = GridSearchCV(pipeline, grid, scoring="f1_micro", cv=2, error_score="raise")
    assert search.fit(frame, MARKS).best_score_ > 0.9
    assert search.predict(frame[:2]).tolist() == MARKS[:2].tolist()


def test_it_works_in_cross_validation():
    assert cross_val_score(quick(), TEXTS, LISTS, cv=KFold(2), error_score="raise").min() > 0.8
    # The classes come sorted, so this needs folds that are stratified, as a classifier's are.
    assert cross_val_score(quick(), SINGLE, CLASS_OF, cv=2, scoring="roc_auc_ovr").min() > 0.9
    found = cross_val_predict(quick(), SINGLE, CLASS_OF, cv=2, method="predict_proba")
    assert (found.argmax(axis=1) == CLASS_OF).mean() > 0.9


def test_copies_answer_alike(fitted, tmp_path):
    joblib.dump(fitted, tmp_path / "classifier")
    again = clone(fitted).set_params(n_jobs=2).fit(TEXTS, LISTS)
    for copy in (pickle.loads(pickle.dumps(fitted)), joblib.load(tmp_path / "classifier"), again):
        assert (copy.predict_proba(NEW) == fitted.predict_proba(NEW)).all()
    other = quick(random_state=np.random.RandomState(1)).fit(TEXTS, LISTS)
    assert (other.predict_proba(NEW) != fitted.predict_proba(NEW)).any()
    fitted.categorizer_.save(tmp_path / "model")
    assert Categorizer.load(tmp_path / "model").classify(NEW)[0].labels == ["crude"]


@pytest.mark.parametrize(
    ("target", "message"),
    [
        (None, "requires y"),
        (["a", "b", "a"], "must match"),
        (["a", float("nan")], r"y\[1\] is missing"),
        (pd.array([1, None], "Int64"), r"y\[1\] is missing"),
        ([["a"], [None]], r"y\[1\]\[0\] is missing"),
        (pd.Series([["a"], None]), "no list"),
        ([0.5, 1.5], "continuous"),
        (np.array([1, "a"], object), "several types"),
        (np.array([[0, 2], [1, 0]]), "0/1 matrix"),
        (np.array([[0, np.nan], [1, 0]]), "0/1 matrix"),
    ],
)
def test_a_bad_target_is_named(target, message):
    with pytest.raises(ValueError, match=message):
        quick().fit(WORDS[:2], target)


def test_misuse_is_named(fitted):
    with pytest.raises(NotFittedError):
        quick().predict(NEW)
    with pytest.raises(TextcatError, match="for one text"):
        fitted.predict("wheat")
    with pytest.raises(TextcatError, match="must be a str"):
        quick().fit(pd.DataFrame({"id": [1, 2], "text": NEW}), ["a", "b"])
    assert not hasattr(TextClassifier(preset="paper"), "predict_proba")


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_valid_tag_types",
        "check_mixin_order",
        "check_no_attributes_set_in_init",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
        "check_estimators_unfitted",
    ],
)
def test_the_checks_of_scikit_learn_that_need_no_numeric_rows(check):
    getattr(estimator_checks, check)("TextClassifier", TextClassifier())


def test_importing_textcat_loads_no_library():
    code = "import sys, textcat; assert not {'numpy', 'sklearn'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
