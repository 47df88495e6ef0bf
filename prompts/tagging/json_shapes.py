"""Finding entities in JSON of whatever shape a model chose."""

import json
import re
from collections.abc import Iterator
from typing import Any

from tagwright.prompts.tagging.alignment import fold
from tagwright.text.normalise import encodable

_OPENING = re.compile(r"[{\[]")
_MOST_FALSE_STARTS = 30
_DEEPEST = 8
_TEXT_KEYS = ("text", "word", "token", "name", "mention", "span", "value", "entity")
_LABEL_KEYS = ("label", "tag", "type", "entity_type", "entity_group", "category", "pos", "entity")
# Keys that hold an answer and name no type.
_WRAPPER = re.compile(r"|.*(?:entit|mention|result|answer|output|response|item|span|text|word).*", re.IGNORECASE)


def json_values(text: str) -> list[Any]:
    """Each list and object that stands in a text. None stands for one that is broken."""
    values: list[Any] = []
    position = false_starts = 0
    while false_starts < _MOST_FALSE_STARTS and (opening := _OPENING.search(text, position)):
        try:
            value, position = json.JSONDecoder().raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            value, position = None, opening.end()
            false_starts += 1
        values.append(value)
    return values


def labelled_text(item: Any) -> tuple[str, str] | None:
    """A text and its label, from a pair or from an object with both."""
    if isinstance(item, dict):
        fields = {key.lower(): value for key, value in item.items()}
        text_key = next((key for key in _TEXT_KEYS if key in fields), "")
        label_key = next((key for key in _LABEL_KEYS if key in fields and key != text_key), "")
        item = [fields.get(text_key), fields.get(label_key)]
    match item:
        case [str(text), str(label)] if text and label:
            return encodable(text), encodable(label)
    return None


def mentions_in(value: Any, sentence: str, key: str = "", depth: int = 0) -> Iterator[tuple[str, str] | None]:
    """Each text with its label, and None for whatever else says something. `sentence` is folded."""
    if depth > _DEEPEST:
        yield None
    elif isinstance(value, dict) and (mention := labelled_text(value)):
        yield mention
    elif isinstance(value, dict):
        for inner_key, inner in value.items():
            names_type = _WRAPPER.fullmatch(inner_key) is None
            yield from mentions_in(inner, sentence, inner_key if names_type else key, depth + 1)
    elif isinstance(value, list):
        for item in value:
            if isinstance(item, list) and (mention := labelled_text(item)):
                yield mention
            else:
                yield from mentions_in(item, sentence, key, depth + 1)
    elif isinstance(value, str) and key and fold(value) and fold(value) in sentence:
        if fold(value) != sentence or key.isupper():  # not the question, said again
            yield encodable(value), encodable(key)
    elif isinstance(value, str) and value.isupper() and key and fold(key) in sentence:
        yield encodable(key), encodable(value)
    elif value not in (None, ""):
        yield None
