"""Topics with names, parents and a history, through the real command."""

import csv
import json
import random

import pytest

from textcat import Categorizer


def write_corpus(path, texts, labels):
    rows = ({"text": text, "labels": own} for text, own in zip(texts, labels, strict=True))
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def classified(textcat, model, text, *options):
    return json.loads(textcat("classify", "-", "-m", model, "--json", *options, input=text).stdout)


@pytest.fixture(scope="module")
def bank(invent, textcat, tmp_path_factory):
    """A folder with a corpus of codes, their topics, and the model of both."""
    folder, labels = tmp_path_factory.mktemp("bank"), [["K1"], ["K2"], ["K3"], ["K1", "K3"]] * 25
    write_corpus(folder / "c.jsonl", invent(labels), labels)
    (folder / "topics.csv").write_text(
        "id,name,synonyms,parent\nL,Loans,,\nK1,Mortgage,home loan,L\nK2,Overdraft,,L\n"
        "K3,Cards,,\nK4,Wire transfer,Überweisung,\n",
        "utf-8",
    )
    textcat("train", "c.jsonl", "--topics", "topics.csv", cwd=folder)
    return folder


def test_people_see_names_and_json_has_ids(bank, invent, textcat):
    model, [text] = bank / "model.textcat", invent([["K1"]], 1)
    row = classified(textcat, model, text)
    assert row["labels"] == ["K1"] and row["topics"][0]["name"] == "Mortgage"
    printed = textcat("classify", "-", "-m", model, "--top", 1, "--why", "cards", input=text).stdout
    assert "Mortgage" in printed and "Cards" in printed and "K1" not in printed
    for command in (["evaluate", bank / "c.jsonl", "-m", model], ["inspect", model]):
        assert "Overdraft" in textcat(*command).stdout
    asked = textcat("classify", "-", "-m", model, "--why", "morgage", input=text, status=1)
    assert "did you mean 'Mortgage'" in asked.stderr


def test_a_spreadsheet_has_names_that_can_be_corrected(bank, invent, textcat, tmp_path):
    texts = invent([["K1"], ["K2"]], 2)
    (tmp_path / "new.csv").write_text("\n".join(["text", *texts]))
    words = ("label", "new.csv", "-m", bank / "model.textcat", "-o", "out.csv")
    summary = textcat(*words, cwd=tmp_path).stdout
    assert ["Loans", "2"] in [line.split() for line in summary.splitlines()]
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()[:3]))
    assert [row["labels"] for row in rows] == ["Mortgage", "Overdraft"]

    def train_with(cell, status):
        with (tmp_path / "fixed.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows([rows[0], rows[1] | {"labels": cell}])
        words = ("train", bank / "c.jsonl", "fixed.csv", "--topics", bank / "topics.csv")
        return textcat(*words, cwd=tmp_path, status=status)

    problem = train_with("morgage", 1).stderr
    assert "line 3" in problem and "'Mortgage'" in problem
    train_with("home loan", 0)
    counts = Categorizer.load(tmp_path / "model.textcat").about["corpus"]["labels"]
    assert counts == {"K1": 51, "K2": 25, "K3": 50, "K4": 0}


@pytest.mark.parametrize("words", ["two wire transfers", "Überweisung", "Auslandsüberweisung"])
def test_a_topic_with_no_document_is_found_by_name_and_reviewed(bank, invent, textcat, words):
    row = classified(textcat, bank / "model.textcat", f"{invent([['K3']], 3)[0]} {words}")
    assert set(row["labels"]) == {"K3", "K4"} and row["status"] == "review"


def test_an_excluded_topic_is_withheld(bank, invent, textcat):
    model, [text] = bank / "model.textcat", invent([["K1", "K3"]], 4)
    row = classified(textcat, model, text, "--exclude", "mortgage")
    assert row["labels"] == ["K3"] and "K1" not in [topic["label"] for topic in row["topics"]]
    alone = classified(textcat, model, invent([["K1"]], 4)[0], "--exclude", "K1")
    assert not alone["labels"]


def test_a_label_that_the_file_lacks_is_reported(bank, invent, textcat, tmp_path):
    labels = [["K1"], ["Overdraf"]] * 5
    corpus = write_corpus(tmp_path / "c.jsonl", invent(labels), labels)
    words = ("train", corpus, "--topics", bank / "topics.csv")
    assert "'Overdraf'; did you mean 'Overdraft'?" in textcat(*words, cwd=tmp_path).stderr
    write_corpus(corpus, invent(labels), [["x"], ["y"]] * 5)
    assert "none of the corpus's labels" in textcat(*words, cwd=tmp_path, status=1).stderr


def test_merging_and_renaming_equal_a_corpus_rewritten_by_hand(invent, textcat, tmp_path):
    rng, new = random.Random(0), {"a": ["ab"], "b": ["ab"], "c": ["sea"], "d": ["d"], "e": []}
    labels = [rng.sample(sorted(new), rng.randint(1, 2)) for _ in range(120)]
    texts, by_hand = (
        invent(labels),
        [sorted({n for old in own for n in new[old]}) for own in labels],
    )
    (tmp_path / "t.csv").write_text("id,replaced_by\na,b\nb,ab\nab,\nc,sea\nd,\ne,-\n")
    old = write_corpus(tmp_path / "old.jsonl", texts, labels)
    textcat("train", old, "--topics", tmp_path / "t.csv", "-m", tmp_path / "model")
    edited, rewritten = Categorizer.load(tmp_path / "model"), Categorizer.train(texts, by_hand)
    assert edited.classify(texts) == rewritten.classify(texts)
    with pytest.warns(match="very documents"):
        assert edited.evaluate(texts, labels) == rewritten.evaluate(texts, by_hand)


@pytest.mark.parametrize("with_ancestors", [True, False])
def test_answers_carry_ancestors_exactly_if_training_labels_do(invent, tmp_path, with_ancestors):
    parents = {"x1": "x", "x2": "x", "y1": "y", "y2": "y", "x": "top", "y": "top", "z": ""}
    rows = "".join(f"{id},{parent}\n" for id, parent in parents.items())
    (tmp_path / "t.csv").write_text(f"id,parent\ntop,\n{rows}")
    rng = random.Random(0)
    leaves = [rng.sample(["x1", "x2", "y1", "y2", "z"], rng.randint(1, 2)) for _ in range(260)]
    closed = [{*own, *(parents[id] for id in own)} - {""} for own in leaves]
    closed = [own | ({"top"} if own & {"x", "y"} else set()) for own in closed]
    texts, labels = invent(leaves, own=1, shared=12), closed if with_ancestors else leaves
    trained = Categorizer.train(texts[:60], labels[:60], topics=tmp_path / "t.csv")
    for options in ({}, {"max_labels": 1}, {"min_labels": 4}, {"threshold": 0.9}):
        for result in trained.classify(texts[60:], **options):
            wanted = {parents.get(label) for label in result.labels} - {"", None}
            assert (
                wanted <= set(result.labels) if with_ancestors else not wanted & set(result.labels)
            )
    metrics = trained.evaluate(texts[60:], labels[60:])
    assert (metrics["hierarchical_f1"] == metrics["micro_f1"]) is with_ancestors


def test_reuters_topics_have_their_names(textcat, sample_model, stories):
    printed = textcat("classify", stories / "wheat.txt", "-m", sample_model, "--why", "Crude Oil")
    assert "\n  crude oil\n" in printed.stdout


def test_a_thesaurus_alone_finds_subjects_by_name(data, textcat, tmp_path):
    text = "Inflation and unemployment in Germany"
    (tmp_path / "records.csv").write_text(f"title\n{text}\n")
    for corpus in ([], ["records.csv"]):
        textcat("train", *corpus, "--topics", data / "thesaurus/stw-skos.ttl", cwd=tmp_path)
        row = classified(textcat, tmp_path / "model.textcat", text)
        names = {topic["name"] for topic in row["topics"] if topic["label"] in row["labels"]}
        assert names == {"Inflation", "Unemployment", "Germany"} and row["status"] == "review"
