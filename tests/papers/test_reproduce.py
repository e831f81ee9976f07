import csv
import json

import numpy as np
import pytest

from textcat.evaluation.metrics import PAPER_METRICS
from textcat.jobs.cross_validation import means
from textcat.jobs.reproduce.experiments import Reproduction
from textcat.jobs.reproduce.tables import read_published, reproduce_tables
from textcat.progress import no_progress
from textcat.training.train import fit

IN_THE_PAPER = ["bpmll", "boostexter", "adtboost", "ranksvm", "basicbp"]


def test_json_has_a_line_for_each_learner(textcat, small_yeast):
    done = textcat("reproduce", "yeast", small_yeast.parent, "--learners", "all,svm", "--json")
    rows = {row["learner"]: row for row in map(json.loads, done.stdout.splitlines())}
    assert list(rows) == [*IN_THE_PAPER, "svm"]
    assert rows["bpmll"]["dataset"] == "yeast"
    assert rows["bpmll"]["published"] == dict(
        zip(PAPER_METRICS, [0.206, 0.233, 6.421, 0.171, 0.756], strict=True)
    )
    assert "ranking_loss" not in rows["adtboost"]["published"]
    assert rows["svm"]["published"] is None
    assert all(row["measured"]["average_precision"] > 0.7 for row in rows.values())
    assert [name for name, row in rows.items() if row["reduced"]] == ["basicbp"]
    assert "60 documents here, 2,417 there" in done.stderr


def test_the_reuters_table_has_means_orders_and_warnings(textcat, sample):
    done = textcat("reproduce", "reuters", sample, "--learners", "bpmll,basicbp,default")
    rows = {tuple(line.split()[:3]): line.split()[3:] for line in done.stdout.splitlines()}
    assert " ".join(rows["mean", "bpmll", "published"]) == "0.0266 0.0577 0.1235 0.0194 0.9668"
    for learner, source in [("bpmll", "measured"), ("basicbp", "reduced"), ("default", "measured")]:
        sets = np.array([rows[f"first{size}", learner, source] for size in range(3, 10)], float)
        mean = np.array(rows["mean", learner, source], float)
        assert mean == pytest.approx(sets.mean(axis=0), abs=1e-4)
    assert "Published order: bpmll (5) > basicbp (-5)" in done.stdout
    assert "basicbp ran at reduced settings: 100 epochs" in done.stdout
    assert "not identical to the paper's" in done.stdout


def test_plots(textcat, small_yeast, tmp_path):
    folder = tmp_path / "new" / "plots"
    done = textcat("reproduce", "yeast", small_yeast, "--plots", folder, "--restarts", 3, "--json")

    def numbers(name):
        assert (folder / f"yeast-{name}.png").read_bytes().startswith(b"\x89PNG")
        return list(csv.DictReader((folder / f"yeast-{name}.csv").read_text().splitlines()))

    curves = {(row["hidden_ratio"], row["epoch"]): row for row in numbers("epochs")}
    assert len({ratio for ratio, _ in curves}) == 5
    # The curve at the paper's width ends at the table's row.
    for name in PAPER_METRICS:
        expected = json.loads(done.stdout)["measured"][name]
        assert float(curves["0.2", "100"][name]) == pytest.approx(expected)
    *runs, ensemble = numbers("restarts")
    assert len({run["training_error"] for run in runs}) == 3
    assert all(1 < int(run["epochs"]) <= 200 for run in runs)
    assert ensemble["seed"] == "ensemble"


def test_bad_requests(textcat, small_yeast, sample, tmp_path):
    assert "not the Yeast set" in textcat("reproduce", "yeast", sample, status=1).stderr
    assert "is not Reuters-21578" in textcat("reproduce", "reuters", small_yeast, status=1).stderr
    assert "does not exist" in textcat("reproduce", "yeast", tmp_path / "gone", status=1).stderr
    done = textcat("reproduce", "yeast", small_yeast, "--plots", small_yeast, status=1)
    assert "exists; choose another place" in done.stderr
    assert not done.stdout


def test_literal_means_raw_counts_and_the_papers_penalty():
    def rows(request):
        texts = ["wheat wheat corn", "crude barrels"]
        return fit(texts, ["a", "b"], request.settings("bpmll")).model.features(texts).rows

    literal = Reproduction("reuters", literal=True)
    assert sorted(rows(literal).values) == [1, 1, 1, 2]
    assert np.linalg.norm(rows(Reproduction("reuters")).to_dense(), axis=1) == pytest.approx([1, 1])
    assert literal.settings("bpmll").learner.options["penalty"] == 0.1


def test_full_means_no_reduction():
    full = Reproduction("reuters", full=True)
    assert full.reduction("basicbp") is None
    assert full.settings("basicbp").learner.options == {"max_hidden": None, "epochs": 1500}


def measure(experiment, path, learners):
    request = Reproduction(experiment)
    datasets = request.datasets(path, no_progress)
    return reproduce_tables(request, datasets, learners, jobs=1)


def test_yeast_is_within_a_published_deviation(data):
    (row,) = measure("yeast", data / "mulan", ["bpmll"]).rows
    spread = read_published("yeast").figures["yeast deviation", "bpmll"]
    for name in PAPER_METRICS:
        worse_by = means(row.figures)[name] - row.published[name]
        assert (-worse_by if name == "average_precision" else worse_by) <= spread[name]


def test_reuters_is_as_good_as_published(data):
    (row,) = measure("reuters", data / "reuters", ["bpmll"]).mean_rows()
    measured = means(row.figures)
    assert measured["average_precision"] >= 0.9668
    assert measured["one_error"] <= 0.0577
    assert measured["hamming_loss"] <= 0.0266
