"""What a request costs. An unknown price is None, never 0."""

import json
from contextlib import suppress
from typing import Any

import regex

from tagwright.prompts.llm.endpoint import Endpoint
from tagwright.prompts.llm.messages import Reply, Request, Usage

CORE_HOUR_USD = 0.05
_PIECE = regex.compile(r" ?\p{Ll}{1,8}| ?\p{Lu}\p{Ll}{1,5}| ?\p{Lu}{1,2}| ?\d{1,3}| ?[^\w\s]{1,3}|\s+|.")
_TOKENS_PER_MESSAGE = 5


def estimate_tokens(text: str) -> int:
    """Near what byte-pair tokenizers give for English, with no tokenizer to download."""
    return len(_PIECE.findall(text))


def estimate_input(request: Request) -> int:
    attached = json.dumps([request.reply_schema, request.tools]) if request.reply_schema or request.tools else ""
    said = sum(estimate_tokens(each.get("content") or "") + _TOKENS_PER_MESSAGE for each in request.messages)
    return said + estimate_tokens(attached)


class PriceList:
    """The user's own rates, else genai-prices' for the endpoint's provider, else for the model's maker."""

    def __init__(self, endpoint: Endpoint, core_hour_usd: float = CORE_HOUR_USD) -> None:
        self._endpoint, self._core_hour_usd = endpoint, core_hour_usd
        self._provider: dict[str, Any] | None = None
        self.source: str | None = None
        if endpoint.rates:
            self.source = "your rates"
        elif endpoint.in_process:
            self.source = f"CPU time at ${core_hour_usd:g} a core-hour"
        else:
            import genai_prices

            own = {"provider_id": "openai"} if endpoint.at_openai else {"provider_api_url": endpoint.url}
            providers: list[dict[str, Any]] = [own, {}]
            for provider in providers:
                with suppress(LookupError):
                    found = genai_prices.calc_price(genai_prices.Usage(input_tokens=1), endpoint.llm, **provider)
                    if found.total_price:
                        self._provider, self.source = (
                            provider,
                            f"{found.provider.name}'s list price for {found.model.id}",
                        )
                        break

    def of_usage(self, usage: Usage | None) -> float | None:
        """For one request, since rates are tiered by a request's size."""
        if usage is None:
            return None
        cached = min(usage.cached_tokens, usage.input_tokens)
        if rates := self._endpoint.rates:
            reading = (usage.input_tokens - cached) * rates.input + cached * (
                rates.input if rates.cached is None else rates.cached
            )
            return (reading + usage.output_tokens * rates.output) / 1e6
        if self._provider is None:
            return None
        import genai_prices

        tokens = genai_prices.Usage(
            input_tokens=usage.input_tokens,
            cache_read_tokens=cached,
            cache_write_tokens=min(usage.cache_write_tokens, usage.input_tokens - cached),
            output_tokens=usage.output_tokens,
        )
        return float(genai_prices.calc_price(tokens, self._endpoint.llm, **self._provider).total_price)

    def of_reply(self, reply: Reply) -> float | None:
        if reply.cpu_seconds is not None and not self._endpoint.rates:
            return reply.cpu_seconds / 3600 * self._core_hour_usd
        return self.of_usage(reply.usage)

    def at_most(self, request: Request) -> float | None:
        """With the whole output limit used, and half as much input again as estimated."""
        return self.of_usage(
            Usage(input_tokens=estimate_input(request) * 3 // 2, output_tokens=request.max_output_tokens)
        )
