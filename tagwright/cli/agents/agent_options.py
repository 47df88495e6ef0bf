"""The options that `agent` and `eval-agent` share."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from tagwright.cli import common

if TYPE_CHECKING:
    from tagwright.prompts.agent.loop import AgentSettings
    from tagwright.prompts.llm.client import CachedClient


@dataclass(frozen=True, kw_only=True)
class AgentOptions:
    llm: Annotated[str, Option(help="A chat model that can call functions.")]
    base_url: common.BaseUrl = None
    api_key_env: common.KeyVariable = None
    api: common.Api = None
    reasoning_effort: common.Effort = None
    price: common.Price = None
    max_cost: common.MaxCost = None
    timeout: common.Timeout = None
    max_output_tokens: Annotated[int | None, Option(min=1, help="For each reply, reasoning included.")] = None
    profile: Annotated[str, Option(help="standard, or small for a model of a few billion parameters.")] = "standard"
    model: Annotated[
        list[str] | None,
        Option(help="The tagger that the tools use: a bundled family, a folder or hf:ID. Repeat it for other tasks."),
    ] = None

    def client(self, cache: Path | None = None) -> "CachedClient":
        from tagwright.prompts.llm.budget import Budget
        from tagwright.prompts.llm.cache import ReplyCache
        from tagwright.prompts.llm.client import CachedClient

        endpoint = common.endpoint(
            llm=self.llm,
            base_url=self.base_url,
            api_key_env=self.api_key_env,
            api=self.api,
            reasoning_effort=self.reasoning_effort,
            price=self.price,
            timeout=self.timeout,
        )
        return CachedClient(endpoint, ReplyCache(cache) if cache else None, Budget(self.max_cost))

    def settings(self, max_steps: int) -> "AgentSettings":
        from tagwright.prompts.agent.loop import AgentSettings
        from tagwright.prompts.agent.profiles import profile_named

        return AgentSettings(
            profile=profile_named(self.profile),
            models=self.model or [],
            max_steps=max_steps,
            max_output_tokens=self.max_output_tokens,
        )
