"""tagwright agent"""

import sys
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tagwright.cli import common
from tagwright.errors import TagwrightError

if TYPE_CHECKING:
    from tagwright.prompts.agent.loop import Step, Trace
    from tagwright.prompts.llm.messages import Usage

_ENDINGS = {
    "repeated": "The model repeated itself, so it was asked to answer from what it had.",
    "step_limit": "The step limit was reached; raise --max-steps to let it go on.",
    "cost_limit": "Stopped before the cost limit; raise --max-cost to let it go on.",
    "cut_off": "The answer was cut off; raise --max-output-tokens.",
    "refused": "The model refused.",
}
_PREVIEW = 200


def agent(
    request: Annotated[str, Argument(help="What you want to know.")],
    llm: Annotated[str, Option(help="A chat model that can call functions.")],
    base_url: common.BaseUrl = None,
    root: common.Roots = None,
    model: common.Offered = None,
    api_key_env: common.KeyVariable = None,
    api: common.Api = None,
    reasoning_effort: common.Effort = None,
    price: common.Price = None,
    max_cost: common.MaxCost = None,
    max_steps: Annotated[int, Option(min=1, help="The most requests to the model.")] = 8,
    max_output_tokens: Annotated[int | None, Option(min=1, help="For each reply.")] = None,
    arguments: common.ToolArguments = None,
    timeout: common.Timeout = None,
    trace: Annotated[Path | None, Option(help="Save every step here as JSON.")] = None,
) -> None:
    """Answer a request with an LLM that calls the tools. The answer goes to stdout and the steps to stderr."""
    import asyncio

    from mcp import Client

    from tagwright.prompts.agent.loop import Agent, server_parameters
    from tagwright.prompts.agent.offer import Offer
    from tagwright.prompts.llm.asker import Asker, Budget
    from tagwright.text.normalise import printable
    from tagwright.tools import Workspace

    endpoint = common.endpoint(
        llm=llm,
        base_url=base_url,
        api_key_env=api_key_env,
        api=api,
        reasoning_effort=reasoning_effort,
        price=price,
        timeout=timeout,
    )
    offer = Offer(strict=endpoint.at_openai, main_only=common.main_only(arguments, endpoint))
    asker, numbers = Asker(endpoint, budget=Budget(max_cost)), count(1)
    roots = Workspace(root or (), model or ()).roots  # a wrong root or model is reported here, not by a dying server
    if trace:
        trace.parent.mkdir(parents=True, exist_ok=True)

    async def converse() -> "Trace":
        async with Client(server_parameters(roots, model or ())) as client:
            return await Agent(
                asker,
                client,
                offer,
                max_steps=max_steps,
                max_output_tokens=max_output_tokens,
                on_step=lambda step: print(printable(_shown(next(numbers), step)), file=sys.stderr, flush=True),
            ).run(request)

    done = asyncio.run(converse())
    if trace:
        trace.write_text(done.model_dump_json(indent=1) + "\n", encoding="utf-8")
    if done.steps:
        print(
            f"total: {_spent(done.usage, done.cost_usd)}. {_ENDINGS.get(done.ending, '')}".strip(),
            file=sys.stderr,
        )
    if done.answer:
        print(printable(done.answer))
    if done.error or not done.answer:
        raise TagwrightError(done.error or _ENDINGS.get(done.ending, "The model gave no answer. Try another."))


def _spent(usage: "Usage | None", cost_usd: float | None) -> str:
    from tagwright.evals.report.figures import dollars

    tokens = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out" if usage else "tokens unknown"
    return f"{tokens}, cost {dollars(cost_usd)}"


def _shown(number: int, step: "Step") -> str:
    def short(text: str) -> str:
        line = " ".join(text.split())
        return line if len(line) <= _PREVIEW else f"{line[:_PREVIEW]}…"

    lines = [
        f"step {number}: {_spent(step.usage, step.cost_usd)}",
        *([f"  {short(step.text)}"] if step.calls and step.text else []),
    ]
    for call in step.calls:
        lines += [f"  {call.tool} {short(call.arguments)}", *([f"  {call.note}"] if call.note else [])]
        lines.append(f"  -> {call.outcome}: {short(call.result)}")
    return "\n".join(lines)
