"""tagwright agent"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tagwright.cli import common
from tagwright.cli.agents.agent_options import AgentOptions
from tagwright.cli.option_groups import with_option_groups
from tagwright.errors import TagwrightError

if TYPE_CHECKING:
    from tagwright.masking.shield import Shield
    from tagwright.prompts.agent.loop import AgentSettings
    from tagwright.prompts.agent.trace import Trace
    from tagwright.prompts.llm.messages import Usage
    from tagwright.server.app import TagwrightServer

_ENDINGS = {
    "repeated": "The model repeated itself.",
    "miswritten": "The model could not write a valid call.",
    "empty": "The model's reply was empty.",
    "step_limit": "The step limit was reached; raise --max-steps to let it go on.",
    "cost_limit": "Stopped before the cost limit; raise --max-cost to let it go on.",
    "cut_off": "The reply was cut off; raise --max-output-tokens.",
    "refused": "The model or its provider refused the request.",
}
_PREVIEW_CHARACTERS = 200


@with_option_groups
def agent(
    request: Annotated[str, Argument(help="What you want to know.")],
    options: AgentOptions,
    root: common.Roots = None,
    max_steps: Annotated[int, Option(min=1, help="The most requests to the model.")] = 8,
    trace_file: Annotated[Path | None, Option("--trace", help="Save every step here as JSON.")] = None,
    mask: Annotated[bool, Option("--mask", help="Show the LLM placeholders in place of personal data.")] = False,
) -> None:
    """Answer a request with an LLM that calls the tools. The answer goes to stdout and the steps to stderr."""
    import asyncio

    from tagwright.io.atomic import write_atomically
    from tagwright.prompts.agent.loop import start_agent
    from tagwright.text.normalise import printable

    if trace_file and trace_file.is_dir():
        raise TagwrightError(f"--trace {trace_file} is a folder. Name a file.")
    settings = options.settings(max_steps)
    llm = options.client()
    server, shield = None, None
    if mask:
        settings, server, shield = _masked(settings, root or [])
        request = shield.mask_request(request)

    async def converse() -> "Trace":
        async with start_agent(llm, settings, root or (), _log_step, server) as running:
            return await running.run(request)

    trace = asyncio.run(converse())
    if trace.steps:
        _log(f"total: {_spent(trace.usage, trace.cost_usd)}")
    if llm.budget.unconfirmed_usd or llm.failed_costs:
        _log(llm.budget.summary())
    if trace.answer:
        print(printable(shield.masker.restore(trace.answer) if shield else trace.answer))
    elif trace.calls:
        _log(trace.findings())
    if trace_file:
        write_atomically(trace_file, trace.model_dump_json(indent=1) + "\n")

    reason = trace.error or _ENDINGS.get(trace.ending)
    if trace.ending in ("repeated", "miswritten") and options.profile == "standard":
        reason = f"{reason} If it is a small one, try --profile small."
    if not trace.answered:
        raise TagwrightError(f"No whole answer was given. {reason}")
    if reason:
        _log(f"{reason} The answer is from the results so far.")


def _masked(settings: "AgentSettings", roots: list[Path]) -> tuple["AgentSettings", "TagwrightServer", "Shield"]:
    """The server runs in this process, so that the request and the tools share one mapping that is never written."""
    from tagwright.server.app import TagwrightServer
    from tagwright.tools.masking import MASKING_ADVICE, MaskingGate
    from tagwright.tools.support.workspace import RESULT_BYTES, Workspace

    profile = settings.profile
    workspace = Workspace(roots, result_bytes=profile.result_bytes or RESULT_BYTES, default_models=settings.models)
    gate = MaskingGate(workspace)
    profile = replace(
        profile,
        instructions=f"{profile.instructions} {MASKING_ADVICE}",
        closing_instructions=f"{profile.closing_instructions} {MASKING_ADVICE}",
    )
    return replace(settings, profile=profile), TagwrightServer(workspace), gate.shield


def _log(text: str) -> None:
    from tagwright.text.normalise import printable

    print(printable(text), file=sys.stderr, flush=True)


def _log_step(trace: "Trace") -> None:
    step = trace.steps[-1]
    _log(f"step {len(trace.steps)}: {_spent(step.usage, step.cost_usd)}")
    if step.calls and step.text:
        _log(f"  {_preview(step.text)}")
    for call in step.calls:
        _log(f"  {_preview(call.tool)} {_preview(call.arguments)}")
        if call.note:
            _log(f"  {call.note}")
        _log(f"  -> {call.outcome}: {_preview(call.result)}")


def _spent(usage: "Usage | None", cost_usd: float | None) -> str:
    from tagwright.evals.report.figures import dollars

    tokens = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out" if usage else "tokens unknown"
    return f"{tokens}, cost {dollars(cost_usd)}"


def _preview(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _PREVIEW_CHARACTERS else f"{line[:_PREVIEW_CHARACTERS]}…"
