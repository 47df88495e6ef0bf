"""Decoding a user's own tables of probabilities or scores on the lattice."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.decoding.lattice import Chain, Lattice
from tagwright.errors import TagwrightError, brief, check_choice

KINDS = ("probabilities", "scores")
MOST_STATES = 200
MOST_OBSERVATIONS = 10_000
MOST_CELLS = 200_000
_LARGEST_SCORE = 1e9
_BYTES_PER_CELL = 100
Table = Mapping[str, Mapping[str, float]]


@dataclass(slots=True)
class Decoding:
    kind: str
    observations: list[str]
    states: list[str]
    path: list[str]
    log_score: float
    """The sum of the path's scores, or the natural log of its probability."""
    posterior: float
    log_grid: Array  # (observations, states); -inf where no path arrives
    backpointers: list[dict[str, str]]
    """For each observation, where each reachable state is best reached from. The first is empty."""

    @property
    def size(self) -> int:
        """In bytes, roughly."""
        return _BYTES_PER_CELL * self.log_grid.size + sum(map(len, self.observations))


def decode_tables(
    kind: str, observations: list[str], start: Mapping[str, float], transitions: Table, emissions: Table
) -> Decoding:
    """Rows need not sum to 1. A missing entry is impossible among probabilities, and adds nothing among scores."""
    check_choice("kind", kind, KINDS)
    targets = (state for row in transitions.values() for state in row)
    states = list(dict.fromkeys([*start, *transitions, *targets, *emissions]))
    if not observations or not states:
        raise TagwrightError("There is nothing to decode. Give at least one observation and one state.")
    if len(states) > MOST_STATES or len(observations) > min(MOST_OBSERVATIONS, MOST_CELLS // len(states)):
        raise TagwrightError(
            f"{len(states):,} states by {len(observations):,} observations is too large. The limits are "
            f"{MOST_STATES} states, {MOST_OBSERVATIONS:,} observations and {MOST_CELLS:,} cells."
        )

    def logs(name: str, row: Mapping[str, float], keys: list[str]) -> list[float]:
        low, high = (0, 1) if kind == "probabilities" else (-_LARGEST_SCORE, _LARGEST_SCORE)
        for key, value in row.items():
            if not low <= value <= high:
                hint = ' For additive scores or logs, set kind to "scores".' if kind == "probabilities" else ""
                raise TagwrightError(f"{name}[{brief(key)}] is {value}, and must be from {low:g} to {high:g}.{hint}")
        values = [row.get(key, 0.0) for key in keys]
        return values if kind == "scores" else [math.log(value) if value else -math.inf for value in values]

    steps = np.array(
        [logs(f"transitions[{brief(state)}]", transitions.get(state, {}), states) for state in states], float
    )
    seen = [logs(f"emissions[{brief(state)}]", emissions.get(state, {}), observations) for state in states]
    chain = Chain(np.array(logs("start", start, states), float), steps, np.zeros(len(states)))
    lattice = Lattice(np.array(seen, float).T.copy(), np.array([0, len(observations)]), chain)
    path, grid, sources = lattice.trellis()
    alive = grid > -np.inf
    if not alive[-1].any():
        at = int(np.argmin(alive.any(1)))
        cause = (
            "no state that can emit it can be reached"
            if np.isfinite(lattice.emissions[at]).any()
            else "no state emits it"
        )
        raise TagwrightError(
            f"No path exists: all paths died at observation {at + 1} of {len(observations)} "
            f"({brief(observations[at])}), "
            f"because {cause}. A missing probability is 0; add the emission, start or transition that it needs."
        )
    score = float(grid[-1].max())
    backpointers = [
        {states[state]: states[sources[at, state]] for state in np.flatnonzero(alive[at])} if at else {}
        for at in range(len(observations))
    ]
    posterior = min(1.0, math.exp(score - lattice.posterior()[1][0]))
    return Decoding(kind, observations, states, [states[state] for state in path], score, posterior, grid, backpointers)
