"""A user's own prompt: sent as it was written, and read by their own function."""

import re
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from tagwright.errors import TagwrightError, brief
from tagwright.io.files import read_lines
from tagwright.prompts.llm.messages import Request
from tagwright.prompts.tagging.parsers import Parsed, from_mentions, from_pairs
from tagwright.prompts.tagging.prompt import CodeFailed, Prompt, PromptSettings
from tagwright.tagsets import Tag
from tagwright.task import task_named
from tagwright.text.normalise import encodable

_TEXT = re.compile(r"\{\{\s*text\s*\}\}")
# Its replies may have any form, so the output limit is a loose one.
_SPARE_TOKENS = 1000
_TOKENS_PER_WORD = 30


class OwnPrompt(Prompt):
    def __init__(
        self, task: str, tags: list[Tag], template: Path, parser: Callable[[str], Any], limit: int | None = None
    ) -> None:
        # The format serves only to estimate a reply's size.
        super().__init__(task, tags, [], PromptSettings(format="json", max_output_tokens=limit), [])
        self._around_text = _TEXT.split("".join(read_lines(template)))
        if len(self._around_text) == 1:
            raise TagwrightError(f"{template} has no {{{{ text }}}}. Write that where the text is to stand.")
        self._parser = parser
        self._one_at_a_time = threading.Lock()

    def request(self, sentences: list[list[str]], text: str = "") -> Request:
        limit = self.settings.max_output_tokens or _SPARE_TOKENS + _TOKENS_PER_WORD * sum(map(len, sentences))
        message = {"role": "user", "content": encodable(text.join(self._around_text))}
        return Request(messages=[message], max_output_tokens=limit)

    def parse(self, reply: str, sentences: list[list[str]]) -> list[Parsed]:
        with self._one_at_a_time:
            pairs = call_own(self._parser, reply, {"text": str, "label": str})
        pairs = [(encodable(text), encodable(label)) for text, label in pairs]
        if task_named(self.task).marks_spans:
            return from_mentions(pairs, sentences)
        return from_pairs(self.task, pairs, sentences)


def call_own(function: Callable[[str], Any], text: str, fields: dict[str, type]) -> list[tuple[Any, ...]]:
    """What a user's function gives for a text: tuples with these fields. Whatever goes wrong is `CodeFailed`."""
    try:
        given = function(text)
        items = list(given) if isinstance(given, Iterable) and not isinstance(given, str | dict) else None
    except (Exception, SystemExit) as error:  # it is the user's own program, and may fail in any way
        raise CodeFailed(f"{type(error).__name__}: {error}") from None
    form = f"({', '.join(fields)})"
    if items is None:
        raise CodeFailed(f"it gave {brief(given)}, not a list of {form}")
    for item in items:
        is_sized = isinstance(item, tuple | list) and len(item) == len(fields)
        if not is_sized or not all(map(isinstance, item, fields.values())):
            raise CodeFailed(f"it gave {brief(item)}, which is not {form}")
    return list(map(tuple, items))
