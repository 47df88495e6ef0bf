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
    extra: dict[str, Any] = {}
    """The provider's own fields, such as a signature of the model's thoughts."""

    def as_json(self) -> dict[str, Any]:
        function = {"name": self.name, "arguments": self.arguments}
        return {"id": self.id, "type": "function", "function": function, **self.extra}


class Reply(BaseModel):
    text: str = ""
    tool_calls: list[ToolCall] = []
    refused: bool = False
    """By the model, or by the provider's filter."""
    cut_off: bool = False
    """At the output limit."""
    miswritten: bool = False
    """The endpoint rejected the model's own function call or JSON. `text` is what the model wrote."""
    prompt_cut: bool = False
    """The server dropped a part of the prompt to fit its context."""
    usage: Usage | None = None
    """None where the endpoint did not say."""
    seconds: float = 0.0
    cpu_seconds: float | None = None
    """For a model in this process."""
    cost_usd: float | None = None
    charged_usd: float | None = None
    """What the endpoint said that it charged."""
    extra: dict[str, Any] = {}
    """The provider's own fields of the message, such as its reasoning."""
    output_items: list[dict[str, Any]] = []
    """What the Responses API wants back with a tool's result, its reasoning included."""

    def as_message(self) -> Message:
        """The assistant's turn in the next request. Some providers refuse one that lacks their own fields."""
        message: Message = {"role": "assistant", "content": self.text, **self.extra}
        if self.tool_calls:
            message["tool_calls"] = [call.as_json() for call in self.tool_calls]
        if self.output_items:
            message["output_items"] = self.output_items
        return message

    @property
    def shows_reasoning(self) -> bool:
        counted = self.usage is not None and self.usage.reasoning_tokens > 0
        return counted or "<think" in self.text or any(name.startswith("reasoning") for name in self.extra)

    @property
    def lost_to_reasoning(self) -> bool:
        """Whether the model thought until it had no room left for its answer."""
        if self.refused or self.tool_calls:
            return False
        if self.shows_reasoning:
            return self.cut_off or not self.text.strip()
        return self.cut_off and not self.text


class RequestFailed(Exception):
    """No answer came. That says nothing of the model, and a later try may succeed."""

    def __init__(self, reason: str, *, may_be_billed: bool = False, reply: Reply | None = None) -> None:
        super().__init__(reason)
        self.may_be_billed = may_be_billed or reply is not None
        self.reply = reply
        """What came in place of an answer, if it says what was billed."""


class ServerFault(RequestFailed):
    """A failure that often passes at once."""

    wait_seconds = 0.0
    """How long the endpoint asked for."""


class RateLimited(ServerFault):
    """The endpoint takes no more requests for now."""


class ChatModel(Protocol):
    identity: dict[str, Any]
    """Everything but the request that decides a reply. It holds no secret."""
    enforces_schemas: bool
    may_reason: bool

    def ask(self, request: Request) -> Reply:
        """At most one request that can be billed. Retries are the caller's, who counts their cost."""


def total_usage(replies: list[Reply]) -> Usage | None:
    """Unknown if any part is."""
    known = [reply.usage for reply in replies if reply.usage]
    return sum(known, Usage()) if len(known) == len(replies) else None


def total_cost(costs: list[float | None]) -> float | None:
    """Unknown if any part is."""
    return None if None in costs else sum(cost or 0.0 for cost in costs)
