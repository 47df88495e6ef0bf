"""Hashes and hash tables for compiled loops. Saved models hold these hashes, so they must never change."""

from collections.abc import Sequence

import numpy as np

from tagwright.decoding.compiled import Array, compiled, inlined, prefetch
from tagwright.decoding.lattice import edges_of

SEED = np.uint64(0x9E3779B97F4A7C15)
_MULTIPLIER = np.uint64(0xD6E8FEB86659FD93)
_HALF = np.uint64(32)
_BLIND_SLOTS = 2
_LOW_HALF = np.uint64(0xFFFFFFFF)


def code_points_of(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def code_points(words: Sequence[str]) -> tuple[Array, Array]:
    """The words' characters end to end, and the edges (words + 1,) between the words."""
    return code_points_of("".join(words)), edges_of(words)


@inlined
def mix(state: np.uint64, value: int | np.uint64) -> np.uint64:
    state = (state ^ np.uint64(value)) * _MULTIPLIER
    return state ^ (state >> _HALF)


@inlined
def short_key(state: np.uint64) -> np.uint64:
    """32 bits: among a million keys, an unseen one is mistaken for a known one once in 4,000 times."""
    return state & _LOW_HALF


@compiled
def empty_table(entries: int) -> Array:
    """Open addressing, at most half full. A slot holds a key above its row plus one, or 0."""
    size = 8
    while size < 2 * entries:
        size *= 2
    return np.zeros(size, np.uint64)


@inlined
def slot_of(table: Array, key: np.uint64) -> int:
    mask = len(table) - 1
    slot = np.int64(key) & mask
    while table[slot] and table[slot] >> _HALF != key:
        slot = (slot + 1) & mask
    return int(slot)


@inlined
def find(table: Array, key: np.uint64) -> int:
    """The row of a short key, or -1."""
    return int(np.int64(table[slot_of(table, key)] & _LOW_HALF) - 1)


@inlined
def find_rows(table: Array, states: Array) -> None:
    """Turns each hash into its row plus one, or 0. The first slots are read blind, as a guessed branch costs more."""
    mask = np.uint64(len(table) - 1)
    for index in range(len(states)):
        prefetch(table, np.int64(states[index] & mask))
    for index in range(len(states)):
        key, found, crowded = short_key(states[index]), np.uint64(0), True
        for step in range(_BLIND_SLOTS):
            entry = table[(key + np.uint64(step)) & mask]
            found |= entry * np.uint64(entry >> _HALF == key)
            crowded &= entry != 0
        if crowded & (found == 0):
            found = table[slot_of(table, key)]
        states[index] = found & _LOW_HALF


@inlined
def insert(table: Array, key: np.uint64, row: int) -> None:
    table[slot_of(table, key)] = key << _HALF | np.uint64(row + 1)


@compiled
def table_of(keys: Array) -> Array:
    table = empty_table(len(keys))
    for row in range(len(keys)):
        insert(table, np.uint64(keys[row]), row)
    return table


@compiled
def find_all(table: Array, keys: Array) -> Array:
    rows = np.empty(len(keys), np.int32)
    for index in range(len(keys)):
        rows[index] = find(table, np.uint64(keys[index]))
    return rows
