"""Loops give the same bits in Python and compiled. Python also checks their every index."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from textcat import loops
from textcat.features.keys import KeyIndex
from textcat.features.lexicon import Lexicon
from textcat.features.rows import Rows
from textcat.features.tokens import tokenize
from textcat.features.vectorizer import FeatureConfig, Vectorizer, occurrences
from textcat.learners.ranking import best_labels
from textcat.learners.stacking.base_models import WeightTable
from textcat.model.file import load_model

ODD = [
    *("", " ", "\u0301\u093f\u0489", "the of the", "\ud800a\udfff", "\0a\0\0", "小麦出口。"),
    *("a", "a b c d", "a1a1a1", "!?!?", "c++", "c+", "a'", ".", ".a", "\ufdfa", "\U0010ffff"),
    "x" * 3000,
]
pieces = st.sampled_from([*ODD[:-1], "wheat ", "oil "]) | st.text(max_size=3)
batches = st.lists(st.lists(pieces, max_size=6).map("".join), max_size=5)
recipes = st.builds(
    FeatureConfig,
    weights=st.tuples(st.just(1.0), *[st.sampled_from([0.0, 0.4])] * 3),
    lead_length=st.integers(0, 50),
    gram_lengths=st.tuples(st.integers(2, 4), st.integers(4, 6)),
    symbols=st.booleans(),
    unit_length=st.booleans(),
)
EVERY_BLOCK = FeatureConfig(weights=(1.0, 0.4, 0.5, 0.7), lead_length=10_000, gram_lengths=(2, 5))
LEXICON = Lexicon.of(["wheat", "oil"], ["the", "of"], "english")


def same_both_ways(work):
    """`work` returns arrays."""
    found = []
    for way in ("in Python", "compiled"):
        with loops.running(way):
            found.append(work())
    for plain, quick in zip(*found, strict=True):
        assert (plain.dtype, plain.shape) == (quick.dtype, quick.shape)
        assert plain.tobytes() == quick.tobytes()
    return found[0]


def features_of(texts, config):
    tokens = tokenize(texts, config.symbols)
    return occurrences(tokens, LEXICON.terms_of(tokens), np.ones(len(texts), bool), config)


@given(batches, st.booleans(), st.booleans())
@example(ODD, True, False)
def test_tokens(texts, symbols, as_written):
    def work():
        tokens = tokenize(texts, symbols, as_written)
        return tokens.starts, tokens.ends, tokens.kinds, tokens.keys, tokens.firsts

    same_both_ways(work)


@given(batches, recipes)
@example(ODD, EVERY_BLOCK)
@example(["a1" * 500], EVERY_BLOCK)
@example(["中"] * 500, EVERY_BLOCK)
def test_occurrences(texts, config):
    counts, keys = same_both_ways(lambda: features_of(texts, config))
    assert counts.sum() == len(keys)


@given(batches, recipes, st.booleans())
@example(ODD, EVERY_BLOCK, True)
def test_weighted_rows(texts, config, tfidf):
    keys = np.unique(features_of([*texts, "wheat"], config)[1])[::2].copy()
    idf = np.linspace(1, 9, len(keys), dtype=np.float32) if tfidf else None

    def work():
        rows, *flags, _ = Vectorizer(config, LEXICON, keys, idf, None).transform(texts)
        return rows.starts, rows.columns, rows.values, *flags

    assert np.isfinite(same_both_ways(work)[2]).all()


some_keys = st.integers(0, 9) | st.integers(0, 2**64 - 2) | st.integers(2**64 - 9, 2**64 - 2)


@given(st.sets(some_keys), st.lists(some_keys))
def test_finding_keys(stored, others):
    stored = sorted(stored)
    index, wanted = KeyIndex.of(np.array(stored, np.uint64)), [*others, *stored]
    [places] = same_both_ways(lambda: [index.find(np.array(wanted, np.uint64))])
    assert places.tolist() == [stored.index(key) if key in stored else -1 for key in wanted]


@given(arrays(np.float32, array_shapes(min_dims=2, max_dims=2, min_side=0)), st.integers(0, 8))
def test_best_labels(scores, count):
    [best] = same_both_ways(lambda: [best_labels(scores, count)])
    assert ((best >= 0) & (best < scores.shape[1])).all()
    if not np.isnan(scores).any():
        assert best.tolist() == np.argsort(-scores, kind="stable")[:, :count].tolist()


@pytest.mark.parametrize("width", [1, 31, 32, 33, 256])
def test_a_weight_tables_product(width):
    random = np.random.default_rng(width)
    table = WeightTable.of(random.normal(size=(300, width)))
    dense = random.normal(size=(14, 300)).astype(np.float32)
    dense[np.arange(300) >= np.array([*range(11), 129, 299, 300])[:, None]] = 0
    [product] = same_both_ways(
        lambda: [table.product(Rows.from_dense(dense), np.zeros(width, np.float32))]
    )
    expected = dense @ (table.codes[:, :width] * table.scales[:, None])
    assert product == pytest.approx(expected, abs=1e-3)


def test_a_whole_models_answers(sample_model, stories):
    model = load_model(sample_model)
    texts = [*ODD, *(path.read_text() for path in sorted(stories.glob("*.txt")))]
    _, scores, _, assigned, _ = same_both_ways(lambda: model.predict_all(texts, jobs=1))
    assert np.isfinite(scores).all() and assigned.any()


def test_a_loop_takes_arrays_of_any_kind_and_layout():
    from textcat.features.keys import _find

    index, wanted = KeyIndex.of(np.arange(0, 20, 2, dtype=np.uint64)), np.arange(6, dtype=np.uint64)
    for places in (np.zeros(6, np.int32), np.zeros(6, np.int64), np.zeros(12, np.int32)[::2]):
        _find(wanted, index, places)
        assert places.tolist() == [0, -1, 1, -1, 2, -1]


@pytest.mark.skipif(not loops.IS_NATIVE, reason="numba runs every loop here")
def test_a_loop_runs_where_objects_are_laid_out_otherwise(monkeypatch, tmp_path):
    from textcat import compiling

    def total(numbers: np.ndarray) -> int:
        return numbers[0] + numbers[1]

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(compiling, "RANK", compiling.FLAGS)
    assert loops.loop(total)(np.array([2, 3])) == 5
