"""The forms that a reply can be asked in: how a right answer looks, and its schema."""

import json
from typing import Any, Literal

from tagwright.corpus import TaggedSentence
from tagwright.errors import TagwrightError
from tagwright.spans import tags_to_spans

Format = Literal["slash", "lines", "json", "inline", "strings"]
POS_FORMATS: tuple[Format, ...] = ("slash", "lines", "json")
NER_FORMATS: tuple[Format, ...] = ("inline", "strings", "json", "slash", "lines")
NO_ENTITIES = "NONE"
_MOST_ENUM_VALUES = 1000
_SPARE_TOKENS = 32  # for a code fence or a short preamble


def choose_format(task: str, wanted: Format | None) -> Format:
    formats = NER_FORMATS if task == "ner" else POS_FORMATS
    if wanted is not None and wanted not in formats:
        raise TagwrightError(f"The reply format {wanted} is not for {task}. Choose one of: {', '.join(formats)}.")
    return wanted or formats[0]


def question(sentences: list[list[str]]) -> str:
    return "\n".join(" ".join(words) for words in sentences)


def json_keys(task: str, count: int) -> list[str]:
    key = "entities" if task == "ner" else "tags"
    return [key] if count == 1 else [f"{key}_{number}" for number in range(1, count + 1)]


def answer(task: str, form: Format, sentences: list[TaggedSentence]) -> str:
    """The right reply to `question`."""
    if form == "json":
        values = [
            [{"text": text, "label": label} for text, label in _mentions(each)] if task == "ner" else each.tags
            for each in sentences
        ]
        return json.dumps(dict(zip(json_keys(task, len(sentences)), values, strict=True)), ensure_ascii=False)
    if form == "strings":
        return "\n".join(f"{label}: {text}" for each in sentences for text, label in _mentions(each)) or NO_ENTITIES
    if form == "inline":
        return "\n".join(map(_bracketed, sentences))
    within, between, across = ("/", " ", "\n") if form == "slash" else ("\t", "\n", "\n\n")
    return across.join(between.join(map(within.join, zip(each.words, each.tags, strict=True))) for each in sentences)


def _mentions(sentence: TaggedSentence) -> list[tuple[str, str]]:
    return [(" ".join(sentence.words[start:end]), label) for start, end, label in tags_to_spans(sentence.tags)]


def _bracketed(sentence: TaggedSentence) -> str:
    words = list(sentence.words)
    for start, end, label in tags_to_spans(sentence.tags):
        words[start] = f"[{words[start]}"
        words[end - 1] += f"]({label})"
    return " ".join(words)


def schema(task: str, labels: list[str], sentences: list[list[str]]) -> dict[str, Any]:
    """Strict. The labels stand once, since a schema may hold only 1,000 enum values in all."""
    if len(labels) > _MOST_ENUM_VALUES:
        raise TagwrightError(
            f"A schema holds at most {_MOST_ENUM_VALUES:,} tags, and there are {len(labels):,}. Use another format."
        )
    label = {"$ref": "#/$defs/label"}
    values = [
        {
            "type": "array",
            "items": _strict_object({"text": {"type": "string"}, "label": label}),
            "maxItems": len(words),
        }
        if task == "ner"
        else {"type": "array", "items": label, "minItems": len(words), "maxItems": len(words)}
        for words in sentences
    ]
    properties = dict(zip(json_keys(task, len(sentences)), values, strict=True))
    return {**_strict_object(properties), "$defs": {"label": {"type": "string", "enum": labels}}}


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
    tag = f"B-{longest}" if task == "ner" else longest
    worst = answer(task, form, [TaggedSentence(words, [tag] * len(words)) for words in sentences])
    return len(worst.encode("utf-8", "replace")) + _SPARE_TOKENS
