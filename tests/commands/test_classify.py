import json
import os
import re

import pytest

from textcat import Categorizer, loops

METRICS = "micro_f1 macro_f1 hamming_loss one_error ranking_loss average_precision accuracy"


@pytest.fixture
def run(textcat, sample_model, stories):
    environment = os.environ | {"TEXTCAT_MODEL": str(sample_model)}
    return lambda *words, **options: textcat(*words, env=environment, cwd=stories, **options)


def rows_of(done):
    return list(map(json.loads, done.stdout.splitlines()))


def test_topics_are_ranked_with_score_threshold_and_a_mark(run):
    lines = re.findall(
        r"(?m)^([* ]) (\S.*?) +([\d.]+) +([\d.]+)$", run("classify", "wheat.txt").stdout
    )
    assert len(lines) == 5
    assert {label for mark, label, *_ in lines if mark == "*"} == {"grain", "wheat"}
    assert all((mark == "*") == (float(score) > float(cut)) for mark, _, score, cut in lines)


def test_json_has_a_line_for_each_document_in_order_even_if_one_fails(run, tmp_path):
    (tmp_path / "blank.txt").touch()
    names = ["oil.txt", "absent.txt", "-", str(tmp_path / "blank.txt")]
    rows = rows_of(run("classify", *names, "--json", "--top", 3, input="zxqv", status=1))
    assert [row["id"] for row in rows] == names
    assert [row["status"] for row in rows] == ["ok", "error", "review", "empty"]
    assert all(row["reason"] and row["labels"] == [] for row in rows[1:])
    assert [list(topic)[:3] for topic in rows[0]["topics"]] == [["label", "score", "threshold"]] * 3


@pytest.mark.parametrize(
    "asked",
    [
        {"threshold": 0.0, "max_labels": 4},
        {"min_labels": 3, "precision": 1.0},
        {"explain": True, "why": "acq", "top": 1},
    ],
)
def test_options_act_as_in_python(run, sample_model, stories, asked):
    words = [
        f"--{name.replace('_', '-')}={value}".removesuffix("=True") for name, value in asked.items()
    ]
    model, texts = Categorizer.load(sample_model), [(stories / "oil.txt").read_text()]
    [expected] = model.classify(texts, **asked)
    assert [expected] != model.classify(texts)
    assert rows_of(run("classify", "oil.txt", "--json", *words)) == [expected.as_json("oil.txt")]


def test_a_file_that_was_not_classified_is_not_said_to_have_no_topic(run, tmp_path):
    (tmp_path / "song.mp3").write_text("wheat")
    shown = run("classify", tmp_path / "song.mp3").stdout
    assert "skipped" in shown and "no topic" not in shown


def test_inspect_finds_the_model_as_other_commands_do(run, sample_model):
    named = run("inspect", sample_model).stdout
    assert "threshold" in named
    assert run("inspect").stdout == run("inspect", "-m", sample_model).stdout == named


def test_explain_prints_words_for_and_against(run):
    shown = run("classify", "wheat.txt", "--explain").stdout
    assert max(map(len, shown.splitlines())) <= 80
    assert re.search(r"for +wheat \+\d", shown) and re.search(r"against +\S+ -\d", shown)


def test_a_precision_that_cannot_be_met_is_said_to_be(run):
    assert "cannot be met" in run("classify", "wheat.txt", "--precision", 1).stderr


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("-m absent.textcat", 1, "does not exist"),
        ("-m oil.txt", 1, "not a textcat model"),
        ("--why wheet", 1, "did you mean 'wheat'"),
        ("--min-labels 3 --max-labels 2", 2, "--min-labels"),
        ("--threshold nan", 2, "--threshold"),
        ("--precision 95", 2, "such as 0.95"),
    ],
)
def test_a_bad_request_is_named(run, words, status, message):
    done = run("classify", "wheat.txt", *words.split(), status=status)
    assert message in done.stderr and not done.stdout


def test_evaluate_uses_the_test_part_and_agrees_with_training(run, sample, sample_model):
    [report] = rows_of(run("evaluate", sample, "--json"))
    model = Categorizer.load(sample_model)
    for name in ("documents", "coverage", "example_f1", *METRICS.split()):
        assert report[name] == model.about["held_out"][name]
    assert report["per_topic"].keys() == set(model.labels)
    [stingy] = rows_of(run("evaluate", sample, "--json", "--threshold", 1))
    assert stingy["micro_f1"] == 0


def test_evaluate_counts_an_unknown_topic_as_missed(run, stories, tmp_path):
    row = {"text": (stories / "wheat.txt").read_text(), "labels": ["Wheat", "grain", "drought"]}
    (tmp_path / "one.jsonl").write_text(json.dumps(row))
    done = run("evaluate", tmp_path / "one.jsonl", "--json")
    assert rows_of(done)[0]["micro_f1"] == pytest.approx(0.8)
    assert "drought" in done.stderr


def test_what_the_terminal_cannot_show_is_escaped(textcat, sample_model):
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    words = ("classify", "-", "--explain", "-m", sample_model)
    assert "\\uff37" in textcat(*words, input="ＷＨＥＡＴ harvest", env=environment).stdout


def test_a_small_job_compiles_nothing_and_a_later_large_one_loads_no_compiler(
    textcat, sample_model, tmp_path
):
    environment = {"PYTHONPROFILEIMPORTTIME": "1", "NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def loads_numba(rows):
        (tmp_path / "rows.jsonl").write_text('{"text": "wheat"}\n' * rows)
        words = ["label", "rows.jsonl", "-m", sample_model, "-o", "-", "-j1"]
        return " numba\n" in textcat(*words, env=os.environ | environment, cwd=tmp_path).stderr

    assert not loads_numba(3)
    del environment["NUMBA_CACHE_DIR"]
    loads_numba(1001)
    assert loads_numba(1001) != loops.IS_NATIVE
