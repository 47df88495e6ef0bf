"""Hashes and hash tables for compiled loops. Saved models hold these hashes, so they must never change."""

import numpy as np

from tagwright.decoding.compiled import Array, compiled, compiled_later, inlined

SEED = np.uint64(0x9E3779B97F4A7C15)
_MULTIPLIER = np.uint64(0xD6E8FEB86659FD93)
_HALF = np.uint64(32)
_LOW_HALF = np.uint64(0xFFFFFFFF)


def code_points_of(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def text_of(characters: Array) -> str:
    return str(characters.data, "utf-32-le", "surrogatepass")


@inlined
def mix(state: np.uint64, value: int | np.uint64) -> np.uint64:
    state = (state ^ np.uint64(value)) * _MULTIPLIER
    return state ^ (state >> _HALF)


def mix_all(states: Array, values: Array) -> Array:
    """`mix` for whole arrays, in numpy."""
    states = (states ^ values.astype(np.uint64)) * _MULTIPLIER
    return np.asarray(states ^ (states >> _HALF))


@inlined
def short_key(state: np.uint64) -> np.uint64:
    """32 bits: among a million keys, an unseen one is mistaken for a known one once in 4,000 times."""
    return state & _LOW_HALF


def _short_keys_in_numpy(characters: Array, edges: Array) -> Array:
    lengths = np.diff(edges)
    states = np.full(len(lengths), SEED)
    words = np.arange(len(lengths))
    for place in range(lengths.max(initial=0)):
        words = words[lengths[words] > place]
        states[words] = mix_all(states[words], characters[edges[words] + place])
    return states.astype(np.uint32)


@compiled_later(microseconds=0.02, stand_in=_short_keys_in_numpy)
def short_keys(characters: Array, edges: Array) -> Array:
    """(words,): the key of each word, where `edges` cut the characters into words."""
    keys = np.empty(len(edges) - 1, np.uint32)
    for word in range(len(keys)):
        state = SEED
        for at in range(edges[word], edges[word + 1]):
            state = mix(state, characters[at])
        keys[word] = short_key(state)
    return keys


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
def insert(table: Array, key: np.uint64, row: int) -> None:
    table[slot_of(table, key)] = key << _HALF | np.uint64(row + 1)


def _table_in_numpy(keys: Array) -> Array:
    """Its slots are in another order than those of `table_of`, and every key finds the same row."""
    size = max(8, 1 << (2 * len(keys) - 1).bit_length())
    distinct, from_end = np.unique(keys[::-1], return_index=True)  # a key's last row counts
    entries = distinct.astype(np.uint64) << _HALF | (len(keys) - from_end).astype(np.uint64)
    homes = distinct.astype(np.int64) & (size - 1)
    order = np.argsort(homes)
    # In order of their home slots, each takes its own or the one after the last taken.
    ranks = np.arange(len(order))
    slots = np.maximum.accumulate(homes[order] - ranks) + ranks
    table = np.zeros(size, np.uint64)
    fits = slots < size
    table[slots[fits]] = entries[order[fits]]
    wrapped = entries[order[~fits]]
    table[np.flatnonzero(table == 0)[: len(wrapped)]] = wrapped
    return table


@compiled_later(microseconds=0.2, stand_in=_table_in_numpy)
def table_of(keys: Array) -> Array:
    table = empty_table(len(keys))
    for row in range(len(keys)):
        insert(table, np.uint64(keys[row]), row)
    return table


@compiled_later(microseconds=2)
def find_all(table: Array, keys: Array) -> Array:
    rows = np.empty(len(keys), np.int32)
    for index in range(len(keys)):
        rows[index] = find(table, np.uint64(keys[index]))
    return rows
