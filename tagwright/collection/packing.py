"""A passage's tagged sentences as a few bytes for each word: offsets and tags, from which the text gives the words."""

import html
import json
import struct
from array import array
from functools import lru_cache
from itertools import chain
from typing import Any

from tagwright.document import Sentence

# Whether it spells any text; then the lengths of the names, in bytes, and of the sentences, words and confidences.
_HEADING = struct.Struct("<?IIII")
_MARKS_REMEMBERED = 1000


def pack(text: str, sentences: list[Sentence]) -> bytes:
    """The heading, the distinct marks and tags, whole numbers, and any confidences."""
    respellings = [_respellings(sentence) if sentence.plain_words else () for sentence in sentences]
    marks = [
        _write_mark(each.escalated, each.unknown_script, each.other_language, each.language, each.model, respelt)
        for each, respelt in zip(sentences, respellings, strict=True)
    ]
    named = marks.copy()
    numbers = [len(sentence.words) for sentence in sentences]
    ends: list[int] = []
    confidences = array("d")
    for sentence in sentences:
        named += sentence.tags
        numbers += sentence.starts
        ends += sentence.ends
        confidences.extend(sentence.confidences or ())
    names = {name: number for number, name in enumerate(dict.fromkeys(named))}
    numbers += ends
    numbers += map(names.__getitem__, named)
    spelt = "\n".join(names).encode("utf-8", "surrogatepass")
    spells_text = any(isinstance(recipe, str) for _, recipe in chain.from_iterable(respellings))
    heading = _HEADING.pack(spells_text, len(spelt), len(sentences), len(ends), len(confidences))
    return b"".join((heading, spelt, array(_number_type(text), numbers), confidences))


def holds_text(packed: bytes) -> bool:
    """True in the rare case that a plain word cannot be given by reference to the text. It must then stay in memory."""
    return bool(packed[0])


def unpack(text: str, packed: bytes) -> list[Sentence]:
    _, name_bytes, count, word_count, confidence_count = _HEADING.unpack_from(packed)
    numbers_at = _HEADING.size + name_bytes
    confidences_at = len(packed) - 8 * confidence_count
    names = packed[_HEADING.size : numbers_at].decode("utf-8", "surrogatepass").split("\n")
    numbers = array(_number_type(text), packed[numbers_at:confidences_at]).tolist()
    confidences = array("d", packed[confidences_at:]).tolist() if confidence_count else None
    starts = numbers[count : count + word_count]
    ends = numbers[count + word_count : count + 2 * word_count]
    named = [names[number] for number in numbers[count + 2 * word_count :]]
    tags = named[count:]
    words = [text[start:end] for start, end in zip(starts, ends, strict=True)]

    sentences = []
    stop = 0
    for length, mark in zip(numbers[:count], named, strict=False):
        own = slice(stop, stop + length)
        stop += length
        sentence = Sentence(words[own], tags[own], starts[own], ends[own], confidences and confidences[own])
        *flags, respellings = _read_mark(mark)
        sentence.escalated, sentence.unknown_script, sentence.other_language, sentence.language, sentence.model = flags
        if respellings:
            sentence.plain_words = sentence.words.copy()
            for at, recipe in respellings:
                sentence.plain_words[at] = _followed(recipe, sentence.words[at])
        sentences.append(sentence)
    return sentences


def _number_type(text: str) -> str:
    return "H" if len(text) < 60_000 else "I"


@lru_cache(_MARKS_REMEMBERED)
def _write_mark(*facts: object) -> str:
    return json.dumps(facts)


@lru_cache(_MARKS_REMEMBERED)
def _read_mark(mark: str) -> Any:
    return json.loads(mark)


def _respellings(sentence: Sentence) -> tuple[tuple[int, tuple[int, ...] | str], ...]:
    pairs = enumerate(zip(sentence.words, sentence.plain_words or (), strict=True))
    return tuple((at, _recipe(word, plain)) for at, (word, plain) in pairs if word != plain)


def _recipe(word: str, plain: str) -> tuple[int, ...] | str:
    """Which of the written word's characters make the plain one, or else that word itself."""
    characters = iter(enumerate(_unescaped(word)))
    places = tuple(next((at for at, found in characters if found == wanted), -1) for wanted in plain)
    return plain if -1 in places else places


def _followed(recipe: list[int] | str, word: str) -> str:
    return recipe if isinstance(recipe, str) else "".join(map(_unescaped(word).__getitem__, recipe))


def _unescaped(word: str) -> str:
    """Twice, since exports often escape what was already escaped."""
    return html.unescape(html.unescape(word))
