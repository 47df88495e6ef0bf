import numpy as np
import pytest

import tagwright
from tagwright.decoding import hashing, lattice
from tagwright.decoding.background import COMPILER
from tagwright.decoding.compiled import Loop
from tagwright.search import find_phrases

TEXT = (
    'Dr. Berg (42) said "we cannot go".They paid $4.50 at No. 5, e.g. in Zürich 😀 or 東京!\n\n'
    "THE OLD HOTEL IS DULL\nwe met anna berg there and it was great Then we left"
)


def assert_same(ours, theirs):
    if isinstance(theirs, tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_array_equal(ours, theirs, strict=isinstance(theirs, np.ndarray))


@pytest.fixture
def compared(monkeypatch):
    """Runs every loop that is called both ways, and gives the names of those that ran."""
    names = set()
    call = Loop.__call__

    def both_ways(loop, *arguments):
        copies = [each.copy() if isinstance(each, np.ndarray) else each for each in arguments]
        uncompiled = loop.uncompiled(*copies)
        result = call(loop, *arguments)
        if loop.__name__ == "viterbi":  # a sentence's first backpointers are never set
            assert_same(uncompiled[0], result[0])
        elif loop.__name__ != "table_of":
            assert_same(uncompiled, result)
        assert_same(tuple(copies), arguments)
        names.add(loop.__name__)
        return result

    monkeypatch.setattr(Loop, "__call__", both_ways)
    with COMPILER.eagerly():
        yield names


def test_every_loop_gives_the_same_bits_uncompiled(compared):
    crf = tagwright.load("crf")
    crf.tag(TEXT, confidence=True)
    tagwright.load("crf", "ner", decoder="beam", beam=2).tag(TEXT, confidence=True)
    tagwright.load("bilstm").tag("They book rooms.")
    find_phrases([TEXT], "ADJ* NOUN+ | PROPN _", pos=crf)
    keys = crf.scorer.features.keys(crf.scorer.features.encode([["They", "book"]]))
    hashing.find_all(hashing.table_of(keys[0]), keys[1])
    assert {"viterbi", "_scaled_posterior", "_sums", "_keys", "find_all"} <= compared


@pytest.mark.parametrize("scale", [1, 2000])
def test_extreme_and_forbidden_scores_give_the_same_bits_uncompiled(compared, scale):
    random = np.random.default_rng(0)
    for _ in range(20):
        matrix, emissions = scale * random.normal(size=(5, 5)), scale * random.normal(size=(6, 4))
        matrix[random.random(matrix.shape) < 0.3] = emissions[random.random(emissions.shape) < 0.3] = -np.inf
        problem = lattice.Lattice(
            emissions.astype(np.float32), np.array([0, 2, 2, 6]), lattice.Chain.from_matrix(matrix)
        )
        problem.posterior()
        problem.best_path()
    assert {"_log_posterior", "_scaled_posterior", "viterbi"} <= compared


@pytest.mark.parametrize("count", [0, 1, 4, 5, 300])
def test_a_table_made_in_numpy_finds_the_same_rows(count):
    random = np.random.default_rng(count)
    # Keys that repeat, and that crowd the last slots so as to wrap round.
    keys = (random.integers(1, 20, count) * 4096 - random.integers(1, 9, count)).astype(np.uint32)
    asked = np.append(keys, keys + 3)
    with COMPILER.eagerly():
        tables = hashing.table_of(keys), hashing.table_of.uncompiled(keys)
        assert_same(*(hashing.find_all(table, asked) for table in tables))
