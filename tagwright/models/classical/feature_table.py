"""From features' hashes to their rows of weights, with almost no branch for the processor to guess wrong."""

import numpy as np

from tagwright.decoding.compiled import LANES, Array, inlined, lane_of, lane_rows, prefetch
from tagwright.decoding.hashing import short_key

# A bucket is one line of the processor's cache. It holds 7 keys, whether others had to go on to the next bucket,
# the 7 keys' rows, and a 0 as the row of any other key.
_BUCKET = 2 * LANES
_ROOM = _OVERFLOWS = LANES - 1
_KEYS_PER_BUCKET = 3  # on average
_HALF = 32


def feature_table(keys: Array) -> Array:
    """(buckets, _BUCKET). The keys' rows count from 1."""
    buckets = len(keys) // _KEYS_PER_BUCKET + 1
    ranks = np.arange(len(keys))
    homes_and_ranks = np.sort(keys.astype(np.int64) * buckets >> _HALF << _HALF | ranks)
    homes, order = homes_and_ranks >> _HALF, homes_and_ranks.astype(np.uint32)
    # In the order of their homes, each takes its bucket's first place or the one after the last taken.
    places = np.maximum.accumulate(homes * _ROOM - ranks) + ranks
    taken = places // _ROOM
    table = lane_rows(max(buckets, taken.max(initial=0) + 1), _BUCKET, np.uint32)
    cells = places + taken * (_BUCKET - _ROOM)
    table.reshape(-1)[cells] = keys[order]
    table.reshape(-1)[cells + LANES] = order + 1
    table[taken[taken > homes] - 1, _OVERFLOWS] = True
    return table


@inlined
def find_rows(hashes: Array, table: Array, weights: Array) -> Array:
    """In place of each hash, its row of `weights`, or 0. Each loop starts to fetch what the next will read."""
    flat = hashes.reshape(-1)
    buckets = np.uint64((len(weights) - 1) // _KEYS_PER_BUCKET + 1)
    starts = np.empty(len(flat), np.int64)
    for at in range(len(flat)):
        starts[at] = np.int64(short_key(flat[at]) * buckets >> np.uint64(_HALF)) * _BUCKET
        prefetch(table, starts[at])
    cells = table.reshape(-1)
    for at in range(len(flat)):
        start, key = starts[at], short_key(flat[at])
        row = cells[np.uint64(start + LANES + lane_of(cells, start, key))]
        while cells[np.uint64(start + _OVERFLOWS)] > row:  # it overflows, and has not this key
            start += _BUCKET
            row = cells[np.uint64(start + LANES + lane_of(cells, start, key))]
        prefetch(weights, np.int64(row) * weights.shape[1])
        flat[at] = row
    return hashes
