"""One compiled pass over a text finds the few places where a rule could match, and spares the rest every pattern."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from tagwright.decoding.compiled import Array, compiled_later
from tagwright.decoding.hashing import SEED, code_points_of, find, mix, short_key, table_of
from tagwright.text.rules.match import Trigger

# A piece of text is a run of letters, a run of digits, or one other character.
_SPACE, _MARK, _LETTER, _DIGIT = range(4)
_ZERO = ord("0")
_IDEOGRAPHS = 0x2E80  # from here on, letters stand alone
_LAST = 0xFFFF
_ANY_REACH = 2**40


class Scanner:
    def __init__(self, triggers: Sequence[Trigger]) -> None:
        lists = [words for trigger in triggers for words in (trigger.starts, trigger.cues)]
        keys = [_keys_of(words) for words in lists]
        distinct = np.unique(np.concatenate(keys))
        self._table = table_of(distinct)
        # (distinct pieces, triggers): whether the piece starts the trigger, and whether it is a cue for it
        holds = np.stack([np.isin(distinct, each) for each in keys], 1)
        starts, cues = holds[:, ::2], holds[:, 1::2]
        rows, numbers = np.nonzero(starts | cues)
        # (roles, 4): a trigger's number, those two answers, and its reach. Each piece's roles lie between two edges.
        reaches = np.array([trigger.reach if trigger.cues else _ANY_REACH for trigger in triggers])
        self._roles = np.stack([numbers, starts[rows, numbers], cues[rows, numbers], reaches[numbers]], 1)
        self._edges = np.searchsorted(rows, np.arange(len(distinct) + 1))
        self._count = len(triggers)

    def places(self, text: str) -> Iterator[tuple[int, int]]:
        """Each position where a trigger fires, in order, and that trigger's number."""
        pieces = _pieces(code_points_of(text), _kinds())
        places = _places(pieces, self._table, self._edges, self._roles, self._count).tolist()
        return zip(places[::2], places[1::2], strict=True)


@cache
def _kinds() -> Array:
    characters = np.arange(_LAST + 1, dtype=np.uint32).view("U1")
    kinds = np.full(len(characters), _MARK, np.uint8)
    kinds[np.char.isspace(characters)] = _SPACE
    kinds[np.flatnonzero(np.char.isalpha(characters[:_IDEOGRAPHS]))] = _LETTER
    kinds[np.char.isdecimal(characters)] = _DIGIT
    return kinds


def _keys_of(words: str) -> Array:
    # The hash ignores the case of ASCII letters only.
    capitals = [f"{word.lower()} {word.upper()} {word.title()}" for word in words.split() if not word.isascii()]
    return _pieces(code_points_of(" ".join([words, *capitals])), _kinds())[:, 1].astype(np.uint32)


@compiled_later(microseconds=1.5)
def _pieces(characters: Array, kinds: Array) -> Array:
    """(pieces, 3): where each starts, its key, and how many words come before it.

    Every character takes the same steps, since a processor would guess wrong at a branch for each word's end.
    """
    pieces = np.empty((len(characters) + 1, 3), np.int64)
    count = words = start = 0
    previous, state = _SPACE, SEED
    for at in range(len(characters)):
        kind = int(kinds[min(characters[at], _LAST)])
        is_new = (kind != previous) | (kind == _MARK)
        count += is_new & (previous != _SPACE)
        words += is_new & (previous == _LETTER)
        start = at if is_new else start
        state = mix(SEED if is_new else state, _ZERO if kind == _DIGIT else characters[at] | 32 * (kind == _LETTER))
        pieces[count, 0], pieces[count, 1], pieces[count, 2] = start, short_key(state), words
        previous = kind
    return pieces[: count + (previous != _SPACE)]


@compiled_later(microseconds=2)
def _places(pieces: Array, table: Array, edges: Array, roles: Array, triggers: int) -> Array:
    """Positions and triggers in turn. It goes backwards, so that a start knows how far off the next cue is."""
    places = []
    leads_to_cue = np.full(triggers, _ANY_REACH)  # for each trigger, the words before the nearest piece that does
    for piece in range(len(pieces) - 1, -1, -1):
        row = find(table, np.uint64(pieces[piece, 1]))
        if row < 0:
            continue
        words_so_far = pieces[min(piece + 1, len(pieces) - 1), 2]
        for role in range(edges[row + 1] - 1, edges[row] - 1, -1):
            trigger, starts, is_cue, reach = roles[role, 0], roles[role, 1], roles[role, 2], roles[role, 3]
            fires = starts and leads_to_cue[trigger] - words_so_far <= reach
            if fires:
                places.append(trigger)
                places.append(pieces[piece, 0])
            if fires or is_cue:
                leads_to_cue[trigger] = pieces[piece, 2]
    return np.array(places[::-1], np.int64)
