"""What labelling tools and trackers export, in the shapes that their own code writes."""

import csv
import io
import json

import pytest

from textcat.corpus.options import ReadOptions
from textcat.corpus.read import read_corpus
from textcat.corpus.tables.infer import open_table
from textcat.errors import CorpusError

TOPICS = [["billing"], ["shipping"], ["login"], ["billing", "login"], ["login", "shipping"]]
TICKETS = [(f"My order {n} came late, and nobody answers", TOPICS[n % 5]) for n in range(30)]
URI = "http://example.org/subjects#{}".format
DATE = "2026-03-04T10:01:11.003571Z"


def as_csv(rows, **style):
    out = io.StringIO()
    if isinstance(rows[0], dict):
        rows = [list(rows[0]), *(row.values() for row in rows)]
    csv.writer(out, **style).writerows(rows)
    return out.getvalue()


def as_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def annotation(*chosen, control="topic", key="choices", **more):
    result = {"value": {key: list(chosen)}, "from_name": control, "to_name": "text", "type": key}
    return {"id": 9, "completed_by": 1, "result": [result], "was_cancelled": False} | more


def task(number, text, *annotations):
    counts = {"total_annotations": 1, "cancelled_annotations": 0, "updated_by": 1}
    data = {"data": {"text": text}, "file_upload": "tickets.csv", "meta": {}, "predictions": []}
    return {"id": number, "annotations": list(annotations), "created_at": DATE} | data | counts


def short_form(number, text, labels, encode=lambda value: value):
    topic = labels[0] if len(labels) == 1 else encode({"choices": labels})
    own = {"annotator": 1 + number % 2, "annotation_id": 100 + number, "created_at": DATE}
    return {"text": text, "id": number, "topic": topic, **own, "lead_time": 2.5 + number}


NUMBERED = [(number, text, labels) for number, (text, labels) in enumerate(TICKETS, 1)]
TASKS = [task(number, text, annotation(*labels)) for number, text, labels in NUMBERED]
OPTIONS = [{"id": name, "text": name.title()} for name in ("billing", "shipping", "login")]
EXPORTS = {
    "label-studio.json": json.dumps(TASKS),
    "label-studio.jsonl": as_lines(TASKS),
    "label-studio-min.json": json.dumps([short_form(*row) for row in NUMBERED], indent=2),
    "label-studio.csv": as_csv([short_form(*row, json.dumps) for row in NUMBERED]),
    "label-studio.tsv": as_csv([short_form(*row, json.dumps) for row in NUMBERED], delimiter="\t"),
    "older-label-studio.csv": as_csv([short_form(*row, repr) for row in NUMBERED]),
    "oldest-label-studio.json": json.dumps(
        [{"text": t, "area": short_form(n, t, x)["topic"]} for n, t, x in NUMBERED]
    ),
    "jira-components.csv": as_csv(
        [["Summary", "Component/s", "Component/s"], *([t, *x] for t, x in TICKETS)]
    ),
    "cell-each-short-header.csv": as_csv([["text", "labels"], *([t, *x] for t, x in TICKETS)]),
    "list-beside-marks.jsonl": as_lines(
        {"text": t, "topics": x} | {f"is_{o['id']}": o["id"] in x for o in OPTIONS}
        for t, x in TICKETS
    ),
    "doccano.csv": as_csv(
        [{"id": n, "text": t, "Comments": "", "label": "#".join(x)} for n, t, x in NUMBERED]
    ),
    "older-doccano.csv": as_csv(
        [{"id": n, "data": t, "label": "#".join(x)} for n, t, x in NUMBERED]
    ),
    "doccano.jsonl": as_lines(
        {"id": n, "text": t, "label": x, "Comments": []} for n, t, x in NUMBERED
    ),
    "prodigy-manual.jsonl": as_lines(
        {"text": t, "options": OPTIONS, "accept": x, "answer": "accept"} for t, x in TICKETS
    ),
    "prodigy-binary.jsonl": as_lines(
        {"text": t, "label": o["id"], "answer": "accept" if o["id"] in x else "reject"}
        for o in OPTIONS
        for t, x in TICKETS
    ),
    "vertex.jsonl": as_lines(
        {"textContent": t, "classificationAnnotations": [{"displayName": name} for name in x]}
        for t, x in TICKETS
    ),
    "cell-each.csv": as_csv([[t, *x] for t, x in TICKETS]),
    "cell-each-padded.csv": as_csv([[t, *x, ""][:3] for t, x in TICKETS]),
    "cell-each-header.csv": as_csv(
        [["text", "labels", ""], *([t, *x, ""][:3] for t, x in TICKETS)]
    ),
    "nested.jsonl": as_lines(
        {"key": f"T-{n}", "fields": {"description": t, "labels": x, "status": {"name": "Open"}}}
        for n, t, x in NUMBERED
    ),
    "single-quotes.csv": as_csv(
        [{"text": t, "tags": ",".join(x)} for t, x in TICKETS], quotechar="'"
    ),
    "list-beside-flags.csv": as_csv(
        [
            {"text": t, "tags": ";".join(x)} | {o["id"]: int(o["id"] in x) for o in OPTIONS}
            for t, x in TICKETS
        ]
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_each_export_is_the_same_corpus(name, write, documents):
    assert documents(write(name, EXPORTS[name])) == TICKETS


def test_label_studio_annotations_that_count(write, documents):
    tasks = [
        task(1, "the most", annotation("a"), annotation("b"), annotation("a")),
        task(2, "the truth", annotation("a"), annotation("b", ground_truth=True), annotation("a")),
        task(3, "skipped", annotation("a", was_cancelled=True)),
        task(4, "only predicted") | {"predictions": [annotation("a")]},
        task(5, "nothing chosen", annotation() | {"result": []}),
        task(6, "in a tree", annotation(["a", "x"], ["b"], key="taxonomy")),
    ]
    assert documents(write("a.json", json.dumps(tasks))) == [
        ("the most", ["a"]),
        ("the truth", ["b"]),
        ("nothing chosen", []),
        ("in a tree", ["a > x", "b"]),
    ]


def test_label_studio_with_two_controls_asks(write, documents):
    both = annotation("a")["result"] + annotation("glad", control="mood")["result"]
    path = write("a.json", json.dumps([task(1, "some text", {"result": both})]))
    with pytest.raises(CorpusError, match="--label-column one of 'topic', 'mood'"):
        read_corpus(path)
    assert documents(path, label_columns=("mood",)) == [("some text", ["glad"])]


def test_label_studio_single_choices(write, documents):
    single = [(n, text, labels[:1]) for n, text, labels in NUMBERED]
    rows = [short_form(*row) for row in single]
    assert documents(write("a.csv", as_csv(rows))) == [row[1:] for row in single]
    imported = [row | {"label": "ab"[row["id"] % 2]} for row in rows]
    with pytest.raises(CorpusError, match="one of 'topic', 'label'"):
        read_corpus(write("b.csv", as_csv(imported)))


def test_label_studio_spans_are_refused(write):
    span = {"result": [{"from_name": "label", "value": {"start": 0, "end": 4, "labels": ["ORG"]}}]}
    with pytest.raises(CorpusError, match="no annotation has a choice"):
        read_corpus(write("a.json", json.dumps([task(1, "Acme grew", span)])))


def test_prodigy_rejections_are_no_labels(write, documents):
    answers = [("one", "a", "accept"), ("two", "a", "REJECT"), ("three", "b", "ignore")]
    answers += [("four", "b", "accept"), ("five", "a", "reject"), ("five", "b", "reject")]
    rows = [{"text": text, "label": label, "answer": answer} for text, label, answer in answers]
    rows.append({"text": "six", "options": OPTIONS, "accept": ["a"], "answer": "reject"})
    path = write("a.jsonl", as_lines(rows))
    expected = [("one", ["a"]), ("four", ["b"]), ("five", [])]
    assert documents(path) == documents(path, label_columns=("label",)) == expected
    assert list(read_corpus(path).unlabelled) == ["two", "three", "six"]
    with pytest.raises(CorpusError, match="line 8: 'maybe' is no answer"):
        read_corpus(write("b.jsonl", as_lines([*rows, rows[0] | {"answer": "maybe"}])))


def test_a_hash_in_a_name_stays(write):
    rows = "text,label\none text,c#\ntwo texts,bug#12\nthree texts,bug\n"
    assert read_corpus(write("a.csv", rows)).label_names == ("bug", "bug#12", "c#")
    rows = "id,text,Comments,label\n1,one text,,c##java\n2,two texts,,a;b\n"
    assert read_corpus(write("b.csv", rows)).labels == [("c#", "java"), ("a;b",)]


@pytest.mark.parametrize("named", [(), ("labels",)])
def test_jira_repeats_its_labels_column(named, write, documents):
    header = ["Summary", "Issue key", "Issue Type", "Votes", *["Labels"] * 4, "Estimate", "Σ Time"]
    tickets = TICKETS * 20 + [("The last has the most", ["a", "b", "c"])]
    rows = [[t, f"H-{n}", "Task", 0, *[*x, *[""] * 5][:6]] for n, (t, x) in enumerate(tickets)]
    assert documents(write("a.csv", as_csv([header, *rows])), label_columns=named) == tickets


def test_automl_has_a_split(write, documents):
    sides = ["TRAIN", "UNASSIGNED", "VALIDATION", "TEST"]
    path = write("a.csv", as_csv([[sides[n % 4], t, *x] for n, (t, x) in enumerate(TICKETS)]))
    assert documents(path) == TICKETS
    assert list(read_corpus(path).test_part().texts) == [text for text, _ in TICKETS[3::4]]
    spaced = "".join(f'TRAIN, "{text}", {", ".join(labels)}\n' for text, labels in TICKETS)
    assert documents(write("b.csv", spaced)) == TICKETS


@pytest.mark.parametrize("header", ["", "text\tsubject_uris\n"])
@pytest.mark.parametrize("between", [" ", ", ", "|"])
def test_bare_uris(header, between, write, documents):
    lines = "".join(f"{t}\t{between.join(map(URI, x))}\n" for t, x in TICKETS)
    assert documents(write("a.tsv", header + lines)) == [(t, [*map(URI, x)]) for t, x in TICKETS]


def test_fields_by_path(write, documents):
    rows = [
        {"note": "not this text", "mail": {"parts": [{"p": t}]}, "by": [{"tag": n} for n in x]}
        for t, x in TICKETS
    ]
    path = write("a.jsonl", as_lines(rows))
    assert documents(path, text_columns=("mail.parts.0.p",), label_columns=("by.tag",)) == TICKETS
    with pytest.raises(CorpusError, match=r"no column 'mail\.body'.*'mail\.parts'"):
        read_corpus(path, options=ReadOptions(text_columns=("mail.body",)))


def test_nested_fields_do_not_displace_those_at_the_top(write, documents):
    meta = {"title": "From the weekly export", "labels": ["old"]}
    rows = [{"text": t, "tags": x, "meta": meta} for t, x in TICKETS]
    assert documents(write("a.jsonl", as_lines(rows))) == TICKETS


def test_an_export_to_label_keeps_every_row(write):
    table = open_table(write("a.json", json.dumps([task(n, t) for n, t, _ in NUMBERED])))
    assert [(row.id, row.text) for row in table.rows()] == [row[:2] for row in NUMBERED]
    assert len(list(open_table(write("b.jsonl", EXPORTS["prodigy-binary.jsonl"])).rows())) == 90


def test_a_nested_text_comes_back_with_its_correction(write, textcat, sample_model, documents):
    source = write("a.json", json.dumps([task(n, t) for n, t, _ in NUMBERED[:2]]))
    textcat("label", source, "-m", sample_model, "-o", out := source.with_suffix(".csv"))
    source.unlink()
    rows = list(csv.DictReader(io.StringIO(out.read_text("utf-8-sig"))))
    rows[1]["labels"] = "billing"
    write(out.name, as_csv(rows))
    assert documents(out, delimiter=";", header=0) == [(TICKETS[1][0], ["billing"])]


def hugging_face(labels, feature):
    pyarrow = pytest.importorskip("pyarrow")
    table = pyarrow.table({"text": [f"text {n}" for n in range(len(labels))], "label": labels})
    about = {"info": {"features": {"text": {"_type": "Value"}, "label": feature}}}
    return table.replace_schema_metadata({"huggingface": json.dumps(about)})


CLASSES = {"names": ["grain", "oil, crude", "gold"], "_type": "ClassLabel"}


def test_hugging_face_classes_have_their_names(tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    for side, labels in {"train": [0, 1, 2], "validation": [2], "test": [-1, -1]}.items():
        parquet.write_table(hugging_face(labels, CLASSES), tmp_path / f"{side}-00000.parquet")
    corpus = read_corpus(tmp_path)
    assert corpus.training_part().labels == [("grain",), ("oil, crude",), ("gold",)]
    assert (corpus.test_part().labels, corpus.documents_read) == ([("gold",)], 6)


@pytest.mark.parametrize("feature", [[CLASSES], {"feature": CLASSES, "_type": "Sequence"}])
def test_hugging_face_lists_as_saved_to_disk(feature, write, tmp_path):
    table = hugging_face([[0, 2], [], [1]], feature)
    with pytest.importorskip("pyarrow.ipc").new_stream(tmp_path / "a.arrow", table.schema) as file:
        file.write_table(table)
    write("state.json", '{"_data_files": [{"filename": "a.arrow"}], "_split": null}')
    write("dataset_info.json", '{"description": "A set of news stories", "features": {}}')
    assert read_corpus(tmp_path).labels == [("grain", "gold"), (), ("oil, crude",)]


def test_nanoseconds_in_parquet(tmp_path, documents):
    pyarrow = pytest.importorskip("pyarrow")
    times = pyarrow.array([1_700_000_000_123_456_789], pyarrow.timestamp("ns"))
    table = pyarrow.table({"text": ["wheat rose"], "labels": [["grain"]], "created": times})
    pytest.importorskip("pyarrow.parquet").write_table(table, tmp_path / "a.parquet")
    assert documents(tmp_path / "a.parquet") == [("wheat rose", ["grain"])]


@pytest.mark.parametrize(
    ("suffix", "line", "label"),
    [
        (".tsv", lambda name: f"<{URI(name)}>\t{name}\t12.3", URI),
        (".key", lambda name: f"<{URI(name)}>\t{name}", URI),
        (".key", str, str),
    ],
)
def test_annif_full_text(suffix, line, label, write, tmp_path, documents):
    for number, text, labels in NUMBERED:
        write(f"doc{number:02}.txt", text)
        write(f"doc{number:02}{suffix}", "".join(line(name) + "\r\n" for name in labels))
    write("new.txt", "not indexed yet")
    assert documents(tmp_path) == [(t, list(map(label, x))) for t, x in TICKETS]
    corpus = read_corpus(tmp_path)
    titles = {URI(option["id"]): option["id"] for option in OPTIONS} if label is URI else {}
    assert (corpus.topics.names, list(corpus.unlabelled)) == (titles, ["not indexed yet"])


@pytest.mark.posix("symbolic links for ordinary users")
def test_annif_split_made_of_links(write, tmp_path):
    for number, text, labels in NUMBERED[:6]:
        side = tmp_path / ("test" if number > 4 else "train")
        side.mkdir(exist_ok=True)
        for suffix, content in ((".txt", text), (".tsv", f"<{URI(labels[0])}>\tname\n")):
            file = write(f"all/{number}{suffix}", content)
            (side / file.name).symlink_to(file)
    corpus = read_corpus(tmp_path)
    assert (len(corpus), corpus.test_part().ids) == (6, ["test/5.txt", "test/6.txt"])
    assert list(read_corpus(tmp_path / "train").texts) == [text for text, _ in TICKETS[:4]]


def test_annif_subjects_with_no_texts_are_refused(write, tmp_path):
    for number, _, labels in NUMBERED:
        write(f"{number}.tsv", "".join(f"<{URI(name)}>\t{name}\n" for name in labels))
    with pytest.raises(CorpusError, match="subject files but no texts"):
        read_corpus(tmp_path)


def test_a_table_beside_its_notes_is_not_annif(write, tmp_path, documents):
    write("data.txt", "About these tickets.")
    write("data.tsv", "".join(f"{t}\t{'|'.join(x)}\n" for t, x in TICKETS))
    assert documents(tmp_path) == TICKETS
