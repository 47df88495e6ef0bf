import numpy as np
import pytest

from tagwright.decoding.background import COMPILER
from tagwright.models.classical.feature_table import feature_table
from tagwright.models.classical.weights import _rows_of

RANDOM = np.random.default_rng(0)
KEYS = {
    "none": [],
    "the least and the greatest": [2**32 - 1, 0, 1],
    "spread": RANDOM.choice(2**32, 3000, replace=False),
    "all in the first bucket": RANDOM.permutation(50),
    "all in the last bucket": 2**32 - 1 - RANDOM.permutation(50),
}


@pytest.mark.parametrize("find", [_rows_of, _rows_of.uncompiled])
@pytest.mark.parametrize("name", KEYS)
def test_it_finds_what_a_dictionary_does(name, find):
    keys = np.array(KEYS[name], np.uint32)
    rows = {key: row for row, key in enumerate(keys.tolist(), 1)}
    asked = np.concatenate([keys, keys + 60, keys - 60, np.array([0, 1, 2**32 - 1], np.uint32)])
    weights = np.zeros((len(keys) + 1, 8), np.int8)
    with COMPILER.eagerly():
        found = find(asked.astype(np.uint64), feature_table(keys), weights)
    assert found.tolist() == [rows.get(key, 0) for key in asked.tolist()]
