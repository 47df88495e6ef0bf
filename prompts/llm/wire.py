"""Requests and replies in the JSON of Chat Completions and of Responses."""

import json
from typing import Any

from tagwright.prompts.llm.messages import Message, Reply, Request, RequestFailed, ToolCall, Usage
from tagwright.text.normalise import encodable

Json = dict[str, Any]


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


def _named(schema: Json) -> Json:
    return {"name": "answer", "strict": True, "schema": schema}


def _input_items(message: Message) -> list[Json]:
    if message["role"] == "tool":
        return [{"type": "function_call_output", "call_id": message["tool_call_id"], "output": message["content"]}]
    return message.get("output_items") or [{"role": message["role"], "content": message["content"]}]


def chat_reply(body: Json) -> Reply:
    if not body.get("choices"):
        raise RequestFailed(f"the endpoint sent no answer: {body.get('error') or 'no choices'}")
    choice = body["choices"][0]
    message, content = choice["message"], choice["message"].get("content") or ""
    if isinstance(content, list):
        content = "".join(part.get("text") or "" for part in content)
    calls = [
        _call(call.get("id") or f"call_{number}", call["function"])
        for number, call in enumerate(message.get("tool_calls") or [])
    ]
    return Reply(
        text=encodable(content or message.get("refusal") or ""),
        tool_calls=calls,
        refused=bool(message.get("refusal")) or choice.get("finish_reason") == "content_filter",
        cut_off=choice.get("finish_reason") == "length",
        usage=_usage(body.get("usage"), "prompt_tokens", "completion_tokens"),
    )


def responses_reply(body: Json) -> Reply:
    if body.get("error") or body.get("output") is None:
        raise RequestFailed(f"the endpoint sent no answer: {body.get('error') or 'no output'}")
    parts = [part for item in body["output"] if item["type"] == "message" for part in item["content"]]
    calls = [_call(item["call_id"], item) for item in body["output"] if item["type"] == "function_call"]
    reason = (body.get("incomplete_details") or {}).get("reason")
    return Reply(
        text=encodable("".join(part.get("text") or part.get("refusal") or "" for part in parts)),
        tool_calls=calls,
        refused=reason == "content_filter" or any(part["type"] == "refusal" for part in parts),
        cut_off=reason == "max_output_tokens",
        usage=_usage(body.get("usage"), "input_tokens", "output_tokens"),
        output_items=body["output"] if calls else [],
    )


def _call(identifier: str, function: Json) -> ToolCall:
    arguments = function.get("arguments") or "{}"
    arguments = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return ToolCall(id=identifier, name=function.get("name") or "", arguments=encodable(arguments))


def _usage(usage: Json | None, read: str, written: str) -> Usage | None:
    if not usage or not usage.get(read) or usage.get(written) is None:
        return None
    reading, writing = (usage.get(f"{name}_details") or {} for name in (read, written))
    return Usage(
        input_tokens=usage[read],
        cached_tokens=reading.get("cached_tokens") or 0,
        cache_write_tokens=reading.get("cache_write_tokens") or 0,
        output_tokens=usage[written],
        reasoning_tokens=writing.get("reasoning_tokens") or 0,
    )
