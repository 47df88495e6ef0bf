"""What has been found once, to find it again where nothing gives it away."""

import threading
from collections.abc import Iterable, Iterator

import regex

from tagwright.document import Entity
from tagwright.masking.names import SURE, is_common
from tagwright.text.languages import ENGLISH

# Words end at an underscore, a digit or a change of case too, as in file names and web addresses.
_PIECE = regex.compile(r"\p{Lu}?[\p{Ll}\p{M}]++|\p{Lu}+(?!\p{Ll})|\p{L}++|\d++")
_NAME_PART = regex.compile(r"[\p{L}\p{M}]{2,}+(?:['’][\p{L}\p{M}]{2,}+)?")
_GOES_ON = regex.compile(r"(?<=\p{L})[\p{Ll}\p{M}]|(?<=\p{Lu})\p{Lu}(?!\p{Ll})|(?<=\d)[.,]?\d|(?<=[nN])['’][tT]\b")
_OPENS_SENTENCE = regex.compile(r"(?r)(?:^|[.!?:\n])\W{0,4}")
_FUNCTION_WORDS = frozenset([*ENGLISH.function_words.split(), "may"])
_SHORTEST_CODE = 6
_LONGEST = 300
_PLAIN_WORD = regex.compile(r"[a-z]+|[0-9]*")
_NOWHERE: frozenset[tuple[int, int]] = frozenset()


class Memory:
    """A value that could be an ordinary word or number is followed less far: in its own text, or with its capital."""

    def __init__(self) -> None:
        self._labels: dict[str, str] = {}  # by the value in lower case
        self._places: dict[str, frozenset[tuple[int, int]]] = {}
        """By a value's first two letters or digits: how far into the value they start, and its length."""
        self._places_by_word: dict[str, frozenset[tuple[int, int]]] = {}
        """The same by all its first ASCII letters or digits. These stay few however many values are known."""
        self._lock = threading.Lock()

    def learn(self, entities: Iterable[Entity]) -> None:
        values = [(value, entity.label) for entity in entities for value in _values(entity)]
        with self._lock:
            for value, label in values:
                first = _PIECE.search(value)
                if first and len(value) <= _LONGEST and value.lower() not in self._labels:
                    self._labels[value.lower()] = label
                    word = _PLAIN_WORD.findall(value[first.start() :].lower())[0]
                    for places, key in (self._places, first[0][:2].lower()), (self._places_by_word, word):
                        places[key] = places.get(key, _NOWHERE) | {(first.start(), len(value))}

    def recall(self, text: str, own: Iterable[Entity] = (), in_any_case: bool = False) -> Iterator[Entity]:
        """`own` are those that were found in this text."""
        own_values = {value.lower() for entity in own for value in _values(entity)}
        for piece in _PIECE.finditer(text):
            word, end = piece[0], piece.end()
            places = self._places.get(word[:2].lower(), _NOWHERE)
            if places and word.isascii() and not text[end : end + 1].isalpha():
                places &= self._places_by_word.get(word.lower(), _NOWHERE)
            for lead, length in places:
                start = piece.start() - lead
                value = text[start : start + length]
                label = self._labels.get(value.lower())
                if not label or len(value) < length or _GOES_ON.match(text, start + length):
                    continue
                if _counts(text, start, value, label, in_any_case or value.lower() in own_values):
                    yield Entity(value, label, start, start + length, by_rule=True)


def _values(entity: Entity) -> list[str]:
    parts = _NAME_PART.findall(entity.text) if entity.label == "PER" else []
    if entity.confidence is not None and entity.confidence < SURE:  # a doubtful name is followed only by its rare words
        return [part for part in parts if not is_common(part)]
    return [entity.text, *parts]


def _counts(text: str, start: int, value: str, label: str, is_near: bool) -> bool:
    if value.lower() in _FUNCTION_WORDS or len(value) < 3:
        return len(value) > 1 and value.istitle() and not _OPENS_SENTENCE.match(text, max(0, start - 5), start)
    if is_common(value):
        return is_near or (label == "PER" and not value.islower())
    return is_near or len(value) >= _SHORTEST_CODE or value.isalpha()
