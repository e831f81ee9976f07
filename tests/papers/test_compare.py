import json
import subprocess
import sys

import distributed
import numpy as np
import pytest
from scipy.stats import ttest_rel

from textcat.corpus.read import read_corpus
from textcat.jobs import cross_validation
from textcat.jobs.compare import compare_learners
from textcat.jobs.cross_validation import TIMES, Dataset
from textcat.training.settings import choose_settings

OPTIONS = ("--learners", "bpmll,svm,mlrs", "--folds", 3, "--json")


def without_times(report):
    for learner in report["learners"].values():
        for figures in learner.values():
            assert all(np.min(figures.pop(name)) >= 0 for name in TIMES)
    return report


@pytest.fixture(scope="module")
def report(textcat, sample):
    return without_times(json.loads(textcat("compare", sample, *OPTIONS, "--jobs", 1).stdout))


def test_the_report_follows_from_the_folds(report, sample):
    assert report["documents"] == len(read_corpus(sample).training_part())
    assert list(report["learners"]) == ["bpmll", "svm", "mlrs"]
    for learner in report["learners"].values():
        values = learner["folds"]["micro_f1"]
        assert len(values) == 3
        assert learner["mean"]["micro_f1"] == pytest.approx(np.mean(values))
        assert learner["mean"]["micro_f1"] > 0.6
        assert learner["deviation"]["micro_f1"] == pytest.approx(np.std(values, ddof=1))
    tests = [test for test in report["tests"] if test["metric"] == "micro_f1"]
    assert len(tests) == 3
    for test in tests:
        pair = [report["learners"][test[side]]["folds"]["micro_f1"] for side in ("first", "second")]
        assert test["p_value"] == pytest.approx(ttest_rel(*pair).pvalue)
    points = [place["points"] for place in report["order"]]
    assert (sum(points), points) == (0, sorted(points, reverse=True))


def test_processes_give_the_same_report(textcat, sample, report):
    done = textcat("compare", sample, *OPTIONS, "--jobs", 2)
    assert without_times(json.loads(done.stdout)) == report


def test_a_cluster_gives_the_same_report(textcat, sample, report, tmp_path):
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path,
    ) as cluster:
        done = textcat("compare", sample, *OPTIONS, "--scheduler", cluster.scheduler_address)
        assert cluster.scheduler.n_tasks == 9
    assert without_times(json.loads(done.stdout)) == report


def test_every_learner_fits_the_terminal(textcat, small_yeast):
    done = textcat("compare", small_yeast, "--learners", "all", "--folds", 4, "--preset", "paper")
    *lines, order = done.stdout.splitlines()
    assert max(map(len, lines)) <= 80
    assert sum(line.count("±") for line in lines if line.startswith("training seconds")) == 8
    assert "Paired t-tests" in done.stdout
    assert order.count("(") == 8


def test_markdown(textcat, small_yeast):
    done = textcat("compare", small_yeast, "--learners", "SVM, mlrs,svm", "--markdown", "-j", 1)
    assert "| metric | svm | mlrs |\n| --- | --: | --: |\n| micro-F1 | 0." in done.stdout


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["--learners", "svm,forest"], 2, "no learner 'forest'; choose from bpmll"),
        (["--learners", ""], 2, "choose from"),
        (["--json", "--markdown"], 2, "only one"),
        (["--folds", 61], 1, "lower --folds"),
    ],
)
def test_bad_requests(textcat, small_yeast, words, status, message):
    assert message in textcat("compare", small_yeast, *words, status=status).stderr


def test_nothing_is_fitted_on_a_test_fold_or_on_its_duplicates(sample, monkeypatch):
    corpus = read_corpus(sample).take([*range(30), *range(30)])
    dataset, fit, seen = Dataset.of(corpus, 3, seed=0), cross_validation.fit, []

    def watched(inputs, *rest, **options):
        if "names" in options:
            seen.append(set(inputs))
        return fit(inputs, *rest, **options)

    monkeypatch.setattr(cross_validation, "fit", watched)
    compare_learners(dataset, {"mlrs": choose_settings(learner="mlrs")}, jobs=1)
    assert len(seen) == 3
    for fold, trained_on in enumerate(seen):
        tested_on = set(dataset.part(dataset.sides(fold)[1])[0])
        assert trained_on == set(corpus.texts) - tested_on


def test_nothing_is_imported_on_the_clock(sample):
    # Enough documents for the reranker that scikit-learn trains.
    code = f"""
import sys
from textcat import read_corpus
from textcat.jobs import cross_validation as job
from textcat.training.settings import choose_settings
seen = []
job.perf_counter = lambda: seen.append(set(sys.modules)) or 0
dataset = job.Dataset.of(read_corpus({str(sample)!r}).take([*range(100)] * 12), 2, 0, False)
job.cross_validate({{"": dataset}}, [job.LearnerRun("", "bpmll", choose_settings())], jobs=1)
print(*seen[-1] - seen[0])
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []
