"""What a request costs. An unknown price is None, never 0."""

from contextlib import suppress
from typing import Any

from tagwright.prompts.llm.endpoint import Endpoint
from tagwright.prompts.llm.messages import Reply, Request, Usage
from tagwright.prompts.llm.tokens import estimate_input

CORE_HOUR_USD = 0.05


def dollars(usd: float | None) -> str:
    """In cents, or for a small sum to two significant digits."""
    if usd is None:
        return "unknown"
    if usd >= 0.1:
        return f"${usd:,.2f}"
    rounded = float(f"{usd:.2g}")
    return f"${rounded:.12f}".rstrip("0").rstrip(".")


class PriceList:
    """The user's own rates, else genai-prices' for the endpoint's provider, else for a closed model's maker."""

    def __init__(self, endpoint: Endpoint, core_hour_usd: float = CORE_HOUR_USD) -> None:
        self._endpoint = endpoint
        self._core_hour_usd = core_hour_usd
        self._provider: dict[str, Any] | None = None
        self.source: str | None = None
        if endpoint.rates:
            self.source = "your rates"
        elif endpoint.in_process:
            self.source = f"CPU time at ${core_hour_usd:g} a core-hour"
        else:
            self._find_list_price()

    def _find_list_price(self) -> None:
        import genai_prices

        endpoint = self._endpoint
        providers: list[dict[str, Any]] = [
            {"provider_id": "openai"} if endpoint.at_openai else {"provider_api_url": endpoint.url}
        ]
        # Anyone can serve open weights, at any price, so their maker's list says nothing.
        if endpoint.names_hosted_model:
            providers.append({})
        for provider in providers:
            with suppress(LookupError):
                found = genai_prices.calc_price(genai_prices.Usage(input_tokens=1), endpoint.llm, **provider)
                if found.total_price:
                    self._provider = provider
                    self.source = f"{found.provider.name}'s list price for {found.model.id}"
                    return

    def of_usage(self, usage: Usage | None) -> float | None:
        """For one request, since rates are tiered by a request's size."""
        if usage is None:
            return None
        cached = min(usage.cached_tokens, usage.input_tokens)
        if rates := self._endpoint.rates:
            cached_rate = rates.input if rates.cached is None else rates.cached
            reading = (usage.input_tokens - cached) * rates.input + cached * cached_rate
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
        if reply.charged_usd is not None:
            return reply.charged_usd
        if reply.cpu_seconds is not None and not self._endpoint.rates:
            return reply.cpu_seconds / 3600 * self._core_hour_usd
        return self.of_usage(reply.usage)

    def at_most(self, request: Request) -> float | None:
        """With the whole output limit used, and half as much input again as estimated."""
        return self.of_usage(
            Usage(input_tokens=estimate_input(request) * 3 // 2, output_tokens=request.max_output_tokens)
        )
