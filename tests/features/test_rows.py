import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textcat.features.keys import KeyIndex
from textcat.features.rows import FEW_ROWS, Rows


def sparse(height, width, seed):
    random = np.random.default_rng(seed)
    dense = random.normal(size=(height, width)) * (random.random((height, width)) < 0.2)
    return dense.astype(np.float32)


@pytest.mark.parametrize("height", [0, 1, FEW_ROWS, FEW_ROWS + 1])
@pytest.mark.parametrize("form", [np.asarray, Rows.from_dense])
def test_both_routes_of_a_product_equal_the_dense_one(height, form):
    left, right = sparse(height, 9, 0), sparse(9, 5, 1)
    product = Rows.from_dense(left).dot(form(right))
    assert product.dtype == np.float32
    np.testing.assert_allclose(product, left @ right, atol=1e-6)


@given(st.lists(st.integers(0, 11)), st.integers(0, 12))
def test_taking_cutting_and_stacking_match_numpy(chosen, cut):
    dense = sparse(12, 6, 2)
    rows = Rows.from_matrix(dense)
    assert np.array_equal(rows.take(np.array(chosen, int)).to_dense(), dense[chosen])
    swapped = Rows.stack([rows.part(slice(cut, None)), rows.part(slice(cut))])
    assert np.array_equal(swapped.to_dense(), np.roll(dense, -cut, axis=0))


keys = st.lists(st.integers(0, 20) | st.integers(0, 2**64 - 2), unique=True)


@given(keys, keys)
def test_a_key_index_finds_exactly_its_keys(stored, others):
    stored, wanted = sorted(stored), stored + others
    places = KeyIndex.of(np.array(stored, np.uint64)).find(np.array(wanted, np.uint64))
    assert places.tolist() == [stored.index(key) if key in stored else -1 for key in wanted]
