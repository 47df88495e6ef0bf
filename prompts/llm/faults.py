"""What an endpoint's error means. Providers word the same fault in many ways, so its words decide, not who sent it."""

import re
from dataclasses import dataclass
from typing import Any

from tagwright.text.normalise import encodable, printable

_SHOWN_CHARACTERS = 300
_FILTERED = re.compile(r"content.?(?:filter|policy|management)|moderation|flagged|guardrail|invalid_prompt", re.I)
_MISWRITTEN_CODES = ("tool_use_failed", "json_validate_failed", "output_parse_failed")
_LIMIT_NAME = re.compile(r"max_(?:completion_|output_|new_)?tokens|maxOutputTokens")
_CONTEXT_SIZE = re.compile(r"context (?:length|size|window)(?: is| of)?(?: only)? \(?(\d+)")
_PROMPT_SIZE = re.compile(r"(\d+) (?:input tokens|in the messages|in your prompt|of text input|tokens from the input)")
# Not a part of a model's name or of a date.
_LARGE_NUMBER = re.compile(r"(?<![\w.-])\d{3,}(?![\w-])")


@dataclass(slots=True)
class Complaint:
    """The error object of a reply."""

    message: str
    code: str = ""
    param: str = ""
    failed_generation: str = ""

    @classmethod
    def from_body(cls, body: Any) -> "Complaint":
        if isinstance(body, list) and body:
            return cls.from_body(body[0])
        if not isinstance(body, dict):
            return cls(str(body))
        if body.get("error"):
            return cls.from_body(body["error"])
        details = {name: str(body.get(name) or "") for name in ("code", "param", "failed_generation")}
        return cls(str(body.get("message") or body), **details)

    @property
    def is_filter(self) -> bool:
        return bool(_FILTERED.search(f"{self.code} {self.message}"))

    @property
    def is_miswritten_reply(self) -> bool:
        return self.code in _MISWRITTEN_CODES

    @property
    def is_about_context(self) -> bool:
        return self.code == "context_length_exceeded" or bool(_CONTEXT_SIZE.search(self._plain_numbers))

    def room_in_context(self, limit: int, estimated_input: int) -> int | None:
        """A smaller output limit that fits beside the prompt, if the context is what `limit` overran."""
        context = _CONTEXT_SIZE.search(self._plain_numbers)
        if context is None:
            return None
        stated = _PROMPT_SIZE.search(self._plain_numbers)
        # "At least N" is only where the server stopped counting.
        if stated and "at least" not in self.message:
            room = int(context[1]) - int(stated[1])
        else:
            room = min(int(context[1]) - estimated_input * 5 // 4, limit * 3 // 4)
        return room if 0 < room < limit else None

    def largest_limit(self, limit: int) -> int | None:
        """The model's own output limit, if that is what `limit` passed."""
        if self.is_about_context or not _LIMIT_NAME.search(f"{self.param} {self.message}"):
            return None
        numbers = map(int, _LARGE_NUMBER.findall(self._plain_numbers))
        return max((number for number in numbers if number < limit), default=None)

    @property
    def _plain_numbers(self) -> str:
        return re.sub(r"(?<=\d),(?=\d{3})", "", self.message)


def shown(text: str, key: str | None) -> str:
    """An endpoint's words, fit for a terminal and a file: short, on one line, with no key and no escape codes."""
    if key:
        text = text.replace(key, "[key]")
    line = " ".join(printable(encodable(text)).split())
    return line if len(line) <= _SHOWN_CHARACTERS else f"{line[:_SHOWN_CHARACTERS]}…"
