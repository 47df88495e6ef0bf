"""How many tokens a request holds, with no tokenizer to download."""

import json

import regex

from tagwright.prompts.llm.messages import Reply, Request

_LIKELY_TOKEN = regex.compile(r" ?\p{Ll}{1,8}| ?\p{Lu}\p{Ll}{1,5}| ?\p{Lu}{1,2}| ?\d{1,3}| ?[^\w\s]{1,3}|\s+|.")
# Tokenizers split text into such runs first, and no token spans two.
_LARGEST_TOKEN = regex.compile(r"[^\s\p{L}\p{N}]?[\p{L}\p{M}]+|\p{N}+|[^\s\p{L}\p{N}]+")
_TOKENS_PER_MESSAGE = 5
_SMALLEST_CONTEXT = 256
_USUAL_CONTEXT = 4096
_COUNTING_ERROR = 0.1


def estimate_tokens(text: str) -> int:
    """Near what byte-pair tokenizers give for English."""
    return len(_LIKELY_TOKEN.findall(text))


def estimate_input(request: Request) -> int:
    """Calls and reasoning that earlier turns carry are read and billed too."""
    tokens = 0
    for message in request.messages:
        carried = {name: value for name, value in message.items() if name not in ("role", "content")}
        tokens += _TOKENS_PER_MESSAGE + estimate_tokens(message.get("content") or "")
        tokens += estimate_tokens(json.dumps(carried)) if carried else 0
    if request.reply_schema or request.tools:
        tokens += estimate_tokens(json.dumps([request.reply_schema, request.tools]))
    return tokens


def prompt_was_cut(request: Request, reply: Reply) -> bool:
    """Whether the server read clearly fewer tokens than any tokenizer makes of the prompt."""
    if reply.usage is None:
        return False
    # Some servers leave cached tokens out of their count.
    read = reply.usage.input_tokens + reply.usage.cached_tokens + reply.usage.cache_write_tokens
    fewest = sum(len(_LARGEST_TOKEN.findall(message.get("content") or "")) for message in request.messages)
    if read < _SMALLEST_CONTEXT and fewest <= _USUAL_CONTEXT:
        return False  # no context is so small: this server counts in some other way
    return fewest - read > max(_SMALLEST_CONTEXT, _COUNTING_ERROR * fewest)
