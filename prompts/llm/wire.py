"""Requests and replies in the JSON of Chat Completions and of Responses."""

import json
import math
from typing import Any

from tagwright.prompts.llm.faults import Complaint
from tagwright.prompts.llm.messages import Message, Reply, Request, ToolCall, Usage
from tagwright.text.normalise import encodable

Json = dict[str, Any]

# What providers need back with the assistant's turn. Other fields stay behind, since strict servers refuse them.
_MESSAGE_EXTRAS = ("reasoning_content", "reasoning", "reasoning_details", "thinking_blocks", "extra_content")
_CALL_EXTRAS = ("extra_content", "thought_signature", "provider_specific_fields")
_FAILED_ENDINGS = ("error", "abort", "insufficient_system_resource")
_FILTERED_ENDINGS = ("content_filter", "refusal")


class ErrorInReply(Exception):
    """A reply with the status 200 that holds the provider's failure."""

    def __init__(self, error: Any, billed: Reply) -> None:
        super().__init__()
        self.complaint = Complaint.from_body(error)
        self.billed = billed


def chat_body(request: Request, effort: str | None, limit_name: str) -> Json:
    messages = [{key: value for key, value in each.items() if key != "output_items"} for each in request.messages]
    body: Json = {"messages": messages, limit_name: request.max_output_tokens}
    if request.reply_schema:
        body["response_format"] = {"type": "json_schema", "json_schema": _named(request.reply_schema)}
    if request.tools:
        body["tools"] = request.tools
    return body | ({"reasoning_effort": effort} if effort else {})


def responses_body(request: Request, effort: str | None) -> Json:
    items = [item for message in request.messages for item in _input_items(message)]
    body: Json = {"input": items, "max_output_tokens": max(request.max_output_tokens, 16)}  # the API's least
    if request.reply_schema:
        body["text"] = {"format": {"type": "json_schema", **_named(request.reply_schema)}}
    if request.tools:
        body["tools"] = [{"type": "function", "strict": False, **tool["function"]} for tool in request.tools]
        body["include"] = ["reasoning.encrypted_content"]  # as nothing is stored between turns
    return body | ({"reasoning": {"effort": effort}} if effort else {})


def without_item_counts(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    # A word may be a key too, and then its value is a schema.
    counts = [key for key in ("minItems", "maxItems") if isinstance(schema.get(key), int)]
    return {key: without_item_counts(value) for key, value in schema.items() if key not in counts}


def _named(schema: Json) -> Json:
    return {"name": "answer", "strict": True, "schema": schema}


def _input_items(message: Message) -> list[Json]:
    if message["role"] == "tool":
        return [{"type": "function_call_output", "call_id": message["tool_call_id"], "output": message["content"]}]
    return message.get("output_items") or [{"role": message["role"], "content": message["content"]}]


def chat_reply(body: Json) -> Reply:
    billed = _billed(body, "prompt_tokens", "completion_tokens")
    if not body.get("choices"):
        raise ErrorInReply(body.get("error") or "no choices", billed)
    choice = body["choices"][0]
    ending = choice.get("finish_reason")
    if ending in _FAILED_ENDINGS or choice.get("error") or body.get("error"):
        raise ErrorInReply(choice.get("error") or body.get("error") or f"its finish_reason is {ending}", billed)
    filtered = ending in _FILTERED_ENDINGS
    message = (choice.get("message") or {}) if filtered else choice["message"]
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "".join(part.get("text") or "" for part in content)
    calls = [
        _call(call.get("id") or f"call_{number}", call["function"], _fields(call, _CALL_EXTRAS))
        for number, call in enumerate(message.get("tool_calls") or [])
    ]
    extra = _fields(message, _MESSAGE_EXTRAS)
    return Reply(
        text=encodable(content or message.get("refusal") or ""),
        tool_calls=calls,
        refused=filtered or bool(message.get("refusal")),
        cut_off=ending == "length",
        usage=billed.usage,
        charged_usd=billed.charged_usd,
        # Beside a call, even an empty field must go back.
        extra=extra if calls else {name: value for name, value in extra.items() if value},
    )


def responses_reply(body: Json) -> Reply:
    billed = _billed(body, "input_tokens", "output_tokens")
    if body.get("error") or body.get("output") is None or body.get("status") in ("failed", "cancelled"):
        raise ErrorInReply(body.get("error") or "no output", billed)
    parts = [part for item in body["output"] if item["type"] == "message" for part in item["content"]]
    calls = [_call(item["call_id"], item, {}) for item in body["output"] if item["type"] == "function_call"]
    reason = (body.get("incomplete_details") or {}).get("reason")
    return Reply(
        text=encodable("".join(part.get("text") or part.get("refusal") or "" for part in parts)),
        tool_calls=calls,
        refused=reason == "content_filter" or any(part["type"] == "refusal" for part in parts),
        cut_off=reason == "max_output_tokens",
        usage=billed.usage,
        charged_usd=billed.charged_usd,
        output_items=body["output"] if calls else [],
    )


def _fields(source: Json, names: tuple[str, ...]) -> Json:
    return {name: source[name] for name in names if source.get(name) is not None}


def _call(identifier: str, function: Json, extra: Json) -> ToolCall:
    arguments = function.get("arguments") or "{}"
    if not isinstance(arguments, str):
        arguments = json.dumps(arguments)
    return ToolCall(id=identifier, name=function.get("name") or "", arguments=encodable(arguments), extra=extra)


def _billed(body: Json, input_name: str, output_name: str) -> Reply:
    """A reply that holds only the usage and the charge."""
    usage = body.get("usage") or {}
    return Reply(usage=_usage(usage, input_name, output_name), charged_usd=_charge(usage))


def _usage(usage: Json, input_name: str, output_name: str) -> Usage | None:
    if not usage.get(input_name) or (usage.get(output_name) is None and not usage.get("total_tokens")):
        return None
    input_details = usage.get(f"{input_name}_details") or {}
    output_details = usage.get(f"{output_name}_details") or {}
    stated_output = usage.get(output_name) or 0
    # Some providers bill reasoning, and count it only in the total.
    uncounted = max(0, (usage.get("total_tokens") or 0) - usage[input_name] - stated_output)
    return Usage(
        input_tokens=usage[input_name],
        cached_tokens=input_details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens") or 0,
        cache_write_tokens=input_details.get("cache_write_tokens") or 0,
        output_tokens=stated_output + uncounted,
        reasoning_tokens=max(output_details.get("reasoning_tokens") or 0, uncounted),
    )


def _charge(usage: Json) -> float | None:
    cost = usage.get("cost")
    if not isinstance(cost, int | float) or not 0 <= cost < math.inf:
        return None
    # With the user's own key behind a router, `cost` is only the router's fee.
    upstream = (usage.get("cost_details") or {}).get("upstream_inference_cost") if usage.get("is_byok") else None
    return float(cost + (upstream or 0))
