from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tagwright.decoding.lattice import Chain, Lattice
from tagwright.decoding.tables import decode_tables
from tagwright.errors import TagwrightError
from tagwright.spans import may_follow

LABELS = ["B-A", "I-A", "B-B", "I-B", "O"]
SCORES = st.one_of(st.floats(-5, 5), st.floats(-900, 900), st.just(-np.inf))


@st.composite
def lattices(draw, scores=SCORES, size=None):
    size, length = size or draw(st.integers(1, 4)), draw(st.integers(1, 5))
    shapes = [(length, size), size, (size, size), size]
    emissions, *chain = (draw(arrays(float, shape, elements=scores, fill=st.nothing())) for shape in shapes)
    return Lattice(emissions, np.array([0, length]), Chain(*chain))


def every_path(lattice):
    chain, (length, size) = lattice.chain, lattice.emissions.shape
    scores = {}
    for path in product(range(size), repeat=length):
        score = chain.start[path[0]] + chain.end[path[-1]] + sum(chain.transitions[step] for step in pairwise(path))
        score += sum(lattice.emissions[cell] for cell in enumerate(path))
        if score > -np.inf:
            scores[path] = score
    return scores


@given(lattices())
def test_viterbi_marginals_and_n_best_agree_with_enumeration(lattice):
    scores = every_path(lattice)
    marginals, (partition,) = lattice.posterior()
    best = lattice.n_best(6)
    assert [score for _, score in best] == pytest.approx(sorted(scores.values(), reverse=True)[:6])
    assert [scores[tuple(path)] for path, _ in best] == pytest.approx([score for _, score in best])
    assert len({tuple(path) for path, _ in best}) == len(best)
    if not scores:
        assert partition == -np.inf
        return
    assert scores[tuple(lattice.best_path())] == pytest.approx(max(scores.values()))
    assert partition == pytest.approx(np.logaddexp.reduce(list(scores.values())))
    expected = np.zeros_like(marginals)
    for path, score in scores.items():
        expected[range(len(path)), path] += np.exp(score - partition)
    assert marginals == pytest.approx(expected, abs=1e-9)


@given(lattices(st.floats(-9, 9), size=5), st.sampled_from([None, 1, 2]))
def test_bio_constraints_hold_for_every_decoder(lattice, beam):
    constrained = Lattice(lattice.emissions, lattice.edges, lattice.chain.constrained(LABELS))
    tags = [LABELS[label] for label in constrained.best_path(beam)]
    assert all(may_follow(*step) for step in pairwise([None, *tags]))


@given(lattices(st.floats(-9, 9), size=5), st.booleans())
def test_the_shortcuts_for_bio_constraints_are_exact(lattice, is_free):
    chain = Chain.free(5) if is_free else lattice.chain
    constrained = Lattice(lattice.emissions[:4], np.minimum(lattice.edges, 4), chain.constrained(LABELS))
    scores = every_path(constrained)
    assert scores[tuple(constrained.best_path())] == pytest.approx(max(scores.values()))
    assert constrained.posterior()[1][0] == pytest.approx(np.logaddexp.reduce(list(scores.values())))


def test_a_path_that_falls_far_behind_and_then_wins_keeps_its_probability():
    never_change = Chain(np.zeros(2), np.where(np.eye(2), 0, -np.inf), np.zeros(2))
    emissions = np.array([[1.0, 0]] + [[50.0, 0]] * 20 + [[0, 51.0]] * 20 + [[0, 1.0]])
    marginals, partitions = Lattice(emissions, np.array([0, 1, 41, 42]), never_change).posterior()
    assert marginals[:, 1] == pytest.approx([1 / (1 + np.e), *[1] * 40, np.e / (1 + np.e)])
    assert partitions[1] == pytest.approx(1020)


def test_greedy_falls_for_a_garden_path_that_a_beam_escapes():
    chain = Chain(np.zeros(3), np.array([[-9.0, -9, -9], [0, 0, 1], [0, 0, 0]]), np.zeros(3))
    lattice = Lattice(np.array([[2.0, 1, 0], [0, 0, 0]]), np.array([0, 2]), chain)
    assert lattice.best_path(1)[0] == 0
    assert lattice.best_path(2).tolist() == lattice.best_path().tolist() == [1, 2]


def test_the_textbook_problems(cases):
    for case in cases("viterbi.jsonl"):
        found = decode_tables(*(case[key] for key in ("kind", "observations", "start", "transitions", "emissions")))
        shown, expected = np.exp if case["kind"] == "probabilities" else np.asarray, case["expected"]
        assert found.path == expected["path"]
        assert (shown(found.log_score), found.posterior) == pytest.approx(
            (expected["score"], expected["posterior"]), rel=1e-5
        )
        for row, wanted in zip(found.log_grid, expected["grid"], strict=True):
            assert dict(zip(found.states, shown(row), strict=True)) == pytest.approx(wanted, rel=1e-5, abs=0)


def test_a_table_with_no_path_names_where_all_died():
    with pytest.raises(TagwrightError, match=r"observation 2 of 3 \('y'\)"):
        decode_tables("probabilities", ["x", "y", "x"], {"A": 1}, {"A": {"A": 1}}, {"A": {"x": 1}})


@pytest.mark.parametrize("value", [-0.1, 2, float("nan")])
def test_a_value_that_is_no_probability_is_named(value):
    with pytest.raises(TagwrightError, match=r"start\['A'\]"):
        decode_tables("probabilities", ["x"], {"A": value}, {}, {})
