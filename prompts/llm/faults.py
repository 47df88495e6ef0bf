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
_WRONG_KEY = re.compile(
    r"(?:incorrect|invalid|expired|missing|wrong)[ _](?:x-)?api[ _-]?key"
    r"|api[ _-]?key[ _](?:is |has )?(?:not valid|invalid|expired)|authentication_error",
    re.IGNORECASE,
)
_NO_CREDIT = re.compile(
    r"insufficient[ _](?:quota|credit|balance|funds)|balance is too low|billing_hard_limit"
    r"|(?:no|any|out of|all available) credits",
    re.IGNORECASE,
)
_POINTS_TO_RESPONSES = re.compile(r"/responses\b|responses (?:api|endpoint)", re.IGNORECASE)
_WAIT = re.compile(r"""(?:retryDelay["']: ["']|(?:retry|try again) (?:in|after) )(\d+(?:\.\d+)?) ?s""", re.IGNORECASE)
# Not a part of a model's name or of a date.
_LARGE_NUMBER = re.compile(r"(?<![\w.-])\d{3,}(?![\w-])")


@dataclass(slots=True)
class Complaint:
    """The error object of a reply."""

    message: str
    code: str = ""
    param: str = ""
    failed_generation: str = ""
    details: str = ""

    @classmethod
    def from_body(cls, body: Any) -> "Complaint":
        if isinstance(body, list) and body:
            return cls.from_body(body[0])
        if not isinstance(body, dict):
            return cls(str(body))
        if body.get("error"):
            return cls.from_body(body["error"])
        fields = {name: str(body.get(name) or "") for name in ("code", "param", "failed_generation", "details")}
        return cls(str(body.get("message") or body), **fields)

    @property
    def is_wrong_key(self) -> bool:
        return bool(_WRONG_KEY.search(f"{self.code} {self.message} {self.details}"))

    @property
    def is_no_credit(self) -> bool:
        return bool(_NO_CREDIT.search(f"{self.code} {self.message}"))

    @property
    def points_to_responses(self) -> bool:
        return bool(_POINTS_TO_RESPONSES.search(self.message))

    @property
    def wait_seconds(self) -> float | None:
        return max(map(float, _WAIT.findall(f"{self.details} {self.message}")), default=None)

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
