import json
import re
import shutil
from collections import Counter

import numpy as np
import pytest
from sklearn.metrics import precision_recall_curve

from textcat import read_corpus
from textcat.jobs.report.curves import ScoreCounts, calibration_error
from textcat.jobs.report.mistakes import CONFUSIONS, MISTAKES, PER_TOPIC, ErrorAnalysis
from textcat.model.evaluate import Graded
from textcat.parallel import slices


def column(page, number):
    return page.locator(f"#topics tbody tr:visible > :nth-child({number})").all_text_contents()


def test_the_page_shows_the_commands_figures(page, textcat, sample, sample_model, tmp_path):
    report = tmp_path / "report.html"
    words = ("evaluate", sample, "-m", sample_model, "--json", "--min-labels=2")
    figures = json.loads(textcat(*words, "--html", report).stdout)
    assert figures == json.loads(textcat(*words).stdout)
    page.goto(report.as_uri())
    assert page.requested == [report.as_uri()]
    assert "quotes document text" in page.text_content("body > header")
    assert page.text_content(".headline dd") == f"{figures['micro_f1']:.4f}"
    assert page.locator("svg").count() == 2
    assert "Expected calibration error" in page.text_content("#plots")
    assert page.locator("#extra .passage mark").count() > 0

    topics = {
        n: row for n, row in figures["per_topic"].items() if row["support"] or row["predicted"]
    }
    expected = {row.get("name", name): f"{row['f1']:.3f}" for name, row in topics.items()}
    for falling in (False, True):
        page.get_by_role("button", name="F1").press("Enter")
        assert column(page, 2) == sorted(expected.values(), reverse=falling)
        assert dict(zip(column(page, 1), column(page, 2), strict=True)) == expected
    page.get_by_role("button", name="Assigned").click()
    assert column(page, 7) == sorted(column(page, 7), key=int)
    page.get_by_role("button", name="Topic").click()
    assert column(page, 1) == sorted(expected)
    page.fill("#filter", " WHEAT ")
    assert column(page, 1) == ["wheat"]
    assert page.text_content("#no-match") == ""
    page.fill("#filter", "zzyzx")
    assert page.inner_text("#no-match") == "No topic has “zzyzx” in its name."
    page.goto("about:blank")
    page.go_back()
    assert len(column(page, 1)) == (0 if page.input_value("#filter") else len(expected))

    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    f1 = page.get_by_role("button", name="F1").bounding_box()
    assert f1["x"] + f1["width"] < 300


def test_a_bad_topic_leads_to_its_errors(page, textcat, sample, sample_model, tmp_path):
    report, table = tmp_path / "report.html", tmp_path / "test.jsonl"
    test = read_corpus(sample).test_part()
    kept = [
        {"text": f"{text} {text[::-1]}", "labels": labels}
        for text, labels in zip(test.texts, test.labels, strict=True)
        if "wheat" not in labels and "grain" not in labels
    ]
    kept[0]["labels"] = ["wheat"]
    table.write_text("\n".join(map(json.dumps, kept)))
    words = ("evaluate", table, "-m", sample_model, "--json", "--html", report)
    rows = json.loads(textcat(*words).stdout)["per_topic"]
    topics = {row.get("name", label): row for label, row in rows.items()}
    page.goto(report.as_uri())
    never = {name for name, row in topics.items() if row["support"] and not row["recall"]}
    assert never and set(page.locator("#never-found bdi").all_text_contents()) == never
    worst = page.locator("#most-errors a").first
    name = worst.text_content()
    assert topics[name]["hamming_loss"] == max(row["hamming_loss"] for row in topics.values())

    worst.click()
    opened = page.locator(".topic-errors:visible")
    assert opened.locator("h2").all_text_contents() == [f"Errors of {name}"]
    assert opened.locator("article").count() > 0
    for card in opened.locator("article").all():
        labelled, assigned = (
            dd.locator("bdi").all_text_contents() for dd in card.locator("dd").all()
        )
        assert (name in labelled) != (name in assigned)

    for card in page.locator("#extra article, #missed article").all():
        assert re.fullmatch(
            r"Score (under |over )?\d\.\d{3}, threshold (under |over )?\d\.\d{3}",
            card.locator(".score").text_content(),
        )
        listed, marked = (
            {word.lower() for word in card.locator(where).all_text_contents()}
            for where in (".evidence mark bdi", ".passage mark")
        )
        assert listed and listed == marked


def test_markup_stays_text(page, textcat, odd, tmp_path):
    report = tmp_path / "report.html"
    textcat("evaluate", odd.swapped, "-m", odd.model, "--html", report)
    page.goto(report.as_uri())
    assert set(column(page, 1)) == set(odd.labels)
    first, second = odd.labels[:2]
    cells = page.locator("#confused tbody tr > *").all_text_contents()
    assert {tuple(cells[:3]), tuple(cells[3:])} == {(first, second, "3"), (second, first, "3")}
    passages = page.locator("#extra .passage, #missed .passage").all_text_contents()
    assert len(passages) == 12
    assert all(passage.endswith(odd.markup) for passage in passages)
    assert [page.locator(tag).count() for tag in ("script", "img", "b")] == [1, 0, 0]
    assert page.evaluate("window.hacked") is None


def test_long_empty_and_strangely_labelled_documents(textcat, odd, tmp_path):
    rows = [
        {"text": "zzyzx " * 3000 + "قمح حصاد " + "qwfp " * 3000, "labels": ["石油"]},
        {"text": "---", "labels": ["石油", "never seen"]},
    ]
    table, report = tmp_path / "test.jsonl", tmp_path / "report.html"
    table.write_text("\n".join(map(json.dumps, rows)))
    textcat("evaluate", table, "-m", odd.model, "--html", report)
    html = report.read_text("utf-8")
    assert "count as missed: never seen" in html
    assert "حصاد</mark>" in html
    quoting = [card for card in html.split("<article") if "zzyzx" in card]
    assert quoting and all(card.count("zzyzx") < 100 for card in quoting)
    assert "The model does not know this topic" in html


def test_numeric_rows_and_scores_that_are_not_probabilities(textcat, tmp_path):
    features = np.random.default_rng(0).normal(size=(80, 3))
    labels = features[:, :2] + features[:, 2:] > 0
    head = ["@relation 'toy: -C 2'", "@attribute a {0,1}", "@attribute b {0,1}"]
    head += ["@attribute x numeric", "@attribute y numeric", "@data"]
    rows = [f"{a:d},{b:d},{x},{y}" for (a, b), (x, y, _) in zip(labels, features, strict=True)]
    corpus, model, report = (tmp_path / name for name in ("toy.arff", "m.textcat", "r.html"))
    corpus.write_text("\n".join(head + rows))
    textcat("train", corpus, "-m", model, "--preset", "paper")
    textcat("evaluate", corpus, "-m", model, "--html", report)
    html = report.read_text("utf-8")
    assert "not probabilities" in html
    assert "<article" in html
    assert "quotes document text" not in html
    assert "numeric rows" in textcat("serve", "-m", model, "--port=0", status=1).stderr


@pytest.mark.posix("symbolic links for ordinary users")
def test_it_replaces_nothing_but_a_report(textcat, odd, tmp_path):
    model, table = shutil.copy(odd.model, tmp_path), shutil.copy(odd.swapped, tmp_path)
    (tmp_path / "link.html").symlink_to(model)
    (tmp_path / "story.html").write_text("<!doctype html><p>A document")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for target in before:
        done = textcat("evaluate", table, "-m", model, "--html", target, status=1)
        assert "is not a textcat report" in done.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    for _ in range(2):
        textcat("evaluate", table, "-m", model, "--html", tmp_path / "report.html")


@pytest.mark.parametrize("scale", [1e-3, 1, 500])
def test_the_curve_is_scikit_learns_on_any_scale(scale):
    chance = np.random.default_rng(0)
    truth = chance.random((2000, 10)) < 0.2
    scores = scale * (truth + chance.normal(size=truth.shape) - 0.5)
    counts = ScoreCounts()
    for part in slices(len(truth), 300):
        counts.add(truth[part], scores[part])
    precisions, recalls, _ = precision_recall_curve(truth.ravel(), scores.ravel())
    curve = counts.precision_recall()
    assert len(curve) > 200
    assert curve[-1][0] == 1
    for recall, precision in curve:
        assert np.hypot(recalls - recall, precisions - precision).min() < 1e-9


def test_calibration_error_is_that_of_the_raw_scores():
    chance = np.random.default_rng(0)
    scores = chance.random((5000, 4))
    truth = chance.random(scores.shape) < scores**2
    counts = ScoreCounts()
    counts.add(truth, scores)
    kept = scores > 0.05
    gaps = np.bincount((scores[kept] * 10).astype(int), scores[kept] - truth[kept])
    expected = np.abs(gaps).sum() / kept.sum()
    assert calibration_error(counts.bands(probabilities=True)) == pytest.approx(expected, abs=5e-4)


def test_findings_gathered_in_batches_are_those_of_the_whole():
    chance = np.random.default_rng(0)
    scores = chance.normal(size=(9000, 6))
    truth, assigned = chance.random(scores.shape) < 0.3, scores > 0.5
    analysis = ErrorAnalysis(list("abcdef"))
    for part in slices(len(scores), 700):
        analysis.add(
            Graded(part, truth[part], scores[part], assigned[part], 0 * scores[part] + 0.5)
        )

    extra, missed = assigned & ~truth, truth & ~assigned
    for worst, badness in (
        (analysis.wrongly_assigned, np.where(extra, scores, -np.inf)),
        (analysis.missed, np.where(missed, -scores, -np.inf)),
    ):
        documents = np.argsort(-badness.max(axis=1))[:MISTAKES]
        assert [m[:2] for m in worst.mistakes] == [
            (d, "abcdef"[badness[d].argmax()]) for d in documents
        ]
        for label, name in enumerate("abcdef"):
            documents = np.argsort(-badness[:, label])[:PER_TOPIC].tolist()
            assert [m.document for m in worst.of_topic(name)] == documents
    pairs = Counter(
        ("abcdef"[a], "abcdef"[b]) for d, a in np.argwhere(missed) for b in np.flatnonzero(extra[d])
    )
    ranked = sorted(((*pair, n) for pair, n in pairs.items()), key=lambda row: (-row[2], row))
    assert analysis.confusions() == ranked[:CONFUSIONS]


def test_a_figure_far_above_the_held_out_one_is_doubted(textcat, tmp_path):
    random = np.random.default_rng(0)
    words = ["".join(letters) for letters in random.choice(list("bcdfgklmnp"), (600, 6))]
    rows = [f"{' '.join(random.choice(words, 30))},{'ab'[n % 2]}" for n in range(240)]
    for name, some in {"all": rows[:120], "seen": rows[:110], "new": rows[120:]}.items():
        (tmp_path / f"{name}.csv").write_text("\n".join(["text,label", *some]))
    textcat("train", "all.csv", "--learner", "svm", cwd=tmp_path)
    assert "far above" in textcat("evaluate", "seen.csv", cwd=tmp_path).stderr
    assert "far above" not in textcat("evaluate", "new.csv", cwd=tmp_path).stderr
