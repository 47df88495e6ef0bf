"""How a right answer looks in each reply format, and the schemas of those in JSON."""

import json
from collections import Counter
from typing import Any

from tagwright.io.corpus import TaggedSentence
from tagwright.spans import tags_to_spans
from tagwright.task import task_named
from tagwright.text.normalise import encodable

NO_ENTITIES = "NONE"
_LABEL = {"$ref": "#/$defs/label"}


def write_slash(task: str, sentences: list[TaggedSentence]) -> str:
    return "\n".join(" ".join(_pairs(sentence, "/")) for sentence in sentences)


def write_lines(task: str, sentences: list[TaggedSentence]) -> str:
    return "\n\n".join("\n".join(_pairs(sentence, "\t")) for sentence in sentences)


def write_inline(task: str, sentences: list[TaggedSentence]) -> str:
    return "\n".join(map(_bracketed, sentences))


def write_strings(task: str, sentences: list[TaggedSentence]) -> str:
    lines = [f"{label}: {text}" for sentence in sentences for text, label in _mentions(sentence)]
    return "\n".join(lines) or NO_ENTITIES


def write_json(task: str, sentences: list[TaggedSentence]) -> str:
    if not task_named(task).marks_spans:
        return _json_object(task, [sentence.tags for sentence in sentences])
    entities = [[{"text": text, "label": label} for text, label in _mentions(sentence)] for sentence in sentences]
    return _json_object(task, entities)


def write_keyed(task: str, sentences: list[TaggedSentence]) -> str:
    return _json_object(task, [dict(zip(word_keys(each.words), each.tags, strict=True)) for each in sentences])


def list_schema(task: str, words: list[str]) -> dict[str, Any]:
    if task_named(task).marks_spans:
        entity = strict_object({"text": {"type": "string"}, "label": _LABEL})
        return {"type": "array", "items": entity, "maxItems": len(words)}
    return {"type": "array", "items": _LABEL, "minItems": len(words), "maxItems": len(words)}


def keyed_schema(task: str, words: list[str]) -> dict[str, Any]:
    return strict_object(dict.fromkeys(word_keys(words), _LABEL))


def strict_object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def json_keys(task: str, count: int) -> list[str]:
    """The key of each sentence in a reply."""
    key = "entities" if task_named(task).marks_spans else "tags"
    return [key] if count == 1 else [f"{key}_{number}" for number in range(1, count + 1)]


def word_keys(words: list[str]) -> list[str]:
    """A distinct JSON key for each word: `the`, then `the 2`. Strict schemas allow no character that needs escaping."""
    counts: Counter[str] = Counter()
    keys = []
    for word in words:
        plain = "_".join(encodable(word).replace('"', "''").replace("\\", "/").split())
        counts[plain] += 1
        keys.append(plain if counts[plain] == 1 else f"{plain} {counts[plain]}")
    return keys


def _json_object(task: str, values: list[Any]) -> str:
    return json.dumps(dict(zip(json_keys(task, len(values)), values, strict=True)), ensure_ascii=False)


def _pairs(sentence: TaggedSentence, separator: str) -> list[str]:
    return [f"{word}{separator}{tag}" for word, tag in zip(sentence.words, sentence.tags, strict=True)]


def _mentions(sentence: TaggedSentence) -> list[tuple[str, str]]:
    return [(" ".join(sentence.words[start:end]), label) for start, end, label in tags_to_spans(sentence.tags)]


def _bracketed(sentence: TaggedSentence) -> str:
    words = list(sentence.words)
    for start, end, label in tags_to_spans(sentence.tags):
        words[start] = f"[{words[start]}"
        words[end - 1] += f"]({label})"
    return " ".join(words)
