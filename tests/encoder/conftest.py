"""A tiny encoder whose vectors are known."""

import json

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "query", ":", *"abcdefgh", "the", "fox", "dog"]
TABLE = np.random.default_rng(0).normal(size=(len(WORDS), 24)).astype(np.float32)


def write_tokenizer(path, truncation=None):
    marks = {
        word: {"id": word, "ids": [WORDS.index(word)], "tokens": [word]} for word in WORDS[2:4]
    }
    single = [
        {"SpecialToken": {"id": "[CLS]", "type_id": 0}},
        {"Sequence": {"id": "A", "type_id": 0}},
        {"SpecialToken": {"id": "[SEP]", "type_id": 0}},
    ]
    cut = {"direction": "Right", "max_length": truncation, "strategy": "LongestFirst", "stride": 0}
    content = {
        "version": "1.0",
        "truncation": truncation and cut,
        "added_tokens": [],
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {
            "type": "TemplateProcessing",
            "single": single,
            "pair": [*single, {"Sequence": {"id": "B", "type_id": 1}}],
            "special_tokens": marks,
        },
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {word: place for place, word in enumerate(WORDS)},
        },
    }
    path.write_text(json.dumps(content))


def write_graph(path, edit=np.array, output="last_hidden_state", quantized=False, **saving):
    """A token's state is its row of the table, plus the mean row of its window."""
    node = helper.make_node
    nodes = [node("Gather", ["table", "input_ids"], ["rows"])]
    if quantized:
        nodes += [
            node("DynamicQuantizeLinear", ["rows"], ["bytes", "scale", "zero"]),
            node("DequantizeLinear", ["bytes", "scale", "zero"], ["rounded"]),
        ]
    rows = nodes[-1].output[0]
    nodes.append(node("ReduceMean", [rows], ["context"], axes=[1]))
    if output == "sentence_embedding":
        nodes.append(node("Add", [rows, "context"], ["states"]))
        nodes.append(node("ReduceMin", ["states"], [output], axes=[1], keepdims=0))
    else:
        nodes.append(node("Add", [rows, "context"], [output]))
    graph = helper.make_graph(
        nodes,
        "tiny",
        [
            helper.make_tensor_value_info(name, TensorProto.INT64, ["windows", "tokens"])
            for name in ("input_ids", "attention_mask")
        ],
        [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)],
        [numpy_helper.from_array(edit(TABLE), "table")],
    )
    path.parent.mkdir(exist_ok=True)
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    onnx.save(model, path, **saving)


def write_folder(folder, settings=None, truncation=None, **graph):
    folder.mkdir(exist_ok=True)
    write_tokenizer(folder / "tokenizer.json", truncation)
    write_graph(folder / "onnx/model.onnx", **graph)
    for name, content in (settings or {}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    return str(folder)


def pooled(*windows, pool=lambda states: states.mean(axis=0)):
    """The vector of a text read in these windows, worked out without the graph."""
    total = 0
    for window in windows:
        rows = TABLE[[WORDS.index(word) for word in f"[CLS] {window} [SEP]".split()]]
        vector = pool(rows + rows.mean(axis=0))
        total += len(window.split()) * vector / np.linalg.norm(vector)
    return total / np.linalg.norm(total)


@pytest.fixture(scope="session")
def vector_of():
    return pooled


@pytest.fixture(scope="session")
def make_folder():
    return write_folder


@pytest.fixture(scope="session")
def make_graph():
    return write_graph
