"""The forms that a reply can be asked in: how a right answer looks, and its schema."""

import json
from collections import Counter
from typing import Any, Literal

from tagwright.errors import TagwrightError
from tagwright.io.corpus import TaggedSentence
from tagwright.spans import tags_to_spans
from tagwright.task import task_named
from tagwright.text.normalise import encodable

Format = Literal["slash", "lines", "json", "keyed", "inline", "strings"]
POS_FORMATS: tuple[Format, ...] = ("slash", "lines", "json", "keyed")
NER_FORMATS: tuple[Format, ...] = ("inline", "strings", "json", "slash", "lines")
SCHEMA_FORMATS: tuple[Format, ...] = ("json", "keyed")
NO_ENTITIES = "NONE"
_MOST_ENUM_VALUES = 1000
_SPARE_TOKENS = 32  # for a code fence or a short preamble


def choose_format(task: str, wanted: Format | None) -> Format:
    formats = NER_FORMATS if task_named(task).marks_spans else POS_FORMATS
    if wanted is not None and wanted not in formats:
        raise TagwrightError(f"The reply format {wanted} is not for {task}. Choose one of: {', '.join(formats)}.")
    return wanted or formats[0]


def question(sentences: list[list[str]]) -> str:
    return "\n".join(" ".join(words) for words in sentences)


def json_keys(task: str, count: int) -> list[str]:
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


def answer(task: str, form: Format, sentences: list[TaggedSentence]) -> str:
    """The right reply to `question`."""
    if form in SCHEMA_FORMATS:
        values = [_json_answer(task, form, each) for each in sentences]
        return json.dumps(dict(zip(json_keys(task, len(sentences)), values, strict=True)), ensure_ascii=False)
    if form == "strings":
        return "\n".join(f"{label}: {text}" for each in sentences for text, label in _mentions(each)) or NO_ENTITIES
    if form == "inline":
        return "\n".join(map(_bracketed, sentences))
    within, between, across = ("/", " ", "\n") if form == "slash" else ("\t", "\n", "\n\n")
    return across.join(between.join(map(within.join, zip(each.words, each.tags, strict=True))) for each in sentences)


def _json_answer(task: str, form: Format, sentence: TaggedSentence) -> object:
    if task_named(task).marks_spans:
        return [{"text": text, "label": label} for text, label in _mentions(sentence)]
    return dict(zip(word_keys(sentence.words), sentence.tags, strict=True)) if form == "keyed" else sentence.tags


def _mentions(sentence: TaggedSentence) -> list[tuple[str, str]]:
    return [(" ".join(sentence.words[start:end]), label) for start, end, label in tags_to_spans(sentence.tags)]


def _bracketed(sentence: TaggedSentence) -> str:
    words = list(sentence.words)
    for start, end, label in tags_to_spans(sentence.tags):
        words[start] = f"[{words[start]}"
        words[end - 1] += f"]({label})"
    return " ".join(words)


def schema(task: str, form: Format, labels: list[str], sentences: list[list[str]]) -> dict[str, Any]:
    """Strict. The labels stand once, since a schema may hold only 1,000 enum values in all."""
    if len(labels) > _MOST_ENUM_VALUES:
        raise TagwrightError(
            f"A schema holds at most {_MOST_ENUM_VALUES:,} tags, and there are {len(labels):,}. Use another format."
        )
    values = [_sentence_schema(task, form, words) for words in sentences]
    properties = dict(zip(json_keys(task, len(sentences)), values, strict=True))
    return {**_strict_object(properties), "$defs": {"label": {"type": "string", "enum": labels}}}


def _sentence_schema(task: str, form: Format, words: list[str]) -> dict[str, Any]:
    label = {"$ref": "#/$defs/label"}
    if task_named(task).marks_spans:
        entity = _strict_object({"text": {"type": "string"}, "label": label})
        return {"type": "array", "items": entity, "maxItems": len(words)}
    if form == "keyed":
        return _strict_object(dict.fromkeys(word_keys(words), label))
    return {"type": "array", "items": label, "minItems": len(words), "maxItems": len(words)}


def _strict_object(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def longest_answer(task: str, form: Format, labels: list[str], sentences: list[list[str]]) -> int:
    """A number of tokens that no right answer exceeds: a token is at least a byte."""
    longest = max(labels, key=lambda label: len(label.encode()))
    tag = f"B-{longest}" if task_named(task).marks_spans else longest
    worst = answer(task, form, [TaggedSentence(words, [tag] * len(words)) for words in sentences])
    return len(worst.encode("utf-8", "replace")) + _SPARE_TOKENS
