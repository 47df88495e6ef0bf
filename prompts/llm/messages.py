"""What goes to a chat model and what comes back, whichever API carries it."""

from typing import Any, Protocol

from pydantic import BaseModel

# In the form of Chat Completions.
Message = dict[str, Any]


class Request(BaseModel):
    messages: list[Message]
    max_output_tokens: int
    reply_schema: dict[str, Any] | None = None
    tools: list[dict[str, Any]] = []
    """Function definitions in the form of Chat Completions."""


class Usage(BaseModel):
    """Cached and cache-write tokens are parts of the input, and reasoning tokens of the output."""

    input_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    reasoning_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: count + getattr(other, name) for name, count in self})


class ToolCall(BaseModel):
    id: str
    name: str
    arguments: str


class Reply(BaseModel):
    text: str = ""
    tool_calls: list[ToolCall] = []
    refused: bool = False
    cut_off: bool = False
    usage: Usage | None = None
    """None where the endpoint did not say."""
    seconds: float = 0.0
    cpu_seconds: float | None = None
    """For a model in this process."""
    cost_usd: float | None = None
    output_items: list[dict[str, Any]] = []
    """What the Responses API wants back with a tool's result, its reasoning included."""


class RequestFailed(Exception):
    """No answer came. That says nothing of the model, and a later try may succeed."""


class ChatModel(Protocol):
    identity: dict[str, Any]
    """Everything but the request that decides a reply. It holds no secret."""
    on_premise: bool
    enforces_schemas: bool
    may_reason: bool

    def ask(self, request: Request) -> Reply: ...


def total_usage(replies: list[Reply]) -> Usage | None:
    """Unknown if any part is."""
    known = [reply.usage for reply in replies if reply.usage]
    return sum(known, Usage()) if len(known) == len(replies) else None


def total_cost(costs: list[float | None]) -> float | None:
    """Unknown if any part is."""
    return None if None in costs else sum(cost or 0.0 for cost in costs)
