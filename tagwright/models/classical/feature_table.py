"""From features' keys to their rows of weights, with almost no branch for the processor to guess wrong."""

import numpy as np

from tagwright.decoding.compiled import Array, inlined, prefetch
from tagwright.decoding.hashing import short_key, slot_of, table_of

# A table in which a key has one slot, and an ordinary one for the keys that found theirs taken.
# A slot holds a key above its row, which counts from 1.
FeatureTable = tuple[Array, Array]
_HALF = np.uint64(32)
_ROW = np.uint64(2**31 - 1)
_IS_SHARED = np.uint64(2**31)  # marks a slot that a later key wanted too
_FETCHED_AHEAD = 24


def feature_table(keys: Array) -> FeatureTable:
    """The commonest keys come first, and so get the slots."""
    entries = keys.astype(np.uint64) << _HALF | np.arange(1, len(keys) + 1, dtype=np.uint64)
    slots = np.zeros(2 << len(keys).bit_length(), np.uint64)
    homes = keys.astype(np.int64) & (len(slots) - 1)
    slots[homes[::-1]] = entries[::-1]
    displaced = slots[homes] != entries
    slots[homes[displaced]] |= _IS_SHARED
    overflow = np.append(np.uint64(0), entries[displaced])[table_of(keys[displaced]) & _ROW]
    return slots, overflow


@inlined
def find_rows(slots: Array, overflow: Array, states: Array, later: Array, weights: Array) -> None:
    """Turns each hash into its row, or 0, and starts to fetch that row of `weights`. `later` is room to work in."""
    mask, count = np.uint64(len(slots) - 1), 0
    for index in range(len(states)):
        prefetch(slots, np.int64(states[min(index + _FETCHED_AHEAD, len(states) - 1)] & mask))
        key = short_key(states[index])
        entry = slots[key & mask]
        is_there = entry >> _HALF == key
        states[index] = (entry & _ROW) * np.uint64(is_there)
        prefetch(weights, np.int64(states[index]) * weights.shape[1])
        later[count] = key << _HALF | np.uint64(index)
        count += int((entry & _IS_SHARED != 0) > is_there)
    for waiting in later[:count]:
        states[waiting & _ROW] = overflow[slot_of(overflow, waiting >> _HALF)] & _ROW
