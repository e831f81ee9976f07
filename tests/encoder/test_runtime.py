"""The encoder's runtime, on a tiny graph and tokenizer whose vectors are known."""

import dataclasses
import json
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textcat.errors import TextcatError
from textcat.features.encoder.encoder import Encoder
from textcat.features.encoder.graph import Graph
from textcat.parallel import thread_map

POOLING = "1_Pooling/config.json"
PROMPTS = "config_sentence_transformers.json"
SENTENCE = "sentence_bert_config.json"
DENSE = [{"type": "sentence_transformers.models.Dense", "path": "2_Dense"}]


def same(found, expected):
    np.testing.assert_allclose(found, expected, atol=1e-6, rtol=0)


def refusal(action, *arguments):
    with pytest.raises(TextcatError) as caught:
        action(*arguments)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory, make_folder):
    """Four words to a window."""
    settings = {SENTENCE: {"max_seq_length": 6}}
    return Encoder.named(make_folder(tmp_path_factory.mktemp("tiny"), settings))


@pytest.mark.parametrize(
    ("config", "pool"),
    [
        (None, lambda s: s.mean(axis=0)),
        ({"pooling_mode_mean_tokens": True, "pooling_mode_cls_token": False}, lambda s: s.mean(0)),
        ({"pooling_mode_mean_sqrt_len_tokens": True}, lambda s: s.sum(axis=0) / len(s) ** 0.5),
        ({"pooling_mode_cls_token": True}, lambda s: s[0]),
        ({"pooling_mode": "cls"}, lambda s: s[0]),
        ({"pooling_mode_max_tokens": True}, lambda s: s.max(axis=0)),
        ({"pooling_mode_lasttoken": True}, lambda s: s[-1]),
        ({"pooling_mode_weightedmean_tokens": True}, lambda s: np.average(s, 0, range(1, 6))),
    ],
)
def test_pooling_comes_from_the_files(tmp_path, config, pool, make_folder, vector_of):
    encoder = Encoder.named(make_folder(tmp_path, config and {POOLING: config}))
    same(encoder.encode(["a b c", "d e f"]), [vector_of(t, pool=pool) for t in ("a b c", "d e f")])


def test_a_graph_that_pools_may_hold_any_module(tmp_path, make_folder, vector_of):
    folder = make_folder(tmp_path, {"modules.json": DENSE}, output="sentence_embedding")
    same(Encoder.named(folder).encode(["a"])[0], vector_of("a", pool=lambda s: s.min(axis=0)))


@pytest.mark.parametrize(
    "config",
    [
        {"prompts": {"query": "query: ", "document": "h "}, "default_prompt_name": "query"},
        {"prompts": {"Classification": "query: ", "document": "h "}},
        {"prompts": {"query": "h ", "passage": "query: "}, "default_prompt_name": None},
    ],
)
def test_every_window_has_the_prefix(tmp_path, config, make_folder, vector_of):
    folder = make_folder(tmp_path, {PROMPTS: config, SENTENCE: {"max_seq_length": 6}})
    vectors = Encoder.named(folder).encode(["a b c d", " "])
    same(vectors, [vector_of("query : a b", "query : c d"), np.zeros(24)])


def test_the_prefix_can_be_left_out_of_the_pooling(tmp_path, make_folder, vector_of):
    settings = {
        PROMPTS: {"prompts": {"document": "query: "}},
        POOLING: {"pooling_mode": "mean", "include_prompt": False},
        SENTENCE: {"do_lower_case": True},
    }
    vectors = Encoder.named(make_folder(tmp_path, settings)).encode(["A b"])
    same(vectors[0], vector_of("query : a b", pool=lambda s: s[3:].mean(axis=0)))


@pytest.mark.parametrize(
    ("settings", "truncation", "expected"),
    [
        ({}, None, 512),
        ({SENTENCE: {"max_seq_length": 256}}, 128, 256),
        ({SENTENCE: {"max_seq_length": 8192}}, None, 512),
        ({"tokenizer_config.json": {"model_max_length": 512}}, 128, 128),
        ({"tokenizer_config.json": {"model_max_length": 64}}, None, 64),
        ({"config.json": {"max_position_embeddings": 40}}, None, 40),
    ],
)
def test_maximum_length(tmp_path, settings, truncation, expected, make_folder, vector_of):
    folder = make_folder(tmp_path, settings, truncation)
    encoder = Encoder.named(folder)
    assert encoder.max_length == expected
    text = "a " * (expected - 3) + "b"
    same(encoder.encode([text])[0], vector_of(text))


def test_a_long_text_is_read_in_even_windows(tiny, vector_of):
    same(tiny.encode(["a b c d e f g"])[0], vector_of("a b c", "d e f g"))


@pytest.mark.parametrize("repeats", [8, 300_000])
def test_past_the_cap_windows_are_spread_over_the_text(tiny, repeats, vector_of):
    text = "".join(f"{word} " * repeats for word in "abcdefgh")
    same(tiny.encode([text])[0], vector_of(*(f"{word} " * 4 for word in "abcdefgh")))


def test_odd_texts(tiny, vector_of):
    texts = ["", " \n", "\ud800", "a \udfff", "x" * 50_000_000, f"a{' ' * 1_000_000}b c"]
    vectors = tiny.encode(texts)
    assert vectors.dtype == np.float32
    same(np.linalg.norm(vectors, axis=1), [0, 0, 0, 1, 1, 1])
    same(vectors[[3, 5]], [vector_of("a"), vector_of("a", "b c")])
    assert tiny.encode([]).shape == (0, 24)
    assert not tiny.encode([""]).any()


@given(st.lists(st.text("abcd x\n", max_size=400), min_size=1, max_size=12))
def test_a_vector_depends_on_its_text_alone(tiny, texts):
    same(tiny.encode(texts, jobs=2), [tiny.encode([text], jobs=1)[0] for text in texts])


def test_equal_texts_are_encoded_once(tiny, monkeypatch, vector_of):
    windows, reports, original = [], [], Graph.vectors
    monkeypatch.setattr(Graph, "vectors", lambda *a: windows.extend(a[1]) or original(*a))
    monkeypatch.setattr("textcat.features.encoder.encoder.TEXTS_AT_ONCE", 2)
    texts = ["a", "b c d e f g", "a", "", "c"]
    vectors = tiny.encode(texts, progress=lambda *report: reports.append(report))
    assert len(windows) == 4
    assert reports[-1] == ("Encoding", 4, 4)
    same(vectors[[0, 2, 4]], [vector_of("a"), vector_of("a"), vector_of("c")])


def test_full_precision_is_chosen_and_a_quantized_graph_runs_alone(
    tmp_path, make_folder, make_graph
):
    folder = make_folder(tmp_path)
    make_graph(tmp_path / "onnx/model_quantized.onnx", quantized=True)
    assert Encoder.named(folder).files == ("tokenizer.json", "onnx/model.onnx")
    assert Encoder.named(folder).batches
    (tmp_path / "onnx/model_quantized.onnx").replace(tmp_path / "onnx/model.onnx")
    encoder, texts = Encoder.named(folder), list("abcdefgh")
    alone = [encoder.encode([text])[0] for text in texts]
    same(encoder.encode(texts), alone)
    assert np.abs(dataclasses.replace(encoder, batches=True).encode(texts) - alone).max() > 1e-4


@pytest.mark.parametrize(
    ("settings", "graph", "expected"),
    [
        ({"modules.json": DENSE}, {}, "needs a Dense module"),
        ({"modules.json": [{"type": "x.Pooling"}]}, {}, "missing 1_Pooling/config.json"),
        ({POOLING: {"pooling_mode": ["cls", "mean"]}}, {}, "cls + mean"),
        ({POOLING: [1]}, {}, "cannot read"),
        ({PROMPTS: {"prompts": [1]}}, {}, "cannot read"),
        ({SENTENCE: {"max_seq_length": 2}}, {}, "no room"),
        ({"tokenizer.json": {}}, {}, "not a usable tokenizer"),
        ({"onnx/model.onnx": "a pointer"}, {}, "cannot be loaded"),
        ({}, {"output": "logits"}, "it gives logits"),
        ({}, {"edit": lambda table: table[:5]}, "it fails on"),
        ({}, {"edit": lambda table: table * np.nan}, "not finite"),
    ],
)
def test_an_unusable_encoder_is_refused(tmp_path, capfd, settings, graph, expected, make_folder):
    assert expected in refusal(Encoder.named, make_folder(tmp_path, settings, **graph))
    assert capfd.readouterr().err == ""


def test_missing_files_and_libraries(tmp_path, monkeypatch, make_graph):
    assert "no ONNX file" in refusal(Encoder.named, str(tmp_path))
    make_graph(tmp_path / "model.onnx")
    assert "no tokenizer.json" in refusal(Encoder.named, str(tmp_path))
    for name in ("", str(tmp_path / "gone"), "x" * 5000):
        assert "neither a folder nor" in refusal(Encoder.named, name)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert "pip install '.[encoder]'" in refusal(Encoder.named, str(tmp_path))


@pytest.mark.parametrize("file", ["tokenizer.json", "onnx/model.onnx", "onnx/model.onnx_data"])
def test_changed_files_are_refused(tmp_path, file, make_folder):
    folder = make_folder(tmp_path, save_as_external_data=True, location="model.onnx_data")
    encoder = Encoder.named(folder)
    with (tmp_path / file).open("ab") as changed:
        changed.write(b" ")
    assert "another hash" in refusal(encoder.encode, ["a"])


def test_a_moved_folder_is_found_through_the_variable(
    tmp_path, monkeypatch, make_folder, vector_of
):
    encoder = Encoder.named(make_folder(tmp_path / "old"))
    (tmp_path / "old").rename(tmp_path / "new")
    assert "set TEXTCAT_ENCODER" in refusal(encoder.check)
    monkeypatch.setenv("TEXTCAT_ENCODER", str(tmp_path))
    assert "does not hold" in refusal(encoder.check)
    monkeypatch.setenv("TEXTCAT_ENCODER", make_folder(tmp_path / "other", edit=np.negative))
    assert "another hash" in refusal(encoder.check)
    monkeypatch.setenv("TEXTCAT_ENCODER", str(tmp_path / "new"))
    same(encoder.encode(["a"])[0], vector_of("a"))


@pytest.mark.parametrize(
    "fields",
    [
        {"files": ("tokenizer.json", "../model.onnx")},
        {"revision": "main", "name": "some/name"},
        {"revision": "1" * 40, "name": "../name"},
        {"pooling": "median"},
    ],
)
def test_stored_fields_are_checked(tiny, fields):
    with pytest.raises(ValueError, match="the encoder's"):
        dataclasses.replace(tiny, **fields)


def test_it_is_shared_by_threads_and_sent_to_processes(tiny, vector_of):
    same(thread_map(lambda text: tiny.encode([text])[0], "abcd", 4), [*map(vector_of, "abcd")])
    script = """
import os, pickle, sys
encoder = pickle.load(sys.stdin.buffer)
assert not {"onnxruntime", "tokenizers", "huggingface_hub"} & set(sys.modules)
print(encoder.encode(["a b"])[0].tolist())
assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
"""
    environment = {k: v for k, v in os.environ.items() if k != "ORT_DISABLE_TELEMETRY"}
    command = [sys.executable, "-c", script]
    printed = subprocess.check_output(command, input=pickle.dumps(tiny), env=environment)
    same(json.loads(printed), vector_of("a b"))


def test_the_real_encoder(data):
    encoder = Encoder.named("Xenova/all-MiniLM-L6-v2")
    assert (encoder.width, encoder.max_length, encoder.batches) == (384, 128, True)
    texts = ["Wheat exports rose", "Grain shipments grew", "My card broke", "rates fell " * 300]
    vectors = encoder.encode(texts, jobs=2)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3
    same(vectors, [encoder.encode([text], jobs=1)[0] for text in texts])
