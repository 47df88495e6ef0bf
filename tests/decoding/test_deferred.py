import json
import os
import subprocess
import sys

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import tagwright
from tagwright.decoding import hashing, lattice
from tagwright.decoding.background import COMPILER
from tagwright.decoding.deferred import Deferral
from tagwright.decoding.threads import one_blas_thread
from tagwright.models.bilstm import scorer
from tagwright.models.classical import attributes, features, weights, word_cache
from tagwright.search import find_phrases, patterns
from tagwright.text import sentences, words

TEXT = (
    'Dr. Berg (42) said "we cannot go".They paid $4.50 at No. 5, e.g. in Zürich 😀 or 東京!\n\n'
    "THE OLD HOTEL IS DULL\nwe met anna berg there and it was great Then we left"
)
LOOPS = [
    (module, name)
    for module in (hashing, lattice, attributes, features, weights, word_cache, words, sentences, patterns, scorer)
    for name, value in vars(module).items()
    if isinstance(getattr(value, "_compile_for_args", None), Deferral)
    and value.__module__ == module.__name__
    and name != "table_of"
]


def assert_same(ours, theirs):
    if isinstance(theirs, tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_array_equal(ours, theirs, strict=isinstance(theirs, np.ndarray))


@pytest.fixture
def compared(monkeypatch):
    """Runs every deferred loop both ways, and gives the names of those that ran."""
    names = set()

    def both_ways(name, loop):
        def run(*arguments):
            copies = [each.copy() if isinstance(each, np.ndarray) else each for each in arguments]
            uncompiled = loop._compile_for_args.uncompiled(*copies)
            result = loop(*arguments)
            if name == "_viterbi":  # a sentence's first backpointers are never set
                assert_same(uncompiled[0], result[0])
            else:
                assert_same(uncompiled, result)
            assert_same(tuple(copies), arguments)
            names.add(name)
            return result

        return run

    # Both forms of a loop read its module's globals as they are built, so they are built before any is replaced.
    for module, name in LOOPS:
        assert getattr(module, name)._compile_for_args.uncompiled
    with COMPILER.eagerly():
        tagwright.load("crf").tag(TEXT, confidence=True)
        for module, name in LOOPS:
            monkeypatch.setattr(module, name, both_ways(name, getattr(module, name)))
        yield names


def test_every_loop_gives_the_same_bits_uncompiled(compared):
    crf = tagwright.load("crf")
    crf.tag(TEXT, confidence=True)
    tagwright.load("crf", "ner", decoder="beam", beam=2).tag(TEXT, confidence=True)
    tagwright.load("bilstm").tag("They book rooms.")
    find_phrases([TEXT], "ADJ* NOUN+ | PROPN _", pos=crf)
    keys = crf.scorer.features.keys(crf.scorer.features.encode([["They", "book"]]))
    hashing.find_all(hashing.table_of(keys[0]), keys[1])
    words._table_of_words(["etc"])
    assert compared == {name for _, name in LOOPS}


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
    assert {"_posterior", "_viterbi"} <= compared


@pytest.mark.parametrize("count", [0, 1, 4, 5, 300])
def test_a_table_made_in_numpy_finds_the_same_rows(count):
    random = np.random.default_rng(count)
    # Keys that repeat, and that crowd the last slots so as to wrap round.
    keys = (random.integers(1, 20, count) * 4096 - random.integers(1, 9, count)).astype(np.uint32)
    asked = np.append(keys, keys + 3)
    with COMPILER.eagerly():
        tables = hashing.table_of(keys), hashing.table_of._compile_for_args.uncompiled(keys)
        assert_same(*(hashing.find_all(table, asked) for table in tables))


PROGRAM = """
import json, sys, tempfile, time
import numpy as np
from tagwright.decoding.background import COMPILER
from tagwright.decoding.compiled import compiled_later

if sys.argv[1] == "read-only":  # which is how numba tries a folder; its permissions would not stop root
    def refuse(*_, **__):
        raise PermissionError
    tempfile.TemporaryFile = refuse

@compiled_later(microseconds=1000)
def first(numbers):
    return numbers[0]

COMPILER.in_background = sys.argv[1] == "server"
states = []
for size in sys.argv[2:]:
    assert first(np.ones(int(size))) == 1
    states.append("loaded" if first.stats.cache_hits else "compiled" if first.signatures else "python")
    while COMPILER.is_busy:
        time.sleep(0.05)
print(json.dumps(states))
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment["XDG_CACHE_HOME"] = str(tmp_path / "home")

    def run_program(*arguments):
        command = [sys.executable, tmp_path / "program.py", *map(str, arguments)]
        return json.loads(subprocess.check_output(command, env=environment))

    return run_program


def test_a_loop_is_compiled_once_small_calls_add_up_and_a_read_only_install_reuses_it(run):
    assert run("library", 100, 100, 100) == ["python", "python", "compiled"]
    assert run("read-only", 1) == ["loaded"]


def test_a_server_compiles_behind_its_calls(run):
    assert run("server", 1000, 1) == ["python", "compiled"]


def test_the_programs_own_blas_setting_comes_back():
    def threads():
        return {each["num_threads"] for each in threadpool_info() if "numpy" in each["filepath"]}

    with threadpool_limits(2, "blas"):
        if threads() != {2}:
            pytest.skip("numpy's BLAS has no threads to limit here")
        early, late = one_blas_thread(), one_blas_thread()
        early.__enter__()
        with late:
            early.__exit__(None, None, None)
            assert threads() == {1}
        assert threads() == {2}
