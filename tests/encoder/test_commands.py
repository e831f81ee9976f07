"""Training with an encoder, and using such a model, through the real command."""

import json
import os
import random
import re
import shutil
import subprocess

import httpx
import pytest

from textcat import Categorizer
from textcat.features.encoder.encoder import Encoder
from textcat.model.file import load_model

LIBRARIES = ("onnxruntime", "tokenizers", "huggingface_hub")
MEANINGS = {"K1": "a b", "K2": "c d", "K3": "e f", "K4": "fox dog"}
rng = random.Random(0)
LABELS = [rng.sample(list(MEANINGS), rng.randint(1, 2)) for _ in range(60)]
TEXTS = [
    " ".join([*map(MEANINGS.get, some), *rng.choices(["g", "h", "the"], k=6)]) for some in LABELS
]


def write_corpus(path, texts, labels):
    rows = ({"text": text, "labels": some} for text, some in zip(texts, labels, strict=True))
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


@pytest.fixture(scope="module")
def home(tmp_path_factory, make_folder, textcat):
    """A folder with a corpus, an encoder, and the model trained from them."""
    home = tmp_path_factory.mktemp("encoded")
    make_folder(home / "tiny")
    write_corpus(home / "c.jsonl", TEXTS, LABELS)
    textcat("train", "c.jsonl", "--encoder", "tiny", cwd=home)
    return home


@pytest.fixture(scope="module")
def model(home):
    return home / "model.textcat"


def test_explaining_says_what_share_the_words_have(textcat, model):
    words = ("classify", "-", "-m", model, "--explain")
    answer = json.loads(textcat(*words, "--json", input="the fox dog").stdout)
    assert answer["labels"] == ["K4"]
    assert all(0 < topic["word_share"] < 1 for topic in answer["topics"])
    assert "the encoder for the rest" in textcat(*words, input="the fox dog").stdout


def test_inspect_names_the_encoder_and_its_hash(textcat, home, model):
    shown = textcat("inspect", model).stdout
    assert "tiny" in shown and Encoder.named(str(home / "tiny")).digest in shown


def test_two_processes_label_as_the_library_does(textcat, model, tmp_path):
    table = write_corpus(tmp_path / "many.jsonl", TEXTS * 100, LABELS * 100)
    done = textcat("label", table, "-m", model, "-o", "-", "--jobs", 2)
    expected = [result.labels for result in Categorizer.load(model).classify(TEXTS)]
    assert [json.loads(line)["labels"] for line in done.stdout.splitlines()] == expected * 100


def test_the_report_explains_its_mistakes(textcat, model, tmp_path):
    table = write_corpus(tmp_path / "wrong.jsonl", TEXTS, LABELS[::-1])
    textcat("evaluate", table, "-m", model, "--html", tmp_path / "report.html")
    assert "<mark" in (tmp_path / "report.html").read_text("utf-8")


def test_the_server_answers_and_explains(interruptible, command, model):
    words = [*command, "serve", "-m", model, "--port", "0"]
    with interruptible(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as server:
        try:
            url = re.search(r"http://\S+", server.stdout.readline().decode())[0]
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                question = {"texts": ["the fox dog", ""], "explain": True}
                full, empty = client.post("/classify", json=question).json()
        finally:
            server.press_ctrl_c()
    assert (full["labels"], empty["status"]) == (["K4"], "empty")
    assert 0 < full["topics"][0]["word_share"] < 1


@pytest.mark.parametrize("options", [{}, {"preset": "best", "trials": 3}, {"learner": "svm"}])
def test_each_text_is_encoded_once(home, monkeypatch, options):
    seen, encode = [], Encoder._encode_distinct

    def recording(self, texts, *rest):
        seen.extend(texts)
        return encode(self, texts, *rest)

    monkeypatch.setattr(Encoder, "_encode_distinct", recording)
    Categorizer.train(TEXTS, LABELS, encoder=home / "tiny", jobs=1, **options)
    assert sorted(seen) == sorted({*TEXTS, *MEANINGS})


@pytest.mark.parametrize("words", ["classify -", "label c.jsonl -o out.csv", "serve --port 0"])
def test_another_encoders_files_are_refused(textcat, home, make_folder, tmp_path, words):
    shutil.copy(home / "c.jsonl", tmp_path)
    folder = make_folder(tmp_path / "tiny")
    Categorizer.train(TEXTS, LABELS, encoder=folder, jobs=1).save(tmp_path / "model.textcat")
    make_folder(tmp_path / "tiny", edit=lambda table: -table)
    done = textcat(*words.split(), input="fox", status=1, cwd=tmp_path, timeout=15)
    assert "not the one that the model was trained with" in done.stderr


def test_without_an_encoder_its_libraries_are_not_imported(textcat, home, tmp_path):
    env = os.environ | {"PYTHONPROFILEIMPORTTIME": "1", "HF_HOME": str(tmp_path / "hub")}
    for words in (("train", home / "c.jsonl"), ("classify", "-")):
        log = textcat(*words, input="fox", cwd=tmp_path, env=env).stderr
        imported = set(re.findall(r"\| +(\w+)", log))
        assert "numpy" in imported and not imported & set(LIBRARIES)
    assert not (tmp_path / "hub").exists()


@pytest.mark.parametrize("options", ["--learner svm", "--preset paper", "--preset best --trials 1"])
def test_an_encoder_combines_with_other_learners(textcat, home, tmp_path, options):
    textcat("train", home / "c.jsonl", "--encoder", home / "tiny", *options.split(), cwd=tmp_path)
    [result] = Categorizer.load(tmp_path / "model.textcat").classify(["fox dog h"], explain=True)
    assert result.topics[0].label == "K4" and 0 < result.topics[0].word_share < 1


def test_descriptions_reach_the_model(textcat, home, tmp_path):
    (tmp_path / "d.json").write_text(json.dumps(MEANINGS))
    options = ("--encoder", home / "tiny", "--label-descriptions", "d.json")
    assert "Read 4 topics" in textcat("train", home / "c.jsonl", *options, cwd=tmp_path).stderr
    trained = load_model(tmp_path / "model.textcat")
    expected = trained.embedding.encoder.encode(list(MEANINGS.values()))
    assert trained.scorer.base.label_vectors == pytest.approx(expected)


def test_copies_that_only_the_encoder_tells_apart_do_not_inflate_the_estimate(home):
    chance = random.Random(1)
    originals = [" ".join(chance.choices("abcdefgh", k=12)) for _ in range(100)]
    texts = [text + "." * dots for dots in range(4) for text in originals]
    labels = chance.choices("wxyz", k=100) * 4
    trained = Categorizer.train(texts, labels, encoder=home / "tiny", jobs=1)
    assert trained.about["held_out"]["micro_f1"] < 0.45


def test_a_teacher_leaves_a_model_that_needs_no_encoder(textcat, make_folder, tmp_path):

    make_folder(tmp_path / "tiny")
    texts = [
        " ".join([*rng.choices(MEANINGS[label].split(), k=5), f"w{n}x" * 2])
        for n, label in enumerate([*MEANINGS] * 60)
    ]
    (tmp_path / "inbox.csv").write_text("\n".join(["text", *texts]))
    (tmp_path / "topics.txt").write_text("".join(f"{id}: {it}\n" for id, it in MEANINGS.items()))
    words = ("train", "inbox.csv", "--topics", "topics.txt", "--teacher", "tiny")
    environment = os.environ | {"TEXTCAT_VECTORS": str(tmp_path / "cache")}
    for name in ("first", "cached"):
        textcat(*words, "-m", name, cwd=tmp_path, env=environment)
    assert (tmp_path / "first").read_bytes() == (tmp_path / "cached").read_bytes()
    stored = tmp_path / "cache/vectors.sqlite"
    assert b"fox" not in stored.read_bytes() and (
        os.name == "nt" or not stored.stat().st_mode & 0o77
    )
    stored.write_bytes(b"damaged" * 1000)
    textcat(*words, "-m", "again", cwd=tmp_path, env=environment)
    shutil.rmtree(tmp_path / "tiny")
    model = Categorizer.load(tmp_path / "again")
    assert model.model.embedding is None
    assert [one.labels for one in model.classify(MEANINGS.values())] == [[id] for id in MEANINGS]


def test_a_text_with_no_known_word_is_still_judged(model):
    [result] = Categorizer.load(model).classify(["query"])
    assert result.topics and result.status == "review"


@pytest.mark.parametrize(("name", "prefix"), [("e5-small-v2", "query: "), ("bge5-small", "")])
def test_e5_gets_its_prefix(make_folder, tmp_path, name, prefix):
    assert Encoder.named(make_folder(tmp_path / name)).prefix == prefix
