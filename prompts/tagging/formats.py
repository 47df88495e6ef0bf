"""The forms that a reply can be asked in. A new one is a row of `FORMATS`, and its wording in the templates."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from tagwright.errors import TagwrightError
from tagwright.io.corpus import TaggedSentence
from tagwright.prompts.tagging import answers, parsers
from tagwright.task import task_named

# The keys of `FORMATS`, for the schema of suites.
FormatName = Literal["inline", "strings", "slash", "lines", "json", "keyed"]
_MOST_ENUM_VALUES = 1000
_SPARE_TOKENS = 32  # for a code fence or a short preamble


@dataclass(frozen=True)
class ReplyFormat:
    name: str
    answer: Callable[[str, list[TaggedSentence]], str]
    """From a task and labelled sentences to the right reply."""
    parse: Callable[[str, str, list[list[str]]], list[parsers.Parsed]]
    """From a task, a reply and the sentences that were asked to their tags."""
    sentence_schema: Callable[[str, list[str]], dict[str, Any]] | None = None
    for_words: bool = True
    for_entities: bool = True

    def schema(self, task: str, labels: list[str], sentences: list[list[str]]) -> dict[str, Any] | None:
        """Strict. The labels stand once, since a schema may hold only 1,000 enum values in all."""
        if self.sentence_schema is None:
            return None
        if len(labels) > _MOST_ENUM_VALUES:
            raise TagwrightError(
                f"A schema holds at most {_MOST_ENUM_VALUES:,} tags, and there are {len(labels):,}. Use another format."
            )
        keys = answers.json_keys(task, len(sentences))
        properties = {key: self.sentence_schema(task, words) for key, words in zip(keys, sentences, strict=True)}
        return {**answers.strict_object(properties), "$defs": {"label": {"type": "string", "enum": labels}}}

    def longest_answer(self, task: str, labels: list[str], sentences: list[list[str]]) -> int:
        """A number of tokens that no right answer exceeds: a token is at least a byte."""
        longest = max(labels, key=lambda label: len(label.encode()))
        tag = f"B-{longest}" if task_named(task).marks_spans else longest
        worst = self.answer(task, [TaggedSentence(words, [tag] * len(words)) for words in sentences])
        return len(worst.encode("utf-8", "replace")) + _SPARE_TOKENS


# The first that suits a task is its default.
FORMATS = {
    reply_format.name: reply_format
    for reply_format in (
        ReplyFormat("inline", answers.write_inline, parsers.read_inline, for_words=False),
        ReplyFormat("strings", answers.write_strings, parsers.read_strings, for_words=False),
        ReplyFormat("slash", answers.write_slash, parsers.read_slash),
        ReplyFormat("lines", answers.write_lines, parsers.read_lines),
        ReplyFormat("json", answers.write_json, parsers.read_json, answers.list_schema),
        ReplyFormat("keyed", answers.write_keyed, parsers.read_json, answers.keyed_schema, for_entities=False),
    )
}


def formats_for(task: str) -> list[str]:
    marks_spans = task_named(task).marks_spans
    return [name for name, each in FORMATS.items() if (each.for_entities if marks_spans else each.for_words)]


def choose_format(task: str, wanted: str | None) -> ReplyFormat:
    names = formats_for(task)
    if wanted is not None and wanted not in names:
        raise TagwrightError(f"The reply format {wanted} is not for {task}. Choose one of: {', '.join(names)}.")
    return FORMATS[wanted or names[0]]
