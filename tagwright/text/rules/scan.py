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


class Scanner:
    def __init__(self, triggers: Sequence[Trigger]) -> None:
        lists = [words for trigger in triggers for words in (trigger.starts, trigger.cues)]
        keys = [_keys_of(words) for words in lists]
        distinct = np.unique(np.concatenate(keys))
        self._table = table_of(distinct)
        # (distinct pieces, triggers, 2): whether the piece starts the trigger, and whether it is a cue for it
        self._roles = np.stack([np.isin(distinct, each) for each in keys], 1).reshape(len(distinct), -1, 2)
        self._reaches = np.array([trigger.reach if trigger.cues else -1 for trigger in triggers])

    def places(self, text: str) -> Iterator[tuple[int, int]]:
        """Each position where a trigger fires, in order, and that trigger's number."""
        places = _places(code_points_of(text), _kinds(), self._table, self._roles, self._reaches).tolist()
        return zip(places[::2], places[1::2], strict=True)


@cache
def _kinds() -> Array:
    characters = np.arange(_LAST + 1, dtype=np.uint32).view("U1")
    kinds = np.full(len(characters), _MARK, np.uint8)
    kinds[np.char.isspace(characters)] = _SPACE
    kinds[np.flatnonzero(np.char.isalpha(characters[:_IDEOGRAPHS]))] = _LETTER
    kinds[np.char.isdecimal(characters)] = _DIGIT
    return kinds


@cache
def _keys_of(words: str) -> Array:
    # The hash ignores the case of ASCII letters only.
    capitals = [f"{word.lower()} {word.upper()} {word.title()}" for word in words.split() if not word.isascii()]
    return _pieces(code_points_of(" ".join([words, *capitals])), _kinds())[:, 1].astype(np.uint32)


@compiled_later(microseconds=1.5)
def _pieces(characters: Array, kinds: Array) -> Array:
    """(pieces, 3): where each starts, its key, and how many words come before it."""
    pieces = np.empty((len(characters), 3), np.int64)
    count = words = end = 0
    while end < len(characters):
        start = end
        kind = kinds[min(characters[start], _LAST)]
        end += 1
        if kind == _SPACE:
            continue
        state = mix(SEED, _ZERO if kind == _DIGIT else characters[start] | 32 * (kind == _LETTER))
        while kind != _MARK and end < len(characters) and kinds[min(characters[end], _LAST)] == kind:
            state = mix(state, _ZERO if kind == _DIGIT else characters[end] | 32)
            end += 1
        pieces[count, 0], pieces[count, 1], pieces[count, 2] = start, short_key(state), words
        count += 1
        words += int(kind == _LETTER)
    return pieces[:count]


@compiled_later(microseconds=2)
def _places(characters: Array, kinds: Array, table: Array, roles: Array, reaches: Array) -> Array:
    """A position and its trigger in turn. It goes backwards, so that a start knows how far off the next cue is."""
    pieces = _pieces(characters, kinds)
    places = []
    leads_to_cue = np.full(len(reaches), 2**40)  # for each trigger, the words before the nearest piece that does
    for piece in range(len(pieces) - 1, -1, -1):
        row = find(table, np.uint64(pieces[piece, 1]))
        if row < 0:
            continue
        words_so_far = pieces[min(piece + 1, len(pieces) - 1), 2]
        for trigger in range(len(reaches) - 1, -1, -1):
            is_near = reaches[trigger] < 0 or leads_to_cue[trigger] - words_so_far <= reaches[trigger]
            fires = roles[row, trigger, 0] and is_near
            if fires:
                places.append(trigger)
                places.append(pieces[piece, 0])
            if fires or roles[row, trigger, 1]:
                leads_to_cue[trigger] = pieces[piece, 2]
    return np.array(places[::-1], np.int64)
