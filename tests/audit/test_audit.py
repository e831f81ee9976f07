import csv
import json
import random

import pytest
from rich.cells import cell_len

from textcat import read_corpus
from textcat.jobs.audit.job import audit_corpus

TOPICS = {
    "grain": "wheat corn barley harvest silo bushel crop acre",
    "crude": "oil barrel refinery pipeline opec drilling tanker well",
    "money": "dollar yen bank currency rate intervention exchange mark",
    "sport": "match goal striker league coach referee stadium cup",
}
FILLER = "said today report week official market large small early late city group"
HOSTILE = "=cmd()\x1b[31m" + "很长" * 60


def story(rng, *topics):
    words = [word for topic in topics for word in rng.choices(TOPICS[topic].split(), k=8)]
    return " ".join(words + rng.choices(FILLER.split(), k=6))


def write(path, rows):
    lines = (json.dumps({"id": id, "text": text, "labels": labels}) for id, text, labels in rows)
    path.write_text("\n".join(lines))
    return path


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """A training and a test file with one fault of each kind."""
    rng, folder = random.Random(0), tmp_path_factory.mktemp("planted")
    sets = [rng.sample(sorted(TOPICS), rng.choice([1, 1, 2])) for _ in range(420)]
    clean = [(f"clean{n}", story(rng, *labels), labels) for n, labels in enumerate(sets)]
    twice, leaked = story(rng, "money"), story(rng, "crude")
    training = [
        ("wrong", story(rng, "grain"), ["sport"]),
        ("missing", story(rng, "grain", "crude"), ["grain"]),
        ("extra", story(rng, "money"), ["money", "sport"]),
        ("untagged", story(rng, "sport"), []),
        ("typo", story(rng, "grain"), ["grian"]),
        ("twin1", twice, ["money"]),
        ("twin2", twice.upper(), ["crude"]),
        ("agreeing", clean[0][1], clean[0][2][::-1]),
        ("source", leaked + " 12", ["crude"]),
        ("wordless1", "---", ["grain"]),
        ("wordless2", "...", ["sport"]),
        (HOSTILE, "@SUM(A1) " + story(rng, "crude"), ["sport"]),
    ]
    test = [
        ("reworded", leaked + " 99", ["crude"]),
        ("leaked", leaked + "  12", ["crude"]),
        ("unseen", "an opera in three acts", ["music"]),
    ]
    return [
        write(folder / "train.jsonl", clean[:400] + training),
        write(folder / "test.jsonl", clean[400:] + test),
    ]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return tmp_path_factory.mktemp("report") / "findings.csv"


@pytest.fixture(scope="module")
def report(textcat, planted, table):
    return json.loads(textcat("audit", *planted, "--json", "-o", table).stdout)


def of_kind(report, *kinds):
    return [finding for finding in report["findings"] if finding["kind"] in kinds]


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save_rows(path, rows):
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def test_wrong_and_missing_labels_are_named_and_ranked(report):
    found = of_kind(report, "wrong", "missing")
    said = {f["id"]: (f["kind"], f["label"], f["suggestion"]) for f in found}
    assert said["wrong"] == ("wrong", "sport", "grain")
    assert said["missing"] == ("missing", None, "crude")
    assert said["untagged"] == ("missing", None, "sport")
    assert said["extra"] == ("wrong", "sport", None)
    assert not [id for id in said if id.startswith(("clean", "wordless"))]
    suspicions = [finding["suspicion"] for finding in found]
    assert suspicions == sorted(suspicions, reverse=True)


def test_only_copies_that_disagree_are_conflicts(report):
    [conflict] = of_kind(report, "conflict")
    assert [conflict["id"], *(other["id"] for other in conflict["others"])] == ["twin1", "twin2"]


def test_leaks_name_their_training_copy_and_exact_ones_come_first(report):
    leaks = [(f["id"], f["part"], f["others"][0]["id"]) for f in of_kind(report, "leak")]
    assert leaks == [("leaked", "test", "source"), ("reworded", "test", "source")]


def test_rare_labels_include_misspellings_and_those_only_in_the_test_part(report):
    rare = [(finding["label"], finding["suggestion"]) for finding in of_kind(report, "rare")]
    assert rare == [("grian", "grain"), ("music", None)]
    assert report["counts"]["rare"] == 2


def test_the_terminal_shows_the_top_in_80_columns_and_the_file_has_all(
    textcat, planted, report, tmp_path
):
    top = len(of_kind(report, "wrong", "missing")) - 1
    shown = textcat("audit", *planted, "--top", top, "-j", 1, "-o", tmp_path / "all.json").stdout
    assert max(map(cell_len, shown.splitlines())) <= 80
    assert "\x1b" not in shown
    for part in ("=cmd()\\x1b[31m", "and 1 more", "twin2: crude", "leaked (test)", "'music'"):
        assert part in shown
    assert json.loads((tmp_path / "all.json").read_text("utf-8")) == report


def test_the_table_is_ready_for_excel_and_runs_no_formula(report, table):
    assert table.read_bytes().startswith(b"\xef\xbb\xbf")
    rows = read_rows(table)
    assert len(rows) == sum(1 + len(finding["others"]) for finding in report["findings"])
    row = next(row for row in rows if "cmd()" in row["id"])
    assert row["id"].startswith("'=") and row["text"].startswith("'@")


def test_the_edited_table_corrects_the_corpus_and_is_then_kept(
    textcat, planted, report, table, tmp_path
):
    rows, edited = read_rows(table), tmp_path / "edited.csv"
    by_id = {row["id"]: row for row in rows}
    for id in ("wrong", "typo", "extra"):
        by_id[id]["confirmed"] = "x"
    by_id["missing"]["labels"] = "money"
    save_rows(edited, rows)
    before, after = (
        dict(zip(corpus.ids, corpus.labels, strict=True))
        for corpus in (read_corpus(*planted), read_corpus(*planted, edited))
    )
    changed = {id: labels for id, labels in after.items() if labels != before[id]}
    grain, money = ("grain",), ("money",)
    assert changed == {"wrong": grain, "typo": grain, "extra": money, "missing": money}
    assert "not an untouched output" in textcat("audit", *planted, "-o", edited, status=1).stderr


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("corpus/rows.csv", "also an input"),
        ("link.csv", "also an input"),
        ("corpus/new.json", "would become part"),
        ("other.json", "not an untouched output"),
        ("findings.txt", ".csv or .json"),
        ("nowhere/findings.csv", "cannot write"),
    ],
)
@pytest.mark.posix("symbolic links for ordinary users")
def test_a_bad_destination_is_refused_before_any_work(textcat, tmp_path, output, message):
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus/rows.csv").write_text("text,label\n")
    (tmp_path / "link.csv").symlink_to("corpus/rows.csv")
    (tmp_path / "other.json").write_text("[]")
    done = textcat("audit", "corpus", "-o", output, status=1, cwd=tmp_path)
    assert message in done.stderr
    assert (tmp_path / "corpus/rows.csv").read_text() == "text,label\n"
    assert (tmp_path / "other.json").read_text() == "[]"


def test_an_unlearnable_corpus_gets_the_other_checks_and_a_report_is_replaced(textcat, tmp_path):
    corpus = write(tmp_path / "c.jsonl", [("a", "one text", ["x"]), ("b", "One text", [])])
    for name in ("out.csv", "out.json") * 2:
        done = textcat("audit", corpus, "-o", tmp_path / name)
    assert "were not looked for" in done.stderr
    assert "conflicting labels: 1" in done.stdout


def test_numeric_rows_are_audited(tmp_path):
    rng = random.Random(1)
    rows = [(rng.gauss(4 * (n % 2), 1), rng.gauss(0, 1), n % 2, 1 - n % 2) for n in range(200)]
    rows += [(5, 0, 0, 1), (5, 0, 1, 0)]
    columns = "@attribute u numeric\n@attribute v numeric\n@attribute a {0,1}\n@attribute b {0,1}"
    lines = ["@relation 'points: -C -2'", columns, "@data", *(",".join(map(str, r)) for r in rows)]
    (tmp_path / "points.arff").write_text("\n".join(lines))
    found = audit_corpus(read_corpus(tmp_path / "points.arff"))
    assert [200] in [finding.documents for finding in found.mislabels[:3]]
    assert [finding.documents for finding in found.conflicts] == [[200, 201]]


def test_swapped_reuters_labels_lead_the_findings(textcat, data, tmp_path):
    corpus, rng = read_corpus(data / "reuters").training_part(), random.Random(0)
    labels = [list(some) for some in corpus.labels]
    names = sorted({name for some in labels for name in some})
    swapped = rng.sample(range(len(corpus)), len(corpus) // 20)
    for some in map(labels.__getitem__, swapped):
        some[rng.randrange(len(some))] = rng.choice([name for name in names if name not in some])
    rows = zip(corpus.ids, corpus.texts, labels, strict=True)
    report = json.loads(textcat("audit", write(tmp_path / "noisy.jsonl", rows), "--json").stdout)
    top = {finding["id"] for finding in report["findings"][: len(swapped)]}
    found = len(top & {corpus.ids[document] for document in swapped}) / len(swapped)
    print(f"\nswapped stories among the top findings: {100 * found:.1f}")
    assert found >= 0.88
